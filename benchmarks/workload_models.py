"""Real pretrained models through the real service: `python benchmarks/workload_models.py`.

It needs timm, Redis and access to Hugging Face.
"""

import contextlib
import json
import runpy
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import torch
import transformers
import yaml
import zstandard
from safetensors.torch import load
from workload_kit import EXAMPLES, Apitest, FlakyServer

make_shard = runpy.run_path(str(EXAMPLES / "make_shards.py"))["shard"]


def submit(apitest, example, name, shards, **changes):
    settings = yaml.safe_load((EXAMPLES / example).read_text())
    settings |= {"script": str(EXAMPLES / settings["script"]), "shards": shards, **changes}
    apitest("workload", apitest.spec(settings), "--enqueue", "--name", name)


def finish(apitest, name):
    apitest("wait", name)
    return [result["details"] for result in apitest.results(name)]


def kill_in_round_two(apitest, service, name):
    while "round 2, stage running, step 1" not in apitest("status", name, allowed=(0, 3))[0]:
        time.sleep(0.1)
    for process in psutil.Process(service.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if "apitest.workloads.keeper" in process.cmdline():
                return process.parent().kill()
    raise RuntimeError("round two ended before it could be killed")


def damage_first_delta(apitest, name):
    # The model is written after the delta, and before the verdict that lets the next round start.
    while not (models := list(apitest.home.glob(f"workloads/output/{name}/round-1-*/model.safetensors"))):
        time.sleep(0.002)
    with models[0].with_name("delta.zst").open("r+b") as delta:
        delta.seek(1_000_000)
        delta.write(b"damage")


def train(apitest, service, server):
    shards = [server.add(f"{number}.zst", make_shard(number)) for number in range(6)]
    troubles = {
        "undisturbed": lambda name: None,
        "killed": lambda name: kill_in_round_two(apitest, service, name),
        "damaged-delta": lambda name: damage_first_delta(apitest, name),
    }
    for name, trouble in troubles.items():
        server.requests.clear()
        submit(apitest, "resnet18.yaml", name, shards, parameters={"learning_rate": 0.01})
        trouble(name)
        rounds = finish(apitest, name)
        last = Path(rounds[-1]["output"])
        print(
            f"{name}: weights {rounds[-1]['model']['files']['model.safetensors'][:16]}, models from "
            f"{[each['model_from'] for each in rounds]}, loss {rounds[0]['curves']['loss'][0][1]:.3f} to "
            f"{rounds[-1]['statistics']['loss']:.3f}, {sum(bool(span) for _, span in server.requests)} resumes, delta "
            f"{(last / 'delta.zst').stat().st_size / (last / 'model.safetensors').stat().st_size:.0%} of the model"
        )


def infer(apitest, server):
    shard = make_shard(0)
    submit(apitest, "resnet50.yaml", "inference", [server.add("images.zst", shard)])
    report = Path(finish(apitest, "inference")[0]["output"], "report.json")
    ours = torch.tensor(json.loads(report.read_text())["logits"])
    images = list(load(zstandard.decompress(shard))["images"][: len(ours)].numpy())
    processor = transformers.AutoImageProcessor.from_pretrained("microsoft/resnet-50")
    model = transformers.AutoModelForImageClassification.from_pretrained("microsoft/resnet-50")
    theirs = model(**processor(images, return_tensors="pt")).logits
    print(f"inference: the {ours.numel()} logits differ from the library's by at most {(ours - theirs).abs().max():g}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, FlakyServer() as running:
        running.drop_after = 200_000
        command = Apitest(folder)
        with command.start("up", "--slots", 1, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as up:
            try:
                train(command, up, running)
                infer(command, running)
            finally:
                up.terminate()
