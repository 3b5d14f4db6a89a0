"""`trace --check` on real models, with a fault planted in one operator and without.

python -m benchmarks.checked_models
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPT = """
import sys, time
import paddle
from paddle import nn

name = sys.argv[1]
paddle.seed(0)
if name == "resnet18":
    model, x = paddle.vision.models.resnet18(num_classes=10), paddle.randn([2, 3, 64, 64])
else:
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(64, 4, 128), 2)
    model = nn.Sequential(nn.Embedding(100, 64), encoder, nn.Flatten(), nn.Linear(16 * 64, 10))
    x = paddle.randint(0, 100, [2, 16])
optimizer, began = paddle.optimizer.Momentum(0.01, parameters=model.parameters()), time.perf_counter()
for _ in range(2):
    loss = nn.functional.cross_entropy(model(x), paddle.to_tensor([1, 7]))
    loss.backward()
    optimizer.step()
    optimizer.clear_grad()
print("loss", float(loss).hex(), "seconds", time.perf_counter() - began)
"""
OPERATORS = {
    "resnet18": ("paddle._C_ops.conv2d", "paddle.nn.functional.relu"),
    "transformer": ("paddle.nn.functional.softmax", "paddle.nn.functional.linear"),
}


def measured(folder, *command, fault="", api=""):
    """Its output, and its peak memory in MiB."""
    (folder / "apis").write_text(api)
    paths = os.pathsep.join([str(Path(__file__).with_name("planted")), os.environ.get("PYTHONPATH", "")])
    environment = os.environ | {"PYTHONPATH": paths, "PLANTED_FOLDER": str(folder), "PLANTED_FAULT": fault}
    with (folder / "output").open("w") as output:
        process = subprocess.Popen([sys.executable, *command], env=environment, stdout=output, stderr=output)
        peak = os.wait4(process.pid, 0)[2].ru_maxrss >> 10
    return (folder / "output").read_text(), peak


def main():
    with tempfile.TemporaryDirectory() as name:
        script = (folder := Path(name)) / "model.py"
        script.write_text(SCRIPT)
        for model, operators in OPERATORS.items():
            check = ("-m", "apitest", "trace", "--check", "-o", folder / "found.txt", script, model)
            runs = [measured(folder, script, model), measured(folder, *check)]
            (loss, seconds), (same, slow) = (re.search(r"loss (\S+) seconds (\S+)", run[0]).groups() for run in runs)
            print(f"{model}: {runs[1][0].splitlines()[-1]} The loss is {'the same' if loss == same else 'CHANGED'}.")
            print(f"  {float(slow) / float(seconds):.0f} times as slow; {runs[1][1]} MiB, against {runs[0][1]}")
            for api, fault in zip(operators, ("off by 0.1%", "gradient off by 0.4%"), strict=True):
                said = re.search(r"model.py:.*", measured(folder, *check, fault=fault, api=api)[0])
                print(f"  {api}, {fault}: {said[0] if said else 'MISSED'}", flush=True)


if __name__ == "__main__":
    main()
