"""Where a run stands, and the exit code that follows from that."""

from dataclasses import dataclass
from enum import IntEnum

import sqlalchemy as sa

from apitest.core.verdicts import MIN_CHECKED
from apitest.store import batches, runs, verdicts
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

    def shortfall(self, min_checked: float) -> str | None:
        """Why the run cannot be green even if nothing failed."""
        total, checked = self.run.cases, self.tally.checked
        if not self.complete:
            left = (
                f"{total - self.tally.finished:,} cases have no verdict"
                if self.run.loaded
                else "not all lines were read"
            )
            return f"the run is incomplete: {left}{f', since {self.run.note}' if self.run.note else ''}"
        if total == 0:
            return "the run is empty: no line was a call, or none was selected"
        if checked < min_checked * total:
            return f"only {checked:,} of {total:,} cases were checked, which is under --min-checked {min_checked:g}"
        return None

    def exit_code(self, min_checked: float = MIN_CHECKED, failing: int | None = None) -> Exit:
        """`failing` is how many cases count as failures, where a gate excuses some."""
        if self.run.state == State.REFUSED:
            return Exit.USAGE
        if self.tally.failing if failing is None else failing:
            return Exit.FAILED
        return Exit.INCOMPLETE if self.shortfall(min_checked) else Exit.OK
