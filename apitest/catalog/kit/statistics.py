"""Tests for random operators.

Each bound is an inequality that holds for any sample size (Dvoretzky-Kiefer-Wolfowitz, Hoeffding, Bernstein),
and fails a right operator with a probability under `ALPHA`. `follows` uses four and `happens` one, so a judge
that calls them up to 20 times raises a false alarm in under one case in a million.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from apitest.catalog.kit.draw import CHUNK
from apitest.catalog.kit.lazy import Tensor, torch
from apitest.catalog.kit.trial import Trial

ALPHA = 1e-8
# With this many values, a normal distribution that is 3% too wide is found.
ENOUGH = 1 << 17
_LOG = math.log(2 / ALPHA)


def samples(trial: Trial, output: int = 0, count: int = ENOUGH, reruns: int = 64, **changes: Any) -> Tensor:
    """An output of several runs, stacked: `count` values, or as many as `reruns` more runs give.

    With `changes` to the arguments, such as a larger shape, the case's own output is not among them.
    """
    runs = [(trial.rerun(**changes) if changes else trial.outputs)[output]]
    while 0 < runs[0].numel() * len(runs) < count and len(runs) <= reruns:
        runs.append(trial.rerun(**changes)[output])
        trial.require(runs[-1].shape == runs[0].shape, "the shape of the output changes from run to run")
    return torch.stack(runs)


def follows(trial: Trial, values: Tensor, cdf: Callable[[Tensor], Tensor], what: str, whole: bool = False) -> None:
    """Requires independent draws from the distribution `what`, which takes only integers if `whole`.

    `cdf` gets float64 values of the same shape, so its parameters may differ from element to element.
    """
    if not values.numel():
        return
    wide = values.double()
    trial.require(~wide.isnan(), f"a value drawn from {what} is NaN")
    if whole or not values.is_floating_point():
        trial.require(wide == wide.round(), f"a value drawn from {what} is not a whole number")
        low, high, slack = cdf(wide - 1), cdf(wide), 0.0
    else:
        info = torch.finfo(values.dtype)
        step = (wide.abs() + info.tiny).mul_(info.eps).nan_to_num_(posinf=0)
        low, high = cdf(wide - step), cdf(wide + step)
        slack = float((high - low).max())  # what rounding to the dtype can move a rank by
    # Each value's rank in its own distribution, with ties broken at random, is uniform on [0, 1].
    ranks = torch.lerp(low.double(), high.double(), trial.draw.uniform(low.shape)).flatten()[:CHUNK]
    count = len(ranks)
    steps = (torch.arange(count, dtype=torch.float64, device=ranks.device) + 0.5) / count
    gap = (ranks.sort().values - steps).abs().max() + 0.5 / count
    trial.require(gap <= math.sqrt(_LOG / (2 * count)) + slack, f"the values do not follow {what}")
    centred = ranks - 0.5
    _mean_is(trial, centred, 0, 1 / 12, slack, f"the values lie too high or too low for {what}")
    _mean_is(trial, centred.square(), 1 / 12, 1 / 180, slack, f"the values have the wrong spread for {what}")
    pairs = centred[: count - 1 : 2] * centred[1::2]
    _mean_is(trial, pairs, 0, 1 / 144, slack, f"neighbouring values from {what} are not independent")


def happens(trial: Trial, events: Tensor, probability: Tensor | float, what: str) -> None:
    """Requires that independent events, such as an element's being dropped, come as often as they should."""
    chances = torch.as_tensor(probability, dtype=torch.float64, device=events.device).expand(events.shape)
    trial.require(torch.where(events, chances > 0, chances < 1), f"{what} goes against a probability of 0 or 1")
    excess = events.sum() - chances.sum()
    bound = _bernstein(float((chances * (1 - chances)).sum()), 1)
    trial.require(abs(excess) <= bound, f"{what} happens too {'often' if excess > 0 else 'seldom'}")


def normal_cdf(mean: Tensor | float = 0.0, std: Tensor | float = 1.0) -> Callable[[Tensor], Tensor]:
    return lambda values: torch.special.ndtr((values - mean) / std)


def uniform_cdf(low: float = 0.0, high: float = 1.0) -> Callable[[Tensor], Tensor]:
    return lambda values: ((values - low) / (high - low)).clamp(0, 1)


def _mean_is(trial: Trial, values: Tensor, mean: float, variance: float, slack: float, fault: str) -> None:
    count = len(values)
    trial.require(abs(values.sum() - count * mean) <= _bernstein(count * variance, 0.5) + count * slack, fault)


def _bernstein(variance: float, reach: float) -> float:
    """How far a sum of this variance may stray, if no term strays by more than `reach`."""
    linear = reach * _LOG / 3
    return linear + math.sqrt(linear**2 + 2 * variance * _LOG)
