"""How a case has changed since an earlier run."""

import sys
from collections.abc import Sequence
from enum import StrEnum

from apitest.core.results import Result
from apitest.core.verdicts import FAILING, PASSING, Verdict
from apitest.runs.gates.records import Record

_PASSED, _UNCHECKED, _DISPUTED = "passed", "unchecked", "disputed"


class Change(StrEnum):
    BROKE = "broke"
    CHANGED = "changed"
    EXPOSED = "exposed"
    NEW = "new"
    LOST = "lost"
    FIXED = "fixed"
    HIDDEN = "hidden"
    GAINED = "gained"
    UNFIXED = "unfixed"


REGRESSIONS = frozenset({Change.BROKE, Change.CHANGED, Change.EXPOSED, Change.NEW, Change.LOST})
MEANING = {
    Change.BROKE: "passed before",
    Change.CHANGED: "failed in another way before",
    Change.EXPOSED: "was not checked before",
    Change.NEW: "was absent before",
    Change.LOST: "passed before, and is no longer checked",
    Change.FIXED: "failed before, and passes",
    Change.HIDDEN: "failed before, and is no longer checked",
    Change.GAINED: "was not checked before, and passes",
    Change.UNFIXED: "failed in the same way before",
}


def _way(result: Result) -> str:
    if not result.fails:
        return _PASSED if result.verdict in PASSING else _UNCHECKED
    # Where and whether a process dies, stalls or runs out of memory varies between runs of one build.
    if result.verdict not in FAILING:
        return Verdict.CRASH
    if result.verdict in (Verdict.CRASH, Verdict.TIMEOUT, Verdict.OOM):
        return Verdict(result.verdict)
    return sys.intern(result.group or "")


class Baseline:
    """It keeps one word a case, so that a million fit in memory.

    Where several records hold a case, it is excused only if all of them excuse it.
    """

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = records
        self.name = " and ".join(record.name for record in records)
        self.empty = [record.name for record in records]
        self._ways: dict[str, str] = {}
        for record in records:
            way = None
            for result in record.results:
                if (before := self._ways.setdefault(result.id, way := _way(result))) != way:
                    self._ways[result.id] = next((w for w in (_PASSED, _UNCHECKED) if w in (before, way)), _DISPUTED)
            if way is not None:
                self.empty.remove(record.name)

    def __len__(self) -> int:
        return len(self._ways)

    def __contains__(self, case_id: str) -> bool:
        return case_id in self._ways

    def change(self, result: Result) -> Change | None:
        before, now = self._ways.get(result.id), _way(result)
        if before is None:
            return Change.NEW if result.fails else None
        if before == now:
            return Change.UNFIXED if result.fails else None
        if result.fails:
            return {_PASSED: Change.BROKE, _UNCHECKED: Change.EXPOSED}.get(before, Change.CHANGED)
        if now == _PASSED:
            return Change.GAINED if before == _UNCHECKED else Change.FIXED
        return Change.LOST if before == _PASSED else Change.HIDDEN
