"""What a hunt does with a failure before it is stored: asks whether the call was valid, and shrinks a new group."""

from dataclasses import replace

from apitest.core.findings import Finding, FindingKind
from apitest.core.results import group_of
from apitest.core.verdicts import FAILING, Outcome, Role, Verdict
from apitest.store.runs import StoredCase
from apitest.supervisor import shrinking
from apitest.supervisor.runner import Runner
from apitest.supervisor.shrinking import DEADLY, Fault, Shrinker

_SHRINKING_SECONDS = 3.0


def is_new(case: StoredCase, outcome: Outcome, groups: set[str]) -> bool:
    worth_showing = (outcome.verdict in FAILING or outcome.verdict == Verdict.NOT_REFUSED) and not outcome.flaky
    return worth_showing and group_of(case.api, case.line, outcome) not in groups


def followed_up(runner: Runner, case: StoredCase, outcome: Outcome, groups: set[str]) -> Outcome:
    if outcome.verdict == Verdict.OOM:
        outcome = _within_its_lease(runner, case, outcome)
    elif outcome.verdict in DEADLY and shrinking.is_ruled_out(runner, case.line):
        outcome.details["ruled_out"] = True
    if is_new(case, outcome, groups):
        groups.add(group_of(case.api, case.line, outcome) or "")
        shrinker = Shrinker(runner.varied(hunt=False), Fault(case.line, outcome))
        shrinker.shrink(_SHRINKING_SECONDS)
        outcome.details["shrunk"] = shrinker.faults[-1].line
        # Most of what was tried is invalid, and may have harmed the process.
        runner.slot.replace()
    return outcome


def _within_its_lease(runner: Runner, case: StoredCase, outcome: Outcome) -> Outcome:
    """A generated case is small, so it never gets more memory. It is `oom` only if the reference does it in as much."""
    if Role.of(outcome.stage) is Role.SUBJECT:
        reference = runner.attempt([case], Role.REFERENCE, fresh=False)
        if isinstance(reference, Outcome) and reference.details.get("ruled_out"):
            return replace(outcome, verdict=Verdict.INVALID)
        if isinstance(reference, Outcome) and reference.verdict == Verdict.UNCHECKED:
            return outcome
    return Outcome.of(Verdict.UNCHECKED, Finding(FindingKind.TOO_LARGE_FOR_A_HUNT), outcome.stage)
