"""Runs an entry's property judge. `apitest.catalog.kit.Trial` says what each method promises."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from apitest.catalog.kit import Args, Draw, inexact
from apitest.core.findings import Finding, FindingKind
from apitest.executor import outcomes
from apitest.executor.checks.disputes import Dispute
from apitest.executor.checks.judgement import Judgement
from apitest.executor.compare import rounding
from apitest.executor.compare.values import identical
from apitest.executor.failures import failure_of
from apitest.executor.inputs import making
from apitest.executor.outcomes import Concluded, mismatch
from apitest.executor.sides.base import Result
from apitest.executor.sides.torch import Variant

# Far from the streams of the output gradients.
_JUDGE_STREAM = 1 << 20


def judge_by_properties(judgement: Judgement) -> None:
    entry = judgement.case.entry
    assert entry and entry.judge
    judgement.forms()
    trial = _Trial(judgement)
    try:
        # So that a judge's new tensors lie beside the results. On the CPU that would only cost time.
        with nullcontext() if judgement.sides.device.type == "cpu" else judgement.sides.device:
            entry.judge(trial)
    except Concluded:
        raise
    except Exception as error:
        raise Concluded(outcomes.of_failures(judgement.case, None, failure_of(error, "judge"))) from None
    judgement.inputs()
    if judgement.subject.gradients and not (trial.saw_gradients or judgement.subject.failure):
        usual = trial.rejudged(judgement.variant)
        usual.gradients()
        usual.beyond_torch()


def _require_shape(actual: Tensor, expected: Tensor, what: str) -> None:
    if actual.shape != expected.shape:
        ours, theirs = str(list(actual.shape)), str(list(expected.shape))
        mismatch(Finding(FindingKind.SHAPE, what, actual=ours, expected=theirs), (actual, expected))


class _Trial:
    def __init__(self, judgement: Judgement) -> None:
        self._judgement = judgement
        self._case = judgement.case
        self._sides = judgement.sides
        self._attempts = 0
        self.outputs = judgement.subject.outputs
        self.expected = judgement.reference.outputs
        self.saw_gradients = False

    @cached_property
    def args(self) -> Args:
        return self._case.arguments()

    @property
    def draw(self) -> Draw:
        self._attempts += 1
        return self._case.draw(_JUDGE_STREAM + self._attempts, torch.Generator(self._sides.device))

    def gradient(self, name: str) -> Tensor | None:
        # Among special values, the usual judgement of an API that only selects leaves out the ties by itself.
        self.saw_gradients |= not (self._case.special and self._case.entry and self._case.entry.exact)
        subject = self._judgement.subject
        item = next(item for item in self._case.inputs if name in (item.parameter, *item.also))
        if subject.failure or self._case.special or item.index not in subject.gradients:
            return None
        gradient = subject.gradients[item.index]
        return item.value.new_zeros(item.value.shape) if gradient is None else gradient

    def output_gradient(self, index: int = 0) -> Tensor:
        return self._case.output_gradient(index, self.outputs[index])

    def require(self, holds: Any, fault: str) -> None:
        if not (isinstance(holds, Tensor) and holds.ndim):
            if not holds:
                mismatch(Finding(FindingKind.PROPERTY, text=fault), holds)
        elif not holds.all():
            failing = (~holds.bool()).nonzero()
            index, shape = tuple(failing[0].tolist()), tuple(holds.shape)
            mismatch(Finding(FindingKind.PROPERTY, text=fault, index=index, shape=shape, count=len(failing)), holds)

    def close(self, actual: Tensor, expected: Tensor, what: str, terms: float = 1, scale: float = 0) -> None:
        _require_shape(actual, expected, what)
        if not actual.numel() or identical(actual, expected):
            return
        allowed = None
        if inexact(actual.dtype):
            dtypes = [x.dtype for x in (actual, *self.outputs) if isinstance(x, Tensor) and inexact(x.dtype)]
            allowed = self._judgement.precision(max(dtypes, key=rounding.epsilon), max(terms, 1))
            if not self._case.special and rounding.near(actual, expected, allowed):
                return
        dispute = Dispute(actual, expected, None, allowed, self._case)
        dispute.scale = max(dispute.scale, scale)
        if (gap := dispute.measure()).off:
            mismatch(dispute.finding(gap, what), dispute)

    def compare(self, *outputs: int) -> None:
        self._judgement.outputs(outputs or range(len(self.outputs)))

    def compare_by(self, view: Callable[[list[Any]], Tensor], what: str) -> None:
        actual, expected = view(self.outputs), view(self.expected)
        _require_shape(actual, expected, what)
        self._judgement.values(lambda result: view(result.outputs), what, self._judgement.terms(expected))

    def against(self, function: Callable[[Args], Any]) -> None:
        self.saw_gradients = True
        self.rejudged(replace(self._judgement.variant, function=function)).everything()

    def rejudged(self, variant: Variant) -> Judgement:
        first = self._judgement
        reference = self._ended(self._sides.translator.varied(variant).run(self._case), by_subject=False)
        second = Judgement(self._sides, self._case, first.subject, reference, variant)
        second.outcome, second.fixed = first.outcome, first.fixed
        return second

    def rerun(self, **changes: Any) -> list[Any]:
        self._attempts += 1
        case = making.varied(self._case, changes) if changes else self._case
        result = self._sides.subject.run(case, backward=False, attempt=self._attempts)
        return self._ended(result, by_subject=True).outputs

    def _ended(self, result: Result, by_subject: bool) -> Result:
        self._sides.announce("judge")
        if result.failure:
            failures = (result.failure, None) if by_subject else (None, result.failure)
            raise Concluded(outcomes.of_failures(self._case, *failures))
        return result
