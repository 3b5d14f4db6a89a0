"""Sorts the cases that did not pass by what went wrong, so that one bug is one group.

Baselines and known-failures files hold group ids, so what goes into an id cannot change.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING

from apitest.core.verdicts import FAILING, Flaky, Outcome, Verdict

if TYPE_CHECKING:
    from apitest.store.results import Result

_LONGEST_HEADLINE = 2000
_LONGEST_CAUSE = 200
_FRAMES = 2
# Below this share of the values' size, a fault is one of precision, which is seldom the same bug as a wrong result.
_SLIGHT = 3e-5

_NAMESPACE = re.compile(r"^paddle\.(Tensor\.|linalg\.|_C_ops\.)?")
# A private function whose first argument is a name runs the custom operator of that name.
_CUSTOM = re.compile(r'[\w.]+\._[a-z]\w*\s*\(\s*"(\w+)"')
_EMPTY_TENSOR = re.compile(r"Tensor\((?:paddle\.Size\()?\[(?:\s*\d+\s*,)*\s*0\s*[,\]]")
_WRONG_VALUES = re.compile(r"(.*?) (?:has wrong values|is \w+ where it should be \w+)$")
# A kernel checks both of its operands alike.
_OPERAND = re.compile(r"\b[XYxy]\b")
_PARTICULARS = [
    (re.compile(r"\s*\(at \S+:\d+\)"), ""),
    (re.compile(r"(?<![\w/])(?:/[\w.+-]+){2,}"), "#"),
    (re.compile(r"\b(?:(?:b?float|u?int|complex)\d\w*|bool|float|double)\b", re.IGNORECASE), "#"),
    (re.compile(r"0x[\da-fA-F]+|[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?|-?\b(?:nan|inf)\b"), "#"),
    (re.compile(r"#(?:[ ,x]*#)*,?"), "#"),
    (re.compile(r"\[#?\]|\(#?\)"), "#"),
    (re.compile(r"#(?:[ ,]*#)+"), "#"),
]

_TRACE = re.compile(r"C\+\+ Traceback \(most recent call last\):\n-+\n((?:\d+ .*\n)+)")
_INNERMOST_BRACKETS = re.compile(r"<[^<>]*>|\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]")
_KERNEL_FRAME = re.compile(r"phi::.*Kernel\w*$")
_LIBRARY_FRAME = re.compile(r"std::|Eigen::|__|_Py|mem(?:cpy|set|move)|.*(?:SignalHandle|TraceBack)")
# What glibc says of a broken heap, and what the supervisor says when Paddle's crash handler hangs on one.
_BROKEN_HEAP = re.compile(
    r"^(?:(?:malloc\w*|free|realloc|munmap_chunk)\(\): |double free |corrupted |Fatal glibc error: malloc)"
    r"|hung in its crash handler$",
    re.MULTILINE,
)
CORRUPTS = "corrupts the heap"


def group_id(api: str, line: str, outcome: Outcome) -> str:
    """A function shares its groups with its method and its `_C_ops` twin, which run the same kernel."""
    custom = _CUSTOM.match(line)
    operator = _NAMESPACE.sub("", api) + (f" {custom[1]}" if custom else "")
    found = cause(line, outcome)
    key = "\n".join((operator, outcome.verdict, "" if found == CORRUPTS else outcome.stage, found))
    return blake2b(key.encode(errors="replace"), digest_size=5, person=b"apitest group 1").hexdigest()


def cause(line: str, outcome: Outcome) -> str:
    """What went wrong, without all that differs between two cases of one bug."""
    if outcome.flaky == Flaky.UNEXPLAINED or (outcome.flaky and outcome.verdict not in FAILING):
        return f"dies now and then: {outcome.flaky}"
    if outcome.output and outcome.verdict in (Verdict.CRASH, Verdict.REFERENCE_ERROR):
        # A process dies of a broken heap wherever it next uses the heap, so its frames and its stage say nothing.
        if _BROKEN_HEAP.search(f"{outcome.message}\n{outcome.output}"):
            return CORRUPTS
        if frames := top_frames(outcome.output):
            return " < ".join(frames)
    headline = outcome.message.partition("\n")[0][:_LONGEST_HEADLINE]
    if outcome.verdict == Verdict.MISMATCH and (values := _WRONG_VALUES.match(headline)):
        if _EMPTY_TENSOR.search(line):
            # Such values are mostly memory that was never written, and are NaN only by chance.
            return f"{values[1].split()[0]} has wrong values for an empty input"
        if outcome.details.get("error", 1) < _SLIGHT:
            headline = f"{values[1]} is imprecise"
    return _general(headline, outcome.verdict != Verdict.MISMATCH)


@lru_cache(maxsize=4096)
def _general(text: str, raised: bool) -> str:
    if raised:
        text = _OPERAND.sub("#", text)
    for pattern, replacement in _PARTICULARS:
        text = pattern.sub(replacement, text)
    return text[:_LONGEST_CAUSE]


def top_frames(output: str) -> list[str]:
    """The innermost kernel in Paddle's crash trace, or else its innermost functions, without their arguments.

    What a kernel calls, such as a BLAS routine, depends on the sizes and dtypes.
    """
    trace = _TRACE.search(output)
    frames = []
    for frame in reversed(trace[1].splitlines() if trace else []):
        removed = 1
        while removed:
            frame, removed = _INNERMOST_BRACKETS.subn("", frame)
        names = [word for word in frame.split()[1:] if word not in ("const", "new")]
        if names and not _LIBRARY_FRAME.match(names[-1]):
            frames.append(names[-1])
    return [frame for frame in frames if _KERNEL_FRAME.match(frame)][:1] or frames[:_FRAMES]


@dataclass
class Group:
    """`note` is what a gate or a comparison says of its cases."""

    smallest: "Result"
    note: str = ""
    cases: int = 0
    apis: set[str] = field(default_factory=set)

    @property
    def id(self) -> str:
        return self.smallest.group or ""

    @property
    def headline(self) -> str:
        """The cause, in the words of the smallest case."""
        case = self.smallest
        lines, frames = case.message.splitlines() or [""], top_frames(case.output)
        line = lines[-1] if case.flaky and case.verdict not in FAILING else lines[0]
        if case.verdict == Verdict.MISMATCH and case.details.get("error", 1) < _SLIGHT:
            return f"{line}, though only by {case.details['error']:.1g} of their size"
        if _BROKEN_HEAP.search(case.output):
            return f"{line}, with a corrupt heap"
        return line + (f", in {' < '.join(frames)}" if frames else "")


class Groups:
    """Gathers results in one pass, and keeps only the smallest of each group."""

    def __init__(self, results: Iterable["Result"] = ()) -> None:
        self._groups: dict[tuple[str, str], Group] = {}
        for result in results:
            if result.group:
                self.add(result)

    def add(self, result: "Result", note: str = "") -> None:
        slot = (result.group or "", note)
        group = self._groups.get(slot) or self._groups.setdefault(slot, Group(result, note))
        group.cases += 1
        group.apis.add(result.api)
        if result.size <= group.smallest.size and _size(result) < _size(group.smallest):
            group.smallest = result

    def __len__(self) -> int:
        return len(self._groups)

    @property
    def cases(self) -> int:
        return sum(group.cases for group in self._groups.values())

    def ranked(self) -> list[Group]:
        """Failures first, and among them deaths; then by their number of cases."""

        def rank(group: Group) -> tuple[bool, bool, int, str, str]:
            case = group.smallest
            deadly = case.verdict in (Verdict.CRASH, Verdict.DEVICE_ERROR)
            return not case.fails, not deadly, -group.cases, case.api, group.id

        return sorted(self._groups.values(), key=rank)


def _size(result: "Result") -> tuple[int, int, str]:
    return result.size, len(result.case), result.case
