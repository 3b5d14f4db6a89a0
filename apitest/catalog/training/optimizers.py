"""The optimizers that take a plain, averaged or rescaled gradient step."""

from __future__ import annotations

from typing import Any

from apitest.catalog import optimizers as operators
from apitest.catalog.kit import Part, arg, describe, refuse_if, torch
from apitest.catalog.training.gradients import decay_of
from apitest.catalog.training.schedules import rate_at, scheduler
from apitest.catalog.training.steps import SHARED, Path, State, Step, entering, stepped


@entering("SGD")
def sgd(
    learning_rate: float | Part = 0.001,
    parameters: Any = None,
    weight_decay: float | Part | None = None,
    grad_clip: Part | None = None,
    multi_precision: bool = False,
    *,
    state: State,
) -> Path:
    def rule(s: Step) -> None:
        operators.sgd_(s.weights, s.rate, s.gradient, None, False)

    return stepped(rule, learning_rate, parameters, state, weight_decay, grad_clip, multi_precision)


@entering("Momentum", "momentum", "weight_decay")
def with_momentum(
    learning_rate: float | Part = 0.001,
    momentum: float = 0.9,
    parameters: Any = None,
    use_nesterov: bool = False,
    weight_decay: float | Part | None = None,
    grad_clip: Part | None = None,
    multi_precision: bool = False,
    rescale_grad: float = 1.0,
    use_multi_tensor: bool = False,
    *,
    state: State,
) -> Path:
    def rule(s: Step) -> None:
        operators.momentum_(s.weights, s.gradient, s.kept["velocity"], s.rate, None, momentum, use_nesterov)

    return stepped(rule, learning_rate, parameters, state, weight_decay, grad_clip, multi_precision, rescale_grad)


@entering("Adagrad", "epsilon")
def adagrad(
    learning_rate: float | Part,
    epsilon: float = 1e-6,
    parameters: Any = None,
    weight_decay: float | Part | None = None,
    grad_clip: Part | None = None,
    name: str | None = None,
    initial_accumulator_value: float = 0.0,
    *,
    state: State,
) -> Path:
    def rule(s: Step) -> None:
        moment = s.kept.setdefault("moment", torch.full_like(s.weights, initial_accumulator_value))
        operators.adagrad_(s.weights, s.gradient, moment, s.rate, None, epsilon, False)

    return stepped(rule, learning_rate, parameters, state, weight_decay, grad_clip)


@entering("Adadelta", "epsilon", "rho")
def adadelta(
    learning_rate: float | Part = 0.001,
    epsilon: float = 1e-6,
    rho: float = 0.95,
    parameters: Any = None,
    weight_decay: float | Part | None = None,
    grad_clip: Part | None = None,
    *,
    state: State,
) -> Path:
    def rule(s: Step) -> None:
        means = s.kept["squared gradient"], s.kept["squared update"]
        operators.adadelta_(s.weights, s.gradient, *means, s.rate, None, rho, epsilon, False)

    return stepped(rule, learning_rate, parameters, state, weight_decay, grad_clip)


@entering("RMSProp", "rho", "epsilon", "momentum")
def rmsprop(
    learning_rate: float | Part,
    rho: float = 0.95,
    epsilon: float = 1e-6,
    momentum: float = 0.0,
    centered: bool = False,
    parameters: Any = None,
    weight_decay: float | Part | None = None,
    grad_clip: Part | None = None,
    *,
    state: State,
) -> Path:
    refuse_if(min(rho, epsilon, momentum) < 0, "rho, epsilon and momentum must not be negative")

    def rule(s: Step) -> None:
        square, moment, mean = s.kept["square"], s.kept["moment"], s.kept["mean"]
        settings = epsilon, rho, momentum, centered
        operators.rmsprop_(s.weights, square, s.gradient, moment, s.rate, mean, None, *settings, False)

    return stepped(rule, learning_rate, parameters, state, weight_decay, grad_clip)


@entering("ASGD")
def asgd(
    learning_rate: float | Part = 0.001,
    batch_num: int = 1,
    parameters: Any = None,
    weight_decay: float | Part | None = None,
    grad_clip: Part | None = None,
    multi_precision: bool = False,
    *,
    state: State,
) -> Path:
    """Its formula keeps the decay out of the average."""
    refuse_if(batch_num < 1, "batch_num must be positive")

    def rule(s: Step) -> None:
        decay, last = decay_of(s.weights, weight_decay), s.kept[f"batch {s.number % batch_num}"]
        operators.asgd_(s.weights, s.gradient, s.rate, s.kept["sum"], last, min(s.number, batch_num), None, False)
        s.weights.sub_(s.rate * decay)

    return stepped(rule, learning_rate, parameters, state, None, grad_clip, multi_precision)


@entering("Rprop")
def rprop(
    learning_rate: float | Part = 0.001,
    learning_rate_range: tuple[float, ...] = (1e-5, 50),
    parameters: Any = None,
    etas: tuple[float, ...] = (0.5, 1.2),
    grad_clip: Part | None = None,
    multi_precision: bool = False,
    *,
    state: State,
) -> Path:
    refuse_if(len(learning_rate_range) != 2 or len(etas) != 2, "the range and the etas must be pairs")
    low, high = learning_rate_range
    refuse_if(not 0 < low <= rate_at(0, learning_rate) <= high, "the learning rate must lie in its range")
    refuse_if(not 0 < etas[0] < 1 < etas[1], "one eta must decrease the rate, and the other increase it")

    def rule(s: Step) -> None:
        # Convention: the rates and their settings have the parameters' dtype, with multi_precision too.
        dtype = parameters[0].dtype
        rates = s.kept.setdefault("rates", torch.full_like(s.weights, s.rate, dtype=dtype))
        last = s.kept.setdefault("last", torch.zeros_like(rates))
        bounds, factors = torch.tensor([learning_rate_range, etas], dtype=dtype).tolist()
        move = torch.zeros_like(rates)
        operators.rprop_(move, s.gradient.to(dtype), last, rates, None, bounds, factors, False)
        s.weights.add_(move)

    return stepped(rule, learning_rate, parameters, state, None, grad_clip, multi_precision)


_DECAYS = (0.5, 0.8, 0.9, 0.99, 0.0)
describe("optimizer.SGD", **SHARED)
describe("optimizer.Momentum", **SHARED, momentum=_DECAYS, rescale_grad=(1.0, 1.0, 1.0, 0.5))
describe("optimizer.Adagrad", **SHARED, initial_accumulator_value=(0.1, 2.0))
describe("optimizer.Adadelta", **SHARED, rho=_DECAYS)
describe("optimizer.RMSProp", **SHARED, rho=_DECAYS[:-1], momentum=_DECAYS)
describe("optimizer.ASGD", **SHARED, batch_num=arg.at_least(1, 7))
describe(
    "optimizer.Rprop",
    **SHARED | {"learning_rate": lambda c: scheduler(c) if c.chance(0.05) else c.pick((0.001, 0.002))},
    learning_rate_range=((0.0008, 0.0025), (0.001, 1.0), (1e-6, 0.002)),
    etas=((0.1, 2.0), (0.9, 1.1), (0.5, 3)),
)
