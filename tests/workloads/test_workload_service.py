"""Workloads through the real command, store and admission."""

import json
import signal
from pathlib import Path

import numpy as np
import psutil
import zstandard
from safetensors.numpy import load_file, save

from apitest.reports.status import Status
from apitest.store import runs
from tests.support.servers import until
from tests.workloads.processes import family

SCRIPT = """
import os, time
from safetensors.numpy import load_file
from apitest.workloads.script import current_job

job = current_job()
weights = load_file(job.model_path)
weights["w"] = weights["w"] * 2 + job.shards[job.first_shard][0]
job.report(0, loss=1 / job.round)
print(f"in round {job.round}")
while job.round == 2 and not os.path.exists(job.parameters["gate"]) and not job.should_stop():
    time.sleep(0.1)
job.save_model(weights)
"""


def write(site, server, signature="old", **changes):
    # The import path is the one thing outside that a script sees, so round two waits for a file there.
    (gate := site.folder / "gate").mkdir(exist_ok=True)
    site.env["PYTHONPATH"] = f"{gate}:{site.env['PYTHONPATH']}"
    server.signature, server.drop_after = f"sig={signature}-SECRET", 20
    files = {"model": save({"w": np.zeros(64, "float32")}), **{str(n): bytes([n]) * 99 for n in (1, 2, 3)}}
    model, *shards = (
        f"{server.add(name, zstandard.compress(data))}?{server.signature}" for name, data in files.items()
    )
    (site.folder / "train.py").write_text(SCRIPT)
    settings = {
        "model": model,
        "shards": shards,
        "rounds": 3,
        "memory": "256MiB",
        "parameters": {"gate": f"{gate}/open"},
    }
    (site.folder / "spec.json").write_text(json.dumps({"script": "train.py", **settings, **changes}))
    return "spec.json"


def assert_trained_once(site, name):
    results = list(site.results(name).values())
    assert [result["verdict"] for result in results] == ["pass"] * 3
    assert [result["details"]["curves"]["loss"] for result in results] == [[[n, 1 / (n + 1)]] for n in range(3)]
    assert set(load_file(Path(results[-1]["details"]["output"], "model.safetensors"))["w"]) == {(1 * 2 + 2) * 2 + 3}
    assert not list(site.folder.glob("home/workloads/scratch/*"))


def family_in_round_two(site, name):
    """The keeper and all below it, once `status` shows the round's statistics and log."""
    database = site.database()

    def shown():
        with database.read() as conn:
            status = Status.read(conn, site.settings, name).to_json() if runs.find(conn, name) else ""
        return "in round 2" in status and '"loss": 0.5' in status and family()

    found = until(shown, 120, "round two")
    database.engine.dispose()
    return found


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_service_repeats_a_round_whose_script_or_supervisor_was_killed(fleet, server):
    fleet.env["APITEST_LEASE_SECONDS"] = "5"
    spec = write(fleet, server)
    fleet.serve(slots=2)
    assert fleet("workload", spec, "--enqueue", "--name", "w", code=0).stdout == "w\n"
    first = family_in_round_two(fleet, "w")
    first[-1].kill()
    until(lambda: all(map(ended, first)), 30, "the first attempt's end")
    second = family_in_round_two(fleet, "w")
    second[0].parent().kill()
    until(lambda: all(map(ended, second)), 30, "the second attempt's end")
    (fleet.folder / "gate/open").touch()
    fleet("wait", "w", code=0)
    assert_trained_once(fleet, "w")
    assert "SECRET" not in fleet.logs()


def test_a_local_run_survives_ctrl_c_and_expired_urls_but_not_other_settings(site, server):
    spec = write(site, server)
    running = site.start("workload", spec, "--name", "w")
    stopped = family_in_round_two(site, "w")
    running.send_signal(signal.SIGINT)
    assert running.wait(60) == 3
    assert all(map(ended, stopped))
    assert len(site.results("w")) == 1

    for shard in site.folder.glob("home/workloads/cache/*"):
        shard.unlink()
    server.signature = "sig=new-SECRET"
    expired = site("workload", spec, "--name", "w", code=3)
    assert "put a fresh one in the spec" in " ".join((expired.stdout + expired.stderr).split())

    other = site("workload", write(site, server, signature="new", steps=2), "--name", "w", code=2)
    assert "other settings (steps)" in other.stderr
    (site.folder / "gate/open").touch()
    resumed = site("workload", write(site, server, signature="new"), "--name", "w", code=0)
    assert "train.py round 3: loss 0.3333; its output is in" in resumed.stdout
    assert_trained_once(site, "w")
    shown = [expired, other, resumed, site("status", "w", "--json"), site("results", "w", "--format", "jsonl")]
    assert not any("SECRET" in done.stdout + done.stderr for done in shown)


def test_a_script_that_does_not_compile_or_has_no_sandbox_is_refused_before_any_download(site, server):
    spec = write(site, server)
    assert "--no-sandbox" in site("workload", spec, code=2, env={"PATH": str(site.folder)}).stderr
    (site.folder / "train.py").write_text("def f(:")
    assert "train.py:1: the script does not compile" in site("workload", spec, code=2).stderr
    assert not server.requests
