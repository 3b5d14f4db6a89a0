"""Faults of Paddle 3.3.1. Each test first sees, in plain Paddle, whether the installed build still has the fault."""

import math

import numpy as np
import paddle
import pytest

from tests.executor.judging import outcome_of


def overlapping_gradient_is_right():
    x = paddle.ones([5])
    x.stop_gradient = False
    paddle.as_strided(x, (3, 3), (1, 1)).sum().backward()
    return x.grad.tolist() == [1, 2, 3, 2, 1]


def long_norm_is_right():
    x = np.sinh(np.random.default_rng(0).uniform(-3, 3, 20_000_000)).astype("float32")
    return math.isclose(paddle.linalg.norm(paddle.to_tensor(x)), np.linalg.norm(x.astype("float64")), rel_tol=5e-3)


def at(value, function, operands=1):
    return function(*[paddle.full([64], value)] * operands)[0].item()


@pytest.mark.parametrize(
    ("line", "options", "is_right"),
    [
        ('paddle.as_strided(Tensor([5],"float32"), tuple(3,3,), tuple(1,1,))', {}, overlapping_gradient_is_right),
        ('paddle.linalg.norm(Tensor([20000000],"float32"))', {"backward": False}, long_norm_is_right),
        (
            'paddle.nn.functional.relu(Tensor([6, 9],"float32"))',
            {"inputs": "special"},
            lambda: math.isnan(at(math.nan, paddle.nn.functional.relu)),
        ),
        (
            'paddle.nn.functional.log_sigmoid(Tensor([6, 9],"float32"))',
            {"inputs": "special"},
            lambda: at(-math.inf, paddle.nn.functional.log_sigmoid) == -math.inf,
        ),
        (
            'paddle.logaddexp(Tensor([6, 9],"float32"), Tensor([6, 9],"float32"))',
            {"inputs": "special"},
            lambda: at(math.inf, paddle.logaddexp, 2) == math.inf,
        ),
    ],
    ids=["as_strided", "norm", "relu", "log_sigmoid", "logaddexp"],
)
def test_a_known_fault_is_a_mismatch_until_it_is_fixed(line, options, is_right):
    assert outcome_of(line, **options).verdict == ("pass" if is_right() else "mismatch")


@pytest.mark.parametrize(
    "line", ['paddle.cumsum(Tensor([1000000],"float32"))', 'paddle.sum(Tensor([100000, 8],"float32"), axis=0)']
)
def test_a_long_sum_in_order_passes_though_torchs_is_far_closer(line):
    assert outcome_of(line).verdict == "pass"
