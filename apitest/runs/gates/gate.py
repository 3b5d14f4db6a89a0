"""Decides which cases count against a run."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from apitest.bugs import ledger
from apitest.bugs.groups import Groups
from apitest.bugs.ledger import EventKind
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.results import Result
from apitest.core.verdicts import MIN_CHECKED
from apitest.runs.gates import records
from apitest.runs.gates.baseline import MEANING, REGRESSIONS, Baseline, Change
from apitest.runs.gates.known import Entry, Known
from apitest.runs.state import Exit, RunState
from apitest.store import producers, results
from apitest.store.database import Database
from apitest.store.results import Filter
from apitest.store.runs import State


class Ruling(NamedTuple):
    counts: bool
    why: str


_FAILURE = Ruling(True, "")


@dataclass(frozen=True)
class Gate:
    min_checked: float = MIN_CHECKED
    baseline: Baseline | None = None
    known: Known | None = None
    # By the id of each group of an accepted bug, why it is excused. None if such bugs excuse nothing.
    accepted: Mapping[str, str] | None = None
    # The series that holds the run. Its accepted state is then the baseline, once it has one.
    series: str | None = None

    def check(self, name: str, options: Options) -> None:
        """Refuses a baseline that cannot judge this run."""
        if self.baseline is None:
            return
        for record in self.baseline.records:
            if record.state and record.name == name:
                raise UsageError(f"the run {name} cannot be its own baseline, which would excuse every failure")
            if record.name in self.baseline.empty:
                raise UsageError(f"the baseline {record.name} has no verdicts")
            if differing := records.differences(record.settings, records.settings_of(options)):
                raise UsageError(
                    f"the baseline {record.name} was judged under other settings ({differing}): "
                    "use its settings, or make a new baseline"
                )

    def to_json(self) -> dict[str, Any]:
        """What finds the same gate again from another folder."""
        facts: dict[str, Any] = {"min_checked": self.min_checked}
        if self.accepted is not None:
            facts["known_bugs"] = True
        if self.baseline is not None and not self.series:
            found = self.baseline.records
            facts["baseline"] = [each.name if each.state else str(Path(each.name).absolute()) for each in found]
        if self.known:
            facts["known"] = [str(path.absolute()) for path in self.known.paths]
        return facts

    def rule(self, result: Result) -> Ruling | None:
        """None for a case that neither fails nor has regressed."""
        ruling = _FAILURE if result.fails else None
        if self.baseline is not None:
            change = self.baseline.change(result)
            if change and (change in REGRESSIONS or result.fails):
                ruling = Ruling(change in REGRESSIONS, MEANING[change])
        if ruling and self.known and (entries := self.known.about(result)):
            return Ruling(False, f"known: {entries[0].reason}")
        if ruling and self.accepted and (why := self.accepted.get(result.group or "")) and result.fails:
            return Ruling(False, f"known: {why}")
        return ruling


@dataclass
class Review:
    """A run, as a gate sees it."""

    state: RunState
    gate: Gate
    against: Groups = field(default_factory=Groups)
    excused: Groups = field(default_factory=Groups)
    changes: Counter[Change | None] = field(default_factory=Counter)
    # Cases of the baseline that the run lacks.
    vanished: int = 0
    # Known failures that no longer fail, each with what has become of it.
    stale: list[tuple[Entry, str]] = field(default_factory=list)
    # Files of its folders that were not read.
    passed_over: list[str] = field(default_factory=list)
    # The bugs that it showed to be new, fixed or back.
    news: dict[int, EventKind] = field(default_factory=dict)

    @classmethod
    def of(cls, database: Database, state: RunState, gate: Gate) -> "Review":
        review, baseline, known = cls(state, gate), gate.baseline, gate.known
        needs_all = baseline is not None or (known and not all(entry.is_group for entry in known.entries.values()))
        met, needed, shared = {}, set(), 0
        if needs_all or state.tally.failing:
            for result in results.read(database, state.run, Filter(failing=not needs_all)):
                if ruling := gate.rule(result):
                    (review.against if ruling.counts else review.excused).add(result, ruling.why)
                if baseline is not None:
                    review.changes[baseline.change(result)] += 1
                    shared += result.id in baseline
                for entry in known.about(result) if known else ():
                    met[entry.id] = result.verdict
                    if ruling:
                        needed.add(entry.id)
        if baseline is not None:
            review.vanished = count_vanished(database, state, baseline, shared)
        if known and state.complete:
            review.stale = [(e, _fate(e, met.get(e.id))) for e in known.entries.values() if e.id not in needed]
        with database.read() as conn:
            review.passed_over = producers.passed_over(conn, state.run.id)
            review.news = {event.bug_id: event.kind for event in ledger.news(conn, [state.run.id])}
        return review

    @property
    def shortfall(self) -> str | None:
        """Why the run cannot be green even if nothing failed."""
        run, tally, share = self.state.run, self.state.tally, self.gate.min_checked
        if not self.state.complete:
            left = f"{run.cases - tally.finished:,} cases have no verdict" if run.loaded else "not all lines were read"
            return f"the run is incomplete: {left}{f', since {run.note}' if run.note else ''}"
        if run.cases == 0:
            return "the run is empty: no line was a call, or none was selected"
        if tally.checked < share * run.cases:
            return f"only {tally.checked:,} of {run.cases:,} cases were checked, which is under --min-checked {share:g}"
        return None

    @property
    def exit_code(self) -> Exit:
        if self.state.run.state == State.REFUSED:
            return Exit.USAGE
        if self.against.cases:
            return Exit.FAILED
        return Exit.INCOMPLETE if self.shortfall else Exit.OK


def count_vanished(database: Database, state: RunState | None, baseline: Baseline, shared: int) -> int:
    """`shared` cases of the baseline have a verdict now. Those that still wait for one have not vanished."""
    if state and not state.complete:
        with database.read() as conn:
            shared += sum(case in baseline for case in results.unfinished_ids(conn, state.run))
    return len(baseline) - shared


def _fate(entry: Entry, verdict: str | None) -> str:
    if entry.is_group:
        return "no case of this run fails so"
    return f"its verdict is {verdict}" if verdict else "it is not in this run"
