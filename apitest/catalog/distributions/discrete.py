"""Distributions of one whole number."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from apitest.catalog.distributions.entering import distribution
from apitest.catalog.distributions.law import Law, Marginals, above_zero, probability
from apitest.catalog.distributions.parameters import PROBABILITY, VALUES, Parameter, floats, magnitudes, shaped, up_to
from apitest.catalog.distributions.samples import binomial_cdf
from apitest.catalog.kit import Tensor, Trial, Unjudged, arg, below, between, one_of, refuse_if, torch

if TYPE_CHECKING:
    from typing import Self

_COMMON = "entropy mean variance kl_divergence sample "
_RATE = Parameter(magnitudes(0.05, 30), (1.0, 0.5, 3, 12.5))
_TRIALS = (1, 2, 5, 12, 30)
_MOST_SUMMED = 2000


def _count(c: arg.Choices) -> Any:
    return shaped(c, VALUES, c.pick((c.shared, c.shared, "int64")))


def _entropy(law: Law, most: float) -> Tensor:
    """Summed over the values up to `most`."""
    if not 0 <= most <= _MOST_SUMMED:
        raise Unjudged("the entropy is a sum over too many values")
    logs = law.log_prob(torch.arange(int(most) + 1, dtype=law.dtype).view(-1, *[1] * len(law.shape)))
    logs = logs.where(logs.isfinite(), 0)
    return -(logs.exp() * logs).sum(0)


class Logistic(Law):
    """What `Bernoulli.rsample` gives: the logit of a relaxed draw."""

    def __init__(self, logits: Tensor, temperature: float) -> None:
        self.dtype, self.logits, self.temperature = logits.dtype, logits, temperature
        self.twin = torch.distributions.relaxed_bernoulli.LogitRelaxedBernoulli(temperature, logits=logits)  # type: ignore[arg-type]

    def cdf(self, value: Tensor) -> Tensor:
        return (value * self.temperature - self.logits).sigmoid()

    def carried(self, values: Tensor, start: Self) -> Tensor:
        return values + (self.logits - start.logits) / self.temperature


@distribution(_COMMON + "log_prob prob cdf rsample:shape,temperature", probs=PROBABILITY)
class Bernoulli(Law):
    support = staticmethod(one_of(0, 1))
    whole = converts = True

    def __init__(self, probs: Tensor | float) -> None:
        probability(probs)
        self.build("Bernoulli", *self.tensors(probs))

    def value(self, value: Any) -> Tensor:
        """It is 0 or 1, so there is no derivative by it."""
        return super().value(value).detach()

    def kl_divergence(self, other: Self) -> Tensor:
        """Torch's own does not broadcast."""
        p, q = self.twin.probs, other.twin.probs
        return p.xlogy(p / q) + (1 - p).xlogy((1 - p) / (1 - q))

    def cdf(self, value: Tensor) -> Tensor:
        return torch.where(value < 1, 1 - self.twin.probs, 1) * (value >= 0)

    def relaxed(self, temperature: float) -> Law:
        return Logistic(self.twin.logits, temperature)


@distribution(
    _COMMON + "log_prob prob",
    value=floats(VALUES, _count),
    mixed=True,
    paired={"total_count": lambda c: c.named("trials", lambda: c.pick(_TRIALS))},
    total_count=Parameter(up_to(lambda spec: max(_TRIALS), least=1), _TRIALS, stop_gradient=True),
    probs=PROBABILITY,
)
class Binomial(Law):
    whole = converts = counts = True
    terms = 16384

    # Convention: numbers give a 0-D distribution, as in the docstring's example. Its text says 1-D.
    def __init__(self, total_count: Tensor | int, probs: Tensor | float) -> None:
        above_zero(total_count=total_count)
        probability(probs)
        [chance] = self.tensors(probs)
        count = torch.as_tensor(total_count).to(self.dtype)
        self.build("Binomial", count, chance)
        self.support = up_to(lambda spec: count if count.shape == spec.shape else count.min())

    def log_prob(self, value: Tensor) -> Tensor:
        count = self.twin.total_count
        return self.twin.log_prob(value.where(value <= count, 0)).where(value <= count, -torch.inf)

    def cdf(self, value: Tensor) -> Tensor:
        return binomial_cdf(value, self.twin.total_count, self.twin.probs)

    def _fixed_count(self) -> Tensor:
        if self.twin.total_count.requires_grad:
            raise Unjudged("a sum from 0 to total_count has no derivative by it")
        return self.twin.total_count

    def entropy(self) -> Tensor:
        return _entropy(self, float(self._fixed_count().max()))

    def kl_divergence(self, other: Self) -> Tensor:
        refuse_if((self._fixed_count() != other._fixed_count()).any(), "both must have the same total_count")
        return super().kl_divergence(other)


@distribution(
    _COMMON + "log_prob prob",
    value=floats(VALUES, _count),
    paired={"rate": replace(_RATE, pattern="*S")},
    rate=_RATE,
)
class Poisson(Law):
    support = staticmethod(up_to(lambda spec: 25))
    whole = converts = counts = same_batch = True
    terms = 16384

    def __init__(self, rate: Tensor | float) -> None:
        above_zero(rate=rate)
        self.build("Poisson", *self.tensors([rate] if isinstance(rate, int | float) else rate))

    def cdf(self, value: Tensor) -> Tensor:
        return torch.special.gammaincc(value.clamp(min=0) + 1, self.twin.rate.to(value.dtype)) * (value >= 0)

    def entropy(self) -> Tensor:
        rate = float(self.twin.rate.detach().max())
        return _entropy(self, rate + 12 * abs(rate) ** 0.5 + 20)


@distribution(
    _COMMON + "stddev pmf:k log_pmf:k cdf:k rsample",
    value=arg.either(floats(VALUES), range(12)),
    probs=PROBABILITY,
)
class Geometric(Law):
    """Its entropy and divergence follow from the documented mass function. The docstrings' formulas for them do not."""

    support = staticmethod(up_to(lambda spec: 12))
    whole = takes_numbers = True

    def __init__(self, probs: Tensor | float) -> None:
        probability(probs)
        above_zero(probs=probs)
        self.build("Geometric", *self.tensors(probs))

    def cdf(self, value: Tensor) -> Tensor:
        return 1 - (1 - self.twin.probs) ** (value + 1).clamp(min=0)


def _categories(c: arg.Choices) -> Any:
    pattern = "width|1" if len(c.logits.shape) > 1 and c.chance(0.5) else "*S <width" if c.logits.shape[:-1] else "*B"
    return shaped(c, pattern, c.pick(arg.INTS))


@distribution(
    "log_prob prob probs entropy kl_divergence sample",
    value=arg.of(_categories),
    paired={"logits": Parameter(between(-4, 4), pattern="~S width")},
    logits=Parameter(between(-4, 4), pattern="*S width"),
)
class Categorical(Law):
    """The argument is documented as logits, so the probabilities are its softmax."""

    whole = True

    def __init__(self, logits: Any) -> None:
        [tensor] = self.tensors(logits)
        refuse_if(not tensor.ndim, "logits must have an axis of categories")
        self.build("Categorical", logits=tensor)
        self.support, self.terms = below(tensor.size(-1)), 16 * tensor.size(-1)

    def value(self, value: Any) -> Tensor:
        refuse_if(not isinstance(value, torch.Tensor) or value.is_floating_point(), "value must hold integers")
        return value.long()

    def log_prob(self, value: Tensor) -> Tensor:
        """The last axis of `value` lists categories, for all distributions or for each."""
        logs = self.twin.logits
        if logs.ndim == 1:
            return logs[value]
        refuse_if(value.ndim != 1 and value.shape[:-1] != logs.shape[:-1], "value must be 1-D or have the batch shape")
        refuse_if(not value.ndim, "value must have an axis")
        return logs.gather(-1, value.expand(*logs.shape[:-1], -1))

    def kl_divergence(self, other: Self) -> Tensor:
        refuse_if(self.twin.logits.size(-1) != other.twin.logits.size(-1), "both must have the same categories")
        # Convention: the axis of the categories is kept, as in the docstring's example.
        return super().kl_divergence(other).unsqueeze(-1)

    def marginals(self, trial: Trial, values: Tensor) -> Marginals:
        count = self.twin.probs.size(-1)
        trial.require((values >= 0) & (values < count), "a category is out of range")
        sums = torch.nn.functional.pad(self.twin.probs.cumsum(-1), (1, 0)).expand(*values.shape, -1)
        return values, lambda each: sums.gather(-1, each.long().unsqueeze(-1) + 1).squeeze(-1)
