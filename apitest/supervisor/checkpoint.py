"""A claimed batch's accounts: which cases are still open, and what must be written, at least once a second."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from apitest.core.interruptions import Interrupted
from apitest.core.verdicts import Outcome
from apitest.store import batches, leases, verdicts
from apitest.store.batches import Batch
from apitest.store.database import Database
from apitest.store.leases import Lease
from apitest.store.runs import StoredCase

_FLUSH_SECONDS = 0.85


class Checkpoint:
    def __init__(
        self, database: Database, lease: Lease, cases: list[StoredCase], period: float, stopping: Callable[[], bool]
    ) -> None:
        self.lease = lease
        self.open = {case.position: case for case in cases}
        self.size = len(cases)
        # The verdicts that were stored, by (verdict, flaky).
        self.stored: Counter[tuple[str, str | None]] = Counter()
        self.began = time.monotonic()
        self._database = database
        self._period = period
        self._stopping = stopping
        self._judged: list[tuple[StoredCase, Outcome]] = []
        self._deferred: list[Batch] = []
        self._writes = 0
        self._flushed = self.began
        self._least: int | None = None
        self._peak = 0
        self._on_host: list[int] = []
        self._progress: dict[str, Any] | None = None

    def record(self, case: StoredCase, outcome: Outcome) -> None:
        del self.open[case.position]
        self._judged.append((case, outcome))

    def defer(self, cases: Iterable[StoredCase], **changes: Any) -> None:
        """Moves cases to a new batch at the back of the run."""
        moved = [self.open.pop(case.position) for case in list(cases)]
        if moved:
            need: dict[str, Any] = {
                "estimate": max(case.estimate for case in moved),
                "floor": min(case.floor for case in moved),
            }
            if self.lease.batch.outgrew:
                need["estimate"] = self.lease.batch.estimate
            positions = [case.position for case in moved]
            self._deferred.append(replace(self.lease.batch, positions=positions, **need | changes))

    def tick(self, memory_in_use: int = 0, progress: dict[str, Any] | None = None, on_host: int = 0) -> None:
        """Renews the lease when that is due. Raises if the work should stop."""
        self._least = memory_in_use if self._least is None else min(self._least, memory_in_use)
        self._peak = max(self._peak, memory_in_use)
        self._on_host.append(on_host)
        self._progress = progress or self._progress
        if self._stopping() or (time.monotonic() - self._flushed >= _FLUSH_SECONDS and not self.flush()):
            raise Interrupted

    def flush(self, then: Callable[[sa.Connection], object] | None = None, slow: bool = False) -> bool:
        """Writes all that is new in one transaction, with `then`. False if the work is no longer wanted."""

        def write(conn: sa.Connection) -> bool:
            renewal = leases.renew(conn, self.lease, self._period)
            # Otherwise an earlier try was committed, and only its answer was lost.
            if renewal.writes == self._writes:
                leases.note_write(conn, self.lease, self._writes + 1, self._progress)
                if self._peak and then is None:
                    leases.note_use(conn, self.lease, self._least or 0, self._peak)
                if any(self._on_host) and then is None:
                    leases.note_host_use(conn, self.lease, min(self._on_host))
                if self._deferred or then:
                    left = replace(self.lease.batch, positions=list(self.open), slow=slow or self.lease.batch.slow)
                    batches.rewrite(conn, left)
                    batches.add(conn, self._deferred)
                if self.lease.run.options.workload is not None and any(batch.parked for batch in self._deferred):
                    batches.park_all(conn, self.lease.run.id, "an earlier round is unfinished")
                if self._judged:
                    verdicts.write(conn, self.lease, self._judged, renewal.now)
                if then:
                    then(conn)
            return renewal.wanted

        wanted = self._database.patiently(write, give_up=self._stopping)
        self._writes += 1
        self.stored.update((outcome.verdict, outcome.flaky) for _, outcome in self._judged)
        self._judged, self._deferred, self._on_host, self._least = [], [], [], None
        self._flushed = time.monotonic()
        return wanted
