"""How far a tensor may lie from the right one.

An element's error is measured in its *unit*: the mean of its own magnitude and the tensor's scale.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from apitest.catalog.kit import inexact
from apitest.catalog.kit.draw import CHUNK
from apitest.catalog.kit.dtypes import widest
from apitest.executor.checks.pieces import Piece
from apitest.executor.sides.base import identical

# How many times Torch's own error the subject's may be.
K = 4.0
# By the bytes of a float, in eps: the rms error allowed at the least, and for each sqrt(terms).
_C = {1: (0.5, 0.5), 2: (1.0, 0.7), 4: (12.0, 2.0), 8: (2048.0, 128.0)}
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
# With special inputs the scale is that of ordinary values, whatever else the tensor holds.
_ORDINARY = 1e4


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
def precision(dtype: torch.dtype, terms: float) -> Precision:
    info = torch.finfo(dtype)
    least, per_term = _C[info.bits // 8]
    allowed = max(least * info.eps, min(per_term * info.eps * math.sqrt(terms), _CEILING))
    floor = info.tiny if info.bits == 8 or dtype == torch.float16 else info.tiny / info.eps
    cancellation = max(1, _CANCELLED.get(info.bits // 8, 0) / allowed)
    return Precision(allowed, _WORST * allowed, terms, 2 * floor, cancellation)


def chunks(*tensors: Tensor) -> Iterator[tuple[Tensor, ...]]:
    return zip(*(tensor.reshape(-1).split(CHUNK) for tensor in tensors), strict=True)


def widened(values: Tensor) -> Tensor:
    return values.to(widest(values.dtype))


def agree(first: Tensor, second: Tensor) -> Tensor:
    """Where they are equal, or both NaN. A complex infinity has no agreed parts, so any will do."""
    if first.is_complex():
        return (first == second) | ~(first.isfinite() | second.isfinite())
    return (first == second) | ((first != first) & (second != second))


def same(first: Tensor, second: Tensor) -> bool:
    if identical(first, second):
        return True
    if first.shape != second.shape or first.dtype != second.dtype or not inexact(first.dtype):
        return False
    return all(bool(agree(widened(a), widened(b.to(a.device))).all()) for a, b in chunks(first, second))


def rms(values: Tensor, limit: float = math.inf) -> float:
    """Of the finite values, up to a limit on their size."""
    norm, count = 0.0, 0
    for (part,) in chunks(values):
        size = widened(part).abs().nan_to_num_(0, 0, 0)
        if limit < math.inf:
            size = size[size <= limit]
        peak = float(size.max()) if size.numel() else 0.0
        norm = math.hypot(norm, peak * float(torch.linalg.vector_norm(size / peak)) if peak else 0)
        count += size.numel()
    return min(norm / math.sqrt(max(count, 1)), 1e300)


def near(actual: Tensor, expected: Tensor, allowed: Precision) -> bool:
    """The quick test: no element is further from the reference than all of them may be on one side."""
    if expected.numel() > CHUNK:
        return all(near(a, b, allowed) for a, b in chunks(actual, expected))
    if actual.dtype.itemsize < 4 or expected.dtype.itemsize < 4:
        actual, expected = actual.float(), expected.float()
    size = expected.abs()
    scale = float(size.sum()) / size.numel()
    if not scale < math.inf:
        return False
    share = _BIAS * allowed.rms / 2
    return float((actual - expected).abs().sub_(size, alpha=share).max()) <= scale * share


@dataclass(slots=True)
class Gap:
    # How many elements are off.
    off: int = 0
    # The error and the allowance of the test that came out worst, in units, and the flat index that did.
    error: float = 0.0
    allowance: float = 0.0
    at: int = 0
    # The test, if it was not of single elements: "rms error" or "bias".
    overall: str = ""
    vacuous: bool = False

    def details(self, where: str) -> dict[str, Any]:
        if not (self.allowance and math.isfinite(self.error)):
            return {"where": where}
        return {"where": where, "error": self.error, "allowance": min(self.allowance, 1e300)}


class Dispute:
    """The subject's and the reference's values, beside those of float64 if there are any.

    With no `allowed` precision, each element must equal the reference's or float64's.
    """

    def __init__(
        self,
        actual: Tensor,
        expected: Tensor,
        truth: Tensor | None,
        allowed: Precision | None,
        per_element: bool = False,
        least_scale: float = 0.0,
    ) -> None:
        self.tensors = (actual, expected, expected if truth is None else truth)
        self.has_truth = truth is not None
        self.allowed = allowed
        self.per_element = per_element
        self.scale = max(least_scale, rms(self.tensors[2], _ORDINARY if per_element else math.inf)) if allowed else 0.0

    def measure(self, nudged: Sequence[Tensor] = ()) -> Gap:
        """With float64 results for `nudged` inputs, what those change is allowed as well."""
        gap, start, severity = Gap(), 0, -1.0
        squares = [0.0, 0.0]
        for actual, expected, truth, *moved in chunks(*self.tensors, *nudged):
            if self.allowed:
                error, allowance, typical = self._errors(actual, expected, truth, moved)
                squares[0] += float(error.square().sum())
                squares[1] += float(typical.square().sum())
                ratio = error / allowance
            else:
                error = ratio = self._unequal(actual, expected, truth, moved) * 2.0
                allowance = torch.zeros_like(error)
            gap.off += int((ratio > 1).sum())
            at = int(ratio.argmax())
            if float(ratio[at]) > severity:
                severity = float(ratio[at])
                gap.error, gap.allowance, gap.at = float(error[at]), float(allowance[at]), start + at
            start += len(actual)
        if self.allowed and not gap.off:
            found, allowed = math.sqrt(squares[0] / start), max(math.sqrt(squares[1] / start), self.allowed.rms)
            gap.vacuous = found > _VACUOUS / K and allowed > _VACUOUS
            if found / allowed > severity:
                gap.error, gap.allowance, gap.overall = found, allowed, "rms error"
                gap.off = start if found > allowed else 0
        if (
            self.allowed
            and self.tensors[0].dtype.itemsize == 2
            and self.has_truth
            and not (gap.off or self.per_element)
        ):
            self._test_bias(gap, nudged)
        return gap

    def _test_bias(self, gap: Gap, nudged: Sequence[Tensor]) -> None:
        """In half precision a wrong factor hides among the roundings, but they average out and it does not."""
        assert self.allowed
        actual, expected, truth = (widened(x.reshape(-1)[:CHUNK]).nan_to_num(0, 0, 0) for x in self.tensors)
        weights = (
            truth.sign() * (truth.abs() > self.allowed.floor) / (truth.abs() + self.scale / 8 + self.allowed.floor)
        )
        total = float(weights @ truth)
        if not total:
            return
        errors = (actual - truth) * weights
        bias = float(errors.sum()) / total
        noise = float(torch.linalg.vector_norm(errors - bias * weights * truth)) / total
        others = (expected, *(x.reshape(-1)[:CHUNK].nan_to_num(0, 0, 0) for x in nudged))
        allowed = max(_BIAS * self.allowed.rms, *(2 * abs(float(weights @ (x - truth))) / total for x in others))
        if len(truth) >= _AVERAGES and abs(bias) > allowed + 3 * noise:
            gap.off, gap.error, gap.allowance, gap.overall = len(truth), abs(bias), allowed + 3 * noise, "bias"

    def _unequal(self, actual: Tensor, expected: Tensor, truth: Tensor, moved: list[Tensor]) -> Tensor:
        if inexact(actual.dtype):
            return ~agree(widened(actual), widened(expected))
        wrong = (actual != expected) & (actual != truth)
        for other in moved:
            wrong &= other == truth
        return wrong

    def _errors(self, actual: Tensor, expected: Tensor, truth: Tensor, moved: list[Tensor]) -> tuple[Tensor, ...]:
        """For each element, in units: its error, its allowance, and what it adds to the allowed rms."""
        assert self.allowed
        rounded = widened(truth.to(actual.dtype))
        actual, expected, truth = widened(actual), widened(expected), widened(truth)
        unit = torch.where(truth.isfinite(), truth, expected).abs().nan_to_num_(0, 0, 0)
        unit = unit.mul_(0.5).add_(self.scale / 2).clamp_(min=self.allowed.floor)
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
        allowance = typical.clamp(min=max(self.allowed.worst, K * usual))
        return error, allowance, torch.minimum(typical, error.clamp(min=K * usual))

    def describe(self, gap: Gap, where: str, piece: Piece | None = None) -> str:
        actual, expected, truth = (tensor.reshape(-1)[gap.at].item() for tensor in self.tensors)
        shape = self.tensors[0].shape
        index = [int(each) for each in np.unravel_index(gap.at, shape)]
        if piece:
            index[piece.axis] += piece.start
        values = f"subject {actual!r}, reference {expected!r}" + (f", float64 {truth!r}" if self.has_truth else "")
        place = f"{index} of {list(piece.whole if piece else shape)}"
        lines = [f"{where} {_cause(actual, expected)}", f"worst at {place}: {values}"]
        if gap.overall:
            lines.append(f"the {gap.overall} is {gap.error:.3g} of the values' size; {gap.allowance:.3g} is allowed")
        else:
            lines.append(f"{gap.off:,} of {shape.numel():,} elements are off")
            if gap.allowance and math.isfinite(gap.error):
                lines[-1] += f"; that one by {gap.error:.3g} of the values' size, where {gap.allowance:.3g} is allowed"
        if piece:
            lines.append(f"that is in {piece.start}:{piece.stop} of axis {piece.axis}, the first piece with a fault")
        return "\n".join(lines)


def _cause(actual: complex, expected: complex) -> str:
    ours, theirs = ("NaN" if np.isnan(x) else "finite" if np.isfinite(x) else "infinite" for x in (actual, expected))
    return "has wrong values" if ours == theirs else f"is {ours} where it should be {theirs}"
