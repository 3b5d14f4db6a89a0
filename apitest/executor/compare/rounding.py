"""The rule that goes by precision: how far rounding may take a tensor from the right one.

An element's error is measured in its *unit*: the mean of its own magnitude and a size. That size is the tensor's
scale, or less for an element whose terms are known to be smaller.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from apitest.catalog.kit.draw import CHUNK
from apitest.executor.compare.comparison import Gap, Rule
from apitest.executor.compare.values import agree, chunks, widened

# How many times Torch's own error the subject's may be.
K = 4.0
# By the bytes of a float, in eps: the rms error allowed at the least, and for each sqrt(terms).
_C = {1: (0.5, 0.5), 2: (1.0, 0.7), 4: (12.0, 2.0), 8: (2048.0, 128.0)}
# Half precision adds up in float32, so only the few results that it stores on the way are rounded: this many eps.
_HALF_ROUNDINGS = 2.0
# How many times the allowed rms one element may be off.
_WORST = 4.0
# By the bytes of a float, the rms error that cancellation may excuse: well under the next narrower float's rounding.
_CANCELLED = {4: 2e-5, 8: 2e-10}
# The share of the allowed rms by which all values may be too large, or too small, together.
_BIAS = 0.7
# From this many values on, roundings average out.
_AVERAGES = 8
# No number of terms excuses a larger rms error than this.
_CEILING = 0.03
# A comparison that allows this much shows nothing.
_VACUOUS = 0.25


@dataclass(frozen=True, slots=True)
class Precision:
    rms: float
    worst: float
    terms: float
    # The least unit: below it, a float has lost its precision or may be flushed to zero.
    floor: float
    # How far above the values' own scale that of their inputs is allowed for.
    cancellation: float


def epsilon(dtype: torch.dtype) -> float:
    return torch.finfo(dtype).eps


@lru_cache(maxsize=1024)
def precision(dtype: torch.dtype, terms: float, adds_in_float32: bool = True) -> Precision:
    info = torch.finfo(dtype)
    least, per_term = _C[info.bits // 8]
    allowed = per_term * info.eps * math.sqrt(terms)
    if info.bits == 16 and adds_in_float32:
        allowed = max(min(allowed, _HALF_ROUNDINGS * info.eps), precision(torch.float32, terms).rms)
    allowed = max(least * info.eps, min(allowed, _CEILING))
    floor = info.tiny if info.bits == 8 or dtype == torch.float16 else info.tiny / info.eps
    cancellation = max(1, _CANCELLED.get(info.bits // 8, 0) / allowed)
    return Precision(allowed, _WORST * allowed, terms, 2 * floor, cancellation)


def near(
    actual: Tensor, expected: Tensor, allowed: Precision, own_size: bool = False, terms: Tensor | None = None
) -> bool:
    """The quick test: no element is further from the reference than all of them may be on one side.

    With `own_size`, a small element gets little from its larger neighbours, unless its `terms` are as large.
    """
    if expected.numel() > CHUNK:
        return all(near(a, b, allowed, own_size) for a, b in chunks(actual, expected))
    if actual.dtype.itemsize < 4 or expected.dtype.itemsize < 4:
        actual, expected = actual.float(), expected.float()
    size = expected.abs()
    scale = float(size.sum()) / max(size.numel(), 1)
    if not scale < math.inf:
        finite = size < 1e30
        rest = agree(actual, expected) | finite | ((actual - expected).abs() <= size.nan_to_num(0, 0) * allowed.rms / 2)
        return bool(rest.all()) and near(actual.where(finite, 0), expected.where(finite, 0), allowed, own_size)
    share = _BIAS * allowed.rms / 2
    excess = (actual - expected).abs().sub_(size, alpha=share)
    if own_size:
        reach = size.mul_(3) if terms is None else size.mul_(8).add_(terms, alpha=4)
        return float(excess.sub_(reach.clamp_(max=scale), alpha=share).max()) <= allowed.floor * share
    return float(excess.max()) <= scale * share


class Rounding(Rule):
    """Allows what rounding explains, or a few times Torch's own error against `truth`, the float64 result.

    What `nudged` inputs change of that result is allowed as well. `sizes` take the place of the scale where they
    are smaller.
    """

    def __init__(
        self,
        allowed: Precision,
        scale: float,
        per_element: bool,
        truth: Tensor | None,
        sizes: Tensor | None = None,
        nudged: Sequence[Tensor] = (),
    ) -> None:
        self.allowed = allowed
        self.scale = scale
        self.per_element = per_element
        self.against = [] if truth is None else [truth, *nudged]
        self.has_sizes = sizes is not None
        self.others = self.against if sizes is None else [*self.against, sizes]
        # The sums of the squared errors, and of what each element adds to the allowed rms.
        self._found = self._typical = 0.0

    def errors(self, actual: Tensor, expected: Tensor, /, *others: Tensor) -> tuple[Tensor, Tensor]:
        truth, *moved = others[: len(self.against)] or [expected]
        sizes = others[-1].clamp(max=self.scale) if self.has_sizes else self.scale
        rounded = widened(truth.to(actual.dtype))
        actual, expected, truth = widened(actual), widened(expected), widened(truth)
        unit = torch.where(truth.isfinite(), truth, expected).abs().nan_to_num_(0, 0, 0)
        unit = unit.mul_(0.5).add_(sizes / 2).clamp_(min=self.allowed.floor)
        # Agreeing with either is enough: a fault of Torch's, or one that both share, is not the subject's.
        error = torch.fmin((actual - truth).abs(), (actual - expected).abs()).div_(unit)
        error = error.nan_to_num_(math.inf, math.inf).masked_fill_(agree(actual, expected) | agree(actual, rounded), 0)
        own = (expected - truth).abs().div_(unit).nan_to_num_(0, 0, 0)
        # One element that Torch gets badly wrong excuses that element, not the others.
        usual = 0.0 if self.per_element else min(float(own.max()), max(self.allowed.worst, 8 * float(own.median())))
        typical = own.mul_(K)
        for other in moved:
            shift = (widened(other) - truth).abs().div_(unit).nan_to_num_(0, 0, 0)
            typical = torch.maximum(typical, shift.mul_(K * max(1, math.sqrt(self.allowed.terms) / 4)))
        self._found += float(error.square().sum())
        self._typical += float(torch.minimum(typical, error.clamp(min=K * usual)).square().sum())
        return error, typical.clamp(min=max(self.allowed.worst, K * usual))

    def conclude(self, gap: Gap) -> None:
        count = gap.actual.numel()
        found, allowed = math.sqrt(self._found / count), max(math.sqrt(self._typical / count), self.allowed.rms)
        gap.vacuous = found > _VACUOUS / K and allowed > _VACUOUS
        if found / allowed > gap.error / gap.allowance:
            gap.error, gap.allowance, gap.measure = found, allowed, "rms error"
            gap.off = count if found > allowed else 0
        if gap.actual.dtype.itemsize == 2 and self.against and not (gap.off or self.per_element):
            self._test_bias(gap, *self.against)

    def _test_bias(self, gap: Gap, truth: Tensor, *nudged: Tensor) -> None:
        """In half precision a wrong factor hides among the roundings, but they average out and it does not."""
        actual, expected, truth = (
            widened(x).nan_to_num(0, 0, 0) for x in next(chunks(gap.actual, gap.expected, truth))
        )
        weights = (
            truth.sign() * (truth.abs() > self.allowed.floor) / (truth.abs() + self.scale / 8 + self.allowed.floor)
        )
        total = float(weights @ truth)
        if not total:
            return
        errors = (actual - truth) * weights
        bias = float(errors.sum()) / total
        noise = float(torch.linalg.vector_norm(errors - bias * weights * truth)) / total
        others = (expected, *(next(chunks(x))[0].nan_to_num(0, 0, 0) for x in nudged))
        allowed = max(_BIAS * self.allowed.rms, *(2 * abs(float(weights @ (x - truth))) / total for x in others))
        if len(truth) >= _AVERAGES and abs(bias) > allowed + 3 * noise:
            gap.off, gap.error, gap.allowance, gap.measure = len(truth), abs(bias), allowed + 3 * noise, "bias"
