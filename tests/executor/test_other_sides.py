"""Paddle against itself: in a static graph, and on another device."""

import subprocess
from pathlib import Path

import paddle
import psutil
import pytest

from apitest.core.errors import UsageError
from tests.executor.judging import outcome_of

GOOD, WRONG_IN_GRAPH, WRONG_ON_DEVICE = (f'paddle.tanh(Tensor([{length}],"float32"), )' for length in (10, 14, 15))


def verdicts(results):
    return {line: row["verdict"] for line, row in results.items()}


def test_the_static_side_fails_a_fault_that_only_a_graph_has(site):
    expected = {
        GOOD: "pass",
        WRONG_IN_GRAPH: "mismatch",
        'paddle.Tensor.__mul__(Tensor([4, 3],"float64"), Tensor([3],"float64"), )': "pass",
        'paddle.Tensor.__setitem__(Tensor([4, 3],"float32"), 1, Tensor([3],"float32"), )': "pass",
        'paddle.assign(Tensor([4],"int64"), Tensor([4],"int64"), )': "pass",
        'paddle.tanh_(Tensor([5],"float32"), )': "pass",
        'paddle.Tensor.item(Tensor([1],"float32"), )': "pass",
        'paddle.sparse.abs(Tensor([4, 3],"float32"), )': "unsupported",
    }
    results = site.run(expected, "--subject", "paddle-static", "--reference", "paddle", "--plugin", "modes", code=1)
    assert verdicts(results) == expected


def test_the_static_side_keeps_no_threads_of_earlier_graphs():
    def threads_after(length):
        line = f'paddle.abs(Tensor([{length}],"float32"), )'
        assert outcome_of(line, subject="paddle-static", reference="paddle").verdict == "pass"
        return psutil.Process().num_threads()

    first, *_, last = map(threads_after, range(10, 18))
    assert last <= first + 5


def test_the_static_side_never_falls_back_to_eager_mode():
    paddle.jit.enable_to_static(False)
    try:
        assert outcome_of(GOOD, subject="paddle-static", reference="paddle").verdict == "unsupported"
    finally:
        paddle.jit.enable_to_static(True)


@pytest.mark.parametrize(
    ("side", "cause"),
    [("paddle-cinn:cpu", "paddle-cinn cannot run"), ("paddle:xpu", "cannot use xpu"), ("paddle:custom", "no XPU")],
)
def test_a_side_that_the_build_lacks_is_refused(side, cause):
    with pytest.raises(UsageError, match=cause):
        outcome_of(GOOD, subject=side, reference="paddle:cpu")


def test_a_custom_device_is_held_to_the_cpu_and_may_not_borrow_its_kernels_unasked(site, tmp_path):
    source, library = Path(__file__).parents[1] / "support/pretend_device.cc", tmp_path / "device/libpretend.so"
    library.parent.mkdir()
    subprocess.run(
        ["g++", "-shared", "-fPIC", f"-I{paddle.sysconfig.get_include()}", source, "-o", library], check=True
    )
    options = ["--subject", "paddle:custom", "--reference", "paddle:cpu", "--plugin", "modes"]
    env = {"CUSTOM_DEVICE_ROOT": str(library.parent)}
    assert verdicts(site.run([GOOD], *options, env=env, code=3)) == {GOOD: "unsupported"}
    borrowing = site.run([GOOD, WRONG_ON_DEVICE], *options, "--env", "FLAGS_enable_api_kernel_fallback=1", env=env)
    assert verdicts(borrowing) == {GOOD: "pass", WRONG_ON_DEVICE: "mismatch"}
