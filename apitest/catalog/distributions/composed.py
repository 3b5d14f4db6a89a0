"""Distributions that are made of another, and the transforms that they take."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from apitest.cases.model import Call
from apitest.catalog.distributions import continuous, discrete, multivariate  # noqa: F401 (they are the bases)
from apitest.catalog.distributions.entering import FAMILIES, HOME, distribution
from apitest.catalog.distributions.law import Law, Marginals
from apitest.catalog.distributions.parameters import batch, floats, shaped
from apitest.catalog.kit import (
    Draw,
    Part,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    admits,
    arg,
    between,
    part,
    refuse_if,
    torch,
)

if TYPE_CHECKING:
    from typing import Self

_VECTOR_BASES = ("Dirichlet", "MultivariateNormal")
_BASES = ("Normal", "Laplace", "Exponential", "Gamma", "Beta", "Bernoulli", "Poisson", *_VECTOR_BASES)
# Those that have `rsample`, and whose tails a transform does not take out of the range of float32.
_REAL_BASES, _POSITIVE_BASES = ("Normal", "Normal", "Laplace"), ("Exponential", "ContinuousBernoulli")
_FAR = 200


@admits(lambda draw, values: (values.abs() >= 0.3) & (values.abs() <= 2))
def _factors(draw: Draw, spec: TensorSpec) -> Tensor:
    return draw.uniform(spec, 0.3, 2) * (1 - 2 * draw.chance(spec, 0.3).int())


@part(HOME + "AffineTransform", loc=between(-2, 2), scale=_factors)
def affine(loc: Tensor, scale: Tensor) -> Any:
    return torch.distributions.AffineTransform(loc, scale)


@part(HOME + "PowerTransform", power=_factors)
def power(power: Tensor) -> Any:
    return torch.distributions.PowerTransform(power)


@part(HOME + "ExpTransform")
def exp() -> Any:
    return torch.distributions.ExpTransform()


@part(HOME + "SigmoidTransform")
def sigmoid() -> Any:
    return torch.distributions.SigmoidTransform()


@part(HOME + "TanhTransform")
def tanh() -> Any:
    return torch.distributions.TanhTransform()


@part(HOME + "ChainTransform")
def chain(transforms: list[Part]) -> Any:
    return torch.distributions.ComposeTransform([each() for each in transforms])


@part(HOME + "IndependentTransform")
def independent(base: Part, reinterpreted_batch_rank: int) -> Any:
    refuse_if(reinterpreted_batch_rank < 1, "reinterpreted_batch_rank must be positive")
    return torch.distributions.IndependentTransform(base(), reinterpreted_batch_rank)


def _kind(c: arg.Choices, names: tuple[str, ...]) -> str:
    return c.named("kind", lambda: c.pick(names))


def _base(c: arg.Choices, names: tuple[str, ...]) -> Call:
    """Its parameters are tensors, and each has the whole batch shape."""
    c.named("numbers", lambda: "none")
    c.named("complex", lambda: False)
    shape, kind = batch(c), _kind(c, names)
    events = {"Dirichlet": [1], "MultivariateNormal": [1, 2]}.get(kind, [0, 0])

    def whole(tensor: TensorSpec, where: tuple[int, ...]) -> TensorSpec:
        return TensorSpec(shape + tensor.shape[len(tensor.shape) - events[where[0]] :], tensor.dtype)

    return FAMILIES[kind].call(c).changed(whole, TensorSpec)


def _batched_base(c: arg.Choices) -> Call:
    c.named("*S", lambda: tuple(max(c.fresh_size(), 1) for _ in range(c.whole(1, 3))))
    return _base(c, _BASES)


def _value_of_base(c: arg.Choices) -> TensorSpec:
    return shaped(c, "*B *S width" if c.base and _kind(c, _BASES) in _VECTOR_BASES else "*B *S")


@distribution(
    "log_prob prob entropy mean variance sample",
    value=floats("*", _value_of_base),
    base=floats("*", _batched_base),
    reinterpreted_batch_rank=arg.within(1, lambda c: len(c.base and batch(c))),
)
class Independent(Law):
    def __init__(self, base: Part, reinterpreted_batch_rank: int) -> None:
        self.base: Law = base()
        self.rank = reinterpreted_batch_rank
        refuse_if(not 0 < self.rank <= len(self.base.twin.batch_shape), "the rank must be from 1 to the batch's")
        self.build("Independent", self.base.twin, self.rank)
        self.dtype, self.support, self.whole = self.base.dtype, self.base.support, self.base.whole
        self.terms = self.base.terms + 16 * self.twin.event_shape.numel()

    def value(self, value: Any) -> Tensor:
        return self.base.value(value)

    def log_prob(self, value: Tensor) -> Tensor:
        return self.base.log_prob(value).flatten(-self.rank).sum(-1)

    def entropy(self) -> Tensor:
        return self.base.entropy().flatten(-self.rank).sum(-1)

    def marginals(self, trial: Trial, values: Tensor) -> Marginals:
        return self.base.marginals(trial, values)

    def carried(self, values: Tensor, start: Self) -> Tensor | None:
        return self.base.carried(values, start.base)


def _transforms(c: arg.Choices) -> list[Call]:
    """At most one that is not linear, between affine ones."""

    def made(name: str, *args: Any) -> Call:
        return Call(f"{HOME}{name}Transform", args, {})

    def linear() -> list[Call]:
        return [made("Affine", shaped(c, "~S"), shaped(c, "~S"))] if c.chance(0.45) else []

    if c.base and _kind(c, ()) in _POSITIVE_BASES and c.chance(0.6):
        steps = [made("Power", shaped(c, "~S")), *linear()]
    else:
        steps = [*linear(), *[made(c.pick(("Exp", "Sigmoid", "Tanh")))] * c.chance(0.75)]
    if steps and c.chance(0.2):
        steps = [made("Chain", steps)]
    if steps and batch(c) and c.chance(0.2):
        steps[0] = made("Independent", steps[0], c.whole(1, len(batch(c))))
    return steps


@distribution(
    "log_prob prob sample rsample",
    value="*B *S",
    base=floats("*", lambda c: _base(c, _REAL_BASES + _POSITIVE_BASES)),
    # A repeated step is no invalid call, so the list is never broken.
    transforms=arg.Argument(_transforms, lambda c, _: []),
)
class TransformedDistribution(Law):
    def __init__(self, base: Part, transforms: list[Part]) -> None:
        self.base: Law = base()
        self.steps = _elementary([each() for each in transforms])
        self.build("TransformedDistribution", self.base.twin, [each() for each in transforms])
        self.dtype, self.support = self.base.dtype, self._images
        self.terms = self.base.terms + 256 * self.twin.event_shape.numel()
        for step, before in zip(
            self.steps, [self.base.twin.support, *[each.codomain for each in self.steps]], strict=False
        ):
            if isinstance(step, torch.distributions.PowerTransform) and not _is_positive(before):
                raise Unjudged("a power is not defined for the negative values that it may be given")
            for each in vars(step).values():
                if isinstance(each, torch.Tensor):
                    self.tensor(each)

    def _forward(self, values: Tensor) -> Tensor:
        for step in self.steps:
            values = step(values)
        return values

    def _inverse(self, values: Tensor) -> Tensor:
        for step in reversed(self.steps):
            ends = [getattr(step.codomain, end, None) for end in ("lower_bound", "upper_bound")]
            values = values if ends[0] is None else values.clamp(*ends)
            # Torch's inverse of the sigmoid keeps away from 0 and 1.
            values = values.logit() if isinstance(step, torch.distributions.SigmoidTransform) else step.inv(values)
        return values

    def _images(self, draw: Draw, spec: TensorSpec) -> Tensor:
        """Of values near 0, where no transform is flat."""
        sources = self.base.support(draw, spec).double()
        images = self._forward(sources.sign() * (0.05 + 0.9 * sources.abs().tanh() * draw.uniform(spec.shape)))
        return images if images.shape == spec.shape else sources

    def marginals(self, trial: Trial, values: Tensor) -> Marginals:
        if self.base.whole or self.base.twin.event_shape:
            raise Unjudged("a transformed sample is judged only if the base draws single real numbers")
        sign = math.prod(step.sign for step in self.steps)
        return values, lambda each: 0.5 + sign * (self.base.cdf(self._inverse(each)).clamp(0, 1) - 0.5)

    def carried(self, values: Tensor, start: Self) -> Tensor | None:
        # A value that was rounded to an end of its range has no gradient left, wherever it came from.
        moved = self.base.carried(start._inverse(values).nan_to_num(posinf=_FAR, neginf=-_FAR), start.base)
        return None if moved is None else self._forward(moved)


def _is_positive(support: Any) -> bool:
    return bool((torch.as_tensor(getattr(support, "lower_bound", -1)) >= 0).all())


def _elementary(transforms: list[Any]) -> list[Any]:
    """Without the chains and other wrappers."""
    found = []
    for each in transforms:
        inner = [each.base_transform] if hasattr(each, "base_transform") else getattr(each, "parts", None)
        found += [each] if inner is None else _elementary(inner)
    return found
