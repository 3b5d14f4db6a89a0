"""Judges `sample` and `rsample` by the law that the other methods are held to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from apitest.catalog.distributions.law import Law
from apitest.catalog.kit import ENOUGH, Args, Part, Tensor, Trial, follows, inexact, torch
from apitest.catalog.kit.dtypes import widest

# Enough for float64's digits while the parameters are below some hundreds.
_FRACTION_STEPS = 32


def judge_of(law_of: Callable[[Args], Law], shape: str, differentiable: bool) -> Callable[[Trial], None]:
    """`shape` is the name of the method's parameter. A gradient that is not promised is still judged if it is given."""

    def judge(trial: Trial) -> None:
        law, own = law_of(SimpleNamespace(**_widened(vars(trial.args)))), trial.outputs[0]
        gradients = [trial.gradient(name) for name, value in vars(trial.args).items() if _holds_tensor(value)]
        if not own.numel():
            return
        samples = [own]
        if own.numel() < ENOUGH // 2:
            count = -(-ENOUGH // 2 // law.shape.numel())
            samples += trial.rerun(**{shape: [count]})
            trial.require(samples[1].shape == (count, *law.shape), "a larger sample has the wrong shape")
        for sample in samples:
            values, cdf = law.marginals(trial, sample)
            follows(trial, values, cdf, "the distribution", law.whole)
        # Where objects are composed, some of them may pass a gradient on while others do not.
        composed = any(isinstance(value, Part) for value in vars(trial.args).values())
        given = not composed and any(each is not None and each.any() for each in gradients)
        if (differentiable or given) and law.carried(_widened(own), law) is not None:

            def same_noise(args: Args) -> Tensor:
                moved = law_of(args)
                carried = moved.carried(_widened(own), law)
                assert carried is not None
                return carried.to(moved.dtype)

            trial.against(same_noise)

    return judge


def _widened(value: Any) -> Any:
    if isinstance(value, Part):
        return replace(value, bound=_widened(value.bound))
    if isinstance(value, dict):
        return {name: _widened(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_widened(each) for each in value]
    return value.to(widest(value.dtype)) if isinstance(value, torch.Tensor) and inexact(value.dtype) else value


def _holds_tensor(value: Any) -> bool:
    inner = list(value.bound.values()) if isinstance(value, Part) else value
    return any(map(_holds_tensor, inner)) if isinstance(inner, list | tuple) else isinstance(value, torch.Tensor)


def beta_cdf(x: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """The regularized incomplete beta function, which Torch lacks, by its continued fraction (DLMF 8.17.22)."""
    x, a, b = x.double().clamp(0, 1), a.double(), b.double()
    log_beta = a.lgamma() + b.lgamma() - (a + b).lgamma()
    # The fraction converges quickly only below the mean.
    mirrored = x > (a + 1) / (a + b + 2)
    x, a, b = torch.where(mirrored, 1 - x, x), torch.where(mirrored, b, a), torch.where(mirrored, a, b)
    fraction = torch.ones_like(x)
    for m in range(_FRACTION_STEPS, 0, -1):
        middle = a + (2 * m - 1)
        fraction = 1 + m * (b - m) * x / (middle * (middle + 1) * fraction)
        fraction = 1 - (a + (m - 1)) * (a + b + (m - 1)) * x / ((middle - 1) * middle * fraction)
    lower = (a * x.log() + b * (-x).log1p() - log_beta).exp() / (a * fraction)
    return torch.where(mirrored, 1 - lower, lower)


def binomial_cdf(successes: Tensor, count: Tensor, chance: Tensor) -> Tensor:
    inside = beta_cdf(1 - chance.double(), (count - successes).clamp(min=1), successes.clamp(min=0) + 1)
    return torch.where(successes >= count, 1, inside) * (successes >= 0)
