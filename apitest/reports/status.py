"""`apitest status`: a run's state, its time left, what runs now, and why the rest waits."""

import json
from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from apitest.core.settings import Settings
from apitest.runs.state import RunState
from apitest.runs.time_left import TimeLeft, estimate
from apitest.scheduling import upkeep
from apitest.store import leases, producers
from apitest.store.leases import Activity


@dataclass(frozen=True)
class Status:
    state: RunState
    running: list[Activity]
    waiting: list[str]
    passed_over: list[str]
    time_left: TimeLeft

    @classmethod
    def read(cls, conn: sa.Connection, settings: Settings, name: str) -> "Status":
        state = RunState.read(conn, name)
        waits = [] if state.ended else upkeep.why_waiting(conn, settings, state.run)
        running, passed_over = leases.activity(conn, state.run.id), producers.passed_over(conn, state.run.id)
        return cls(state, running, [wait.why for wait in waits], passed_over, estimate(conn, state))

    def to_json(self) -> str:
        run, tally = self.state.run, self.state.tally
        facts = {"name": run.name, "state": self.state.label, "note": run.note, "build": run.build}
        counts = {"cases": run.cases, "finished": tally.finished, "failing": tally.failing, "flaky": tally.flaky}
        asides = {"skipped": run.skipped, "duplicates": run.duplicates, "verdicts": dict(tally.by_verdict)}
        work = {"running": [{"device": busy.device_id, "progress": busy.progress} for busy in self.running]}
        left = self.time_left.seconds
        rest = {"waiting": self.waiting, "passed_over": self.passed_over, "seconds_left": left and round(left, 1)}
        return json.dumps(facts | counts | asides | work | rest)

    def show(self) -> None:
        from apitest.cases.sources import passed_over_note
        from apitest.reports import summary, terminal

        console = terminal.console()
        summary.show_state(console, self.state)
        lines = [self.state.run.note] if self.state.run.note and not self.state.complete else []
        lines += [passed_over_note(self.passed_over)] if self.passed_over else []
        lines += [f"time left: {self.time_left.text}"] if self.time_left.text else []
        for device, count in Counter(busy.device_id for busy in self.running).items():
            lines.append(f"running on {device}: {count} {'batch' if count == 1 else 'batches'}")
        for progress in filter(None, (busy.progress for busy in self.running)):
            facts = {name: value for name, value in progress.items() if name not in ("statistics", "log")}
            lines.append(
                ", ".join(f"{name} {value}" for name, value in (facts | progress.get("statistics", {})).items())
            )
            lines += [f"| {line}" for line in progress.get("log", [])]
        for line in [*lines, *(f"waiting: {why}" for why in self.waiting)]:
            console.print(terminal.text(f"  {line}"))
