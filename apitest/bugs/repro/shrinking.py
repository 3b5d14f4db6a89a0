"""Finds a failing case again, and makes it as small as it will go while it fails in the same way."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from apitest.bugs import groups
from apitest.cases.grammar import ParseError, parse
from apitest.cases.printing import print_call
from apitest.cases.sources import api_of
from apitest.core.verdicts import Outcome, Role, Verdict, fails
from apitest.generate import shrink
from apitest.supervisor import diagnosis
from apitest.supervisor.runner import OutOfTime, Workshop
from apitest.supervisor.watch import Death

DEADLY = (Verdict.CRASH, Verdict.DEVICE_ERROR, Verdict.TIMEOUT)
# A smaller case must miss its allowance, or its time limit, this many times over: not by a hair.
_CLEAR_ERROR, _CLEAR_TIME = 4.0, 2.0


@dataclass
class Fault:
    """A line that fails here. `before` are the lines that must have run in its process first."""

    line: str
    outcome: Outcome
    before: list[str] = field(default_factory=list)

    @property
    def group(self) -> str:
        return groups.group_id(api_of(self.line), self.line, self.outcome)

    @property
    def fails(self) -> bool:
        return fails(self.outcome.verdict, self.outcome.flaky)


def meet(workshop: Workshop, line: str, before: list[str]) -> Fault:
    """The case as it is here. A death that needs the cases before it is looked for first."""
    if before and isinstance(death := workshop.attempt([*before, line], Role.SUBJECT), Death):
        return Fault(line, diagnosis.blame(death, Role.SUBJECT), before)
    return Fault(line, workshop.judge(line))


class Shrinker:
    def __init__(self, workshop: Workshop, fault: Fault) -> None:
        self._workshop = workshop
        # Each is smaller than the one before it.
        self.faults = [fault]
        self.trials = 0
        self.finished = False

    def shrink(self, seconds: float) -> None:
        """A case that does not fit is left alone: each smaller one that passed would fill the device."""
        with self._within(seconds):
            if self.faults[0].before:
                self._shorten_history()
            elif self.faults[0].outcome.verdict != Verdict.OOM:
                self._shrink_call()
            self.finished = True

    @contextmanager
    def _within(self, seconds: float) -> Iterator[None]:
        self._workshop.deadline = time.monotonic() + seconds
        with suppress(OutOfTime):
            yield
        self._workshop.deadline = math.inf

    def _shrink_call(self) -> None:
        tried, improved = set(), True
        while improved:
            improved = False
            for call in shrink.simpler(parse(self.faults[-1].line)):
                if (line := print_call(call)) not in tried:
                    tried.add(line)
                    if improved := self._accepts(line, []):
                        break

    def _shorten_history(self) -> None:
        size = len(self.faults[0].before)
        while size:
            start = 0
            while start < len(before := self.faults[-1].before):
                if not self._accepts(self.faults[0].line, before[:start] + before[start + size :]):
                    start += size
            size //= 2

    def _accepts(self, line: str, before: list[str]) -> bool:
        first, options = self.faults[0], self._workshop.options
        self._workshop.on_tick(0)
        self.trials += 1
        deadly = first.outcome.verdict in DEADLY
        try:
            end = self._workshop.attempt(
                [*before, line],
                only=Role.SUBJECT if first.before else None,
                fresh=deadly,  # so that no earlier trial's damage is taken for this one's
                timeout=options.timeout * (_CLEAR_TIME if first.outcome.verdict == Verdict.TIMEOUT else 1),
            )
        except ParseError:
            return False
        found = Fault(line, diagnosis.blame(end) if isinstance(end, Death) else end, before)
        same = isinstance(end, Death) if first.before else found.group == first.group
        if same and _margin(found.outcome) >= min(_margin(first.outcome), _CLEAR_ERROR):
            self.faults.append(found)
            return True
        return False


def _margin(outcome: Outcome) -> float:
    details = outcome.details
    return details["error"] / details["allowance"] if details.get("allowance") else math.inf
