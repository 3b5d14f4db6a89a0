"""The schedulers of `paddle.optimizer.lr`. Each gives the learning rate of an epoch, in closed form."""

from __future__ import annotations

import math
from bisect import bisect_right
from itertools import pairwise
from typing import Any

from apitest.cases.model import Call
from apitest.catalog.kit import Part, Tensor, Unjudged, arg, part, refuse_if
from apitest.catalog.training.gradients import is_part

_LR = "paddle.optimizer.lr."
_NEGATIVE = "a scheduler's learning rate must not be negative"


def rate_at(step: int, learning_rate: float | Tensor | Part) -> float:
    """Steps count from 0, and a scheduler moves on by one epoch after each."""
    if not isinstance(learning_rate, Part):
        refuse_if(isinstance(learning_rate, int), "the learning rate must be a float")
        return float(learning_rate)
    refuse_if(not is_part(learning_rate, "epoch"), "the learning rate must be a number or a scheduler")
    refuse_if(learning_rate.args.last_epoch < -1, "last_epoch must be -1 or more")
    initial = learning_rate.bound.get("learning_rate")
    refuse_if(isinstance(initial, int | float) and initial < 0, _NEGATIVE)
    return learning_rate(learning_rate.args.last_epoch + 1 + step)


def _require_counts(*counts: int) -> None:
    refuse_if(any(type(each) is not int or each < 1 for each in counts), "a number of steps must be a positive integer")


def _require_rising(epochs: list[int]) -> None:
    refuse_if(any(first >= second for first, second in pairwise(epochs)), "the epochs must rise")


def _line(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


def _cosine(start: float, end: float, share: float) -> float:
    return end + (start - end) * (1 + math.cos(math.pi * share)) / 2


@part(_LR + "NoamDecay")
def noam(
    d_model: int,
    warmup_steps: int,
    learning_rate: float = 1.0,
    last_epoch: int = -1,
    verbose: bool = False,
    *,
    epoch: int,
) -> float:
    _require_counts(d_model, warmup_steps)
    return epoch and learning_rate * d_model**-0.5 * min(epoch**-0.5, epoch * warmup_steps**-1.5)


@part(_LR + "PiecewiseDecay")
def piecewise(
    boundaries: list[int], values: list[float], last_epoch: int = -1, verbose: bool = False, *, epoch: int
) -> float:
    refuse_if(not boundaries or len(values) != len(boundaries) + 1, "there must be one more value than boundaries")
    _require_rising(boundaries)
    return values[bisect_right(boundaries, epoch)]


@part(_LR + "NaturalExpDecay")
def natural_exp(
    learning_rate: float, gamma: float, last_epoch: int = -1, verbose: bool = False, *, epoch: int
) -> float:
    refuse_if(gamma <= 0, "gamma must be positive")
    return learning_rate * math.exp(-gamma * epoch)


@part(_LR + "InverseTimeDecay")
def inverse_time(
    learning_rate: float, gamma: float, last_epoch: int = -1, verbose: bool = False, *, epoch: int
) -> float:
    refuse_if(gamma < 0, "gamma must not be negative")
    return learning_rate / (1 + gamma * epoch)


@part(_LR + "PolynomialDecay")
def polynomial(
    learning_rate: float,
    decay_steps: int,
    end_lr: float = 0.0001,
    power: float = 1.0,
    cycle: bool = False,
    last_epoch: int = -1,
    verbose: bool = False,
    *,
    epoch: int,
) -> float:
    _require_counts(decay_steps)
    refuse_if(power <= 0, "power must be positive")
    steps = decay_steps * max(math.ceil(epoch / decay_steps), 1) if cycle else decay_steps
    return _line(end_lr, learning_rate, (1 - min(epoch, steps) / steps) ** power)


@part(_LR + "LinearWarmup")
def linear_warmup(
    learning_rate: float | Part,
    warmup_steps: int,
    start_lr: float,
    end_lr: float,
    last_epoch: int = -1,
    verbose: bool = False,
    *,
    epoch: int,
) -> float:
    _require_counts(warmup_steps)
    refuse_if(not 0 <= start_lr < end_lr, "a warm-up must rise")
    if epoch < warmup_steps:
        return _line(start_lr, end_lr, epoch / warmup_steps)
    # Convention: the inner scheduler counts its epochs from the end of the warm-up, as in Paddle's own tests.
    return learning_rate(epoch - warmup_steps) if isinstance(learning_rate, Part) else learning_rate


@part(_LR + "ExponentialDecay")
def exponential(
    learning_rate: float, gamma: float, last_epoch: int = -1, verbose: bool = False, *, epoch: int
) -> float:
    refuse_if(not 0 < gamma < 1, "gamma must lie between 0 and 1")
    return learning_rate * gamma**epoch


@part(_LR + "MultiStepDecay")
def multi_step(
    learning_rate: float,
    milestones: list[int],
    gamma: float = 0.1,
    last_epoch: int = -1,
    verbose: bool = False,
    *,
    epoch: int,
) -> float:
    refuse_if(gamma >= 1, "gamma must be less than 1")
    _require_rising(milestones)
    return learning_rate * gamma ** bisect_right(milestones, epoch)


@part(_LR + "StepDecay")
def stepwise(
    learning_rate: float, step_size: int, gamma: float = 0.1, last_epoch: int = -1, verbose: bool = False, *, epoch: int
) -> float:
    refuse_if(gamma >= 1, "gamma must be less than 1")
    _require_counts(step_size)
    return learning_rate * gamma ** (epoch // step_size)


@part(_LR + "CosineAnnealingDecay")
def cosine_annealing(
    learning_rate: float, T_max: int, eta_min: float = 0, last_epoch: int = -1, verbose: bool = False, *, epoch: int
) -> float:
    _require_counts(T_max)
    return _cosine(learning_rate, eta_min, epoch / T_max)


@part(_LR + "CosineAnnealingWarmRestarts")
def warm_restarts(
    learning_rate: float,
    T_0: int,
    T_mult: int = 1,
    eta_min: float = 0,
    last_epoch: int = -1,
    verbose: bool = False,
    *,
    epoch: int,
) -> float:
    _require_counts(T_0, T_mult)
    period = T_0
    while T_mult > 1 and epoch >= period:
        epoch, period = epoch - period, period * T_mult
    return _cosine(learning_rate, eta_min, epoch % period / period)


@part(_LR + "LinearLR")
def linear(
    learning_rate: float,
    total_steps: int,
    start_factor: float = 1 / 3,
    end_factor: float = 1.0,
    last_epoch: int = -1,
    verbose: bool = False,
    *,
    epoch: int,
) -> float:
    _require_counts(total_steps)
    refuse_if(not (0 < start_factor <= 1 and 0 <= end_factor <= 1), "the factors must lie between 0 and 1")
    return learning_rate * _line(start_factor, end_factor, min(epoch / total_steps, 1))


@part(_LR + "OneCycleLR")
def one_cycle(
    max_learning_rate: float,
    total_steps: int,
    divide_factor: float = 25.0,
    end_learning_rate: float = 0.0001,
    phase_pct: float = 0.3,
    anneal_strategy: str = "cos",
    three_phase: bool = False,
    last_epoch: int = -1,
    verbose: bool = False,
    *,
    epoch: int,
) -> float:
    _require_counts(total_steps)
    refuse_if(epoch >= total_steps, "the cycle is over")
    refuse_if(anneal_strategy not in ("cos", "linear"), "anneal_strategy must be cos or linear")
    refuse_if(min(max_learning_rate, end_learning_rate) < 0 or divide_factor <= 0, _NEGATIVE)
    refuse_if(not 0 <= phase_pct <= 1 or (three_phase and phase_pct >= 0.5), "the phases must fit in the cycle")
    # Convention: a phase reaches its end in its last step, as in Torch; the docstring gives no formula.
    initial, peak = max_learning_rate / divide_factor, phase_pct * total_steps - 1
    if not 0 < peak < total_steps - 1:
        raise Unjudged("a phase that has no length has no documented rates")
    corners = [(0, initial), (peak, max_learning_rate), *[(2 * peak, initial)] * three_phase]
    phases = pairwise([*corners, (total_steps - 1, end_learning_rate)])
    (first, start), (last, end) = next(phase for phase in phases if epoch <= phase[1][0])
    return (_cosine if anneal_strategy == "cos" else _line)(start, end, (epoch - first) / (last - first))


@part(_LR + "CyclicLR")
def cyclic(
    base_learning_rate: float,
    max_learning_rate: float,
    step_size_up: int,
    step_size_down: int | None = None,
    mode: str = "triangular",
    exp_gamma: float = 1.0,
    scale_fn: None = None,
    scale_mode: str = "cycle",
    last_epoch: int = -1,
    verbose: bool = False,
    *,
    epoch: int,
) -> float:
    """`scale_mode` belongs to `scale_fn`, a function, which no line can give."""
    up, down = step_size_up, step_size_up if step_size_down is None else step_size_down
    _require_counts(up, down)
    refuse_if(min(base_learning_rate, max_learning_rate) < 0, _NEGATIVE)
    cycle, at = divmod(epoch, up + down)
    scales = {"triangular": 1, "triangular2": 0.5**cycle, "exp_range": exp_gamma**epoch}
    refuse_if(mode not in scales or scale_mode not in ("cycle", "iterations"), "there is no such mode")
    return _line(base_learning_rate, max_learning_rate, min(at / up, (up + down - at) / down) * scales[mode])


_RATE, _GAMMA, _FEW = (0.5, 0.1, 0.02), (0.5, 0.9, 0.25), (1, 2, 3, 4)
_EPOCHS = ([1, 3], [2, 5], [0, 4])
# For each scheduler, the choices for the arguments that it needs, and for the others.
_CHOICES: dict[str, tuple[list[tuple[Any, ...]], dict[str, tuple[Any, ...]]]] = {
    "NoamDecay": ([(16, 100), _FEW], {"learning_rate": _RATE}),
    "PiecewiseDecay": ([_EPOCHS, ([0.5, 0.1, 0.02], [0.01, 0.0, 0.3])], {}),
    **{name: ([_RATE, _GAMMA], {}) for name in ("NaturalExpDecay", "InverseTimeDecay", "ExponentialDecay")},
    "PolynomialDecay": ([_RATE, _FEW], {"end_lr": (0.0, 0.01), "power": (0.5, 2.0), "cycle": (True,)}),
    "MultiStepDecay": ([_RATE, _EPOCHS], {"gamma": _GAMMA}),
    "StepDecay": ([_RATE, _FEW], {"gamma": _GAMMA}),
    "CosineAnnealingDecay": ([_RATE, (*_FEW, 10)], {"eta_min": (0.01,)}),
    "CosineAnnealingWarmRestarts": ([_RATE, _FEW], {"T_mult": (2, 3), "eta_min": (0.01,)}),
    "LinearLR": ([_RATE, (*_FEW, 10)], {"start_factor": (0.1, 1.0), "end_factor": (0.0, 0.5)}),
    "OneCycleLR": (
        [_RATE, (11, 12)],
        {
            "divide_factor": (4.0,),
            "end_learning_rate": (0.001,),
            "phase_pct": (0.2, 0.25, 0.4),
            "anneal_strategy": ("linear",),
            "three_phase": (True,),
        },
    ),
    "CyclicLR": (
        [(0.01, 0.0), _RATE, _FEW],
        {"step_size_down": _FEW, "mode": ("triangular2", "exp_range"), "exp_gamma": _GAMMA},
    ),
}


def _plain_scheduler(c: arg.Choices) -> Call:
    name = c.pick(list(_CHOICES))
    needed, others = _CHOICES[name]
    kwargs = {key: c.pick(values) for key, values in others.items() if c.chance(0.5)}
    return Call(_LR + name, tuple(map(c.pick, needed)), kwargs)


def scheduler(c: arg.Choices) -> Call:
    made = _plain_scheduler(c)
    if c.chance(0.2):
        after = made if c.chance(0.7) else 0.2
        made = Call(_LR + "LinearWarmup", (after, c.pick(_FEW), c.pick((0.0, 0.01)), c.pick(_RATE)), {})
    return Call(made.api, made.args, made.kwargs | ({"last_epoch": c.whole(0, 3)} if c.chance(0.15) else {}))
