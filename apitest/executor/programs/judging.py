"""The verdict of a program: that of the first step which is wrong, given the subject's own inputs to it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from apitest.core import framework_messages
from apitest.core.findings import Finding, FindingKind
from apitest.core.options import Check
from apitest.core.verdicts import FAILING, PASSING, Outcome, Role, Verdict
from apitest.executor import outcomes
from apitest.executor.checks import accuracy
from apitest.executor.failures import Failure, Kind
from apitest.executor.inputs.case import Case
from apitest.executor.outcomes import Concluded
from apitest.executor.programs.following import Following
from apitest.executor.programs.plan import Plan, Step
from apitest.executor.programs.shadow import Lost
from apitest.executor.sides.base import Result
from apitest.executor.sides.pair import Sides

# Judges a step by itself, as a line of one call is judged.
Alone = Callable[[Case], Outcome]
# It overlooks a write in the same way whichever operator makes it, and whichever reads it.
_AUTOGRAD = "paddle.autograd.backward"


def judge(sides: Sides, plan: Plan, alone: Alone, whole: bool = True) -> Outcome:
    """Without `whole`, the steps are only judged by themselves."""
    judging = _Judging(sides, plan, alone, whole and sides.options.check == Check.ACCURACY)
    try:
        judging.run()
    except Concluded as concluded:
        return concluded.outcome
    return judging.outcome


def run_alone(sides: Sides, plan: Plan, role: Role, alone: Alone) -> Outcome:
    """All that one side does when the program is judged."""
    if role is Role.SUBJECT:
        return judge(sides, plan, alone, whole=False)
    found = [step.blamed(alone(step.case)) for step in plan.steps]
    return next((each for each in found if each.verdict is not Verdict.UNCHECKED), plan.ending or found[-1])


class _Judging:
    def __init__(self, sides: Sides, plan: Plan, alone: Alone, compares: bool) -> None:
        self._sides, self._plan, self._alone, self._compares = sides, plan, alone, compares
        # That of the first step that could not be judged, if any.
        self.outcome = Outcome(Verdict.PASS, "judge")
        self._cases: list[Case] = []

    def run(self) -> None:
        plan = self._plan
        if plan.steps:
            following = Following(self._sides, plan, len(plan.steps))
            for step in plan.steps:
                self._step(following, step)
            if self._compares:
                following.finish()
        if plan.ending and (plan.ending.verdict in FAILING or self.outcome.verdict in PASSING):
            raise Concluded(plan.ending)
        if plan.whole and self._sides.options.backward:
            self._gradients(following)

    def _note(self, step: Step, case: Case, outcome: Outcome, last: bool = False) -> None:
        if outcomes.ends_case(outcome):
            raise Concluded(step.blamed(outcome, case))
        if outcome.verdict is not Verdict.PASS and self.outcome.verdict in PASSING:
            self.outcome = step.blamed(outcome, case)
        if last:
            raise Concluded(self.outcome)

    def _step(self, following: Following, step: Step) -> None:
        case, result = following.forward(step)
        self._cases.append(case)
        # A graph for each step would be slow, so those are made only to explain a wrong gradient.
        if not (following.in_graph and self._compares):
            self._note(step, case, self._alone(case))
        if self._compares or result.failure:
            outcome = self._within_program(case, result)
            if following.in_graph and outcome.verdict is Verdict.MISMATCH:
                self._blame_later_steps(following, step)
            self._note(step, case, outcome, last=bool(result.failure))
        try:
            if step.returned is None:
                raise Lost("the reference cannot run this step")
            following.follow(step, case, result)
        except Lost as error:
            self._note(step, case, _lost(error), last=True)

    def _blame_later_steps(self, following: Following, step: Step) -> None:
        """A graph returns a step's result only at its end. If the graph that ends here is right, the step is."""
        if self._plan.writes or step is following.steps[-1]:
            return
        shorter = self._replayed(step.number - 1, step.number)
        if self._within_program(*shorter.forward(step)).verdict is Verdict.PASS:
            following.hold_to(shorter)

    def _within_program(self, case: Case, result: Result) -> Outcome:
        if result.failure and framework_messages.NO_WRITE_HERE.search(result.failure.message):
            return Outcome(Verdict.UNSUPPORTED, result.failure.stage, result.failure.message)
        case = case.copied()
        for item in case.inputs:
            item.wants_grad = False
        if result.failure and not self._compares:
            return self._sides.blame(case, result.failure)
        # Here the inputs may lie in one memory, so what a result shares is judged only for the step alone.
        return accuracy.judged(self._sides, case, replace(result, shared=None))

    def _gradients(self, following: Following) -> None:
        sides, steps = self._sides, self._plan.steps
        if not self._compares:
            with suppress(Lost):
                following.gradient_fault(sides.subject)  # it may kill the process
            return
        if following.in_graph:
            with suppress(Lost):
                if not following.gradient_fault(sides.translator, closely=True):
                    return
            for step, case in zip(steps, self._cases, strict=True):
                sides.show_step(step.number, case.call.api)
                self._note(step, case, self._alone(case))
        if self.outcome.verdict in PASSING and all(map(_can_be_chained, self._cases)) and self._fault(following):
            # The step to blame is the first with which the program's gradients go wrong.
            for step in steps:
                if outcome := self._fault(shorter := self._replayed(step.number, step.number)):
                    if outcome.verdict is Verdict.MISMATCH and (write := shorter.shared_write):
                        step, outcome.details["api"] = write, _AUTOGRAD
                    self._note(step, self._cases[step.number - 1], outcome, last=True)

    def _replayed(self, done: int, count: int) -> Following:
        """The program of the first `count` steps, of which `done` are followed."""
        following = Following(self._sides, self._plan, count)
        for step in following.steps[:done]:
            case, result = following.forward(step)
            with suppress(Lost):
                following.follow(step, case, result)
        return following

    def _fault(self, following: Following) -> Outcome | None:
        try:
            fault = following.gradient_fault(self._sides.subject)
        except Lost:
            return None
        if not isinstance(fault, Failure):
            return Outcome.of(Verdict.MISMATCH, fault) if fault else None
        # Refusing is right where a later step has overwritten what the backward pass needs.
        if framework_messages.OVERWRITTEN.search(fault.message):
            return None
        verdict = Verdict.UNSUPPORTED if fault.kind is Kind.NO_KERNEL else Verdict.ERROR
        return outcomes.fatal(fault) or Outcome(verdict, fault.stage, fault.message)


def _can_be_chained(case: Case) -> bool:
    """A step must repeat itself, and have a gradient for what it overwrites."""
    untracked = any(item.written and not (item.wants_grad or item.hidden) for item in case.inputs)
    return not (case.doubtful or untracked or _partly_waived(case) or (case.entry and case.entry.random))


def _partly_waived(case: Case) -> bool:
    """A tensor that is also given where its gradient is waived has none in the step alone, but has one in a graph."""
    if not case.entry or not (waived := case.entry.no_grad) or waived is True:
        return False
    return any(len({name in waived for name in (item.parameter, *item.also)}) > 1 for item in case.inputs)


def _lost(error: Lost) -> Outcome:
    return Outcome.of(Verdict.UNCHECKED, Finding(FindingKind.NOT_FOLLOWED, text=str(error)))
