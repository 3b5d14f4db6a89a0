"""Works through a claimed batch of a workload: one round of a script, in place of an executor's calls."""

from dataclasses import dataclass
from typing import Any

from apitest.core.interruptions import Interrupted, Postponed
from apitest.core.verdicts import Outcome, Verdict
from apitest.devices.model import CPU, kind_of, uuid_of
from apitest.store import results, runs
from apitest.store.database import Database
from apitest.store.runs import StoredCase
from apitest.supervisor.checkpoint import Checkpoint


@dataclass(frozen=True)
class RoundLease:
    """All that a round may know of the service."""

    device: str
    memory: int
    python: str
    previous: Outcome | None
    links: dict[str, str]
    checkpoint: Checkpoint

    def tick(self, progress: dict[str, Any] | None = None, taken: int = 0) -> bool:
        try:
            self.checkpoint.tick(taken, progress)
        except Interrupted:
            return False
        return True


class RoundBatch:
    def __init__(self, database: Database, checkpoint: Checkpoint, python: str) -> None:
        self.database = database
        self.checkpoint = checkpoint
        self.python = python
        self.suspect: StoredCase | None = next(iter(checkpoint.open.values()), None)

    def work(self) -> None:
        try:
            from apitest.workloads.rounds import run_round
        except ModuleNotFoundError as error:
            raise Postponed(
                f"this worker lacks {error.name}: install apitest there with its `workloads` extra"
            ) from None
        case, lease = self.suspect, self.checkpoint.lease
        if case is None:
            return
        before = self.database.patiently(lambda conn: results.latest_before(conn, lease.run, case.position))
        previous = Outcome(Verdict(before.verdict), before.stage, before.message, before.details) if before else None
        links = self.database.patiently(lambda conn: runs.links(conn, lease.run.id))
        device = CPU if kind_of(lease.device_id) == CPU else uuid_of(lease.device_id)
        terms = RoundLease(device, lease.memory, self.python, previous, links, self.checkpoint)
        self.checkpoint.record(case, run_round(lease.run.options, lease.run.name, case.position, terms))
