"""Distributions of one real number."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from apitest.catalog.distributions.entering import distribution
from apitest.catalog.distributions.law import Law, Marginals, above_zero, probability
from apitest.catalog.distributions.multivariate import Dirichlet
from apitest.catalog.distributions.parameters import (
    CONCENTRATION,
    LOCATION,
    POSITIVE_VALUES,
    PROBABILITY,
    SCALE,
    VALUES,
    Parameter,
    floats,
    magnitudes,
    numbers,
    shaped,
)
from apitest.catalog.distributions.samples import beta_cdf
from apitest.catalog.kit import Tensor, Trial, between, probabilities, refuse_if, torch
from apitest.catalog.kit.arg import Choices
from apitest.catalog.unary import digamma

if TYPE_CHECKING:
    from typing import Self

_COMMON = "log_prob prob entropy sample "
_MOMENTS = _COMMON + "mean variance "
_OR_NUMBER = floats(VALUES, lambda c: c.pick((0.25, 0.5, 0.9)) if c.chance(0.1) else shaped(c, VALUES))


def _or_list(parameter: Parameter) -> Parameter:
    """For the classes that also take integers and lists."""
    return replace(parameter, numbers=(*parameter.numbers, round(parameter.numbers[0]), [parameter.numbers[1]]))


class Shifted(Law):
    """Noise that is multiplied by `scale` and moved by `loc`. Its twin has its name."""

    converts = True

    def __init__(self, loc: Tensor | float, scale: Tensor | float) -> None:
        above_zero(scale=scale)
        self.build(type(self).__name__, *self.tensors(loc, scale))

    def carried(self, values: Tensor, start: Self) -> Tensor:
        return self.twin.loc + self.twin.scale * ((values - start.twin.loc) / start.twin.scale)


class ComplexNormal(Law):
    """The two parts are independent, and share the variance. The twin has them on a last axis."""

    def __init__(self, loc: Any, scale: Any) -> None:
        above_zero(scale=scale)
        loc = torch.as_tensor(loc)
        parts, scale = self.tensors(torch.view_as_real(loc), scale)
        self.build("Normal", parts, scale.unsqueeze(-1) * 0.5**0.5)
        self.build("Independent", self.twin, 1)
        self.dtype = loc.dtype
        self.loc, self.scale = torch.broadcast_tensors(loc, scale)

    @property
    def shape(self) -> torch.Size:
        return self.loc.shape

    def mean(self) -> Tensor:
        return self.loc

    def variance(self) -> Tensor:
        return self.scale.square()

    def log_prob(self, value: Tensor) -> Tensor:
        # Convention: a density has the dtype of `value`, as documented, and a divergence follows it.
        return self.twin.log_prob(torch.view_as_real(value)).to(self.dtype)

    def kl_divergence(self, other: Self) -> Tensor:
        return super().kl_divergence(other).to(self.dtype)

    def sample(self, shape: list[int], differentiable: bool) -> Tensor:
        return torch.view_as_complex(super().sample(shape, differentiable))

    def marginals(self, trial: Trial, values: Tensor) -> Marginals:
        return torch.view_as_real(values), self.twin.base_dist.cdf

    def carried(self, values: Tensor, start: Self) -> Tensor:
        return self.loc + self.scale * ((values - start.loc) / start.scale)


def _maybe_complex(c: Choices) -> str:
    if c.named("complex", lambda: numbers(c) == "none" and c.chance(0.15)):
        return "complex64" if c.shared == "float32" else "complex128"
    return c.shared


@distribution(
    "log_prob prob probs entropy mean variance kl_divergence sample:shape,seed rsample",
    value=floats(VALUES, lambda c: shaped(c, VALUES, _maybe_complex(c))),
    loc=replace(_or_list(LOCATION), dtype=_maybe_complex),
    scale=_or_list(SCALE),
)
class Normal(Shifted):
    def __new__(cls, loc: Any, scale: Any) -> Any:
        is_complex = loc.is_complex() if isinstance(loc, torch.Tensor) else torch.tensor(loc).is_complex()
        return ComplexNormal(loc, scale) if is_complex else super().__new__(cls)

    def __init__(self, loc: Any, scale: Any) -> None:
        above_zero(scale=scale)
        self.build("Normal", *self.tensors(loc, scale, mixed=False))


@distribution(_COMMON + "cdf kl_divergence rsample", mixed=True, loc=LOCATION, scale=SCALE)
class Cauchy(Shifted):
    pass


@distribution(
    _MOMENTS + "stddev cdf icdf kl_divergence rsample", value=_OR_NUMBER, mixed=True, loc=LOCATION, scale=SCALE
)
class Laplace(Shifted):
    takes_numbers = True


@distribution(
    _MOMENTS + "stddev cdf rsample", mixed=True, loc=LOCATION, scale=replace(SCALE, domain=magnitudes(0.5, 10))
)
class Gumbel(Shifted):
    converts = False

    # Convention: the documented density. The text calls `loc` the mean and `scale` the std, which the density denies.
    def cdf(self, value: Tensor) -> Tensor:
        return (-((self.twin.loc - value) / self.twin.scale).exp()).exp()


@distribution(
    _MOMENTS + "probs kl_divergence rsample",
    loc=_or_list(Parameter(between(-2, 2), (0.0, 1.0, -0.7))),
    scale=_or_list(Parameter(magnitudes(0.1, 2), (1.0, 0.5, 0.25))),
)
class LogNormal(Law):
    support = staticmethod(POSITIVE_VALUES)

    def __init__(self, loc: Any, scale: Any) -> None:
        above_zero(scale=scale)
        self.build("LogNormal", *self.tensors(loc, scale, mixed=False))

    def cdf(self, value: Tensor) -> Tensor:
        return self.twin.base_dist.cdf(value.clamp(min=0).log())

    def carried(self, values: Tensor, start: Self) -> Tensor:
        return (self.twin.loc + self.twin.scale * ((values.log() - start.twin.loc) / start.twin.scale)).exp()


@distribution(
    "log_prob prob probs entropy sample:shape,seed",
    diverges=True,
    low=_or_list(Parameter(between(-4, 0.25), (0.0, -1.0, -2.5))),
    high=_or_list(Parameter(between(0.5, 5), (1.0, 0.5, 4.0))),
)
class Uniform(Law):
    support = staticmethod(between(-5, 6))
    converts = True
    not_derivative = "outside the interval, where the result is always -inf, the bounds still get a gradient"

    def __init__(self, low: Any, high: Any) -> None:
        self.build("Uniform", *self.tensors(low, high, mixed=False))

    def carried(self, values: Tensor, start: Self) -> Tensor:
        return self.icdf(start.cdf(values))


@distribution(_MOMENTS + "cdf icdf kl_divergence rsample", value=_OR_NUMBER, rate=SCALE)
class Exponential(Law):
    takes_numbers = True
    support = staticmethod(POSITIVE_VALUES)

    def __init__(self, rate: Tensor | float) -> None:
        above_zero(rate=rate)
        self.build("Exponential", *self.tensors(rate))

    def carried(self, values: Tensor, start: Self) -> Tensor:
        return values * start.twin.rate / self.twin.rate


@distribution(_MOMENTS + "kl_divergence rsample", value=_OR_NUMBER, concentration=CONCENTRATION, rate=SCALE)
class Gamma(Law):
    takes_numbers = True
    support = staticmethod(POSITIVE_VALUES)
    terms = 512

    def __init__(self, concentration: Tensor | float, rate: Tensor | float) -> None:
        above_zero(concentration=concentration, rate=rate)
        self.build("Gamma", *self.tensors(concentration, rate, mixed=False))

    def entropy(self) -> Tensor:
        shape = self.twin.concentration
        return shape - self.twin.rate.log() + shape.lgamma() + (1 - shape) * digamma(shape)

    def kl_divergence(self, other: Self) -> Tensor:
        (a, rate), (b, other_rate) = ((each.twin.concentration, each.twin.rate) for each in (self, other))
        ratio = other_rate / rate
        return (a - b) * digamma(a) - a.lgamma() + b.lgamma() - b * ratio.log() + a * (ratio - 1)

    def cdf(self, value: Tensor) -> Tensor:
        return torch.special.gammainc(self.twin.concentration.to(value.dtype), self.twin.rate * value.clamp(min=0))

    def carried(self, values: Tensor, start: Self) -> Tensor:
        """To the first order in the concentration. A value keeps its rank, so it moves against the cdf."""
        shape, noise, step = start.twin.concentration.double(), values * start.twin.rate, 1e-5
        rise = (torch.special.gammainc(shape + step, noise) - torch.special.gammainc(shape - step, noise)) / (2 * step)
        density = ((shape - 1) * noise.log() - noise - shape.lgamma()).exp()
        return (noise - (self.twin.concentration - shape) * rise / density) / self.twin.rate


@distribution(_MOMENTS + "kl_divergence rsample", df=Parameter(magnitudes(0.6, 24), (1.0, 2.0, 3.0, 7.5)))
class Chi2(Gamma):
    def __init__(self, df: Tensor | float) -> None:
        above_zero(df=df)
        self.build("Chi2", *self.tensors(df))


@distribution(_MOMENTS, mixed=True, diverges=True, alpha=CONCENTRATION, beta=CONCENTRATION)
class Beta(Law):
    support = staticmethod(probabilities)
    terms = 2048

    def __init__(self, alpha: Tensor | float, beta: Tensor | float) -> None:
        above_zero(alpha=alpha, beta=beta)
        self.build("Beta", *self.tensors(alpha, beta))
        self.pair = Dirichlet(torch.stack([self.twin.concentration1, self.twin.concentration0], -1))

    def entropy(self) -> Tensor:
        return self.pair.entropy()

    def kl_divergence(self, other: Self) -> Tensor:
        return self.pair.kl_divergence(other.pair)

    def cdf(self, value: Tensor) -> Tensor:
        return beta_cdf(value, self.twin.concentration1, self.twin.concentration0)


@distribution(
    _MOMENTS, mixed=True, df=Parameter(magnitudes(0.6, 24), (1.0, 2.0, 1.5, 3.0, 10.0)), loc=LOCATION, scale=SCALE
)
class StudentT(Law):
    converts = True
    terms = 512

    # Convention: numbers give a 0-D distribution, as in the docstring's example. Its text says 1-D.
    def __init__(self, df: Tensor | float, loc: Tensor | float, scale: Tensor | float) -> None:
        above_zero(df=df, scale=scale)
        self.build("StudentT", *self.tensors(df, loc, scale))

    def entropy(self) -> Tensor:
        half = self.twin.df / 2
        log_beta = half.lgamma() + math.lgamma(0.5) - (half + 0.5).lgamma()
        return (
            (self.twin.scale * self.twin.df.sqrt()).log()
            + log_beta
            + (half + 0.5) * (digamma(half + 0.5) - digamma(half))
        )

    def cdf(self, value: Tensor) -> Tensor:
        df, standard = self.twin.df, (value - self.twin.loc) / self.twin.scale
        tail = beta_cdf(df / (df + standard.square()), df / 2, torch.full_like(df, 0.5)) / 2
        return torch.where(standard > 0, 1 - tail, tail)


@distribution(
    _MOMENTS + "cdf icdf kl_divergence rsample",
    paired={"probs": replace(PROBABILITY, pattern="*S")},
    probs=PROBABILITY,
    lims=((0.499, 0.501), (0.49, 0.51), (0.45, 0.55)),
)
class ContinuousBernoulli(Law):
    support = staticmethod(between(0, 1))
    same_batch = converts = True

    def __init__(self, probs: Tensor | float, lims: tuple[float, ...] = (0.499, 0.501)) -> None:
        probability(probs)
        refuse_if(len(lims) != 2 or not lims[0] < 0.5 < lims[1], "lims must be two numbers around 0.5")
        [chance] = self.tensors([probs] if isinstance(probs, int | float) else probs)
        # Convention: within `lims`, the terms of the Taylor series that Torch keeps. The docstring does not count them.
        self.build("ContinuousBernoulli", chance, lims=lims)
        # Outside them, the formulas subtract terms that grow with a power of the nearness to 0.5.
        distances = (chance.detach() - 0.5).abs()[(chance <= lims[0]) | (chance > lims[1])]
        self.terms = math.ceil(16 / min([0.5, *distances.tolist()]) ** 6)

    def carried(self, values: Tensor, start: Self) -> Tensor:
        return self.icdf(start.cdf(values))
