"""How far a run is, and the exit codes of commands."""

from dataclasses import dataclass
from enum import IntEnum

import sqlalchemy as sa

from apitest.core.errors import UsageError
from apitest.store import batches, runs, verdicts
from apitest.store.database import Database
from apitest.store.runs import Run, State
from apitest.store.verdicts import Tally


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    INCOMPLETE = 3


@dataclass(frozen=True)
class RunState:
    run: Run
    tally: Tally
    # Cases left unfinished until a resume, by cause.
    parked: dict[str, int]

    @classmethod
    def read(cls, conn: sa.Connection, name: str) -> "RunState":
        # The run first: if it had ended then, the tally that is read after it is final.
        run = runs.named(conn, name)
        return cls(run, verdicts.tally(conn, run.id), batches.parked(conn, run.id))

    @classmethod
    def load(cls, database: Database, name: str) -> "RunState":
        with database.read() as conn:
            state = cls.read(conn, name)
        if database.followed.get(name, state.run.id) != state.run.id:
            raise UsageError(f"the run {name} was deleted meanwhile, and another has its name now")
        return state

    @property
    def complete(self) -> bool:
        return self.run.loaded and self.tally.finished >= self.run.cases

    @property
    def ended(self) -> bool:
        return self.complete or self.run.state != State.OPEN

    @property
    def label(self) -> str:
        if self.complete:
            return "complete"
        return {State.OPEN: "running", State.DONE: "incomplete"}.get(State(self.run.state), self.run.state)

    @property
    def rate(self) -> float | None:
        """Cases a second, between the first verdict and the last."""
        first, last = self.tally.first_at, self.tally.last_at
        return self.tally.finished / (last - first) if first and last and last - first > 2 else None
