"""Finds a failing case again, and makes it as small as it will go while it fails in the same way."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from apitest.cases.grammar import parse
from apitest.cases.sources import api_of, to_case
from apitest.core import group_ids
from apitest.core.verdicts import Outcome, Role, Verdict, fails
from apitest.generate.shrink import shrink
from apitest.supervisor import diagnosis
from apitest.supervisor.runner import Runner
from apitest.supervisor.watch import Death, Observer

DEADLY = (Verdict.CRASH, Verdict.DEVICE_ERROR, Verdict.TIMEOUT)
# A smaller case must miss its allowance, or its time limit, this many times over: not by a hair.
_CLEAR_ERROR, _CLEAR_TIME = 4.0, 2.0
_GRACE_SECONDS = 1.0


@dataclass
class Fault:
    """A line that fails here. `before` are the lines that must have run in its process first."""

    line: str
    outcome: Outcome
    before: list[str] = field(default_factory=list)

    @property
    def group(self) -> str:
        return group_ids.group_id(api_of(self.line), self.line, self.outcome)

    @property
    def is_bug(self) -> bool:
        """To accept a call that is ruled out fails no run, but is a bug too."""
        return fails(self.outcome.verdict, self.outcome.flaky) or self.outcome.verdict == Verdict.NOT_REFUSED


def meet(runner: Runner, line: str, before: list[str]) -> Fault:
    """The case as it is here. A death that needs the cases before it is looked for first."""
    if before and isinstance(death := runner.attempt([*map(to_case, (*before, line))], Role.SUBJECT), Death):
        return Fault(line, diagnosis.blame(death, Role.SUBJECT), before)
    return Fault(line, runner.check(to_case(line)))


def is_ruled_out(runner: Runner, line: str) -> bool:
    """Whether the reference refuses the call."""
    end = runner.attempt([to_case(line)], Role.REFERENCE, fresh=False) if len(runner.options.sides) > 1 else None
    return isinstance(end, Outcome) and bool(end.details.get("ruled_out"))


class _OutOfTime(Exception):
    """The time for shrinking is over, and the case that was running is abandoned."""


class Shrinker(Observer):
    def __init__(self, runner: Runner, fault: Fault, quick: bool = False) -> None:
        """With `quick`, it keeps to the entry's description, and starts a fresh executor only where it must."""
        self._quick = quick
        slower = _CLEAR_TIME if fault.outcome.verdict == Verdict.TIMEOUT else 1
        self._runner = replace(runner.varied(timeout=runner.options.timeout * slower), observer=self)
        self._outer = runner.observer
        self._deadline = math.inf
        # Each is smaller than the one before it.
        self.faults = [fault]
        self.trials = 0
        self.finished = self._abandoned = False

    def shrink(self, seconds: float) -> None:
        """A case that does not fit is left alone: each smaller one that passed would fill the device."""
        self._deadline = time.monotonic() + seconds
        with suppress(_OutOfTime):
            if self.faults[0].before:
                self._shorten_history()
            elif self.faults[0].outcome.verdict != Verdict.OOM:
                # A program's fault mostly needs only its own step.
                if alone := self.faults[0].outcome.details.get("call"):
                    self._accepts(alone)
                shrink(parse(self.faults[-1].line), self._accepts, self._quick)
            self.finished = True
        if self._abandoned:
            self._runner.slot.replace()

    def on_tick(self, memory_in_use: int) -> None:
        self._outer.on_tick(memory_in_use)
        # To end a trial costs its executor, which would take longer to replace than most trials take.
        if time.monotonic() > self._deadline + _GRACE_SECONDS * self._quick:
            self._abandoned = True
            raise _OutOfTime

    @cached_property
    def _was_valid(self) -> bool:
        return not is_ruled_out(self._runner, self.faults[0].line)

    def _shorten_history(self) -> None:
        size = len(self.faults[0].before)
        while size:
            start = 0
            while start < len(before := self.faults[-1].before):
                if not self._accepts(self.faults[0].line, before[:start] + before[start + size :]):
                    start += size
            size //= 2

    def _accepts(self, line: str, before: Sequence[str] = ()) -> bool:
        first, cases = self.faults[0], [*map(to_case, (*before, line))]
        self._outer.on_tick(0)
        if time.monotonic() > self._deadline:
            raise _OutOfTime
        self.trials += 1
        if cases[-1].problem:
            return False
        deadly = first.outcome.verdict in DEADLY
        if deadly and not first.before and self._was_valid and is_ruled_out(self._runner, line):
            return False  # a crash on an invalid call is a lesser fault, and often another
        # A death needs a fresh executor, so that no earlier trial's damage is taken for this one's.
        fresh = deadly and not (self._quick and group_ids.cause(first.line, first.outcome) != group_ids.CORRUPTS)
        end = self._runner.attempt(cases, Role.SUBJECT if first.before else None, fresh=fresh)
        found = Fault(line, diagnosis.outcome_of(end), list(before))
        same = isinstance(end, Death) if first.before else found.group == first.group
        if first.outcome.verdict == Verdict.UNSTABLE:  # it has one group for valid calls and for others
            same &= found.outcome.details.get("ruled_out") == first.outcome.details.get("ruled_out")
        if same and _margin(found.outcome) >= min(_margin(first.outcome), _CLEAR_ERROR):
            self.faults.append(found)
            return True
        return False


def _margin(outcome: Outcome) -> float:
    found = outcome.finding
    return found.error / found.allowance if found and found.error and found.allowance else math.inf
