"""The passes of one set of inputs: a layer's calls, a program's steps, and the second order."""

from functools import partial

from apitest.catalog.kit.signature import Purpose
from apitest.core.options import Check
from apitest.core.verdicts import PASSING, Outcome, Role, Verdict
from apitest.executor.big import checks as big
from apitest.executor.big.case import BigCase
from apitest.executor.checks import CHECKS, second_order
from apitest.executor.inputs.case import TURNS, Case
from apitest.executor.programs import judging
from apitest.executor.programs.plan import Plan
from apitest.executor.sides.pair import Sides


class Passes:
    def __init__(self, sides: Sides) -> None:
        self._sides = sides

    def check(self, case: Case | BigCase | Plan, order: int = 1) -> Outcome:
        """The first pass that does not hold gives the verdict."""
        if isinstance(case, Plan):
            return judging.judge(self._sides, case, partial(self.check, order=order), whole=order == 1)
        outcome = self._once(case, order)
        for later in self._later(case) if order == 1 and outcome.verdict in PASSING else ():
            if (outcome := later.noted(self._once(later, order))).verdict not in PASSING:
                break
        return outcome

    def alone(self, case: Case | BigCase | Plan, role: Role, order: int = 1) -> Outcome:
        """What one side does in those passes."""
        sides = self._sides
        if isinstance(case, Plan):
            return judging.run_alone(sides, case, role, partial(self.alone, role=role, order=order))
        if order == 2:
            first = _whole(case)
            case = second_order.case_of(sides.subject if role is Role.SUBJECT else sides.translator, first) or first
        outcomes = [
            big.run_alone(each, role) if isinstance(each, BigCase) else sides.run_alone(each, role)
            for each in (case, *(self._later(case) if order == 1 else ()))
        ]
        return outcomes[0]

    def _later(self, case: Case | BigCase) -> list[Case | BigCase]:
        repeats = case.purpose is Purpose.LAYER and self._sides.options.check != Check.PERFORMANCE
        return [case.at(turn) for turn in range(1, len(TURNS))] if repeats else []

    def _once(self, case: Case | BigCase, order: int) -> Outcome:
        sides = self._sides
        sides.subject.suspect = False
        if order == 2:
            outcome = second_order.check(sides, _whole(case))
        else:
            outcome = big.check(case) if isinstance(case, BigCase) else CHECKS[sides.options.check](sides, case)
        # Only an accuracy check that passes shows that the kernel kept within its buffers.
        if sides.subject.suspect and (outcome.verdict, sides.options.check) != (Verdict.PASS, Check.ACCURACY):
            outcome.details["spent"] = True
        return outcome


def _whole(case: Case | BigCase) -> Case:
    return case.whole() if isinstance(case, BigCase) else case
