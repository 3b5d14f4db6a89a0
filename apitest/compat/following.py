"""Follows a run for the engine: copies its verdicts to the log folder, prints them, and holds engineV4's limits."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import sqlalchemy as sa

from apitest.compat.limits import RUN_KILLS, Limits
from apitest.core.results import Result
from apitest.core.settings import Settings
from apitest.reports.log_folder import LogFolder, entries, gpu_numbers
from apitest.reports.log_folder.classes import TORCH_ERROR, class_of
from apitest.runs.state import RunState
from apitest.scheduling import upkeep
from apitest.store import fleet, leases, results, retests, runs
from apitest.store.database import Database, Unavailable
from apitest.store.runs import Run

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
# Verdicts are stamped a little before they are committed. One that this misses is found by the last look.
_OVERLAP_SECONDS = 2.0
_WAIT_SECONDS = 5.0


class Stop(NamedTuple):
    why: str
    exit_code: int


class _Chore:
    """Work that takes longer as a run grows, done so seldom that it takes at most a twentieth of the time."""

    def __init__(self, work: Callable[[], None], least_seconds: float) -> None:
        self._work = work
        self._least = least_seconds
        self._due = time.monotonic() + least_seconds

    def do_if_due(self) -> None:
        if (began := time.monotonic()) >= self._due:
            self._work()
            self._due = began + max(self._least, 20 * (time.monotonic() - began))


def say(text: str) -> None:
    with suppress(OSError):  # a closed pipe must not stop the work
        print(text, end="", flush=True)


class Follower:
    """With `status` it prints progress as well as failures; with `single`, all of every case."""

    def __init__(self, folder: LogFolder, limits: Limits, status: bool, single: bool) -> None:
        self._folder = folder
        self._limits = limits
        self._status = status
        self._single = single
        self._copied: set[int] = set()
        self._since = 0.0
        self._finished = 0
        self._moved_at = self._unpressed_at = time.monotonic()
        self.stop: Stop | None = None

    def follow(self, database: Database, settings: Settings, name: str, pause: Callable[[float], bool]) -> None:
        self._moved_at = self._unpressed_at = time.monotonic()
        chores = [_Chore(lambda: self._copy(database, name), _POLL_SECONDS), _Chore(self._folder.save, 1.0)]
        if self._status and not self._single:
            chores.append(_Chore(lambda: self._show_progress(database, name), 15.0))
        while True:
            with suppress(Unavailable):
                with database.read() as conn:
                    state = RunState.read(conn, name)
                    stop = None if state.complete else self._overrun(conn, settings, state)
                if stop:
                    self.stop = stop
                    with database.write() as conn:
                        runs.end(conn, state.run.id, runs.State.STOPPED, stop.why)
                if stop or state.ended:
                    return
                for chore in chores:
                    chore.do_if_due()
            if not pause(_POLL_SECONDS):
                self.stop = Stop("it was interrupted", 1)
                return

    def finish(self, database: Database, name: str) -> None:
        """Call it when nothing runs any more."""
        self._since = 0.0
        self._copy(database, name)
        self._folder.save()

    def _copy(self, database: Database, name: str) -> None:
        with database.read() as conn:
            state = RunState.read(conn, name)
            if state.tally.finished == len(self._copied):
                return
            fresh = [at for at in results.positions_since(conn, state.run, self._since) if at not in self._copied]
        options, gpus = state.run.options, gpu_numbers(database)
        for page in retests.pages(fresh):
            with database.read() as conn:
                found = results.at(conn, state.run, page)
            self._folder.add(found, options, gpus)
            self._copied.update(page)
            shown = ((each, self._folder.class_of(each)) for each in found if self._is_shown(each))
            say("".join(entries.account(*each, options, with_output=self._single) for each in shown))
        self._since = (state.tally.last_at or 0.0) - _OVERLAP_SECONDS

    def _is_shown(self, result: Result) -> bool:
        if result.fails or class_of(result) == TORCH_ERROR:
            return True
        return self._status and (self._single or "timings" in result.details)

    def _show_progress(self, database: Database, name: str) -> None:
        state = RunState.load(database, name)
        say(f"{state.tally.finished:,} of {state.run.cases:,} cases, {state.tally.failing:,} failed\n")

    def _overrun(self, conn: sa.Connection, settings: Settings, state: RunState) -> Stop | None:
        run, now = state.run, time.monotonic()
        if killed := [cause for cause in state.parked if cause.startswith("killed from outside")]:
            return Stop(f"a case was {killed[0]}", 1)
        if run.outside_kills >= RUN_KILLS:
            return Stop(f"its executors were killed from outside {run.outside_kills} times", 1)
        if state.tally.finished != self._finished:
            self._finished, self._moved_at = state.tally.finished, now
        idle = not leases.activity(conn, run.id)
        if not (pressure := idle and _pressure(conn, run)):
            self._unpressed_at = now
        elif now - self._unpressed_at > self._limits.pressure_seconds:
            return Stop(f"it waited {self._limits.pressure_seconds:g} s for memory: {pressure}", 2)
        if now - self._moved_at > self._limits.idle_seconds:
            return Stop(f"no case ended in {self._limits.idle_seconds:g} s", 2)
        if idle and now - self._moved_at > _WAIT_SECONDS:
            for wait in upkeep.why_waiting(conn, settings, run)[:1]:
                log.warning("waiting: %s", wait.why)
        return None


def _pressure(conn: sa.Connection, run: Run) -> str | None:
    """Why admission gives the run no memory, if other programs or the device's size are the cause."""
    waits = (device.waiting.get(str(run.id)) for device in fleet.read_devices(conn).values())
    return next((wait["why"] for wait in waits if wait and wait["blocked"]), None)
