"""Settles a dispute between two tensors by running the reference in float64, and again with its inputs nudged."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

from torch import Tensor

from apitest.catalog.kit import inexact
from apitest.core.findings import Finding, FindingKind, finiteness
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor import outcomes
from apitest.executor.checks import pieces
from apitest.executor.checks.pieces import Piece
from apitest.executor.compare import rounding
from apitest.executor.compare.comparison import Gap, compare
from apitest.executor.compare.rounding import Precision, Rounding
from apitest.executor.compare.rules import Equal, same
from apitest.executor.compare.values import rms
from apitest.executor.failures import Kind
from apitest.executor.inputs.case import Case
from apitest.executor.outcomes import Concluded, mismatch
from apitest.executor.sides.base import Result
from apitest.executor.sides.pair import Sides
from apitest.executor.sides.torch import Variant

Pick = Callable[[Result], Tensor]
# Past this many elements, fewer nudges are tried.
_LARGE = 1 << 20
# With special inputs the scale is that of ordinary values, whatever else the tensor holds.
_ORDINARY = 1e4
# The rms of an output's gradient.
_FED = 0.5
# So few values may all lie in a function's tail, and say nothing of its scale.
_FEW = 16
# A float64 result this small is what rounding left of terms that cancel.
_NOISE = 1e-12
_LOST_DIGITS, _CANCELLED_TERMS = 1e-5, 100
# An error, in the values' size, that no rounding of up to so many terms explains, even without float64's word.
_GROSS, _SHORT_SUM = 0.5, 64


@dataclass(frozen=True)
class Matter:
    """What is in dispute. Without a `precision` its elements must be equal, and if `exact` float64 has no say."""

    pick: Pick
    where: str
    terms: float
    precision: Precision | None
    exact: bool
    backward: bool


class Dispute:
    """The subject's and the reference's values, beside those of float64 if there are any.

    With no `allowed` precision, each element must equal the reference's or float64's.
    """

    def __init__(
        self, actual: Tensor, expected: Tensor, truth: Tensor | None, allowed: Precision | None, special: bool
    ) -> None:
        self.actual, self.expected, self.truth = actual, expected, truth
        self.right = expected if truth is None else truth
        self.allowed = allowed
        self.special = special
        self.scale = rms(self.right, _ORDINARY if special else math.inf) if allowed else 0.0

    def measure(self, nudged: Sequence[Tensor] = ()) -> Gap:
        if self.allowed:
            rule = Rounding(self.allowed, self.scale, self.special, self.truth, nudged)
            return compare(self.actual, self.expected, rule)
        return compare(self.actual, self.expected, Equal([self.right, *nudged]))

    def fail(self, gap: Gap, where: str, piece: Piece | None = None) -> NoReturn:
        alike = finiteness(gap.element(self.actual)) == finiteness(gap.element(self.expected))
        float64 = None if self.truth is None else repr(gap.element(self.truth))
        finding = gap.finding(FindingKind.VALUES if alike else FindingKind.FINITENESS, where, float64=float64)
        mismatch(piece.placed(finding) if piece else finding, self)


class Arbiter:
    """A mismatch is raised. A ruling is `pass`, or `unchecked` with the reason."""

    def __init__(self, sides: Sides, case: Case, reference: Result, variant: Variant) -> None:
        self.sides = sides
        self.case = case
        self.reference = reference
        self.variant = variant
        self._float64: dict[Variant, Result] = {}
        self._too_big = False

    def rule(self, matter: Matter, actual: Tensor, expected: Tensor) -> Outcome:
        if matter.precision:
            for cut in pieces.cuts(self.case, expected):
                if ruling := self._in_pieces(matter, actual, expected, cut):
                    return ruling
        return self._at_once(matter, actual, expected)

    def _in_pieces(self, matter: Matter, actual: Tensor, expected: Tensor, cut: list[Piece]) -> Outcome | None:
        """None if the reference, given a piece alone, does not repeat its part of the whole result."""
        ruling, scale = Outcome(Verdict.PASS, "judge"), rms(expected)
        for piece in cut:
            ours, theirs = piece.of(actual), piece.of(expected)
            if _alike(ours, theirs, matter):
                continue
            part = piece.case(self.case)
            repeated = self._run(part, self.variant)
            if repeated.failure or repeated.structure != self.reference.structure:
                return None
            if not _alike(matter.pick(repeated), theirs, matter):
                return None
            found = Arbiter(self.sides, part, repeated, self.variant)._at_once(matter, ours, theirs, piece, scale)
            if ruling.verdict is Verdict.PASS and (found.verdict is not Verdict.PASS or not ruling.details):
                ruling = found
        return ruling

    def _at_once(
        self, matter: Matter, actual: Tensor, expected: Tensor, piece: Piece | None = None, scale: float = 0.0
    ) -> Outcome:
        where, precision = matter.where, matter.precision
        truth = None if matter.exact else self._in_float64(matter.pick, expected, 0)
        natural = self._natural_scale(matter.backward) if precision else 0.0
        dispute = Dispute(actual, expected, truth, precision, self.case.special)
        if precision:
            dispute.scale = max(dispute.scale, scale)
            # Where the answer is all zeros, it has no size of its own for a rounding error to be small beside.
            dispute.scale = max(dispute.scale, min(natural, dispute.scale * precision.cancellation or natural))
        gap = dispute.measure()
        if not (gap.off or gap.vacuous):
            return Outcome(Verdict.PASS, "judge", "", {"where": where} | gap.amounts if gap.error else {})
        if not gap.off:
            doubt = FindingKind.REFERENCE_IMPRECISE
        elif excuse := truth is not None and self._excuse(dispute, matter.pick, natural):
            doubt = excuse
        elif self._too_big and (0 < gap.error < _GROSS or matter.terms > _SHORT_SUM):
            doubt = FindingKind.NO_ROOM_FOR_FLOAT64
        else:
            dispute.fail(gap, where, piece)
        return Outcome.of(Verdict.UNCHECKED, Finding(doubt, where, **gap.amounts))

    def _natural_scale(self, backward: bool) -> float:
        """The size of what went into a result, which is where its rounding errors come from if it cancels."""
        if backward:
            return _FED
        floats = [
            item.value.reshape(-1)[:_LARGE]
            for item in self.case.inputs
            if inexact(item.value.dtype) and item.value.numel()
        ]
        return min(1.0, max(map(rms, floats), default=0.0))

    def _excuse(self, dispute: Dispute, pick: Pick, natural: float) -> FindingKind | None:
        like, truth = dispute.expected, dispute.right
        ways = 2 if sum(item.spec.numel for item in self.case.inputs) > _LARGE else 4
        nudged = [self._in_float64(pick, like, way + 1) for way in range(ways)]
        if not dispute.measure([each for each in nudged if each is not None]).off:
            return FindingKind.SENSITIVE_TO_INPUTS
        noise = rms(truth) < _NOISE
        if dispute.allowed and (noise or (like.numel() <= _FEW and like.dtype.itemsize >= 4)):
            # Where Torch too has lost digits, terms are known to cancel, and they may be far larger than the inputs.
            cancels = noise or bool(((like - truth).abs() > truth.abs() * _LOST_DIGITS).any())
            dispute.scale = max(dispute.scale, natural * (_CANCELLED_TERMS if cancels else 1))
            if not dispute.measure().off:
                return FindingKind.TOO_SMALL_TO_TELL
        return None

    def _in_float64(self, pick: Pick, like: Tensor, nudge: int) -> Tensor | None:
        entry = self.case.entry
        if entry is None or (entry.random and not self.variant.function):
            return None
        variant = replace(self.variant, float64=True, nudge=nudge)
        if nudge and entry.elementwise and inexact(like.dtype) and not self.sides.subject.amp_dtype:
            # A narrower operand is promoted exactly, so its own coarse ulp explains nothing.
            variant = replace(variant, reach=rounding.epsilon(like.dtype))
        if variant not in self._float64:
            self._float64[variant] = self._run(self.case, variant)
        result = self._float64[variant]
        if result.failure and result.failure.kind is Kind.MEMORY:
            if not self.sides.offloaded:
                raise Concluded(outcomes.of_failures(self.case, None, result.failure))
            self._too_big, result.outputs = True, []
        if result.failure or result.structure != self.reference.structure:
            return None
        value = pick(result)
        return value if isinstance(value, Tensor) and value.shape == like.shape else None

    def _run(self, case: Case, variant: Variant) -> Result:
        result = self.sides.translator.varied(variant).run(case, backward=bool(self.reference.gradients))
        self.sides.announce("judge")
        if result.failure and result.failure.kind is Kind.DEVICE:
            raise Concluded(outcomes.of_failures(case, None, result.failure))
        return result


def _alike(first: Tensor, second: Tensor, matter: Matter) -> bool:
    assert matter.precision
    if not isinstance(first, Tensor) or first.shape != second.shape:
        return False
    return rounding.near(first, second, matter.precision) or same(first, second)
