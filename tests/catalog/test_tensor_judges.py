"""The judges of scatters, views, random operators and dropout fail wrong answers."""

import numpy as np
import paddle
import pytest

from apitest import catalog
from apitest.cases.grammar import parse
from apitest.cases.printing import case_id
from apitest.core.options import Options
from apitest.executor.checker import Checker

X = 'Tensor([6, 7],"float32")'
REPEATED = 'Tensor([3, 2],"float32"), Tensor([7],"int64"), Tensor([7, 2],"float32")'


def after(change):
    return lambda right, *args, **kwargs: change(right(*args, **kwargs))


def with_gradient_times(factor):
    return after(lambda out: out.detach() + (out - out.detach()) * factor)


def on_values(change):
    return after(lambda out: paddle.to_tensor(change(out.numpy()), out.dtype))


FAULTS = {
    "normal too wide": ('randn(list[3,], "float32")', after(lambda out: out * 1.04)),
    "normal slightly scaled": ("normal(0.0, 1.0, list[3,])", after(lambda out: out * 1.001)),
    "normal with separate sizes": ("randn(3, 4)", after(lambda out: out * 1.1)),
    "normal through float32": ('randn(list[3,], "float64")', on_values(np.float32)),
    "normal with one mean for all": (f"normal({X}, 1.0)", lambda right, mean, std: right(mean * 0 + mean.mean(), std)),
    "normal's gradient of the mean": (f"normal({X}, 1.0)", with_gradient_times(1.004)),
    "normal's gradient of the deviation": (f"normal(0.0, {X})", with_gradient_times(1.004)),
    "log-normal's gradient of the deviation": (f"log_normal(0.0, {X})", with_gradient_times(1.004)),
    "uniform past its bound": ('uniform(list[3,], "float32", 1.0, 2.0)', after(lambda out: out * 1.001)),
    "uniform sorted": ("rand(list[3,])", on_values(np.sort)),
    "log-normal shifted": ("log_normal(0.0, 1.0, list[3,])", after(lambda out: out * 1.1)),
    "truncation by clipping": (
        "_C_ops.truncated_gaussian_random(list[3,], 0.0, 1.0, 0, -1.0, 1.0, Dtype(float32), Place(cpu))",
        lambda right, shape, *rest: paddle.randn(shape).clip(-1, 1),
    ),
    "exponential with the scale for the rate": (
        f"Tensor.exponential_({X}, 2.0)",
        lambda right, x, lam: right(x, 1 / lam),
    ),
    "Cauchy too wide": (f"Tensor.cauchy_({X}, 0, 1)", lambda right, x, loc, scale: right(x, loc, 1.2)),
    "gamma too large": (f"standard_gamma({X})", after(lambda out: out * 1.03)),
    "randint without its last value": (
        "randint(0, 1000, list[3,])",
        lambda right, low, high, shape: right(0, 999, shape),
    ),
    "randperm in order": ("randperm(5)", on_values(np.sort)),
    "randperm with a repeat": ("randperm(5)", on_values(lambda order: np.maximum(order, 1))),
    "bernoulli inverted": (f"bernoulli({X})", after(lambda out: 1 - out)),
    "poisson with another rate": (f"poisson({X})", lambda right, x: right(x * 1.05)),
    "binomial with a trial too few": (
        f'binomial(Tensor([6, 7],"int64"), {X})',
        lambda right, count, prob: right((count - 1).clip(0), prob),
    ),
    "geometric never 1": (
        f"Tensor.geometric_({X}, 0.3)",
        lambda right, x, p: paddle.assign(right(x, p).ceil() + 1, x),
    ),
    "multinomial with flattened weights": (f"multinomial({X}, 2)", lambda right, x, count: right(x.sqrt(), count)),
    "multinomial with replacement": (f"multinomial({X}, 2)", lambda right, x, count: right(x, count, True)),
    "dropout scaled": (f"nn.functional.dropout({X}, 0.3)", after(lambda out: out * 1.001)),
    "dropout's gradient": (f"nn.functional.dropout({X}, 0.3)", with_gradient_times(1.004)),
    "dropout at another rate": (f"nn.functional.dropout({X}, 0.3)", lambda right, x, p: right(x, 0.35) * (0.65 / 0.7)),
    "dropout2d by element": (
        'nn.functional.dropout2d(Tensor([2, 3, 4, 4],"float32"), 0.5)',
        lambda right, x, p: paddle.nn.functional.dropout(x, p),
    ),
    "alpha dropout shifted": (f"nn.functional.alpha_dropout({X}, 0.3)", after(lambda out: out + 0.01)),
    "scatter that adds repeats": (f"scatter({REPEATED})", lambda right, *args: right(*args, False)),
    "scatter's gradient at repeats": (f"scatter({REPEATED})", with_gradient_times(1.004)),
    "as_strided without its offset": (f"as_strided({X}, list[2,], list[1,], 8)", lambda right, *args: right(*args[:3])),
    "view reversed": (f'view({X}, "int32")', on_values(lambda values: values[::-1].copy())),
    "resize_ that loses values": (f"Tensor.resize_({X}, list[5,])", lambda right, x, shape: right(x, shape).zero_()),
}


@pytest.mark.parametrize(("line", "wrong"), FAULTS.values(), ids=FAULTS)
def test_a_wrong_operator_is_a_mismatch(line, wrong, monkeypatch):
    call = parse(f"paddle.{line}")
    *path, name = call.api.split(".")[1:]
    owner = paddle
    for part in path:
        owner = getattr(owner, part)
    right = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **kwargs: wrong(right, *args, **kwargs))
    outcome = Checker(Options(), "cpu", lambda stage: None).run(call, case_id(call))
    assert outcome.verdict == "mismatch", outcome.message


def test_a_shape_in_the_line_states_the_size_of_the_output():
    assert catalog.stated_bytes(parse('paddle.zeros(list[2000000,500000,], "float64", )')) == 8 * 10**12
    assert catalog.stated_bytes(parse('paddle.zeros(list[Tensor([],"int64"),8,], "float64", )')) <= 64
