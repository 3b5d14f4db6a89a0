"""Follows the subject through a program, and holds its tensors and its gradients to the shadow's."""

from __future__ import annotations

from typing import Any, NoReturn

import torch
from torch import Tensor

from apitest.core.findings import Finding, FindingKind
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.compare import rounding
from apitest.executor.compare.comparison import compare
from apitest.executor.compare.rules import Equal, Fixed, same
from apitest.executor.failures import Failure
from apitest.executor.inputs.case import Case
from apitest.executor.inputs.layout import copy_of
from apitest.executor.outcomes import Concluded
from apitest.executor.programs.plan import Plan, Slot, Step
from apitest.executor.programs.playing import AsOneGraph, Stepwise
from apitest.executor.programs.shadow import Lost, Shadow
from apitest.executor.sides.base import Framework, Result, Side
from apitest.executor.sides.pair import Sides

# A graph loses a write, or reuses a result's memory, in the same way whichever operator makes the write.
_GRAPHS = "paddle.jit.to_static"
# The steps' own gradients are judged apart. Here a term is lost or doubled, which is far above this many roundings.
_GROSS, _CLOSE = 2.0**13, 2.0**6
# How many times the noise that other roundings make is allowed.
_NOISY = 100
# The most that may be left of a gradient of zero. The gradients that are fed have sizes near 1.
_MOST_LEFT = 1e-3


class Following:
    def __init__(self, sides: Sides, plan: Plan, count: int) -> None:
        """Through the first `count` steps."""
        assert isinstance(sides.subject, Framework)
        self.steps = plan.steps[:count]
        self._sides, self._plan = sides, plan
        self.in_graph = sides.subject.makes_graphs
        sides.show_step(0, "")
        self._playing = (AsOneGraph if self.in_graph else Stepwise)(sides.subject, plan, self.steps)
        sides.announce("judge")
        self._shadow = Shadow(sides.translator, plan)
        self._given: tuple[dict[Slot, Tensor], dict[Slot, Tensor | None]] | Failure | None = None

    def forward(self, step: Step) -> tuple[Case, Result]:
        """The step's case, with the subject's inputs, and what the subject made of it within the program."""
        self._sides.show_step(step.number, step.case.call.api)
        values = self._playing.inputs(step)
        self._sides.announce("judge")
        if values is None:
            values = [copy_of(self._shadow.value(slot), self._sides.device) for slot in step.inputs]
        for slot, value in zip(step.inputs, values, strict=True):
            self._hold(slot, value, step.number - 1)
        case = self._plan.case_with(step, values)
        if isinstance(case, Outcome):
            raise Concluded(step.blamed(case))
        if step.targets and self._shadow.overlapping(step):
            case.doubtful = case.doubtful or case.inputs[step.targets[0].index]
        return case, self._playing.result(step, case)

    def follow(self, step: Step, case: Case, result: Result) -> None:
        """Raises `Lost` if the result is not of the form that the later steps were made for."""
        self._sides.announce("judge")
        written = len(step.targets) * bool(case.entry and case.entry.writes)
        if len(result.outputs) != len(step.results) + written:
            raise Lost("the subject gives other results than the reference")
        self._shadow.follow(step, case, result, self._playing.repeated(step))

    def finish(self) -> None:
        self._sides.announce(self._playing.side.stages[0])
        values = {slot: self._playing.value(slot) for slot in self._playing.natives}
        self._sides.announce("judge")
        targets = {step.inputs[item.index] for step in self.steps for item in step.targets}
        for slot, value in values.items():
            # As in a single call, a graph need not write to its own input. That counts only if a later step reads it.
            if not (self.in_graph and slot in self._plan.leaves and (slot in targets or self._shadow.writer(slot))):
                self._hold(slot, value, len(self.steps))

    def hold_to(self, shorter: Following) -> None:
        """The steps that `shorter` lacks must leave the results of its last step as they are there."""
        step = shorter.steps[-1]
        for slot in step.results:
            actual, expected = self._playing.value(slot), shorter._playing.value(slot)
            if isinstance(actual, Tensor) and isinstance(expected, Tensor) and not same(actual, expected):
                self._conclude(FindingKind.STRAY_WRITE, step, slot, actual, expected, len(self.steps))

    def _hold(self, slot: Slot, actual: Any, done: int) -> None:
        expected = self._shadow.value(slot)
        if not (done and isinstance(actual, Tensor) and isinstance(expected, Tensor)):
            return
        expected = expected.to(actual.device).resolve_conj().resolve_neg()
        if (actual.shape, actual.dtype) != (expected.shape, expected.dtype) or not same(actual, expected):
            self._blame_write(slot, actual, expected, done)

    def _blame_write(self, slot: Slot, actual: Tensor, expected: Tensor, done: int) -> NoReturn:
        writer, user = self._shadow.writer(slot), self._shadow.user(slot)
        writing = [step for step in self.steps[:done] if step.targets]
        step = writer or (user if user and user.targets else None) or (writing or [user or self.steps[done - 1]])[-1]
        kind = FindingKind.LOST_WRITE if writer or (self.in_graph and writing) else FindingKind.STRAY_WRITE
        self._conclude(kind, step, slot, actual, expected, done)

    def _conclude(
        self, kind: FindingKind, step: Step, slot: Slot, actual: Tensor, expected: Tensor, done: int
    ) -> NoReturn:
        if (actual.shape, actual.dtype) == (expected.shape, expected.dtype):
            finding = compare(actual, expected, Equal([expected])).finding(kind, "a tensor")
        else:
            forms = [f"{list(each.shape)} {each.dtype}".replace("torch.", "") for each in (actual, expected)]
            finding = Finding(kind, "a tensor", actual=forms[0], expected=forms[1])
        outcome = Outcome.of(Verdict.MISMATCH, finding)
        outcome.details |= {"api": _GRAPHS} if self.in_graph else {}
        self._sides.witness(finding, (slot, expected, done))
        raise Concluded(step.blamed(outcome))

    @property
    def shared_write(self) -> Step | None:
        """The last step that wrote through a view, or to a tensor that has one."""
        return self._shadow.shared_writes[-1] if self._shadow.shared_writes else None

    def gradient_fault(self, by: Side, closely: bool = False) -> Finding | Failure | None:
        """Where the program's gradients are not those of its steps, put together. Raises `Lost` if none can say."""
        self._sides.show_step(0, "")
        self._given = self._given or self._playing.gradients()
        self._sides.announce("judge")
        if isinstance(self._given, Failure):
            return self._given
        fed, found = self._given
        right = self._shadow.gradients(by, fed)
        self._sides.announce("judge")
        floats = [each.dtype for each in (*fed.values(), *right.values())]
        eps = max(map(rounding.epsilon, floats), default=0)
        for slot, expected in right.items():
            actual = found[slot]
            actual = torch.zeros_like(expected) if actual is None else actual.to(expected.device)
            if actual.shape != expected.shape or not expected.numel():
                continue
            if not expected.isfinite().all():
                raise Lost("a gradient is not finite")
            room = float(expected.abs().max()) * min(eps * (_CLOSE if closely else _GROSS), 0.2)
            # Terms that cancel exactly in one order of adding leave a rounding in another.
            room = room or min(eps * _CLOSE, _MOST_LEFT)
            gap = float((actual - expected).abs().max())
            if not gap <= room and (closely or not gap <= room + _NOISY * self._noise(by, fed, slot, expected, eps)):
                kind = FindingKind.VIEW_GRADIENT if self.shared_write else FindingKind.CHAIN_GRADIENT
                finding = compare(actual, expected, Fixed(atol=room)).finding(kind, "a gradient")
                self._sides.witness(finding, (slot, expected, len(self.steps), fed))
                return finding
        return None

    def _noise(self, by: Side, fed: dict[Slot, Tensor], slot: Slot, expected: Tensor, eps: float) -> float:
        generator = torch.Generator().manual_seed(0)
        shares = {at: torch.rand(each.shape, generator=generator).to(each.device) for at, each in fed.items()}
        moved = self._shadow.gradients(by, {at: (x + x * shares[at] * 4 * eps).to(x.dtype) for at, x in fed.items()})
        return float((moved[slot] - expected).abs().max())
