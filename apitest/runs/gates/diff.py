"""What was fixed and what broke between two runs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from apitest.bugs.groups import Groups
from apitest.core.results import Result
from apitest.runs.gates.baseline import REGRESSIONS, Baseline, Change
from apitest.runs.gates.gate import count_vanished
from apitest.runs.gates.records import Record
from apitest.runs.state import Exit
from apitest.store.database import Database

# Is told each case that differs: how, its old failure if it had one, and its new result.
Listener = Callable[[Change, Result | None, Result], None]


@dataclass
class Diff:
    old: Record
    new: Record
    # A failure that has gone is filed under its old group, and any other case under its new one.
    groups: defaultdict[Change, Groups] = field(default_factory=lambda: defaultdict(Groups))
    changes: Counter[Change | None] = field(default_factory=Counter)
    added: int = 0
    vanished: int = 0

    @classmethod
    def of(cls, database: Database, old: Record, new: Record, listener: Listener | None = None) -> "Diff":
        failures: dict[str, Result] = {}

        def noting_failures() -> Iterator[Result]:
            for result in old.results:
                if result.fails:
                    failures[result.id] = result
                yield result

        diff, baseline = cls(old, new), Baseline([replace(old, results=noting_failures())])
        for result in new.results:
            diff.added += result.id not in baseline
            change = baseline.change(result)
            diff.changes[change] += 1
            if change is None:
                continue
            if change != Change.GAINED:
                diff.groups[change].add(failures[result.id] if change in (Change.FIXED, Change.HIDDEN) else result)
            if listener and change != Change.UNFIXED:
                listener(change, failures.get(result.id), result)
        diff.vanished = count_vanished(database, new.state, baseline, diff.changes.total() - diff.added)
        return diff

    @property
    def exit_code(self) -> Exit:
        if any(self.changes[change] for change in REGRESSIONS):
            return Exit.FAILED
        unfinished = self.new.state and not self.new.state.complete
        return Exit.INCOMPLETE if unfinished or not self.changes else Exit.OK
