"""What the workload benchmarks share: the command, in a home of its own, and the tests' unreliable server."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples/workload"
FlakyServer = runpy.run_path(str(ROOT / "tests/workloads/flaky_server.py"))["FlakyServer"]


class Apitest:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.home = self.folder / "home"

    def start(self, *words, **keywords):
        command = [sys.executable, "-m", "apitest", *map(str, words)]
        return subprocess.Popen(command, env=os.environ | {"APITEST_HOME": str(self.home)}, text=True, **keywords)

    def __call__(self, *words, allowed=(0,)):
        process = self.start(*words, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = process.communicate()
        if process.returncode not in allowed:
            sys.exit(f"apitest {words[0]} exited with {process.returncode}:\n{output}{errors}")
        return output, errors

    def results(self, name):
        return [json.loads(line) for line in self("results", name, "--format", "jsonl")[0].splitlines()]

    def spec(self, settings):
        path = self.folder / "spec.json"
        path.write_text(json.dumps(settings))
        return path
