"""Tries a line on builds, as often as its failure needs, and keeps what it sees."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from apitest.bugs.bisect import journal as journals
from apitest.bugs.bisect.builds import Build, Cache, NoBuild
from apitest.bugs.bisect.failures import Sight, State, Tally
from apitest.bugs.bisect.journal import Journal
from apitest.bugs.bisect.search import Change, search
from apitest.bugs.choosing import Target
from apitest.core.errors import UsageError
from apitest.core.interruptions import Postponed, Refused, StartFailed
from apitest.supervisor import shrinking
from apitest.supervisor.here import runner_here

# Opens a build, and gives the means to try the line on it once.
Opener = Callable[[Build], AbstractContextManager[Callable[[], Sight]]]

# A build is clean after this many tries, or as many as make it this unlikely that a flaky failure was missed.
_TRIES, _MOST_TRIES, _MISSED = 20, 1000, 1e-4
# A failure is seen this often on each build that has it, which shows whether it is flaky.
_HITS = 3
# Unless the failure is flaky, no try on a build begins after so long.
_SECONDS = 30.0
_TRIES_AN_EXECUTOR = 5
_SAVE_SECONDS = 1.0


class Obstacle(Exception):
    """The build is there, but the line cannot be run on it."""


def opener(target: Target, cache: Cache) -> Opener:
    @contextmanager
    def opened(build: Build) -> Iterator[Callable[[], Sight]]:
        with runner_here(replace(target.options, hunt=False), target.devices, cache.python(build)) as runner:
            tries = 0

            def attempt() -> Sight:
                nonlocal tries
                # Some faults need a process that has run before, and some a new one.
                if (tries := tries + 1) % _TRIES_AN_EXECUTOR == 0:
                    runner.slot.replace()
                try:
                    return Sight.of(shrinking.meet(runner, target.line, target.before))
                except (StartFailed, Refused, Postponed) as error:
                    raise Obstacle(str(error).strip().splitlines()[-1]) from None

            yield attempt

    return opened


@dataclass
class Bisection:
    journal: Journal
    path: Path
    open: Opener
    say: Callable[[str], None]
    # The tries that make a build clean, if the user has fixed them.
    repeat: int | None = None
    # Whether the failure is known to be flaky, before any try.
    flaky: bool = False
    # Builds that are not to be opened again in this call.
    _blocked: set[str] = field(default_factory=set)

    def across(self, builds: Sequence[Build], failure: Sight | None, fixed: bool) -> Change | None:
        """Without a `failure`, it is that of the newest build, or of the oldest if that has none or with `fixed`."""
        ends = [builds[0], builds[-1]] if fixed else [builds[-1], builds[0]]
        if known := sum(build.key in self.journal.tallies for build in builds):
            self.say(f"Going on from the tries that were made on {known} of these builds.")
        for end in ends:
            failure = failure or self.tally(end, None).first_bug
        if failure is None:
            return None
        self.journal.hold_to(failure)
        failure = self.journal.failure
        self.say(f"Looking for {failure}")
        told: dict[str, str] = {}

        def state(at: int) -> State:
            build = builds[at]
            try:
                tally = self.tally(build, failure)
            except NoBuild as error:
                if build in ends:
                    raise
                tally = self._block(build, error)
            if told.get(build.key) != (text := tally.told(failure)):
                told[build.key] = text
                self.say(f"{build.name} {text}")
            return tally.state(failure)

        # So that an end that will not install is refused before any work on the others.
        for at in len(builds) - 1, 0:
            state(at)
        # Later builds may show that the failure is rarer than was thought when an earlier one was called clean.
        last: object = ()
        while (change := search(len(builds), state)) != last:
            last = change
        return change

    def step(self, build: Build, failure: Sight | None) -> Tally:
        """One build, afresh. Without a `failure`, it is the one that was looked for last, or else any."""
        self.journal.tallies.pop(build.key, None)
        if failure:
            self.journal.hold_to(failure)
        if not self.journal.failure and (found := self.tally(build, None).first_bug):
            self.journal.hold_to(found)
        tally = self.tally(build, self.journal.failure)
        self.finish([build])
        return tally

    def finish(self, builds: Sequence[Build]) -> None:
        self.journal.close([build.key for build in builds])
        journals.write(self.path, self.journal)

    def told(self, build: Build) -> str:
        return self.journal.tallies[build.key].told(self.journal.failure)

    def tally(self, build: Build, failure: Sight | None) -> Tally:
        tally = self.journal.tallies.get(build.key, Tally())
        if build.key in self._blocked or self._is_settled(tally, failure):
            return tally
        try:
            with self.open(build) as attempt:
                self.journal.tallies[build.key], tally.obstacle = tally, ""
                due = time.monotonic() + _SAVE_SECONDS
                while not self._is_settled(tally, failure):
                    tally.sights.append(attempt())
                    if time.monotonic() > due:
                        journals.write(self.path, self.journal)
                        due = time.monotonic() + _SAVE_SECONDS
        except Obstacle as error:
            return self._block(build, error)
        finally:
            journals.write(self.path, self.journal)
        return tally

    def _block(self, build: Build, error: UsageError | Obstacle) -> Tally:
        self._blocked.add(build.key)
        tally = self.journal.tallies.setdefault(build.key, Tally())
        tally.obstacle = str(error)
        return tally

    def _is_settled(self, tally: Tally, failure: Sight | None) -> bool:
        hits, tries = self.journal.record()
        flaky, made = self.flaky or hits < tries, len(tally.sights)
        # Two misses are added, since a few tries may have been lucky.
        share = hits / (tries + 2) if hits else 1 / _TRIES
        needed = min(max(_TRIES, math.log(_MISSED) / math.log1p(-share)), _MOST_TRIES) if flaky else _TRIES
        if made >= (self.repeat or needed) or tally.hits(failure) >= _HITS:
            return True
        if made >= _HITS and not tally.hits(failure) and not any(sight.is_clean for sight in tally.sights):
            return True  # something else stands in the way each time
        slow = sum(sight.seconds for sight in tally.sights) > _SECONDS
        return slow and bool(tally.hits(failure) or not (flaky or self.repeat))
