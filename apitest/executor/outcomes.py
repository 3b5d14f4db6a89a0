"""The verdict when a side has raised, and the exception by which a judgement ends early."""

from typing import Any, NoReturn

from apitest.core import framework_messages
from apitest.core.findings import Finding, FindingKind
from apitest.core.verdicts import FAILING, Outcome, Role, Verdict
from apitest.executor.failures import Failure, Kind, failure_of
from apitest.executor.inputs.case import Case

_REFUSALS = (Kind.REFUSAL, Kind.DOCUMENTED)


class Concluded(Exception):
    """`evidence` is what was found wrong: a `Dispute`, a pair of the actual and the expected, or what must hold."""

    def __init__(self, outcome: Outcome, evidence: Any = None) -> None:
        self.outcome = outcome
        self.evidence = evidence


def mismatch(finding: Finding, evidence: Any = None) -> NoReturn:
    raise Concluded(Outcome.of(Verdict.MISMATCH, finding), evidence)


def unchecked(kind: FindingKind) -> Outcome:
    return Outcome.of(Verdict.UNCHECKED, Finding(kind))


def fatal(failure: Failure | None) -> Outcome | None:
    """The outcome of a failure after which nothing more is run."""
    if failure is None:
        return None
    if failure.kind is Kind.MEMORY:
        return Outcome(Verdict.OOM, failure.stage, failure.message)
    if failure.kind is Kind.DEVICE:
        verdict = Verdict.DEVICE_ERROR if Role.of(failure.stage) is Role.SUBJECT else Verdict.REFERENCE_ERROR
        return Outcome(verdict, failure.stage, failure.message, {"poisoned": True})
    return None


def without_inputs(error: Exception) -> Outcome:
    failure = failure_of(error, "inputs")
    return fatal(failure) or Outcome(Verdict.BAD_INPUT, "inputs", failure.message)


def unaided(case: Case, subject: Failure) -> Outcome:
    """The subject raised, and no reference is asked whether it was right to."""
    if outcome := fatal(subject):
        return outcome
    if subject.kind is Kind.NO_KERNEL:
        verdict = Verdict.UNSUPPORTED
    elif subject.kind is Kind.UNJUDGED:
        verdict = Verdict.UNCHECKED
    elif case.entry is None or (case.obstacle and case.obstacle.kind is Kind.NO_INPUTS):
        note = case.obstacle.message if case.obstacle else "the catalog does not know what inputs it takes"
        return Outcome(Verdict.BAD_INPUT, subject.stage, f"{subject.message}\nThe inputs may be at fault: {note}")
    elif case.entry.presumed and framework_messages.WRONG_ARGUMENTS.search(subject.message):
        verdict = Verdict.UNCHECKED  # it does not take what its public twin does
    else:
        verdict = Verdict.ERROR
    return Outcome(verdict, subject.stage, subject.message)


def of_failures(case: Case, subject: Failure | None, reference: Failure | None) -> Outcome:
    """At least one side raised, and whatever both did produce agrees."""
    if outcome := fatal(subject) or fatal(reference):
        return outcome
    if subject and (reference is None or subject.kind is Kind.NO_KERNEL):
        return unaided(case, subject)
    assert reference
    if subject and _both_refuse(case, subject, reference):
        return Outcome(Verdict.INVALID, subject.stage, f"{subject.message}\nThe reference: {reference.message}")
    if subject and subject.stage.endswith("forward") and reference.stage.endswith("backward"):
        return unaided(case, subject)
    outcome = Outcome(Verdict.REFERENCE_ERROR, reference.stage, reference.message)
    if reference.kind is Kind.UNJUDGED or (case.entry and case.entry.presumed):
        outcome.verdict = Verdict.UNCHECKED
    elif reference.kind is Kind.NO_INPUTS:
        outcome.verdict = Verdict.BAD_INPUT
    elif reference.kind is Kind.DOCUMENTED or (reference.kind is Kind.REFUSAL and _has_stray_index(case)):
        finding = Finding(FindingKind.UNDOCUMENTED, text=outcome.message)
        outcome = Outcome.of(Verdict.NOT_REFUSED, finding, outcome.stage)
    outcome.message += f"\nThe subject: {subject.message}" if subject else ""
    return outcome


def _has_stray_index(case: Case) -> bool:
    return bool(case.doubtful and case.doubtful.spec.dtype.startswith("int"))


def within_domain(case: Case, outcome: Outcome) -> Outcome:
    """On values that the API may not be defined for, the sides need not agree."""
    if case.doubtful and outcome.verdict in (Verdict.MISMATCH, Verdict.ERROR, Verdict.REFERENCE_ERROR):
        finding = Finding(FindingKind.OUTSIDE_DOMAIN, case.doubtful.label, text=outcome.message)
        said = Outcome.of(Verdict.UNCHECKED, finding, outcome.stage)
        return outcome if "poisoned" in outcome.details else said
    return outcome


def _both_refuse(case: Case, subject: Failure, reference: Failure) -> bool:
    if reference.kind is Kind.UNBOUND:
        return subject.kind is Kind.UNBOUND or subject.message.startswith(TypeError.__name__)
    if reference.kind in (Kind.SLIP, Kind.NO_INPUTS):
        return subject.stage.endswith("forward") and case.lacks_a_tensor()
    late = reference.stage.endswith("backward") and not subject.stage.endswith("backward")
    return reference.kind in _REFUSALS and not late


def ends_case(outcome: Outcome) -> bool:
    """Whether no further draw or step may follow: it failed, or the executor can no longer be trusted."""
    return outcome.verdict in FAILING or bool(outcome.details.keys() & {"spent", "poisoned"})
