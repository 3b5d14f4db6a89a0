"""The Compose file, without a Docker engine: its commands and health checks run against real servers."""

import base64
import json
import os
import shlex
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from apitest.service.broker import free_port
from tests.support.plugins.fault_kinds import sound_lines
from tests.support.servers import program, until

COMPOSE = Path(__file__).parents[2] / "deploy" / "docker-compose.yml"
SECRETS = {"POSTGRES_PASSWORD": "a", "REDIS_PASSWORD": "b", "FLOWER_PASSWORD": "c"}


def compose_config(secrets):
    options = ["--file", COMPOSE, "--env-file", os.devnull, "--profile", "gpu", "config", "--format", "json"]
    return subprocess.run([program("docker-compose"), *options], env=secrets, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(missing):
    done = compose_config({name: value for name, value in SECRETS.items() if name != missing})
    assert done.returncode != 0 and f"set {missing}" in done.stderr


def test_the_compose_files_commands_make_a_working_service(site, postgres, redis):
    text = compose_config(SECRETS | {"POSTGRES_PASSWORD": postgres.password, "REDIS_PASSWORD": redis.password}).stdout
    for name, service in json.loads(text)["services"].items():
        assert name == "migrate" or service["healthcheck"]["test"]
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))

    flower, web = str(free_port()), str(free_port())
    empty = postgres.new_database("template0").rpartition("@")[2]
    on_loopback = {"postgres:5432/apitest": empty, "redis:6379": f"127.0.0.1:{redis.port}", "0.0.0.0": "127.0.0.1"}
    on_loopback |= {":9808": f":{free_port()}", ":5555/": f":{flower}/", '"5555"': f'"{flower}"'}
    on_loopback |= {":8555": f":{web}", '"8555"': f'"{web}"'}
    for inside, outside in on_loopback.items():
        text = text.replace(inside, outside)
    services = json.loads(text)["services"]
    site.env |= services["migrate"]["environment"] | {"PATH": f"{Path(sys.executable).parent}:{site.env['PATH']}"}

    site(*services["migrate"]["command"], code=0)
    for name in ("controller", "worker-cpu", "web", "flower"):
        site.start(*services[name]["command"], env=services[name]["environment"])
    site("enqueue", *sound_lines(2), "--wait", code=0)

    def healthy(name):
        kind, *words = services[name]["healthcheck"]["test"]
        command = shlex.join(words) if kind == "CMD" else words[0]
        return subprocess.run(command, shell=True, env=site.env, capture_output=True).returncode == 0

    until(lambda: all(map(healthy, ("controller", "worker-cpu", "web", "flower"))))
    assert not healthy("worker-gpu")
    for port in (flower, web):
        request = urllib.request.Request(f"http://127.0.0.1:{port}/")
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.urlopen(request)
        request.add_header("Authorization", f"Basic {base64.b64encode(b'admin:c').decode()}")
        assert urllib.request.urlopen(request).status == 200
