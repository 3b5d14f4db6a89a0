"""What the accuracy check makes of right and wrong results."""

import json
from unittest import mock

import numpy as np
import paddle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.executor.judging import outcome_of, raising, spoiled

SIN = 'paddle.sin(Tensor([6, 7],"float32"), )'


def with_last(change):
    def spoil(out, *args):
        values = out.numpy()
        values.reshape(-1)[-1] = change(values.reshape(-1)[-1])
        return out - out.detach() + paddle.to_tensor(values)

    return spoil


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda out, x: out * 1.0001, "output 0 has wrong values"),
        (lambda out, x: out.astype("float16").astype("float32"), "output 0 has wrong values"),
        (with_last(lambda value: value + 1e-4), "output 0 has wrong values"),
        (with_last(lambda value: np.nan), "output 0 is NaN where it should be finite"),
        (with_last(lambda value: np.inf), "output 0 is infinite where it should be finite"),
        (lambda out, x: out + (out - out.detach()) * 0.004, "gradient of x has wrong values"),
        (lambda out, x: out.detach(), "gradient of x is missing"),
        (lambda out, x: out.astype("float64"), "output 0 has the wrong dtype"),
        (lambda out, x: out.flatten(), "output 0 has the wrong shape"),
        (lambda out, x: [out], "the result has the wrong structure"),
        (lambda out, x: None, "output 0 has the wrong type"),
    ],
)
def test_a_wrong_result_is_a_mismatch_that_names_its_cause(change, cause):
    assert outcome_of(SIN).verdict == "pass"
    with spoiled("sin", change):
        outcome = outcome_of(SIN)
    assert (outcome.verdict, outcome.message.splitlines()[0]) == ("mismatch", cause)
    json.dumps(outcome.details, allow_nan=False)


def test_the_message_locates_the_fault():
    with spoiled("sin", with_last(lambda value: value + 0.5)):
        outcome = outcome_of(SIN)
    for part in ("worst at [5, 6] of [6, 7]: subject", "reference", "float64", "1 of 42 elements", "is allowed"):
        assert part in outcome.message
    assert outcome.details["where"] == "output 0"
    assert outcome.details["error"] > outcome.details["allowance"] > 0


@settings(max_examples=40)
@given(st.lists(st.integers(1, 9), max_size=3), st.sampled_from(["float32", "float64"]), st.integers(0, 99))
def test_a_right_product_passes_and_one_off_by_a_thousandth_fails(shape, dtype, seed):
    line = f'paddle.multiply(Tensor({shape},"{dtype}"), Tensor({shape},"{dtype}"), )'
    assert outcome_of(line, seed=seed).verdict == "pass"
    with spoiled("multiply", lambda out, *args: out * 1.001):
        assert outcome_of(line, seed=seed).verdict == "mismatch"


def test_float64_that_goes_through_float32_is_caught():
    with spoiled("sin", lambda out, x: out.astype("float32").astype("float64")):
        assert outcome_of('paddle.sin(Tensor([3],"float64"), )').verdict == "mismatch"


@pytest.mark.parametrize(("factor", "verdict"), [(1, "pass"), (1.001, "mismatch")])
def test_in_float16_a_factor_of_one_ulp_is_told_from_rounding(factor, verdict):
    def in_half(x):
        return (paddle._C_ops.sin(x.astype("float32")) * factor).astype("float16")

    with raising("sin", in_half):
        assert outcome_of('paddle.sin(Tensor([40, 9],"float16"), )').verdict == verdict


def test_an_integer_off_by_one_is_caught_however_large():
    with spoiled("bitwise_xor", lambda out, *args: out + 1):
        assert outcome_of('paddle.bitwise_xor(Tensor([4],"int64"), Tensor([4],"int64"), )').verdict == "mismatch"


def test_a_call_that_writes_to_its_input_is_caught():
    with spoiled("sin", lambda out, x: (x.zero_(), out)[1]):
        assert outcome_of(SIN, backward=False).message == "the call changed its input x"


def test_an_in_place_call_must_leave_its_result_in_its_input():
    line = 'paddle.sin_(Tensor([5],"float32"), )'
    assert outcome_of(line).verdict == "pass"
    with raising("sin_", paddle.sin):
        assert outcome_of(line).message == "x does not hold the result after an in-place call"


def test_an_in_place_call_has_its_gradient_checked():
    line = 'paddle.neg_(Tensor([5],"float32"), )'
    with spoiled("neg_", lambda out, x: (out.register_hook(lambda gradient: gradient * 1.5), out)[1]):
        assert outcome_of(line).message.startswith("gradient of x has wrong values")


def test_a_gap_that_one_ulp_of_the_input_explains_is_unchecked():
    def one_ulp_off(x):
        return paddle._C_ops.tan(x * (1 + 2**-23))

    with raising("tan", one_ulp_off):
        outcome = outcome_of('paddle.tan(Tensor([5000],"float32"), )', backward=False, judge=1)
    assert outcome.verdict == "unchecked"
    assert "one ulp" in outcome.message


def test_a_huge_special_value_hides_no_fault_among_the_ordinary_ones():
    line = 'paddle.add(Tensor([20, 20],"float32"), Tensor([20, 20],"float32"), )'
    assert outcome_of(line, inputs="special").verdict == "pass"
    with spoiled("add", lambda out, *args: out + 1e-3):
        assert outcome_of(line, inputs="special").verdict == "mismatch"


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        ({"atol": 0.01}, "pass"),
        ({"atol": 1e-4}, "mismatch"),
        ({"rtol": 2e-3}, "pass"),
        ({"rtol": 5e-4, "atol": 0.0}, "mismatch"),
        ({"bitwise": True}, "mismatch"),
        ({"thresholds": {"paddle.abs": [0, 0.01]}}, "tolerated"),
        ({"thresholds": {"paddle.abs": [0, 1e-4]}}, "mismatch"),
        ({"thresholds": {"paddle.cos": [1, 1]}}, "mismatch"),
    ],
)
def test_a_stated_tolerance_replaces_the_judgement(rule, verdict):
    line = 'paddle.abs(Tensor([50],"float32"), )'
    assert outcome_of(line, **rule).verdict == "pass"
    with spoiled("abs", lambda out, x: out * 1.0009):
        outcome = outcome_of(line, **rule)
    assert outcome.verdict == verdict
    for mode in ("forward", "backward"):
        assert outcome.details[mode]["max_rel_diff"] == pytest.approx(9e-4, rel=0.01)


def test_bitwise_takes_nan_for_nan():
    assert outcome_of('paddle.abs(Tensor([50],"float32"), )', bitwise=True, inputs="special").verdict == "pass"


def test_under_amp_a_result_is_held_to_half_precision():
    line = 'paddle.matmul(Tensor([8, 32],"float32"), Tensor([32, 5],"float32"), )'
    assert outcome_of(line, subject="torch", amp=True).verdict == "pass"
    assert outcome_of(line, subject="torch", amp=True, rtol=1e-4).verdict == "mismatch"


def test_tensors_larger_than_a_chunk_are_judged_to_their_end(monkeypatch):
    monkeypatch.setattr("apitest.executor.compare.values.CHUNK", 10)
    with spoiled("sin", with_last(lambda value: value + 1e-3)):
        assert "worst at [5, 6]" in outcome_of(SIN).message
        assert "first at [5, 6]" in outcome_of(SIN, atol=1e-4).message


def test_a_gradient_inherits_the_rounding_of_a_long_sum_only_if_the_output_has_it():
    line = 'paddle.linalg.norm(Tensor([400, 400],"float32"), )'

    def norm(output_error, gradient_error):
        def rounded(x):
            out = x.astype("float64").square().sum().sqrt().astype("float32")
            return out.detach() * (1 + output_error) + (out - out.detach()) * (1 + gradient_error)

        with mock.patch.object(paddle.linalg, "norm", rounded):
            return outcome_of(line).verdict

    assert [norm(3e-5, -3e-5), norm(0, -3e-5), norm(3e-5, 1e-3)] == ["pass", "mismatch", "mismatch"]
