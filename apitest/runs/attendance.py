"""One command's part in filling a run: what it was given, that it is still reading, and how it ended.

Several may fill one run at once. What one leaves unread stays owed, until a later one reads the same source.
"""

import math
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
import sqlalchemy as sa

from apitest.cases.sources import Sources
from apitest.core.errors import UsageError
from apitest.scheduling import liveness
from apitest.scheduling.heartbeat import HEARTBEAT_SECONDS
from apitest.store import producers, runs, sql
from apitest.store.database import Database
from apitest.store.producers import Account, Producer
from apitest.store.runs import Run


class Attendance:
    """Without `sources`, the command makes its lines itself, and the same command makes them again."""

    def __init__(self, database: Database, sources: Sources | None = None) -> None:
        self._database = database
        self._sources = sources or Sources([])
        self._names = self._sources.places or ["its lines"]
        self._id = secrets.token_hex(8)
        self._run_id = 0
        self._began = 0.0

    def join(self, conn: sa.Connection, run_id: int) -> None:
        self._run_id, self._began = run_id, sql.now(conn)
        self._report(conn)
        liveness.check_producers(conn, run_id, math.inf)
        self._sources.sought = {each.last_line for each in producers.unfinished(conn, run_id) if each.last_line}

    @contextmanager
    def reading(self) -> Iterator[None]:
        """From a thread, since a pipe may keep us waiting for its next line."""
        done = threading.Event()

        def beat() -> None:
            while not done.wait(HEARTBEAT_SECONDS):
                with suppress(UsageError), self._database.write() as conn:
                    self._report(conn)

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def finish(self, conn: sa.Connection, offered: int = 0) -> Run:
        """Says that no more cases will come from here."""
        given = self._sources
        account = Account(self._names, offered, given.skipped, given.files, given.passed_over)
        self._lock(conn)
        for other in producers.unfinished(conn, self._run_id):
            # If it is alive after all, its next report takes this back.
            if other.id != self._id and other.seen_at <= self._began:
                producers.update(conn, other.id, owed=self._still_owed(other))
        counted = [account]
        for other_id, earlier in producers.accounts(conn, self._run_id).items():
            if set(earlier.sources) <= {*self._names, *account.files}:
                producers.remove(conn, other_id)
            else:
                counted.append(earlier)
        self._report(conn, account=msgspec.json.encode(account).decode())
        duplicates = max(0, sum(each.offered for each in counted) - runs.by_id(conn, self._run_id).cases)
        runs.update(conn, self._run_id, skipped=sum(each.skipped for each in counted), duplicates=duplicates)
        return runs.by_id(conn, self._run_id)

    def give_up(self, conn: sa.Connection, problem: str) -> None:
        self._report(conn, problem=problem)

    def withdraw(self, conn: sa.Connection) -> None:
        """Leaves no trace, as if the command had been refused at once."""
        producers.remove(conn, self._id)

    def was_alone(self, conn: sa.Connection) -> bool:
        self._lock(conn)
        return not producers.had_company(conn, self._run_id, self._id, self._began)

    def _still_owed(self, other: Producer) -> list[str]:
        read = {*self._names, *self._sources.files}
        # A pipe has no name to tell it from another, but the same lines would include the last that came through it.
        if other.last_line in self._sources.sought:
            read -= self._sources.pipes
        return [name for name in other.owed if name not in read]

    def _lock(self, conn: sa.Connection) -> None:
        if not runs.lock(conn, self._run_id):
            raise UsageError("the run was deleted while its cases were being read")

    def _report(self, conn: sa.Connection, **more: Any) -> None:
        self._lock(conn)
        facts = {"process": liveness.this_process(), "owed": self._names, "last_line": self._sources.last_piped}
        producers.report(conn, self._run_id, self._id, **facts, **more)
        producers.settle(conn, self._run_id)
