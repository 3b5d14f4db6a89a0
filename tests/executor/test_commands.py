"""The judgement as users meet it: through the real command."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from apitest.cases.sources import api_of
from benchmarks.planted import run as planted

ROOT = Path(__file__).parents[2]


def test_a_subtle_fault_planted_in_paddle_is_caught(tmp_path):
    lines = [
        'paddle.tanh(Tensor([7, 5],"float32"), )',
        'paddle.Tensor.__mul__(Tensor([3],"float64"), 0.5, )',
        'paddle.matmul(Tensor([9, 40],"float32"), Tensor([40, 3],"float32"), )',
        'paddle.sum(Tensor([30, 30],"float32"), )',
        'paddle.topk(Tensor([4, 9],"float32"), 3, )',
        'paddle.linalg.qr(Tensor([5, 3],"float64"), )',
        'paddle.nn.functional.softmax(Tensor([4, 50],"float32"), )',
        'paddle.reshape(Tensor([6, 6],"bfloat16"), list[-1,], )',
    ]
    found, _ = planted.verdicts(lines, tmp_path, (), "gradient off by 0.4%", [*map(api_of, lines)])
    assert found == dict.fromkeys(lines, "mismatch")


def test_a_death_is_booked_to_the_side_that_died(site):
    in_paddle = 'paddle.Tensor.__getitem__(Tensor([0, 6, 2],"complex128"), list[list[1,2,],list[3,4,],], )'
    in_torch = 'paddle.pdist(Tensor([0, 7],"float32"), 1.5, )'
    plain = 'import paddle; paddle.zeros([0, 6, 2], "complex128")[[[1, 2], [3, 4]]]'
    dies = subprocess.run([sys.executable, "-c", plain], capture_output=True).returncode < 0
    results = site.run([in_paddle, in_torch])
    assert (results[in_paddle]["verdict"] == "crash") == dies
    assert results[in_torch]["verdict"] in ("pass", "reference_error")


@pytest.fixture
def plugin(tmp_path):
    folder = shutil.copytree(ROOT / "examples/plugin", tmp_path / "plugin")
    subprocess.run(["sh", folder / "build.sh"], env=os.environ | {"PYTHON": sys.executable}, check=True)
    return folder


def test_the_example_plugin_has_its_custom_operator_judged(site, plugin):
    lines = (plugin / "softcap.lines").read_text().splitlines()
    absent = 'paddle._C_ops._run_custom_op("absent", Tensor([2],"float32"), )'
    env = {"PYTHONPATH": os.pathsep.join(filter(None, [str(plugin), site.env.get("PYTHONPATH")]))}
    results = site.run([*lines, absent], "--plugin", "softcap_plugin", env=env, code=0)
    assert {line: row["verdict"] for line, row in results.items()} == dict.fromkeys(lines, "pass") | {
        absent: "unsupported"
    }

    listing = site("apis", "--plugin", "softcap_plugin", env=env, code=0)
    rows = {" ".join(row.split()) for row in listing.stdout.splitlines()}
    assert {
        "paddle._C_ops._run_custom_op softcap tolerance softcap_plugin",
        "paddle.Tensor.floor_ equality unary",
        "paddle.empty shape and dtype creation",
    } <= rows
    assert any(row.endswith("not covered") for row in rows)
    assert "paddle.save" not in listing.stdout
