"""Follows a run until it ends: a bar with its rate and time left, and failures as they come."""

import time
from collections import Counter, deque
from collections.abc import Callable
from datetime import timedelta

import sqlalchemy as sa
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.text import Text

from apitest.core.results import Result
from apitest.core.settings import Settings
from apitest.reports import terminal
from apitest.runs.schedule import Limit
from apitest.runs.state import RunState
from apitest.scheduling import upkeep
from apitest.store import leases, results, sql
from apitest.store.database import Database, Unavailable

POLL_SECONDS = 0.25
# One bug can fail thousands of lines; the summary counts them all.
_SHOWN_PER_GROUP = 3
_FAILURES_PER_POLL = 200
# Verdicts are stamped a little before they are committed.
_OVERLAP_SECONDS = 1.0
# Without a terminal there is no bar, only a line now and then.
_LINE_SECONDS = 15.0
_IDLE_SECONDS = 5.0
_RATE_SECONDS = 30.0
_NO_LIMIT = Limit()


def follow(
    database: Database, settings: Settings, name: str, pause: Callable[[float], bool], limit: Limit = _NO_LIMIT
) -> None:
    """`pause` sleeps for about the time given, and returns False to stop following. `limit` is a hunt's."""
    with database.read() as conn:
        view = _View(settings, RunState.read(conn, name), sql.now(conn), limit)
    with view.bar:
        while True:
            try:
                with database.read() as conn:
                    if view.refresh(conn):
                        return
            except Unavailable as error:
                view.say_once(f"{error}; waiting for it")
            if not pause(POLL_SECONDS):
                return


class _View:
    def __init__(self, settings: Settings, start: RunState, now: float, limit: Limit) -> None:
        self.settings = settings
        self.limit = limit
        self.name = start.run.name
        self.console = terminal.console(stderr=True)
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
        self.bar = Progress(
            *columns,
            TextColumn("{task.fields[note]}", markup=False),
            console=self.console,
            transient=True,
            refresh_per_second=4,
            disable=not self.console.is_terminal,
        )
        self.task = self.bar.add_task(self.name, total=start.run.cases, completed=start.tally.finished, note="")
        self.since = now - _OVERLAP_SECONDS
        self.seen: set[str] = set()
        self.shown: Counter[str | None] = Counter()
        self.failing = 0
        self.finished = start.tally.finished
        self.moved_at = self.lined_at = time.monotonic()
        self.said = ""
        # The bar's own rate starts anew whenever its total changes, as a hunt's keeps doing.
        self.marks = deque([(self.moved_at, self.finished)], maxlen=int(_RATE_SECONDS / POLL_SECONDS))

    def refresh(self, conn: sa.Connection) -> bool:
        state = RunState.read(conn, self.name)
        tally, clock = state.tally, time.monotonic()
        if tally.failing != self.failing:
            self.failing = tally.failing
            fresh = results.failures_since(conn, state.run, self.since, _FAILURES_PER_POLL)
            for result in fresh:
                if result.id not in self.seen:
                    self.show(result)
            self.seen = {result.id for result in fresh}
            self.since = max(self.since, (tally.last_at or 0) - _OVERLAP_SECONDS)
        if tally.finished != self.finished:
            self.finished, self.moved_at = tally.finished, clock
        elif clock - self.moved_at > _IDLE_SECONDS and not leases.activity(conn, state.run.id):
            self.moved_at = clock
            for wait in upkeep.why_waiting(conn, self.settings, state.run)[:1]:
                self.say_once(f"waiting: {wait.why}")
        self.marks.append((clock, tally.finished))
        speed = (tally.finished - self.marks[0][1]) / max(clock - self.marks[0][0], POLL_SECONDS)
        total = state.run.cases
        if not state.run.loaded:
            total = max(total, self.limit.expected(tally.finished, speed))
        left = timedelta(seconds=round((total - tally.finished) / speed)) if speed > 0 else None
        note = f"{speed:,.0f}/s, {tally.failing:,} failed" + ("" if left is None else f", {left} left")
        self.bar.update(self.task, total=total, completed=tally.finished, note=note)
        if not self.console.is_terminal and clock - self.lined_at > _LINE_SECONDS:
            self.lined_at = clock
            self.console.print(f"{self.name}: {tally.finished:,}/{total:,}, {note}")
        return state.ended

    def show(self, result: Result) -> None:
        self.shown[result.group] += 1
        if self.shown[result.group] <= (_SHOWN_PER_GROUP if self.limit == _NO_LIMIT else 1):
            label = terminal.text(f"{result.verdict} (flaky)", "bold red") if result.flaky else None
            self.console.print(
                label or terminal.verdict(result.verdict),
                terminal.text(result.details.get("shrunk", result.case), limit=300),
            )
            self.console.print(Text("    ") + terminal.text(result.message.partition("\n")[0], "dim", limit=300))

    def say_once(self, message: str) -> None:
        if message != self.said:
            self.said = message
            self.console.print(terminal.text(message, "yellow"))
