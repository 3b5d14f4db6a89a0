"""Gathers the cases that did not pass by their group's id, so that one bug is shown once."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from apitest.bugs.severity import Severity, severity
from apitest.core.framework_messages import BROKEN_HEAP, crash_frames
from apitest.core.group_ids import SLIGHT
from apitest.core.results import Result
from apitest.core.verdicts import FAILING, Verdict


@dataclass
class Group:
    """`note` is what a gate or a comparison says of its cases."""

    smallest: Result
    note: str = ""
    cases: int = 0
    apis: set[str] = field(default_factory=set)
    # That of its worst case.
    severity: Severity = Severity.NONE
    # The line that a hunt shrank one of its cases to.
    shrunk: str | None = None

    @property
    def line(self) -> str:
        return self.shrunk or self.smallest.case

    @property
    def id(self) -> str:
        return self.smallest.group or ""

    @property
    def headline(self) -> str:
        """The cause, in the words of the smallest case."""
        case = self.smallest
        lines, frames = case.message.splitlines() or [""], crash_frames(case.output)
        line = lines[-1] if case.flaky and case.verdict not in FAILING else lines[0]
        if case.verdict == Verdict.MISMATCH and case.details.get("error", 1) < SLIGHT:
            return f"{line}, though only by {case.details['error']:.1g} of their size"
        if BROKEN_HEAP.search(case.output):
            return f"{line}, with a corrupt heap"
        return line + (f", in {' < '.join(frames)}" if frames else "")


class Groups:
    """Gathers results in one pass, and keeps only the smallest of each group."""

    def __init__(self, results: Iterable[Result] = ()) -> None:
        self._groups: dict[tuple[str, str], Group] = {}
        for result in results:
            if result.group:
                self.add(result)

    def add(self, result: Result, note: str = "") -> None:
        slot = (result.group or "", note)
        group = self._groups.get(slot) or self._groups.setdefault(slot, Group(result, note))
        group.cases += 1
        group.apis.add(result.details.get("api", result.api))
        group.severity = min(group.severity, severity(result))
        group.shrunk = group.shrunk or result.details.get("shrunk")
        if result.size <= group.smallest.size and _size(result) < _size(group.smallest):
            group.smallest = result

    def __len__(self) -> int:
        return len(self._groups)

    @property
    def cases(self) -> int:
        return sum(group.cases for group in self._groups.values())

    def ranked(self) -> list[Group]:
        """Failures first: a hunt's from the worst down, and otherwise deaths first. Then by their number of cases."""
        hunted = any(group.shrunk for group in self._groups.values())

        def rank(group: Group) -> tuple[bool, int, int, str, str]:
            case = group.smallest
            lives = case.verdict not in (Verdict.CRASH, Verdict.DEVICE_ERROR)
            return not case.fails, group.severity if hunted else lives, -group.cases, case.api, group.id

        return sorted(self._groups.values(), key=rank)


def _size(result: Result) -> tuple[int, int, str]:
    return result.size, len(result.case), result.case
