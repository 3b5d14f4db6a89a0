"""Traces a training step of each model, and runs its lines: `python benchmarks/workload_tracing.py [MODEL...]`."""

import re
import subprocess
import sys
import tempfile
from collections import Counter

from workload_kit import ROOT, Apitest

STEP = ROOT / "examples/workload_tracing/train_step.py"
MODELS = ["resnet18", "transformer", "lstm", "mobilenet_v2", "shufflenet_v2_x0_25", "squeezenet1_1"]


def loss(output):
    return re.search(r"^loss (\S+)", output, re.MULTILINE)[1]


def measure(apitest, model):
    lines = apitest.folder / f"{model}.txt"
    plain = subprocess.run([sys.executable, STEP, model], capture_output=True, text=True, check=True).stdout
    traced = apitest("trace", STEP, model, "-o", lines)[1]
    apitest("run", lines, "--name", model, "--slots", 1, allowed=(0, 1, 3))
    results = apitest.results(model)
    others = Counter(f"{each['verdict']} {each['api']}" for each in results if each["verdict"] != "pass")
    unwritten = re.search(r"(\S+) could not be written", traced)[1]
    print(
        f"{model}: {len(results)} lines, {unwritten} calls unwritten, {1 - others.total() / len(results):.1%} pass, "
        f"loss {'equal' if loss(plain) == loss(traced) else 'DIFFERS'} {dict(others) or ''}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or MODELS:
            measure(Apitest(folder), name)
