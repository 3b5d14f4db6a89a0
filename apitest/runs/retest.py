"""Runs some of a run's cases again: in place, where their verdicts become history, or as a new run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from apitest.cases.selecting import Selection
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.runs import producer
from apitest.runs.dispatch import Follow
from apitest.runs.schedule import Schedule
from apitest.runs.state import RunState
from apitest.store import leases, results, retests, runs
from apitest.store.database import Database
from apitest.store.results import Filter
from apitest.store.runs import Run, State

_SETTLING_SECONDS = 0.05


@dataclass
class Retest:
    """`load` and `follow` are what a dispatcher takes. `gate` is stored with the run."""

    source: Run
    chosen: Filter
    selection: Selection
    options: Options
    schedule: Schedule
    gate: dict[str, Any]
    show_progress: Follow
    repeats: int = 1
    # Whether it was stopped before its last repeat began.
    cut_short: bool = False
    _positions: list[int] = field(default_factory=list)

    @property
    def in_place(self) -> bool:
        return self.schedule.name == self.source.name

    def lines(self, database: Database) -> Iterator[str]:
        return (result.case for result in results.read(database, self.source, self.chosen))

    def load(self, database: Database, pool: str) -> Run:
        if not self.in_place:
            new = producer.items(self.selection.cases(self.lines(database), self.options.seed), self.options)
            origin = f"a retest of {self.source.name} {self.selection}".strip()
            run = producer.produce(database, self.options, self.schedule, pool, new, selection=origin, gate=self.gate)
            if self.repeats > 1:
                with database.read() as conn:
                    self._positions = retests.all_positions(conn, run.id)
            return run
        with database.write() as conn:
            run = runs.by_id(conn, self.source.id)
            if run.state == State.OPEN and leases.activity(conn, run.id):
                raise UsageError(f"{run.name} is running: wait for it, `apitest cancel {run.name}`, or give --as NEW")
            if not run.loaded:
                raise UsageError(f"not all lines of {run.name} were read: resume it first, or give --as NEW")
            changes = {"pool": pool, "priority": self.schedule.priority, "gate": self.gate}
            runs.reopen(conn, run.id, deadline=self.schedule.deadline, **changes)
            self._requeue(conn, run)
            return runs.by_id(conn, run.id)

    def pick(self, database: Database) -> int:
        """Finds the cases of a retest in place, and returns their number."""
        found = {result.id: result.position for result in results.read(database, self.source, self.chosen)}
        if str(self.selection):
            kept = {case.id for case in self.selection.cases(self.lines(database), self.options.seed)}
            found = {id_: position for id_, position in found.items() if id_ in kept}
        self._positions = list(found.values())
        return len(self._positions)

    def follow(self, database: Database, settings: Settings, name: str, pause: Callable[[float], bool]) -> None:
        with database.read() as conn:
            since, run_id = retests.latest_history_id(conn), runs.named(conn, name).id
        for left in reversed(range(self.repeats)):
            self.show_progress(database, settings, name, pause)
            if not (left and self._settled(database, name, pause)):
                self.cut_short = bool(left)
                break
            with database.write() as conn:
                runs.update(conn, run_id, state=State.OPEN)
                self._requeue(conn, runs.by_id(conn, run_id))
        if self.repeats > 1:
            with database.write() as conn:
                retests.keep_failures(conn, run_id, self._positions, since)

    def _requeue(self, conn: sa.Connection, run: Run) -> None:
        retests.withdraw(conn, run.id, self._positions)
        for page in retests.pages(self._positions):
            producer.queue(conn, run, runs.unfinished_cases(conn, run.id, page))

    def _settled(self, database: Database, name: str, pause: Callable[[float], bool]) -> bool:
        """Waits for the last lease to end. False if the run was stopped or has cases left."""
        while pause(_SETTLING_SECONDS):
            with database.read() as conn:
                state = RunState.read(conn, name)
                if not state.complete or state.run.state not in (State.OPEN, State.DONE):
                    return False
                if not leases.activity(conn, state.run.id):
                    return True
        return False
