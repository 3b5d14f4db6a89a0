"""The smoke check: the subject runs, forward and backward, without raising."""

from apitest.core.verdicts import Outcome, Verdict
from apitest.executor import outcomes
from apitest.executor.inputs.case import Case
from apitest.executor.sides.pair import Sides


def check(sides: Sides, case: Case) -> Outcome:
    failure = sides.subject.run(case).failure
    return outcomes.unaided(case, failure) if failure else Outcome(Verdict.PASS, "judge")
