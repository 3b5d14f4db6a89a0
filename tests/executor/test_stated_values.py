"""A line may state its values, its offsets, which inputs get a gradient, and that one tensor is passed twice."""

import math

import paddle
import pytest

from apitest.cases.model import VALUE_KINDS
from tests.executor.judging import outcome_of, raising, spoiled


def given_to(name, line):
    seen = []
    with spoiled(name, lambda out, *args: seen.append(args) or out):
        outcome = outcome_of(line)
    assert outcome.verdict == "pass", outcome.message
    return seen[0]


def test_the_subject_gets_just_what_the_line_states():
    (x,) = given_to("abs", 'paddle.abs(Tensor([2, 2],"float32",strides=[1,2],offset=3,values=[1.5,nan,-0.0,inf]))')
    assert repr(x.numpy().tolist()) == repr([[1.5, math.nan], [-0.0, math.inf]])
    assert (x.strides, x.offset) == ([1, 2], 3 * 4)
    x, y = given_to("add", 'paddle.add(Tensor([3],"float32",stop_gradient=True), Tensor([3],"float32",values=2))')
    assert (x.stop_gradient, y.stop_gradient, y.tolist()) == (True, False, [2, 2, 2])
    x, y = given_to("multiply", 'x = Tensor([3],"float64"); paddle.multiply(x, x)')
    assert x is y


@pytest.mark.parametrize("kind", VALUE_KINDS)
def test_each_kind_of_values_passes_a_right_kernel_and_fails_a_wrong_one(kind):
    line = f'paddle.sum(Tensor([40, 30],"float32",values="{kind}"), axis=1)'
    for dtype in ("float32", "int64", "complex128"):
        assert outcome_of(line.replace("float32", dtype)).verdict == "pass"
    with spoiled("sum", lambda out, *args: out * 1.05 + 1e-9):
        assert outcome_of(line.replace("30]", "3]")).verdict == "mismatch"


def test_a_fault_that_needs_ties_is_found_with_them_and_the_choice_among_ties_is_free():
    line = 'paddle.amax(Tensor([6, 9],"float32",values="ties"), axis=1)'
    assert outcome_of(line).verdict == outcome_of(line.replace("amax", "max")).verdict == "pass"
    with spoiled("sort", lambda out, x: paddle.where(out == out.roll(1), out + 1, out)):
        assert outcome_of('paddle.sort(Tensor([9],"float32"))').verdict == "pass"
        assert outcome_of('paddle.sort(Tensor([9],"float32",values="ties"))').verdict == "mismatch"


def test_values_that_the_api_is_not_defined_for_blame_nobody():
    line = 'paddle.searchsorted(Tensor([9],"float32",values="reversed"), Tensor([4],"float32"))'
    with spoiled("searchsorted", lambda out, *args: out + 1):
        outcome = outcome_of(line)
    assert outcome.verdict == "unchecked" and "may not be defined for the values of sorted_sequence" in outcome.message


def test_an_index_is_judged_within_its_range_and_must_be_refused_past_it():
    line = 'paddle.index_select(Tensor([3],"float32"), Tensor([1],"int64",values={}))'
    with spoiled("index_select", lambda out, *args: out + 1):
        assert outcome_of(line.format(2)).verdict == "mismatch"
    assert outcome_of(line.format(3)).verdict == "invalid"
    with raising("index_select", lambda x, index: paddle.zeros([1])):
        assert outcome_of(line.format(3)).verdict == "not_refused"


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [
        ('Tensor([3, 3],"float32"), 1', "error"),
        ('Tensor([3, 3],"float32"), Tensor([],"int64",values=1)', "invalid"),
        ('Tensor([3, 3],"int8"), 1', "unsupported"),
    ],
)
def test_a_refusal_is_an_error_only_for_what_the_docstring_offers(arguments, verdict, monkeypatch):
    def trace(x, offset=0):
        """The sum of a diagonal.

        Args:
            x (Tensor): of float32 or float64.
            offset (int, optional): which diagonal.
        """
        raise ValueError("no")

    monkeypatch.setattr(paddle, "trace", trace)
    assert outcome_of(f"paddle.trace({arguments})").verdict == verdict


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "line",
    [
        'paddle.nn.BatchNorm1D(3, )(Tensor([30, 3],"float32",strides=[0,1]), )',
        'paddle.nn.LayerNorm(35, )(Tensor([3, 35],"float32",strides=[1,0]), )',
        'paddle.std(Tensor([3, 4],"float32",strides=[1,0]), axis=1)',
    ],
)
def test_values_that_strides_repeat_are_judged_like_any_equal_values(line, seed):
    assert outcome_of(line, seed=seed).verdict in ("pass", "unchecked")


@pytest.mark.parametrize("change", [lambda out, x: out * 1.001, lambda out, x: out + 0.001 * (out - out.detach())])
@pytest.mark.parametrize("name", ["logsumexp", "sum", "tanh"])
def test_values_that_strides_repeat_excuse_no_slight_fault_in_a_result_or_a_gradient(name, change):
    with spoiled(name, change):
        assert outcome_of(f'paddle.{name}(Tensor([5, 7],"float32",strides=[0,1]))').verdict == "mismatch"
