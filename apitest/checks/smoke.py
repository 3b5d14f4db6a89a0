"""The smoke check: the subject runs, forward and backward, without raising."""

from apitest.checks import outcomes
from apitest.checks.bench import Bench
from apitest.sides.case import Case
from apitest.verdicts import Outcome, Verdict


def check(bench: Bench, case: Case) -> Outcome:
    failure = bench.subject.run(case).failure
    return outcomes.unaided(case, failure) if failure else Outcome(Verdict.PASS, "judge")
