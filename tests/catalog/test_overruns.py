"""Kernels that misuse memory. The faults are planted, so that these tests outlive Paddle's own."""

import ctypes

import paddle
import pytest

from tests.executor.judging import outcome_of

FENCED = 'paddle.nn.functional.nll_loss(Tensor([1, 3],"float32"), Tensor([1],"int64"))'


def test_a_write_past_a_right_output_is_a_crash_and_spends_the_executor(monkeypatch):
    sound = paddle.nn.functional.nll_loss

    def overrunning(*arguments):
        loss = sound(*arguments)
        ctypes.memset(loss.data_ptr() + 8, 0, 4)
        return loss

    assert (outcome_of(FENCED).verdict, "spent" in outcome_of(FENCED).details) == ("pass", False)
    monkeypatch.setattr(paddle.nn.functional, "nll_loss", overrunning)
    outcome = outcome_of(FENCED)
    assert (outcome.verdict, outcome.details["spent"]) == ("crash", True)
    assert "past the end" in outcome.message


@pytest.mark.parametrize("count", [3, 100_000])
def test_an_output_that_is_never_written_does_not_pass_for_zeros(monkeypatch, count):
    monkeypatch.setattr(paddle, "zeros", paddle.empty)
    assert outcome_of(f"paddle.zeros(list[{count}])").verdict == "unstable"


def test_cases_that_corrupt_the_heap_leave_their_neighbours_alone(site):
    guilty = [f'paddle.nn.functional.nll_loss(Tensor([{n}, 3],"float64"), Tensor([{n}],"int64"))' for n in (9, 90, 400)]
    sound = [f'paddle.abs(Tensor([{n}],"float32"))' for n in range(1, 91)]
    lines = [line for at, first in enumerate(guilty) for line in (first, *sound[at::3])]
    fixed = outcome_of(guilty[0]).verdict == "pass"
    results = site.run(lines, "--slots", "1", code=int(not fixed))
    assert {(results[line]["verdict"], results[line]["flaky"]) for line in sound} == {("pass", False)}
    assert {results[line]["verdict"] for line in guilty} == {"pass" if fixed else "crash"}
