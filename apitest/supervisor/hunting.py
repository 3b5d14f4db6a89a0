"""What a hunt does with a failure before it is stored: asks whether the call was valid, and shrinks a new group."""

import time
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from apitest.core.findings import Finding, FindingKind
from apitest.core.results import group_of
from apitest.core.verdicts import FAILING, Outcome, Role, Verdict
from apitest.store import results
from apitest.store.runs import StoredCase
from apitest.supervisor import shrinking
from apitest.supervisor.runner import Runner
from apitest.supervisor.shrinking import DEADLY, Fault, Shrinker

# The least and the most seconds for one group. In between, shrinking gets this share of a slot's time.
_LEAST_SECONDS, _MOST_SECONDS, _SHARE = 0.1, 3.0, 0.2
# Other slots may still be at positions so far before a batch.
_LOOK_BACK = 2048


@dataclass
class Hunted:
    """What one slot knows of one hunt."""

    run_id: int
    groups: set[str] = field(default_factory=set)
    read_to: int = 0
    # The time up to which shrinking has used its share.
    paid_until: float = field(default_factory=lambda: time.monotonic() - 2 * _MOST_SECONDS / _SHARE)

    def catch_up(self, conn: sa.Connection, position: int) -> None:
        """A group that this misses is shrunk twice, which does no harm."""
        self.groups |= results.groups_from(conn, self.run_id, self.read_to)
        self.read_to = position - _LOOK_BACK

    def is_new(self, case: StoredCase, outcome: Outcome) -> bool:
        worth_showing = (outcome.verdict in FAILING or outcome.verdict == Verdict.NOT_REFUSED) and not outcome.flaky
        return worth_showing and group_of(case.api, case.line, outcome) not in self.groups

    def followed_up(self, runner: Runner, case: StoredCase, outcome: Outcome) -> Outcome:
        if outcome.verdict == Verdict.OOM:
            outcome = _within_its_lease(runner, case, outcome)
        elif outcome.verdict in DEADLY and shrinking.is_ruled_out(runner, case.line):
            outcome.details["ruled_out"] = True
        if self.is_new(case, outcome):
            self.groups.add(group_of(case.api, case.line, outcome) or "")
            began, shrinker = time.monotonic(), Shrinker(runner, Fault(case.line, outcome), quick=True)
            shrinker.shrink(min(max((began - self.paid_until) * _SHARE, _LEAST_SECONDS), _MOST_SECONDS))
            self.paid_until = min(self.paid_until + (time.monotonic() - began) / _SHARE, time.monotonic())
            smallest = shrinker.faults[-1]
            outcome.details["shrunk"] = smallest.line
            if not smallest.outcome.details.get("special"):  # then the fault does not need such values
                outcome.details.pop("special", None)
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
