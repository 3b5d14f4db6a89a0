"""For a check that compares no values across the sides: whose fault it is when the subject raises."""

from apitest.checks import outcomes
from apitest.checks.bench import Bench
from apitest.sides.case import Case
from apitest.sides.failures import Failure, Kind
from apitest.sides.torch import TorchSide
from apitest.verdicts import Outcome


def has_reference(bench: Bench, case: Case) -> bool:
    return case.entry is not None or not isinstance(bench.reference, TorchSide)


def of_subject(bench: Bench, case: Case, failure: Failure) -> Outcome:
    if outcomes.fatal(failure) or failure.kind is Kind.NO_KERNEL or not has_reference(bench, case):
        return outcomes.unaided(case, failure)
    return outcomes.of_failures(case, failure, bench.reference.run(case).failure)
