"""Faults that a plain comparison with Torch lets through, and sound kernels that a strict one would blame."""

import inspect
from dataclasses import replace
from unittest import mock

import numpy as np
import paddle
import pytest
import torch

from apitest import catalog
from tests.executor.judging import outcome_of, raising, spoiled

OPS = paddle._C_ops
LOST = "(NotFound) The kernel with key (CPU, Undefined(AnyLayout), {}) of kernel `sin` is not registered."


def line(api, *shapes, dtype="float32", more=""):
    tensors = "".join(f'Tensor({list(shape)},"{dtype}"), ' for shape in shapes)
    return f"paddle.{api}({tensors}{more})"


def found(case, **options):
    outcome = outcome_of(case, **options)
    return outcome.verdict, outcome.finding and outcome.finding.kind


def in_reference(api, function):
    entry = catalog.lookup(api)
    function.__signature__ = inspect.signature(entry.function)
    return mock.patch.object(catalog, "entry_for", lambda call: replace(entry, function=function))


@pytest.mark.parametrize("seed", range(5))
def test_a_large_neighbour_excuses_no_error_in_a_small_value(seed):
    with spoiled("exp", lambda out, x: out + 1e-3):
        assert found(line("exp", [40]), seed=seed)[0] == "mismatch"
    softmax = paddle.nn.functional.softmax
    with mock.patch.object(paddle.nn.functional, "softmax", lambda x: softmax(x) + 1e-8):
        assert found(line("nn.functional.softmax", [4, 30]), seed=seed) == ("mismatch", "small_values")


@pytest.mark.parametrize("seed", range(5))
def test_a_sum_in_another_order_passes_though_some_of_its_elements_cancel(seed):
    with raising("matmul", lambda x, y: (x.unsqueeze(-1) * y).flip(1).sum(1)):
        assert found(line("matmul", [60, 50], [50, 60]), seed=seed)[0] == "pass"


@pytest.mark.parametrize("seed", range(3))
def test_a_normalization_of_two_elements_may_round_its_terms_but_not_lose_a_share_of_one(seed):
    case = line("nn.functional.layer_norm", [20, 2], more="2, ")
    assert found(case, seed=seed)[0] in ("pass", "unchecked")
    norm = paddle.nn.functional.layer_norm
    with mock.patch.object(paddle.nn.functional, "layer_norm", lambda x, n: norm(x, n) + (x - x.detach()) * 1e-4):
        assert found(case, seed=seed)[0] == "mismatch"


def test_lost_digits_hide_no_worse_fault():
    with raising("expm1", lambda x: OPS.exp(x) - 1 + (x - x.detach())):
        assert outcome_of(line("expm1", [40])).finding.result == "gradient of x"


@pytest.mark.parametrize("inputs", ["normal", "special"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [[], [3], [9], [300]])
def test_expm1_as_exp_less_one_is_caught_at_any_size(shape, dtype, inputs):
    case = line("expm1", shape, dtype=dtype)
    assert found(case, inputs=inputs)[0] == "pass"
    with raising("expm1", lambda x: OPS.exp(x) - 1):
        assert found(case, inputs=inputs)[0] == "mismatch"


def test_a_stated_tolerance_and_a_run_of_the_first_judge_keep_ordinary_inputs():
    for options, swept in ({}, True), ({"atol": 0.01}, False), ({"judge": 1}, False):
        with mock.patch.object(paddle, "sin", wraps=OPS.sin) as sin:
            outcome_of(line("sin", [64]), **options)
        assert (float(sin.call_args_list[0].args[0].abs().max()) > 100) == swept


@pytest.mark.parametrize("seed", range(10))
def test_a_float16_sum_that_drops_one_term_of_4096_is_caught(seed):
    def adding(weights):
        return raising("sum", lambda x: OPS.sum(x.astype("float32") * weights, [], None, False).astype("float16"))

    case, weights = line("sum", [4096], dtype="float16"), paddle.ones([4096])
    with adding(weights):
        assert found(case, seed=seed, backward=False)[0] == "pass"
    weights[seed * 400] = 0
    with adding(weights):
        assert found(case, seed=seed, backward=False)[0] == "mismatch"


def test_each_out_must_hold_its_own_result():
    case = line("topk", [9], more='2, out=tuple(Tensor([2],"float32"),Tensor([2],"int64"),)')
    assert found(case)[0] == "pass"
    topk = paddle.topk
    with raising("topk", lambda x, k, out: topk(x, k)):
        assert found(case) == ("mismatch", "not_written")


def test_a_clone_must_not_share_memory_and_a_view_must():
    clone, view = line("clone", [2, 3]), line("view", [2, 3], more="list[6,]")
    assert found(clone)[0] == found(view)[0] == "pass"
    with raising("clone", lambda x: x.reshape(x.shape)), spoiled("view", lambda out, *_: OPS.assign(out)):
        assert (found(clone), found(view)) == (("mismatch", "shares_memory"), ("mismatch", "no_view"))


@pytest.mark.parametrize(("api", "more", "defined"), [("sin", "", 1), ("roll", "1", 1), ("amax", "1", 0)])
def test_the_sign_of_a_zero_counts_where_it_is_defined(api, more, defined):
    case = line(api, [6, 9], more=more)
    assert found(case, inputs="special", backward=False)[0] in ("pass", "mismatch")
    with spoiled(api, lambda out, *_: out + paddle.zeros_like(out)):
        assert (found(case, inputs="special", backward=False)[1] == "sign_of_zero") == defined


@pytest.mark.parametrize(
    ("dtype", "verdict"), [("float32", "error"), ("float16", "unsupported"), ("bool", "unsupported")]
)
def test_a_lost_kernel_is_an_error_only_for_a_dtype_that_is_documented_and_due(dtype, verdict):
    with mock.patch.object(paddle, "sin", side_effect=RuntimeError(LOST.format(dtype)), __doc__=paddle.sin.__doc__):
        assert found(line("sin", [3], dtype=dtype))[0] == verdict


def test_a_result_for_a_call_that_is_ruled_out_is_not_refused():
    with raising("diff", lambda x, n: x):
        assert found(line("diff", [4], more="0")) == ("not_refused", "undocumented")


@pytest.mark.parametrize("case", [line("diff", [40], more="1"), line("diff", [40], more="0")])
def test_a_result_from_memory_that_was_never_written_is_unstable(case):
    with raising("diff", lambda x, n: paddle.empty([40 - n])):
        assert found(case) == ("unstable", "unwritten")


def test_one_element_is_judged_under_every_seed():
    assert {found(line("tanh", [1]), seed=seed)[0] for seed in range(200)} == {"pass"}


def steeper(x):
    return x + (x - x.detach()) * 0.5


def test_finite_differences_catch_a_gradient_that_both_sides_get_wrong_and_clear_one_that_only_torch_does():
    case = line("cumsum", [12])
    with in_reference("paddle.cumsum", lambda x, *_: torch.cumsum(steeper(x), 0)):
        assert found(case) == ("reference_error", "reference_off_differences")
        with raising("cumsum", lambda x: OPS.cumsum(steeper(x), 0, False, False, False)):
            assert found(case) == ("mismatch", "off_differences")


def test_a_formula_catches_values_that_both_sides_get_wrong():
    with in_reference("paddle.erf", lambda x: torch.erf(x) * 1.001), spoiled("erf", lambda out, x: out * 1.001):
        assert found(line("erf", [12])) == ("mismatch", "off_formula")


def test_with_special_inputs_gradients_are_judged_away_from_the_special_values():
    case = line("matmul", [30, 4], [4, 40])
    assert found(case, inputs="special")[0] == "pass"
    with raising("matmul", lambda x, y: OPS.matmul(x, (y.register_hook(lambda dy: dy * 1.5), y)[1], False, False)):
        outcome = outcome_of(case, inputs="special")
    assert (outcome.verdict, outcome.finding.result) == ("mismatch", "gradient of y")
    assert np.isfinite(float(outcome.finding.expected))


def test_a_recording_is_compared_on_the_inputs_of_its_own_judge(tmp_path):
    for judge in 1, 2:
        folder = str(tmp_path / str(judge))
        for case in line("amax", [40]), line("sin", [40]), line("linalg.det", [30, 2, 2]):
            outcome_of(case, judge=judge, record=folder, check="smoke")
            assert found(case, judge=3 - judge, reference=f"recorded:{folder}")[0] == "pass", case


@pytest.mark.parametrize("rows", [105, 114, 123])
def test_a_step_across_a_pole_is_no_wrong_gradient(rows):
    assert outcome_of(f'paddle.tan(Tensor([{rows}, 520],"float32"), )').verdict == "pass"
