"""Workloads and operator cases on one card at once: `python benchmarks/workload_gpu.py [gpu:N]`.

It needs torchvision, and no network. Nothing else should be using the card.
"""

import json
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from workload_kit import EXAMPLES, Apitest

from apitest.core.interruptions import Postponed
from apitest.core.settings import Settings
from apitest.core.units import MIB
from apitest.devices import discovery
from apitest.store import leases
from apitest.store.database import Database
from apitest.workloads import sandbox

OFFLOAD = """
import torch
from apitest.workloads.script import current_job
job = current_job()
torch.manual_seed(0)
model, images = job.build_model(), torch.randn(2, 3, 64, 64)
with torch.no_grad():
    wanted = model(images)
    found = job.place(model)(images.to(job.device))
job.log(f"on {found.device}, relative error {((found.cpu() - wanted).norm() / wanted.norm()).item():.1e}")
"""
GREEDY = """
import torch
from apitest.workloads.script import current_job
job = current_job()
torch.ones(2 * job.memory, dtype=torch.uint8, device=job.device).sum().item()
"""


def specs(folder):
    (folder / "shard.zst").write_bytes(runpy.run_path(str(EXAMPLES / "make_shards.py"))["shard"](0))
    (folder / "offload.py").write_text(OFFLOAD)
    (folder / "greedy.py").write_text(GREEDY)
    train = {
        "script": str(EXAMPLES / "train.py"),
        "model": {"architecture": "torchvision:resnet18", "arguments": {"num_classes": 4}},
        "shards": "shard.zst",
        "parameters": {"learning_rate": 0.01},
    }
    large = {"architecture": "torchvision:resnet152"}
    return {
        "train": train | {"batch_size": 64, "steps": 30, "rounds": 2, "memory": "2GiB"},
        "offload": {"script": "offload.py", "task": "inference", "model": large, "memory": "320MiB"},
        "greedy": {"script": "greedy.py", "task": "inference", "memory": "1GiB"},
    }


def sandbox_flags():
    try:
        sandbox.check()
    except Postponed as error:
        print(error)
        return ["--no-sandbox"]
    print("the sandbox works")
    return []


def main(apitest, devices):
    settings = Settings(home=str(apitest.home))
    database = Database.open(settings)
    (device,) = discovery.choose(settings.host_name, devices)
    lines = apitest.folder / "lines.txt"
    lines.write_text("".join(f'paddle.tanh(Tensor([{4096 + n}, 4096],"float32"), )\n' for n in range(20_000)))
    commands = {"cases": ["run", lines, "--subject", "torch", "--slots", 2, "--deadline", "25s"]}
    flags = sandbox_flags()
    for name, spec in specs(apitest.folder).items():
        commands[name] = ["workload", apitest.spec(spec).rename(apitest.folder / f"{name}.json"), *flags]
    quiet = {"stdout": subprocess.DEVNULL}
    started = [apitest.start(*words, "--name", name, "--devices", devices, **quiet) for name, words in commands.items()]
    shared = []
    while any(process.poll() is None for process in started):
        with database.read() as conn:
            held = leases.read_holdings(conn, [device.id])
        if {holding.pool.endswith("cases") for holding in held} == {True, False}:
            used = device.free - discovery.choose(settings.host_name, devices)[0].free
            shared.append((used, sum(holding.promised for holding in held), len(held)))
        time.sleep(0.1)
    used, promised, count = max(shared, key=lambda sample: sample[0] - sample[1])
    print(f"{device.id}: cases and workloads held leases together in {len(shared)} samples")
    print(f"at the tightest, {used // MIB} MiB were in use under {count} leases of {promised // MIB} MiB")
    print("cases:", json.loads(apitest("status", "cases", "--json")[0])["verdicts"])
    for name in list(commands)[1:]:
        for result in apitest.results(name):
            details = result["details"]
            print(name, result["verdict"], details.get("model_from", ""), details.get("statistics"), result["message"])
            print(*result["output"].splitlines()[-2:], sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Apitest(Path(temporary)), sys.argv[1] if sys.argv[1:] else "gpu:0")
