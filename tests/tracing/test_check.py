"""`trace --check`."""

import subprocess
import sys

import pytest

from tests.executor.judging import outcome_of

MODEL = """import sys, paddle
from paddle import nn
paddle.seed(3)
model = nn.Sequential(nn.Conv2D(1, 2, 3), nn.BatchNorm2D(2), nn.Tanh(), nn.Dropout(), nn.Flatten(), nn.Linear(8, 3))
optimizer = paddle.optimizer.SGD(parameters=model.parameters())
for _ in range(2):
    loss = nn.functional.cross_entropy(model(paddle.randn([4, 1, 4, 4])), paddle.to_tensor([0, 1, 2, 1]))
    loss.backward()
    optimizer.step()
with paddle.no_grad():
    masked = paddle.full([2], float("-inf")) + 1
    assert paddle.tanh(loss).stop_gradient
print("loss", float(loss).hex())
"""
# Paddle's functions call these, so the faults lie below all that is traced.
FAULTY = """import os, paddle
softmax, gelu = paddle._C_ops.softmax, paddle._C_ops.gelu
class Steeper(paddle.autograd.PyLayer):
    forward = staticmethod(lambda context, x: x.clone())
    backward = staticmethod(lambda context, gradient: gradient * 1.01)
paddle._C_ops.softmax = lambda x, axis, **more: softmax(x, axis) * (1.001 if x.max() > 50 else 1)
paddle._C_ops.gelu = lambda x, *rest: gelu(Steeper.apply(x), *rest)
paddle._C_ops.leaky_relu = lambda *given: os.abort()
x = paddle.to_tensor([[60.0, 59.0, 0.0], [1.0, 2.0, 3.0]], stop_gradient=False)
paddle.nn.functional.softmax(x)
paddle.nn.functional.gelu(x / 30).sum().backward()
paddle.log(paddle.log(paddle.rand([300, 300]) + 0.5))
paddle.nn.functional.leaky_relu(x)
"""


def checked(folder, script, *command):
    (folder / "script.py").write_text(script)
    command = command or ("-m", "apitest", "trace", "--check")
    return subprocess.run([sys.executable, *command, "script.py"], cwd=folder, capture_output=True, text=True)


def test_a_sound_model_is_clean_and_keeps_its_loss(tmp_path):
    done = checked(tmp_path, MODEL)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "Nothing went wrong" in done.stderr and " 0 gradients" not in done.stderr
    assert checked(tmp_path, MODEL, "-W", "ignore").stdout in done.stderr


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    done = checked(tmp_path_factory.mktemp("faulty"), FAULTY)
    assert done.returncode == 1
    return done


@pytest.mark.parametrize(
    "words",
    [
        "script.py:10: paddle.nn.functional.softmax (call 1) is wrong. This is Paddle's fault.",
        "script.py:11: the gradient of paddle.nn.functional.gelu (call 3) is wrong.",
        "script.py:12: paddle.log (call 9) makes the first NaN or Inf from finite inputs. The mathematics gives it",
        "killed by signal 6 in paddle.nn.functional.leaky_relu, at script.py:13",
    ],
)
def test_each_fault_is_named_with_its_place_and_whose_it_is(faulty, words):
    assert words in faulty.stderr, faulty.stderr


def test_a_saved_line_holds_the_values_that_it_takes(faulty):
    softmax, gelu, log = faulty.stdout.splitlines()
    assert "values=[60.0" in softmax and "values=" not in gelu
    assert log.startswith('paddle.log(Tensor([1, 1],"float32",values=[-')
    assert outcome_of(softmax).verdict == "pass"  # without the fault
