"""Adam, and the optimizers that derive from it."""

from __future__ import annotations

import math
from typing import Any

from apitest.catalog import optimizers as operators
from apitest.catalog.kit import Args, Part, Tensor, arg, between, constant, describe, numel, refuse_if
from apitest.catalog.kit.objects import STEPS
from apitest.catalog.training.gradients import COEFFICIENT
from apitest.catalog.training.steps import SHARED, Path, State, Step, entering, stepped

_SETTINGS = ("beta1", "beta2", "epsilon")


def _terms(a: Args) -> float:
    """The correction of the bias, 1 - beta**t, magnifies the rounding of a beta that is near 1."""
    return 8 * STEPS + 1 / max(1 - max(a.beta1, a.beta2), 1e-6)


_USUAL: dict[str, Any] = {
    "terms": _terms,
    "beta1": between(0.5, 0.95),
    "beta2": between(0.8, 0.99),
    "epsilon": constant(2**-10),
}


def _require_settings(beta1: float, beta2: float, epsilon: float) -> None:
    refuse_if(not (0 <= beta1 < 1 and 0 <= beta2 < 1), "a rate of decay must lie in [0, 1)")
    refuse_if(epsilon < 0, "epsilon must not be negative")


def _moments(s: Step, beta1: float, beta2: float) -> tuple[Tensor, Tensor]:
    first = s.kept["first"].mul_(beta1).add_((1 - beta1) * s.gradient)
    return first, s.kept["second"].mul_(beta2).add_((1 - beta2) * s.gradient.square())


def _adam_step(s: Step, beta1: float, beta2: float, epsilon: float, decay: float, amsgrad: bool) -> None:
    # Convention: as in the papers' algorithms, the correction of the bias scales neither epsilon nor the decay.
    # The docstrings fold it into the learning rate, where it would scale both.
    _require_settings(beta1, beta2, epsilon)
    kept = s.kept["first"], s.kept["second"], s.kept["largest"], s.power("beta1", beta1), s.power("beta2", beta2)
    rest: Any = *kept, None, None, beta1, beta2, epsilon, 1, decay, True, False, 0, False, True, amsgrad
    operators.adamw_(s.weights, s.gradient, s.rate, *rest)


@entering("Adam", **_USUAL)
def adam(
    learning_rate: float | Part = 0.001,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
    parameters: Any = None,
    weight_decay: float | Part | None = None,
    grad_clip: Part | None = None,
    lazy_mode: bool = False,
    multi_precision: bool = False,
    use_multi_tensor: bool = False,
    amsgrad: bool = False,
    *,
    state: State,
) -> Path:
    """`lazy_mode` bears only on sparse gradients."""

    def rule(s: Step) -> None:
        _adam_step(s, beta1, beta2, epsilon, 0, amsgrad)

    return stepped(rule, learning_rate, parameters, state, weight_decay, grad_clip, multi_precision)


@entering("AdamW", "weight_decay", weight_decay=constant(0.25), **_USUAL)
def adamw(
    learning_rate: float | Part = 0.001,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
    parameters: Any = None,
    weight_decay: float = 0.01,
    use_lowprecision_moment: bool = False,
    lr_ratio: None = None,
    apply_decay_param_fun: None = None,
    grad_clip: Part | None = None,
    lazy_mode: bool = False,
    multi_precision: bool = False,
    amsgrad: bool = False,
    *,
    state: State,
) -> Path:
    refuse_if(not isinstance(weight_decay, int | float), "weight_decay must be a number")

    def rule(s: Step) -> None:
        _adam_step(s, beta1, beta2, epsilon, weight_decay, amsgrad)

    return stepped(rule, learning_rate, parameters, state, None, grad_clip, multi_precision)


@entering("Adamax", "beta2", "epsilon", **_USUAL)
def adamax(
    learning_rate: float | Part = 0.001,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
    parameters: Any = None,
    weight_decay: float | Part | None = None,
    grad_clip: Part | None = None,
    *,
    state: State,
) -> Path:
    _require_settings(beta1, beta2, epsilon)

    def rule(s: Step) -> None:
        kept = s.kept["first"], s.kept["norm"], float(s.power("beta1", beta1))
        operators.adamax_(s.weights, s.gradient, s.rate, *kept, None, beta1, beta2, epsilon, False)

    return stepped(rule, learning_rate, parameters, state, weight_decay, grad_clip)


@entering("RAdam", *_SETTINGS, weight_decay=constant(0.25), **_USUAL)
def radam(
    learning_rate: float | Part = 0.001,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
    parameters: Any = None,
    weight_decay: float | Part | None = None,
    grad_clip: Part | None = None,
    *,
    state: State,
) -> Path:
    _require_settings(beta1, beta2, epsilon)
    limit = 2 / (1 - beta2) - 1

    def rule(s: Step) -> None:
        refuse_if(isinstance(learning_rate, float) and s.rate < 0, "the learning rate must not be negative")
        first, second = _moments(s, beta1, beta2)
        update = first / (1 - s.power("beta1", beta1))
        correction = (1 - s.power("beta2", beta2)).sqrt()
        length = limit - 2 * s.number * beta2**s.number / (1 - beta2**s.number)
        if length > 5:
            rectifier = math.sqrt((length - 4) * (length - 2) * limit / ((limit - 4) * (limit - 2) * length))
            update = update * rectifier * correction / (second.sqrt() + epsilon)
        s.weights.sub_(s.rate * update)

    return stepped(rule, learning_rate, parameters, state, weight_decay, grad_clip)


@entering("NAdam", *_SETTINGS, "momentum_decay", weight_decay=constant(0.25), **_USUAL)
def nadam(
    learning_rate: float | Part = 0.002,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
    momentum_decay: float = 0.004,
    parameters: Any = None,
    weight_decay: float | Part | None = None,
    grad_clip: Part | None = None,
    *,
    state: State,
) -> Path:
    _require_settings(beta1, beta2, epsilon)
    refuse_if(momentum_decay < 0, "momentum_decay must not be negative")

    def rule(s: Step) -> None:
        refuse_if(isinstance(learning_rate, float) and s.rate < 0, "the learning rate must not be negative")
        first, second = _moments(s, beta1, beta2)
        now, later = (beta1 * (1 - 0.96 ** (at * momentum_decay) / 2) for at in (s.number, s.number + 1))
        product = s.power("momenta", now)
        update = later * first / (1 - product * later) + (1 - now) * s.gradient / (1 - product)
        s.weights.sub_(s.rate * update / ((second / (1 - s.power("beta2", beta2))).sqrt() + epsilon))

    return stepped(rule, learning_rate, parameters, state, weight_decay, grad_clip)


@entering(
    "Lamb", "epsilon", "lamb_weight_decay", **_USUAL | {"terms": lambda a: _terms(a) + max(map(numel, a.parameters))}
)
def lamb(
    learning_rate: float | Part = 0.001,
    lamb_weight_decay: float = 0.01,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-6,
    parameters: Any = None,
    grad_clip: Part | None = None,
    exclude_from_weight_decay_fn: None = None,
    multi_precision: bool = False,
    always_adapt: bool = False,
    *,
    state: State,
) -> Path:
    def rule(s: Step) -> None:
        # Convention: the paper divides the moments by 1 - beta**t; the docstring has beta**t.
        kept = s.kept["first"], s.kept["second"], s.power("beta1", beta1), s.power("beta2", beta2)
        rest: Any = *kept, None, None, lamb_weight_decay, beta1, beta2, epsilon, always_adapt, False
        if s.weights.numel():
            operators.lamb_(s.weights, s.gradient, s.rate, *rest)

    return stepped(rule, learning_rate, parameters, state, None, grad_clip, multi_precision)


def _setting(*values: float) -> arg.Argument:
    tensor = arg.of(arg.typed("", "float32"))
    return arg.Argument(lambda c: tensor.make(c) if c.chance(0.06) else c.pick(values), lambda c, _: [-0.5, 1.0])


_ADAM = SHARED | {"beta1": _setting(0.5, 0.75, 0.875, 0.95, 0.0), "beta2": _setting(0.5, 0.75, 0.9375, 0.99, 0.0)}
describe("optimizer.Adam", "optimizer.Adamax", "optimizer.RAdam", **_ADAM)
describe("optimizer.AdamW", **_ADAM | {"weight_decay": COEFFICIENT})
describe("optimizer.NAdam", **_ADAM, momentum_decay=(0.0, 0.1, 2.0))
describe("optimizer.Lamb", **_ADAM, lamb_weight_decay=(0.0, 0.1, 0.5))
