"""Settles a dispute between two tensors by running the reference in float64, and again with its inputs nudged."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from apitest.catalog.kit import inexact
from apitest.catalog.kit.dtypes import widest
from apitest.core.findings import Finding, FindingKind, finiteness
from apitest.core.group_ids import SLIGHT
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.checks import sizes
from apitest.executor.checks.probes import Pick, Probes
from apitest.executor.compare import rounding
from apitest.executor.compare.comparison import Gap, compare
from apitest.executor.compare.rounding import Precision, Rounding
from apitest.executor.compare.rules import Equal
from apitest.executor.compare.values import rms, widened
from apitest.executor.inputs.case import Case, Spread
from apitest.executor.inputs.changes import nudged, shaken, untied
from apitest.executor.outcomes import mismatch

# Past this many elements, fewer nudges are tried.
_LARGE = 1 << 20
# With special or swept inputs the scale is that of ordinary values, whatever else the tensor holds.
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
# Where Torch loses digits, how many nudges' worth of that may be lost in another sound kernel.
_AS_LOST = 8
# Digits that are really lost in a small value miss its allowance many times over.
_CLEARLY = 4
# In a narrower float, the share of a gradient's elements that may cancel, and the noise that this may excuse.
_RARE, _NARROW_NOISE = 0.01, 1e-3
_RULINGS = (Verdict.PASS, Verdict.UNCHECKED, Verdict.MISMATCH)


@dataclass(frozen=True)
class Matter:
    """What is in dispute. Without a `precision` its elements must be equal, and if `exact` float64 has no say."""

    pick: Pick
    where: str
    terms: float
    precision: Precision | None
    exact: bool
    backward: bool
    # Whether each element is held to its own size, as far as its terms do not cancel.
    own_size: bool


class Dispute:
    """The subject's and the reference's values, beside those of float64 if there are any.

    With no `allowed` precision, each element must equal the reference's or float64's.
    """

    def __init__(
        self, actual: Tensor, expected: Tensor, truth: Tensor | None, allowed: Precision | None, case: Case
    ) -> None:
        self.actual, self.expected, self.truth = actual, expected, truth
        self.right = expected if truth is None else truth
        self.allowed = allowed
        self.special = case.special
        extremes = case.special or case.spread in (Spread.MIXED, Spread.SWEPT)
        self.scale = rms(self.right, _ORDINARY if extremes else math.inf) if allowed else 0.0
        self.sizes: Tensor | None = None

    def measure(self, moved: Sequence[Tensor] = ()) -> Gap:
        if self.allowed:
            rule = Rounding(self.allowed, self.scale, self.special, self.truth, self.sizes, moved)
            return compare(self.actual, self.expected, rule)
        return compare(self.actual, self.expected, Equal([self.right, *moved]))

    def finding(self, gap: Gap, where: str) -> Finding:
        alike = finiteness(gap.element(self.actual)) == finiteness(gap.element(self.expected))
        float64 = None if self.truth is None else repr(gap.element(self.truth))
        return gap.finding(FindingKind.VALUES if alike else FindingKind.FINITENESS, where, float64=float64)


class Arbiter:
    """A mismatch is raised. A ruling is `pass`, `unchecked` with the reason, or a mismatch only of small values."""

    def __init__(self, probes: Probes) -> None:
        self.probes = probes
        self.case = probes.case

    def rule(self, matter: Matter, actual: Tensor, expected: Tensor) -> Outcome:
        where, precision = matter.where, matter.precision
        # A small case has one run in float64 for all its results. A large one may have no room for the gradients.
        backward = matter.backward or sum(item.spec.numel for item in self.case.inputs) <= _LARGE
        truth = None if matter.exact else self.probes.tensor(matter.pick, expected, backward=backward)
        truth = widened(truth) if truth is not None and precision and truth.itemsize == 1 else truth
        natural = self._natural_scale(matter.backward) if precision else 0.0
        dispute = Dispute(actual, expected, truth, precision, self.case)
        if precision:
            # Where the answer is all zeros, it has no size of its own for a rounding error to be small beside.
            dispute.scale = max(dispute.scale, min(natural, dispute.scale * precision.cancellation or natural))
        if matter.own_size and truth is not None:
            dispute.sizes = truth.abs().nan_to_num_(0, 0, 0)
        gap, lost = dispute.measure(), None
        larger = sizes.measured(self.probes, matter.pick, dispute.right, matter.terms, matter.backward)
        while gap.off and dispute.sizes is not None and (found := next(larger, None)):
            dispute.sizes, lost = found
            gap = dispute.measure()
        if not (gap.off or gap.vacuous):
            return Outcome(Verdict.PASS, "judge", "", {"where": where} | gap.amounts if gap.error else {})
        if truth is not None and self._cancels_to_zero(dispute, matter):
            return Outcome(Verdict.PASS, "judge")
        if not gap.off:
            doubt = FindingKind.REFERENCE_IMPRECISE
        elif excuse := truth is not None and self._excuse(dispute, matter, natural, lost):
            doubt = excuse
        elif self.probes.too_big and (0 < gap.error < _GROSS or matter.terms > _SHORT_SUM):
            doubt = FindingKind.NO_ROOM_FOR_FLOAT64
        else:
            return self._fault(dispute, gap, where)
        return Outcome.of(Verdict.UNCHECKED, Finding(doubt, where, **gap.amounts))

    def _cancels_to_zero(self, dispute: Dispute, matter: Matter) -> bool:
        """Whether a gradient is 0 whatever the inputs, as that of x / |x| is, and the subject's is only rounding."""
        entry, truth = self.case.entry, dispute.right
        if not (matter.backward and matter.precision and entry) or entry.elementwise or rms(truth) > _NOISE:
            return False
        # Terms that cancel exactly are as large as the reciprocal of the smallest input.
        floats = [x.value.abs() for x in self.case.inputs if inexact(x.value.dtype) and x.value.numel()]
        least = min((float(each.where(each > 0, 1).min()) for each in floats), default=1)
        terms = min(max(1 / least, 1), _CANCELLED_TERMS**2)
        room = min(rounding.epsilon(dispute.actual.dtype) * _AS_LOST * terms, _NARROW_NOISE)
        again = self.probes.tensor(matter.pick, truth, shaken, self.case.seed, True)
        return again is not None and rms(again) < _NOISE and bool((dispute.actual.abs() <= room).all())

    def _fault(self, dispute: Dispute, gap: Gap, where: str) -> Outcome:
        """Lost digits must hide no worse fault, nor share its group. So they are a ruling, and end nothing."""
        finding, coarse = dispute.finding(gap, where), copy.copy(dispute)
        if dispute.sizes is not None and self.case.entry:
            coarse.sizes, coarse.scale = None, max(dispute.scale, self.case.entry.elementwise)
            if not coarse.measure().off:
                if gap.error < _CLEARLY * gap.allowance:
                    return Outcome(Verdict.PASS, "judge", "", {"where": where} | gap.amounts)
                finding = replace(finding, kind=FindingKind.SMALL_VALUES)
                self.probes.sides.witness(finding, dispute)
                return Outcome.of(Verdict.MISMATCH, finding)
            coarse.scale = dispute.scale
            # Beside the scale, a gross error in a small element would read as a slight one.
            if (worse := coarse.measure()).off and not 0 < worse.error < SLIGHT:
                finding, dispute = coarse.finding(worse, where), coarse
        mismatch(finding, dispute)

    def _natural_scale(self, backward: bool) -> float:
        """The size of what went into a result, which is where its rounding errors come from if it cancels."""
        if backward:
            return _FED
        floats = [
            item.value.reshape(-1)[:_LARGE]
            for item in self.case.inputs
            if inexact(item.value.dtype) and item.value.numel()
        ]
        # An earlier step, or a model, may give values of any size.
        most = _ORDINARY if any(item.supplied for item in self.case.inputs) else 1.0
        return min(most, max(map(rms, floats), default=0.0))

    def _excuse(self, dispute: Dispute, matter: Matter, natural: float, lost: Tensor | None) -> FindingKind | None:
        like, truth = dispute.expected, dispute.right
        ways = 2 if sum(item.spec.numel for item in self.case.inputs) > _LARGE else 4
        nudge = untied if matter.precision else nudged
        found = (self.probes.tensor(matter.pick, like, nudge, way, self._reach(like, matter)) for way in range(ways))
        moved = [each for each in found if each is not None]
        moved += self._noise(dispute, matter, moved)
        if not dispute.measure(moved).off:
            return FindingKind.SENSITIVE_TO_INPUTS
        if (terms := self._cancelling(matter, like)) is not None:
            rounded = truth + terms * rounding.epsilon(like.dtype)
            if not dispute.measure([*moved, rounded]).off:
                return FindingKind.TOO_SMALL_TO_TELL
        if lost is not None and self.case.spread is not Spread.ORDINARY:
            # It was measured in float32 at the finest.
            share = min(1, rounding.epsilon(like.dtype) / rounding.epsilon(torch.float32) * 2**10)
            if not dispute.measure([*moved, truth + lost * share * _AS_LOST]).off:
                return FindingKind.REFERENCE_IMPRECISE
        noise = rms(truth) < _NOISE
        if dispute.allowed and (noise or (like.numel() <= _FEW and (like.dtype.itemsize >= 4 or matter.backward))):
            # Where Torch too has lost digits, terms are known to cancel, and they may be far larger than the inputs.
            cancels = noise or bool(((like - truth).abs() > truth.abs() * _LOST_DIGITS).any())
            dispute.scale = max(dispute.scale, natural * (_CANCELLED_TERMS if cancels else 1))
            if not dispute.measure().off:
                return FindingKind.TOO_SMALL_TO_TELL
        return None

    def _cancelling(self, matter: Matter, like: Tensor) -> Tensor | None:
        """The size of the terms that cancel in each element of a gradient, if the catalog knows of any."""
        case = self.case
        if not (matter.backward and matter.precision and case.bound and case.entry and case.entry.cancelling):
            return None
        name = next((item.parameter for item in case.inputs if item.gradient_name == matter.where), "")
        terms = case.entry.cancelling(case.arguments()).get(name)
        return None if terms is None else terms.to(like.device)

    def _noise(self, dispute: Dispute, matter: Matter, moved: list[Tensor]) -> list[Tensor]:
        """Where terms cancel, rounding shows in the nudges but in no fixed element. In float64 only they show it."""
        entry, truth = self.case.entry, dispute.right
        stated = any(item.stated for item in self.case.inputs)
        if not (moved and matter.precision and (matter.backward or stated)) or (entry and entry.elementwise):
            return []
        wide = dispute.expected.dtype == widest(truth.dtype)
        if not wide and dispute.measure().off > _RARE * truth.numel():
            return []
        noise = max(float((each - truth).abs().nan_to_num(0, 0).max()) for each in moved)
        return [truth + noise] * (noise < (_LOST_DIGITS if wide else _NARROW_NOISE) * dispute.scale)

    def _reach(self, like: Tensor, matter: Matter) -> float:
        """The most that a nudge moves an input by, relative to its size."""
        if not (self.case.entry and inexact(like.dtype)) or self.probes.sides.subject.amp_dtype:
            return 1.0
        if self.case.entry.elementwise:
            # A narrower operand is promoted exactly, so its own coarse ulp explains nothing.
            return rounding.epsilon(like.dtype)
        # In half precision, an ulp of every term of a long sum would explain a lost term.
        return rounding.epsilon(like.dtype) / math.sqrt(matter.terms) if like.dtype.itemsize == 2 else 1.0


def worse_of(first: Outcome, second: Outcome) -> Outcome:
    """Of two rulings. Among passes, one that has measured something."""
    return max(first, second, key=lambda each: (_RULINGS.index(each.verdict), bool(each.details)))
