"""Real Postgres and Redis servers, started on loopback for the tests and benchmarks. A missing one is a failure."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import redis

from apitest.core.settings import Settings
from apitest.service.broker import free_port
from apitest.store.database import Database


def until(condition, seconds=60, what="the condition"):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{what} did not hold within {seconds} s"
        time.sleep(0.05)
    return value


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}")) or list(Path("/usr/sbin").glob(name))
    found = str(debian[-1]) if debian else shutil.which(name)
    assert found, f"{name} is not installed: scripts/test installs it"
    return found


class Postgres:
    """Each test gets a clone of a migrated template."""

    def __init__(self, *settings):
        # Postgres refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="apitest-postgres-"))
        self.port = free_port()
        self.password = secrets.token_hex(8)
        self.settings = settings
        (self.folder / "password").write_text(self.password)
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "-U", "apitest", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-sync")
        self.start()
        self.execute("CREATE DATABASE template")
        Database.open(Settings(database_url=self.url("template"))).engine.dispose()

    def _run(self, name, *arguments):
        command = [program(name), "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        settings = [f"port={self.port}", "listen_addresses=127.0.0.1", "unix_socket_directories=", *self.settings]
        self._run("pg_ctl", "start", "-l", "log", "-o", " ".join(f"-c {setting}" for setting in settings))

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "-m", mode)

    def url(self, name):
        return f"postgresql://apitest:{self.password}@127.0.0.1:{self.port}/{name}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as conn:
            conn.execute(statement)

    def new_database(self, template="template"):
        name = f"test_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)


class PgBouncer:
    """In transaction mode, with fewer connections to Postgres than it has clients."""

    def __init__(self, postgres, connections=3):
        self.postgres, self.port = postgres, free_port()
        self.config = postgres.folder / f"pgbouncer-{self.port}.ini"
        (postgres.folder / "users").write_text(f'"apitest" "{postgres.password}"\n')
        self.config.write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {self.port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\n"
            f"pool_mode = transaction\ndefault_pool_size = {connections}\nserver_login_retry = 1\n"
        )
        self.start()

    def start(self):
        command = [program("pgbouncer"), "--quiet", self.config]
        self.process = subprocess.Popen(command, cwd=self.postgres.folder, user=self.postgres.user)
        until(self._listens, what="PgBouncer's start")

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def new_database(self):
        return at_port(self.postgres.new_database(), self.port)

    def stop(self):
        self.process.kill()
        self.process.wait()


def at_port(url, port):
    return re.sub(r":\d+/", f":{port}/", url)


class Redis:
    def __init__(self):
        self.port = free_port()
        self.password = secrets.token_hex(8)
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, retry=None)
        self.start()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", self.password, "--save", ""]
        self.process = subprocess.Popen([program("redis-server"), *options], stdout=subprocess.DEVNULL)
        until(self._answers, what="Redis's start")

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    def stop(self):
        self.process.kill()
        self.process.wait()
