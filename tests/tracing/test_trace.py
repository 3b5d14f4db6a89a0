import subprocess
import sys
import textwrap

import pytest

from apitest.cases.grammar import parse

pytestmark = pytest.mark.xdist_group("trace")

SCRIPT = """
import os, pickle, sys
os.environ["FLAGS_call_stack_level"] = "2"
import numpy as np
import paddle
from paddle.nn.functional import relu

print("arguments", sys.argv[1:], paddle.get_flags("FLAGS_call_stack_level"))
os.system("echo from a child")
paddle.seed(7)
x = paddle.to_tensor(np.arange(6, dtype="float32").reshape(2, 3))
for _ in range(3):
    y = 1 - relu(x) * np.float32(2)
    y[np.array([0, 1])]
y[0, 1:] = 5.0
y[..., None].sum(axis=0).astype(np.int32).cast(paddle.float64)
paddle.exp(x.T)
paddle.linalg.norm(x)
print(x, bool(x.sum() > 0), len(x), pickle.loads(pickle.dumps(relu)) is relu)

model = paddle.nn.Sequential(
    paddle.nn.Conv2D(1, 2, 3), paddle.nn.BatchNorm2D(2), paddle.nn.Dropout(), paddle.nn.Flatten(2),
    paddle.nn.TransformerEncoderLayer(4, 2, 8),
)
optimizer = paddle.optimizer.AdamW(parameters=model.parameters())
for _ in range(2):
    loss = model(paddle.randn([2, 1, 4, 4])).abs().mean()
    loss.backward()
    optimizer.step()
    print("loss", float(loss).hex())
"""


def trace(folder, text, *arguments):
    (folder / "script.py").write_text(textwrap.dedent(text))
    command = [sys.executable, "-m", "apitest", "trace", "script.py", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trace")
    done = trace(folder, SCRIPT, "-epochs", "2", "--help", "--", "-o", "mine")
    assert done.returncode == 0, done.stderr
    done.folder, done.lines = folder, done.stdout.splitlines()
    return done


def test_stdout_holds_only_distinct_lines_that_parse(traced):
    assert len({repr(parse(line)) for line in traced.lines}) == len(traced.lines) > 30
    assert "from a child" in traced.stderr


def test_the_script_gets_its_arguments_and_sets_flags_before_paddle_is_imported(traced):
    assert "['-epochs', '2', '--help', '-o', 'mine'] {'FLAGS_call_stack_level': 2}" in traced.stderr


@pytest.mark.parametrize(
    "line",
    [
        'paddle.nn.functional.relu(Tensor([2, 3],"float32"), )',
        'paddle.Tensor.__mul__(Tensor([2, 3],"float32"), 2.0, )',
        'paddle.Tensor.__rsub__(Tensor([2, 3],"float32"), 1, )',
        'paddle.Tensor.__setitem__(Tensor([2, 3],"float32"), tuple(0,slice(1,None,None),), 5.0, )',
        'paddle.Tensor.__getitem__(Tensor([2, 3],"float32"), tuple(Ellipsis,None,), )',
        'paddle.Tensor.sum(Tensor([2, 3, 1],"float32"), axis=0, )',
        'paddle.Tensor.astype(Tensor([3, 1],"float32"), type(numpy.int32), )',
        'paddle.Tensor.cast(Tensor([3, 1],"int32"), Dtype(float64), )',
        'paddle.exp(Tensor([3, 2],"float32",is_contiguous=False,strides=[1,3]), )',
        'paddle.linalg.norm(Tensor([2, 3],"float32"), )',
    ],
)
def test_methods_operators_indexing_and_strides_are_written_as_called(traced, line):
    assert line in traced.lines


def test_what_layers_call_is_written_and_what_operators_call_is_not(traced):
    apis = {parse(line).api.removeprefix("paddle.") for line in traced.lines}
    assert {"_C_ops.conv2d", "nn.functional.batch_norm", "matmul", "_C_ops.adamw_"} <= apis
    assert not apis & {"_C_ops.relu", "_C_ops.matmul", "_C_ops.p_norm", "linalg.vector_norm", "to_tensor"}


def test_calls_that_cannot_be_written_are_counted_and_named(traced):
    assert "3 could not be written" in traced.stderr
    assert "3 of paddle.Tensor.__getitem__: an argument of type ndarray" in traced.stderr


def test_tracing_does_not_change_the_results(traced):
    plain = subprocess.run([sys.executable, "script.py"], cwd=traced.folder, capture_output=True, text=True)
    results = [line for line in plain.stdout.splitlines() if not line.startswith("arguments")]
    assert sum(line.startswith("loss") for line in results) == 2
    assert set(results) <= set(traced.stderr.splitlines())


def test_a_script_that_is_killed_keeps_its_calls_and_those_of_its_threads_and_forks(tmp_path):
    text = """
        import os, threading, paddle
        thread = threading.Thread(target=lambda: paddle.ones([1]))
        thread.start(), thread.join()
        if not os.fork():
            paddle.ones([2]), paddle.ones([3]), os._exit(0)
        os.wait()
        paddle.ones([3]), os.kill(os.getpid(), 9)
    """
    done = trace(tmp_path, text, "-o", "lines.txt")
    assert (done.returncode, done.stdout) == (1, "")
    assert "killed by signal 9" in done.stderr
    assert (tmp_path / "lines.txt").read_text() == "".join(f"paddle.ones(list[{n},], )\n" for n in (1, 2, 3))


@pytest.mark.parametrize(
    ("text", "output", "status", "message"),
    [
        ("def f(:", "old.txt", 2, "script.py:1: the script does not compile"),
        ("raise KeyError", "old.txt", 1, "The script exited with 1"),
        ("open('old.txt', 'w')", "script.py", 2, "is the script itself"),
        ("open('old.txt', 'w')", "absent/new.txt", 2, "cannot write"),
        ("pass", "new.txt", 3, "0 distinct calls"),
    ],
)
def test_a_trace_that_gives_nothing_says_why_and_loses_nothing(tmp_path, text, output, status, message):
    (tmp_path / "old.txt").write_text("kept")
    done = trace(tmp_path, text, "-o", output)
    assert done.returncode == status
    assert message in done.stderr
    assert [(tmp_path / name).read_text() for name in ("old.txt", "script.py")] == ["kept", text]
