"""Decides what a dead executor means, by running the case again in fresh ones.

The stage in which a process dies proves little: the other side, or an earlier case, may have corrupted memory.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from apitest.core.findings import FindingKind
from apitest.core.interruptions import KilledOutside
from apitest.core.verdicts import Flaky, Outcome, Role, Verdict
from apitest.supervisor.watch import Death, End

# Runs cases in a fresh executor, with one side or both, and gives the last one's outcome or the first death.
Trial = Callable[[Sequence[Any], Role | None], Outcome | Death]

_SUBJECTS = {End.CRASH: Verdict.CRASH, End.DEVICE_FAULT: Verdict.DEVICE_ERROR, End.HANG: Verdict.TIMEOUT}
# The ends that something other than the running stage may have prepared.
_TO_CONFIRM = (End.CRASH, End.DEVICE_FAULT)


def blame(death: Death, role: Role | None = None) -> Outcome:
    """The outcome that a death stands for, if `role`, or else its stage, is to be believed."""
    role = role or death.role
    if death.end == End.OUTSIDE:
        raise KilledOutside(f"its executor {death.cause}")
    if death.end == End.OUT_OF_MEMORY:
        verdict = Verdict.OOM
    elif role == Role.SUBJECT:
        verdict = _SUBJECTS[death.end]
    else:
        verdict = Verdict.BAD_INPUT if role == Role.INPUTS else Verdict.REFERENCE_ERROR
    stage = death.stage if role == death.role else role
    outcome = Outcome.of(verdict, replace(death.finding, side=role.value), stage)
    if verdict == Verdict.DEVICE_ERROR:
        outcome = Outcome(verdict, stage, death.finding.text or "")
    outcome.details |= {"fatal": True} if verdict == Verdict.REFERENCE_ERROR else {}
    outcome.details |= death.step
    outcome.message += "\nin step {step}: {api}".format(**death.step) if death.step else ""
    return replace(outcome, seconds=death.seconds, output=death.output)


def outcome_of(end: Outcome | Death) -> Outcome:
    return blame(end) if isinstance(end, Death) else end


def explain(death: Death, cases: Sequence[Any], trial: Trial, two_sided: bool) -> Outcome:
    """The outcome of the last of the cases that an executor ran before it died."""
    if death.end not in _TO_CONFIRM:
        return blame(death)
    for side in (Role.SUBJECT, Role.REFERENCE) if two_sided else (Role.SUBJECT,):
        alone = trial(cases[-1:], side)
        if isinstance(alone, Death):
            # With one side running, only the inputs come before it.
            return blame(alone, Role.INPUTS if alone.role == Role.INPUTS else side)
        if alone.finding and alone.finding.kind == FindingKind.OVER_LEASE:
            return alone
    together = trial(cases[-1:], None)
    if isinstance(together, Death):
        return _unconfirmed(together) if together.end in _TO_CONFIRM else blame(together)
    return _flaky(together, death, cases, trial, two_sided)


def _unconfirmed(death: Death) -> Outcome:
    outcome = blame(death)
    return replace(outcome, message=f"{outcome.message}, but neither side does so alone", flaky=Flaky.UNEXPLAINED)


def _flaky(outcome: Outcome, death: Death, cases: Sequence[Any], trial: Trial, two_sided: bool) -> Outcome:
    def dies(side: Role | None) -> bool:
        result = trial(cases, side)
        if isinstance(result, Death) and result.end == End.OUTSIDE:
            blame(result)
        return isinstance(result, Death) and result.end in _TO_CONFIRM

    flaky = Flaky.UNEXPLAINED
    if len(cases) > 1 and dies(Role.SUBJECT):
        finding = "the subject alone dies again when the cases before it are replayed"
    elif len(cases) > 1 and two_sided and dies(Role.REFERENCE):
        flaky, finding = (Flaky.REFERENCE, "the reference alone dies again when the cases before it are replayed")
    else:
        finding = "it did not come back, with or without the cases before it"
    note = f"its executor {death.cause} once, in {death.stage}; {finding}"
    return replace(
        outcome,
        message="\n".join(filter(None, (outcome.message, note))),
        details=outcome.details | {"after": [case.line for case in cases[:-1]]},
        output=death.output,
        flaky=flaky,
    )
