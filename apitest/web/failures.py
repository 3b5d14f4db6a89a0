"""The groups of a run that is watched. Each failure is read once, so watching costs little at any size."""

import math
import threading
import time

import sqlalchemy as sa

from apitest.bugs.groups import Group, Groups
from apitest.reports.page.views import worst_first
from apitest.store import results, verdicts, watching
from apitest.store.runs import Run

_PAGE = 1000
# A page answers after so long with what it has, says so, and asks again.
_READING_SECONDS = 0.15
_START = (-math.inf, -1)


class Failures:
    """Hold `lock` while using it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._forget(0)

    def _forget(self, replaced: int) -> None:
        self._groups = Groups()
        self.ranked: list[Group] = []
        self.positions: dict[str, list[int]] = {}
        self._seen: set[int] = set()
        self._replaced, self._after, self._rewind = replaced, _START, 1.0

    def catch_up(self, conn: sa.Connection, run: Run) -> int:
        """Gives the number of failures that are not in the groups yet."""
        replaced, failing = watching.replaced(conn, run.id), verdicts.tally(conn, run.id).failing
        if replaced != self._replaced or failing < len(self._seen):
            self._forget(replaced)
        known = len(self._seen)
        deadline = time.monotonic() + _READING_SECONDS
        while len(self._seen) < failing:
            if not self._read_page(conn, run) and len(self._seen) < failing:
                if self._after == _START:
                    break
                # Verdicts are stamped before they are committed, so one may come in behind those already read.
                self._rewind *= 2
                self._after = (self._after[0] - self._rewind, -1)
            if time.monotonic() > deadline:
                break
        if len(self._seen) != known:
            self.ranked = sorted(self._groups.ranked(), key=worst_first)
        if len(self._seen) >= failing:
            self._rewind = 1.0
        return max(0, failing - len(self._seen))

    def _read_page(self, conn: sa.Connection, run: Run) -> bool:
        if not (page := watching.failures_after(conn, run.id, self._after, _PAGE)):
            return False
        fresh = [position for _, position in page if position not in self._seen]
        for result in results.at(conn, run, fresh) if fresh else ():
            self._seen.add(result.position)
            self._groups.add(result)
            self.positions.setdefault(result.group or "", []).append(result.position)
        self._after = page[-1]
        return True
