"""The accuracy check: the subject's outputs, gradients and inputs after the call are the reference's."""

from apitest.catalog.kit import UNSPECIFIED
from apitest.core.findings import Finding, FindingKind
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor import outcomes
from apitest.executor.checks import alignment, documentation, unwritten
from apitest.executor.checks.judgement import Judgement
from apitest.executor.checks.properties import judge_by_properties
from apitest.executor.failures import Kind
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Result
from apitest.executor.sides.pair import Sides
from apitest.executor.sides.torch import TorchSide, Variant

# The most that rounding an attribute to float32 moves a result by, in its own size.
_ROUNDED_ATTRIBUTE = 1e-6
_MAY_BE_UNWRITTEN = {
    FindingKind.VALUES,
    FindingKind.FINITENESS,
    FindingKind.OVER_TOLERANCE,
    FindingKind.PROPERTY,
    FindingKind.UNDOCUMENTED,
}


def check(sides: Sides, case: Case) -> Outcome:
    return judged(sides, case, sides.subject.run(case))


def judged(sides: Sides, case: Case, subject: Result, reference: Result | None = None) -> Outcome:
    """The reference is run if it is needed and not given."""
    if (
        subject.failure
        and subject.failure.kind is Kind.NO_KERNEL
        and documentation.promises_kernel(sides.subject, case, subject.failure)
    ):
        subject.failure.kind = Kind.REFUSAL
    outcome = outcomes.within_domain(case, against_reference(sides, case, subject, reference))
    if outcome.verdict is Verdict.ERROR:
        return documentation.reconsidered(sides.subject, case, outcome)
    item = outcome.verdict is Verdict.MISMATCH and documentation.unoffered_tensor(sides.subject, case)
    if item and item.spec.values is not None:
        # Python code that expects a number broadcasts and promotes with the tensor, or overlooks it.
        return Outcome.of(Verdict.UNCHECKED, Finding(FindingKind.OUTSIDE_DOMAIN, item.label, text=outcome.message))
    if case.special and outcome.verdict is Verdict.MISMATCH:
        outcome.details["special"] = True
    if (finding := outcome.finding) and finding.kind in _MAY_BE_UNWRITTEN:
        return unwritten.reconsidered(sides, case, subject, outcome)
    return outcome


def against_reference(sides: Sides, case: Case, subject: Result, reference: Result | None = None) -> Outcome:
    failure, entry = subject.failure, case.entry
    if subject.overran:
        # Whether that kills the process is chance, which must not decide the verdict.
        return Outcome.of(Verdict.CRASH, Finding(FindingKind.OVERRUN))
    if failure and (outcomes.fatal(failure) or (failure.kind is Kind.NO_KERNEL and not subject.has_outputs)):
        return outcomes.unaided(case, failure)
    translated = isinstance(sides.reference, TorchSide)
    if not sides.has_reference(case):
        return outcomes.unaided(case, failure) if failure else outcomes.unchecked(FindingKind.NO_REFERENCE)
    # A property judge asks for the reference's gradients only if it has a use for them.
    by_properties = bool(entry and entry.judge and not case.obstacle)
    backward = subject.has_outputs and not (by_properties and not failure)
    reference = reference or sides.reference.run(case, backward)
    if not (subject.has_outputs and reference.has_outputs) or outcomes.fatal(reference.failure):
        return outcomes.of_failures(case, failure, reference.failure)
    alignment.allow_for_graph(subject, reference)
    alignment.allow_for_graph(reference, subject)
    outcome = _judged(Judgement(sides, case, subject, reference), by_properties)
    if outcome.verdict is Verdict.MISMATCH and not translated and (free := alignment.left_open(sides, case, reference)):
        reference.outputs = [UNSPECIFIED if at in free else value for at, value in enumerate(reference.outputs)]
        outcome = _judged(Judgement(sides, case, subject, reference), by_properties)
    if outcome.verdict is Verdict.MISMATCH and translated and entry and entry.held_as_float32:
        # A build that holds the attributes in full is right too.
        variant = Variant(rounded=False)
        unrounded = sides.translator.varied(variant).run(case)
        if not unrounded.failure:
            second = _judged(Judgement(sides, case, subject, unrounded, variant), by_properties)
            # A gap that is only their rounding must not hide a real fault.
            settled = outcome.details.get("error", 1) < _ROUNDED_ATTRIBUTE <= second.details.get("error", 1)
            settled &= not (outcome.finding and outcome.finding.kind is FindingKind.SMALL_VALUES)
            outcome = outcome if second.verdict is Verdict.MISMATCH and not settled else second
    if (failure or reference.failure) and outcome.verdict not in (Verdict.MISMATCH, Verdict.OOM):
        return outcomes.of_failures(case, failure, reference.failure)
    return outcome


def _judged(judgement: Judgement, by_properties: bool) -> Outcome:
    return judgement.conclude(judge_by_properties if by_properties else Judgement.everything)
