import json
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from apitest.runs import workload
from apitest.workloads import download, specfile
from apitest.workloads.rounds import run_round
from tests.workloads.flaky_server import FlakyServer

PRELUDE = """\
import json, os, sys, time
from apitest.workloads.script import current_job
job = current_job()
"""


@dataclass
class Lease:
    links: dict
    previous: object = None
    stop_when: object = None
    device: str = "cpu"
    memory: int = 2**33
    python: str = sys.executable
    seen: list = field(default_factory=list)

    def tick(self, progress=None, taken=0):
        self.seen.append(progress)
        return not (self.stop_when and self.stop_when(progress))


class RoundRunner:
    """Runs real rounds, in a real sandbox, with no database."""

    def __init__(self, folder):
        self.folder = folder
        self.state = folder / "home" / "workloads"

    def write(self, text, **settings):
        (self.folder / "script.py").write_text(PRELUDE + textwrap.dedent(text))
        spec = self.folder / "spec.json"
        spec.write_text(json.dumps({"script": "script.py", "task": "inference", **settings}))
        return spec

    def run(self, text, *, position=0, previous=None, stop_when=None, sandbox=True, **settings):
        spec, links = specfile.load(self.write(text, **settings), sandbox=sandbox)
        self.lease = Lease(links, previous, stop_when)
        try:
            return run_round(workload.options(spec), "test", position, self.lease)
        finally:
            assert not list(self.state.glob("scratch/*"))

    def report(self, text, **settings):
        outcome = self.run(text, **settings)
        assert outcome.verdict == "pass", f"{outcome.message}\n{outcome.output}"
        return json.loads(Path(outcome.details["output"], "report.json").read_text())

    def model(self, name="tiny.safetensors"):
        weights = np.random.default_rng(0).normal(size=(64, 64)).astype("float32")
        save_file({"weight": weights, "count": np.array([0])}, self.folder / name)
        return name


@pytest.fixture
def runner(tmp_path, monkeypatch):
    monkeypatch.setenv("APITEST_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    return RoundRunner(tmp_path)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
    with FlakyServer() as running:
        yield running
