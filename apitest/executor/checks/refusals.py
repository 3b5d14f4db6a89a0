"""For a check that compares no values across the sides: whose fault it is when the subject raises."""

from apitest.core.verdicts import Outcome
from apitest.executor import outcomes
from apitest.executor.failures import Failure, Kind
from apitest.executor.inputs.case import Case
from apitest.executor.sides.pair import Sides
from apitest.executor.sides.torch import TorchSide


def has_reference(sides: Sides, case: Case) -> bool:
    return case.entry is not None or not isinstance(sides.reference, TorchSide)


def of_subject(sides: Sides, case: Case, failure: Failure) -> Outcome:
    if outcomes.fatal(failure) or failure.kind is Kind.NO_KERNEL or not has_reference(sides, case):
        return outcomes.unaided(case, failure)
    return outcomes.of_failures(case, failure, sides.reference.run(case).failure)
