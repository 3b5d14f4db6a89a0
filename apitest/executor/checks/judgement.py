"""Holds one result to another: structure, shapes and dtypes, then values."""

from __future__ import annotations

import cmath
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from apitest.catalog.kit import UNSPECIFIED, Args, inexact
from apitest.core.findings import Finding, FindingKind
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor import outcomes
from apitest.executor.checks import differences, effects, formulas, sizes
from apitest.executor.checks.disputes import Arbiter, Matter, worse_of
from apitest.executor.checks.probes import Pick, Probes
from apitest.executor.checks.stated_tolerance import StatedTolerance
from apitest.executor.compare import rounding
from apitest.executor.compare.rounding import Precision
from apitest.executor.compare.values import chunks, count_nonzero, dtype_name, identical, rms, widened
from apitest.executor.failures import failure_of
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case
from apitest.executor.inputs.changes import tamed
from apitest.executor.outcomes import Concluded, mismatch
from apitest.executor.sides.base import Result
from apitest.executor.sides.pair import Sides
from apitest.executor.sides.torch import Variant

_PLAIN = Variant()
_MIXED = {torch.float32, torch.float16, torch.bfloat16}
# A gradient may hold the output squared, and so twice its error.
_INHERITED = 2
# A larger result is held to its scale, unless it is elementwise, since it would be computed many times over.
_MOST_SHAKEN = 1 << 20
_SAMPLE = 256
# Where constant inputs cancel to less than this, at most so many roundings are allowed for.
_CANCELLED, _CONSTANT_ROUNDINGS = 1e-3, 1 << 14


class Judgement:
    def __init__(self, sides: Sides, case: Case, subject: Result, reference: Result, variant: Variant = _PLAIN) -> None:
        self.sides = sides
        self.case = case
        self.subject = subject
        self.reference = reference
        self.variant = variant
        self.fixed = StatedTolerance.of(sides.options, case.call.api)
        # What is said if nothing fails. It is shared with the judgements that a property judge starts.
        self.outcome = Outcome(Verdict.PASS, "judge")
        self.probes = Probes(sides, case, reference, variant)
        self._patterned = any(map(_has_pattern, case.inputs))
        self._fits: Tensor | None = None
        self._equal: dict[tuple[int, int], bool] = {}

    def conclude(self, judge: Callable[[Judgement], None]) -> Outcome:
        self.sides.announce("judge")
        try:
            judge(self)
            self.sides.sync()
        except Concluded as concluded:
            if finding := concluded.outcome.finding:
                self.sides.witness(finding, concluded.evidence)
            return concluded.outcome
        except Exception as error:
            if outcome := outcomes.fatal(failure_of(error, "judge")):
                return outcome
            raise
        return self.fixed.conclude(self.outcome) if self.fixed else self.outcome

    def everything(self) -> None:
        self.forms()
        if self.sides.sync_late and self.sides.device.type != "cpu":
            self._compare_at_once()
        # First gradients are judged in their own pass, where kinks are left out.
        at_kinks = self.case.weights and any(item.planted for item in self.case.inputs)
        if not (at_kinks or (self.case.entry and self.case.entry.shape_only)):
            self.outputs(range(len(self.subject.outputs)))
        self.inputs()
        self.gradients()
        self.beyond_torch()

    def _compare_at_once(self) -> None:
        """Asks a GPU about all pairs with one wait, which costs it a turn among its processes."""
        gradients = [(each, self.reference.gradients.get(index)) for index, each in self.subject.gradients.items()]
        pairs = [
            (ours, theirs)
            for ours, theirs in (*zip(self.subject.outputs, self.reference.outputs, strict=True), *gradients)
            if isinstance(ours, Tensor) and isinstance(theirs, Tensor)
            if (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype) and ours.dtype.itemsize > 1
        ]
        if len(pairs) > 1:
            equal = torch.stack([(ours == theirs).all() for ours, theirs in pairs]).tolist()
            self._equal = {(id(ours), id(theirs)): each for (ours, theirs), each in zip(pairs, equal, strict=True)}

    def _identical(self, actual: Tensor, expected: Tensor) -> bool:
        known = self._equal.get((id(actual), id(expected)))
        return identical(actual, expected) if known is None else known

    def forms(self) -> None:
        subject, reference, entry = self.subject, self.reference, self.case.entry
        if subject.structure != reference.structure:
            if entry and entry.presumed:
                raise Concluded(outcomes.unchecked(FindingKind.OTHER_RESULTS))
            ours, theirs = _spelled(subject.structure), _spelled(reference.structure)
            mismatch(Finding(FindingKind.STRUCTURE, actual=ours, expected=theirs), reference.structure)
        for index, (actual, expected) in enumerate(zip(subject.outputs, reference.outputs, strict=True)):
            if expected is not UNSPECIFIED and actual is not UNSPECIFIED:
                self.form(actual, expected, index)

    def form(self, actual: Any, expected: Any, where: int | str) -> None:
        if not (isinstance(actual, Tensor) and isinstance(expected, Tensor)):
            if type(actual) is type(expected):
                return
            kind, ours, theirs = FindingKind.TYPE, type(actual).__name__, type(expected).__name__
        elif actual.shape != expected.shape:
            kind, ours, theirs = FindingKind.SHAPE, str(list(actual.shape)), str(list(expected.shape))
        elif actual.dtype != expected.dtype and not self._mixed(actual.dtype, expected.dtype):
            kind, ours, theirs = FindingKind.DTYPE, dtype_name(actual), dtype_name(expected)
        else:
            return
        where = where if isinstance(where, str) else self._output_name(where)
        mismatch(Finding(kind, where, actual=ours, expected=theirs), (actual, expected))

    def _mixed(self, *dtypes: torch.dtype) -> bool:
        """Whether automatic mixed precision may give one of these dtypes for the other."""
        return bool(self.sides.subject.amp_dtype) and {*dtypes} <= _MIXED

    def _output_name(self, index: int) -> str:
        entry = self.case.entry
        if self.case.weights:
            return f"gradient of {self.case.inputs[self.case.firsts[index]].label} with create_graph"
        written = [item for item in self.case.inputs if item.written] if entry and entry.writes else []
        behind = index - (len(self.subject.outputs) - len(written))
        return written[behind].after_name if behind >= 0 else f"output {index}"

    def outputs(self, indices: Iterable[int]) -> None:
        exact = bool(self.case.entry and self.case.entry.exact)
        for index in indices:
            actual, expected = self.subject.outputs[index], self.reference.outputs[index]
            if expected is UNSPECIFIED or actual is UNSPECIFIED:
                continue
            if not isinstance(expected, Tensor):
                if not _same_value(actual, expected):
                    where, ours, theirs = self._output_name(index), f"{actual!r:.200}", f"{expected!r:.200}"
                    mismatch(Finding(FindingKind.PYTHON_VALUE, where, actual=ours, expected=theirs), (actual, expected))
            elif self.fixed or not self._identical(actual, expected):
                where, terms = self._output_name(index), self.terms(expected)
                self.values(lambda result, at=index: result.outputs[at], where, terms, exact)  # type: ignore[misc]
            if isinstance(expected, Tensor) and self._zeros_have_signs():
                effects.judge_zeros(self.probes, index, actual, expected)

    def _zeros_have_signs(self) -> bool:
        entry = self.case.entry
        if entry is None or self.fixed or any(item.sparse for item in self.case.inputs):
            return False
        # Among ordinary inputs, only rounding to a whole number gives zeros.
        return (entry.exact or entry.signed_zero) if self.case.special else (entry.exact and entry.signed_zero)

    def inputs(self) -> None:
        effects.judge_sharing(self.case, self.subject, self.reference)
        entry = self.case.entry
        for index, after in self.subject.changed.items():
            item = self.case.inputs[index]
            if entry is None or not self.case.bound:
                before = self.reference.changed.get(index, item.value)
                self.form(after, before, item.after_name)
                self.values(lambda r, i=item: r.changed.get(i.index, i.value), item.after_name, 1)  # type: ignore[misc]
            else:
                effects.judge_input(self.case, item, after, self.subject.outputs)

    def gradients(self) -> None:
        if self.subject.failure or self.reference.failure:
            return
        for index, actual in self.subject.gradients.items():
            expected = self.reference.gradients.get(index)
            if actual is None and expected is None:
                continue
            if actual is None or expected is None or self.fixed or not self._identical(actual, expected):
                self._gradient(self.case.inputs[index], actual)

    def _gradient(self, item: Input, actual: Tensor | None) -> None:
        where = item.gradient_name
        ordinary: Tensor | None = None

        def pick(result: Result) -> Tensor:
            gradient = result.gradients.get(item.index)
            if gradient is None:
                return torch.zeros(item.value.shape, dtype=item.value.dtype, device=self.sides.device)
            # What a sparse tensor does not store has no gradient.
            gradient = gradient * (item.value != 0) if item.sparse else gradient
            return gradient if ordinary is None else torch.where(ordinary, gradient, 0)

        if actual is not None:
            self.form(actual, item.value, where)
        if any(each.planted for each in self.case.inputs):
            # Finding the kinks takes four runs in float64, which gradients that agree everywhere do not need.
            tight = self.precision(item.value.dtype, 1, backward=True)
            plain = item.supplied and not (self.case.special or self.fixed or actual is None or not actual.numel())
            if plain and rounding.near(pick(self.subject), pick(self.reference), tight):
                return
            ordinary = self._ordinary(item)
            if item.also and actual is not None:
                # No probe parts a tensor from itself, so none leaves a pole such as that of dist(x, x).
                ordinary = ordinary & (actual.isfinite() | (pick(self.reference) != 0))
        expected = pick(self.reference)
        if actual is None and bool(expected.nan_to_num().any()):
            mismatch(Finding(FindingKind.MISSING, where), (actual, expected))
        # Each rounding that led from this input to an output has its like on the way back.
        outputs = [each for each in self.reference.outputs if isinstance(each, Tensor)]
        links = max((self.terms(each) * each.numel() for each in outputs), default=1)
        least = self._by_rule(self.case.entry.gradient_terms) if self.case.entry and self.case.bound else 1
        terms = max(least, links / max(expected.numel(), 1))
        try:
            self.values(pick, where, terms, self.gradients_only_move(), backward=True)
        except Concluded as ending:
            if ending.outcome.verdict is Verdict.MISMATCH and self._differences_side_with(item) == (True, False):
                ending.outcome = Outcome.of(
                    Verdict.REFERENCE_ERROR, Finding(FindingKind.REFERENCE_OFF_DIFFERENCES, where)
                )
            raise

    def _differences_side_with(self, item: Input) -> tuple[bool, bool]:
        """Whether finite differences bear out the subject's gradient, and Torch's in float64."""
        if not ((slope := differences.slope(self.probes, item)) and (truth := self.probes.result())):
            return True, True
        self._fits = slope.fits(self.subject, self.precision(item.value.dtype, 1).worst)
        return bool(self._fits), bool(slope.fits(truth, 0))

    def beyond_torch(self) -> None:
        """Looks for a fault that both sides share. That is in the reference, so each form of call must hold once."""
        case, subject = self.case, self.subject
        if (
            self.fixed
            or not case.entry
            or case.weights
            or self.outcome.verdict is not Verdict.PASS
            or subject.failure
            or self.reference.failure
        ):
            return
        if (form := case.form()) in self.sides.verified:
            return
        output = subject.outputs[0] if subject.outputs else None
        if case.entry.formula and isinstance(output, Tensor) and output.is_floating_point() and output.itemsize > 1:
            formulas.judge(case, output, self.precision(output.dtype, 1))
        tracked = [case.inputs[index] for index in subject.gradients if index in self.reference.gradients]
        # All inputs move at once. Only if that shows a gap is each asked by itself.
        together = differences.slope(self.probes, *tracked) if tracked else None
        # Half precision is too coarse for them. It has agreed with Torch, so Torch's float64 answers for it.
        coarse = any(each.value.itemsize == 2 for each in tracked)
        asked = (together and coarse and self.probes.result()) or subject
        allowed = max((self.precision(each.value.dtype, 1).worst for each in tracked), default=0)
        if together and not together.fits(asked, allowed if asked is subject else 0):
            for item in tracked:
                ours, theirs = self._differences_side_with(item)
                if not theirs and (coarse or not ours):
                    mismatch(Finding(FindingKind.OFF_DIFFERENCES, item.gradient_name), self._fits)
        if all(0 < item.spec.numel <= differences.MOST_ELEMENTS and not item.stated for item in case.inputs):
            self.sides.verified.add(form)

    def gradients_only_move(self) -> bool:
        """Whether the backward pass of an exact API added nothing up: it gave out as many values as it was fed."""
        if not (self.case.entry and self.case.entry.exact and not self.case.special):
            return False
        gradients = [each for each in self.reference.gradients.values() if each is not None]
        outputs = [each for each in self.reference.outputs if isinstance(each, Tensor) and inexact(each.dtype)]
        if len({each.dtype for each in gradients + outputs}) > 1:
            return False
        return sum(map(count_nonzero, gradients)) == sum(each.numel() for each in outputs)

    def _ordinary(self, item: Input) -> Tensor:
        """Where no NaN, infinity, kink or tie bears on a gradient. At one, it is each framework's convention."""
        zeros = torch.zeros(item.value.shape, dtype=item.value.dtype, device=self.sides.device)

        def pick(result: Result) -> Tensor:
            gradient = result.gradients.get(item.index)
            return widened(zeros if gradient is None else gradient)

        ordinary, expected = widened(item.value).isfinite().to(zeros.device), pick(self.reference)
        room = expected.abs() * max(1e-3, self.precision(zeros.dtype, 1).worst) + 1e-4 * min(1, rms(expected))
        for way in range(4):
            moved = self.probes.tensor(pick, expected, tamed, way)
            ordinary &= moved is not None and ((moved - expected).abs() <= room) & expected.isfinite()
        entry = self.case.entry
        if any(each.stated and each.planted for each in self.case.inputs) and not (entry and entry.elementwise):
            # Among many ties, those that no probe happened to favour may still get a share.
            return ordinary & ((ordinary | ~expected.isfinite()).all())
        return ordinary

    def terms(self, output: Tensor) -> float:
        entry = self.case.entry
        if entry and entry.terms is not None and self.case.bound:
            return self._by_rule(entry.terms)
        if entry and (entry.elementwise or entry.exact):
            return 1
        largest = max((item.spec.numel for item in self.case.inputs), default=1)
        return max(1, largest / max(output.numel(), 1))

    def _by_rule(self, terms: int | Callable[[Args], float]) -> float:
        try:
            return max(1, terms(self.case.arguments()) if callable(terms) else terms)
        except Exception as error:
            message = f"the catalog's rule for terms raised {failure_of(error, 'judge').message}"
            raise Concluded(Outcome(Verdict.REFERENCE_ERROR, "judge", message)) from None

    def precision(self, dtype: torch.dtype, terms: float, backward: bool = False) -> Precision:
        entry, amp = self.case.entry, self.sides.subject.amp_dtype
        if self._patterned:
            # Among equal or sorted terms the roundings lean one way, so they grow with the terms and not with the root.
            terms = max(terms, terms**2 / 16)
        coarser = [getattr(torch, entry.computes_in)] if entry and entry.computes_in else []
        if entry and (backward or (not entry.exact and self.case.bound.get("dtype") is not None)):
            # An input that is cast first has its gradient computed in the output's dtype.
            floats = [x.dtype for x in self.reference.outputs if isinstance(x, Tensor) and inexact(x.dtype)]
            coarser += [each for each in floats if rounding.epsilon(each) > rounding.epsilon(dtype) or not backward]
        if entry and not (entry.exact or entry.elementwise) and rounding.epsilon(dtype) < 1e-10:
            # What is made of float32 inputs alone may be computed in float32, before it meets the others.
            coarser += [item.value.dtype for item in self.case.inputs if item.value.dtype == torch.float32]
        if amp and dtype in _MIXED:
            coarser.append(amp)
        return rounding.precision(max(dtype, *coarser, key=rounding.epsilon) if coarser else dtype, terms, not coarser)

    def values(self, pick: Pick, where: str, terms: float, exact: bool = False, backward: bool = False) -> None:
        actual, expected = pick(self.subject), pick(self.reference)
        if self.fixed:
            if finding := self.fixed.note(actual, expected, where, backward):
                self.sides.witness(finding, (actual, expected))
            return
        if not expected.numel():
            return
        exact = exact and not self.sides.subject.amp_dtype
        precision = self.precision(actual.dtype, terms, backward) if inexact(actual.dtype) and not exact else None
        own_size = bool(precision) and self._own_size(expected, backward)
        if precision and not self.case.special and self._near(pick, actual, expected, precision, own_size):
            return
        if precision and backward and not self.case.special:
            terms = self._inherited_terms(terms)
            precision = self.precision(actual.dtype, terms, backward)
        if precision and not backward and self._is_constant() and rms(expected) < _CANCELLED:
            # The mean of equal values is that value, so a kernel that takes it away need lose nothing of it.
            bounded = rounding.precision(actual.dtype, _CONSTANT_ROUNDINGS)
            precision, own_size = replace(min(precision, bounded, key=lambda each: each.rms), terms=1), False
        matter = Matter(pick, where, terms, precision, exact, backward, own_size)
        ruling = Arbiter(self.probes).rule(matter, actual, expected)
        # Something else in the case may yet be worse.
        worst = worse_of(self.outcome, ruling)
        self.outcome.verdict, self.outcome.message, self.outcome.details = worst.verdict, worst.message, worst.details

    def _is_constant(self) -> bool:
        """Whether the line gives one value to all of its large inputs."""
        most = max((item.spec.numel for item in self.case.inputs), default=0)
        large = [item.spec.values for item in self.case.inputs if item.spec.numel * 32 > most]
        return bool(large) and all(each == "constant" or (type(each) is tuple and len(each) == 1) for each in large)

    def _own_size(self, expected: Tensor, backward: bool) -> bool:
        """The gradient of any but an elementwise API is a sum over outputs, whose own gradients have mixed signs."""
        entry = self.case.entry
        if not (entry and self.probes.possible) or entry.computes_in or self.sides.subject.amp_dtype:
            return False
        if not any(
            inexact(item.value.dtype) and item.parameter not in entry.signature.plain for item in self.case.inputs
        ):
            return False  # there is nothing to shake
        if backward and any(isinstance(x, Tensor) and x.numel() > expected.numel() for x in self.reference.outputs):
            return False  # the input was broadcast
        return entry.elementwise or not (backward or expected.numel() > _MOST_SHAKEN)

    def _near(self, pick: Pick, actual: Tensor, expected: Tensor, precision: Precision, own_size: bool) -> bool:
        if rounding.near(actual, expected, precision, own_size):
            return True
        if not own_size or (self.case.entry and self.case.entry.elementwise):
            return False
        # Most sums have a few elements that cancel, and one more forward pass shows that.
        terms = sizes.terms_at_a_glance(self.probes, pick, expected)
        return terms is not None and rounding.near(actual, expected, precision, True, terms)

    def _inherited_terms(self, own: float) -> float:
        """A gradient may be made of the output, as a norm's is: so many terms explain the gap that the outputs have."""
        most = own
        for actual, expected in zip(self.subject.outputs, self.reference.outputs, strict=True):
            both = isinstance(actual, Tensor) and isinstance(expected, Tensor)
            floats = both and inexact(expected.dtype) and expected.numel()
            if floats and (terms := self.terms(expected)) > most:
                ours, theirs = map(widened, next(chunks(actual, expected)))
                allowed = rms(theirs) * self.precision(actual.dtype, terms).rms
                share = min(1, _INHERITED * rms(ours - theirs) / allowed) if allowed else 0
                most = max(most, terms * share**2)
        return most


def _has_pattern(item: Input) -> bool:
    """Whether many of its values may be equal or in order."""
    if not (item.supplied and item.value.is_floating_point()):
        return item.spec.values is not None or item.repeats
    sample = item.value.reshape(-1)[:_SAMPLE].float()
    sample = sample[sample != 0]
    return 2 * len(sample.unique()) < len(sample) or bool(sample.diff().sign().sum().abs() > len(sample) / 2)


def _same_value(actual: Any, expected: Any) -> bool:
    if isinstance(expected, float | complex) and cmath.isnan(expected):
        return cmath.isnan(actual)
    return bool(actual == expected)


def _spelled(structure: Any) -> str:
    return "value" if structure is None else f"[{', '.join(map(_spelled, structure))}]"[:200]
