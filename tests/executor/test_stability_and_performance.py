"""The two checks that run a side more than once."""

import itertools
from unittest import mock

import paddle
import pytest
import torch

from apitest.catalog.kit import lazy
from apitest.core.errors import UsageError
from apitest.core.options import Options
from tests.executor.judging import outcome_of, spoiled

GOOD, DRIFTS, UNWRITTEN, SLOW = (f'paddle.tanh(Tensor([{length}],"float32"), )' for length in (10, 11, 12, 13))
TOO_BIG = 'paddle.zeros(list[1000000,1000000,], "float32", )'


def stability(line, **options):
    return outcome_of(line, check="stability", **options)


def drifting():
    calls = itertools.count()
    return lambda: 1 + next(calls) * 1e-6


def test_the_stability_check_fails_a_drift_and_an_unwritten_element(site):
    random, empty = 'paddle.rand(list[40,], "float32", )', 'paddle.empty(list[40,], "float32", )'
    expected = {GOOD: "pass", random: "pass", DRIFTS: "unstable", UNWRITTEN: "unstable"}
    expected |= {empty: "unchecked", TOO_BIG: "oom"}
    results = site.run(expected, "--check", "stability", "--plugin", "modes", code=1)
    assert {line: row["verdict"] for line, row in results.items()} == expected
    assert "at [11] of [12]: first" in results[UNWRITTEN]["message"]


def test_an_unstable_gradient_is_found_and_measured():
    factor = drifting()

    def hooked(result, x):
        result.register_hook(lambda gradient: gradient * factor())
        return result

    with spoiled("tanh", hooked):
        outcome = stability(GOOD)
    assert (outcome.verdict, outcome.details["where"]) == ("unstable", "gradient of x")
    assert outcome.details["pairs"]["P1P2"] == [0, 0]
    assert outcome.details["pairs"]["P1P2B"][1] == pytest.approx(1e-6, rel=0.5)


def test_the_sign_of_a_zero_counts_and_a_nan_equals_a_nan():
    signs = iter([0.0, -0.0])
    with spoiled("tanh", lambda result, x: paddle.full_like(result, next(signs))):
        assert stability(GOOD).verdict == "unstable"
    with spoiled("tanh", lambda result, x: result * float("nan")):
        assert stability(GOOD).verdict == "pass"


def test_raising_in_one_run_only_is_unstable_and_in_both_an_error():
    with mock.patch.object(paddle, "tanh", side_effect=[paddle.ones([10]), ValueError("no")]):
        assert stability(GOOD).verdict == "unstable"
    with mock.patch.object(paddle, "tanh", side_effect=ValueError("no")):
        assert stability(GOOD).verdict == "error"
    assert stability('paddle.add(Tensor([2],"float32"), Tensor([3],"float32"), )').verdict == "invalid"


def test_the_references_instability_is_not_the_subjects():
    factor, tan = drifting(), torch.tan
    with mock.patch.object(lazy.torch, "tan", lambda x: tan(x) * factor()):
        outcome = stability('paddle.tan(Tensor([9],"float32"), )')
    assert outcome.verdict == "pass"
    assert outcome.details["pairs"]["T1T2"][0] > 0


def test_a_difference_across_the_sides_fails_only_under_a_stated_rule():
    with spoiled("tanh", lambda result, x: result * 1.001):
        assert stability(GOOD).details["pairs"]["P1T1"][1] == pytest.approx(0.001, rel=0.01)
        assert [stability(GOOD, **rule).verdict for rule in ({}, {"bitwise": True})] == ["pass", "mismatch"]
    assert stability('paddle.abs(Tensor([9],"float32"), )', bitwise=True).verdict == "pass"


def test_the_performance_check_fails_a_planted_slowdown(site):
    results = site.run([GOOD, SLOW], "--check", "performance", "--max-ratio", 30, "--plugin", "modes", code=1)
    assert [results[line]["verdict"] for line in (GOOD, SLOW)] == ["pass", "timeout"]
    assert results[SLOW]["stage"] == "subject.forward"


def test_each_pass_is_timed_apart_and_without_the_conversions():
    clock = itertools.count()

    def spend(ticks):
        return lambda value, *_: [next(clock) for _ in range(ticks)] and value

    def slow(result, x):
        result.register_hook(spend(6))
        return spend(2)(result)

    convert = paddle.base.core.from_dlpack
    with (
        mock.patch("apitest.executor.sides.base.time", perf_counter=lambda: next(clock)),
        mock.patch.object(paddle.base.core, "from_dlpack", lambda capsule: spend(100)(convert(capsule))),
        spoiled("tanh", slow),
    ):
        outcome = outcome_of(GOOD, check="performance", max_ratio=5)
    assert outcome.details["ratio"] == {"forward": 3, "backward": 7}
    assert outcome.details["timings"]["subject"]["backward"] == {"median": 7, "spread": 0}
    assert (outcome.verdict, outcome.stage) == ("timeout", "subject.backward")


def test_torch_is_timed_without_paddle():
    options = {"check": "performance", "subject": "torch", "backward": False}
    assert Options(**options).frameworks == {"torch"}
    outcome = outcome_of(GOOD, **options)
    assert (outcome.verdict, list(outcome.details["ratio"])) == ("pass", ["forward"])


def test_a_ratio_is_refused_where_nothing_is_timed():
    with pytest.raises(UsageError, match="--check performance"):
        Options(max_ratio=2)
