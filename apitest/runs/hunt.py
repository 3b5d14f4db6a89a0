"""Feeds a run with the lines of a hunt while it is being worked on."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from apitest.cases.model import Call
from apitest.cases.printing import print_call
from apitest.cases.sources import Case, to_case
from apitest.generate.feedback import Made
from apitest.generate.fuzz import Source
from apitest.runs import producer
from apitest.runs.attendance import Attendance
from apitest.runs.schedule import Limit
from apitest.store import batches, results, runs, verdicts
from apitest.store.database import Database, Unavailable
from apitest.store.runs import Run, State

_CHUNK = 192
_POLL_SECONDS = 0.1
# Under a budget, about so much work is stored ahead, and must still be done when the time is over.
_AHEAD_SECONDS = 2.0
# A hunt whose rounds bring no new line so many times in a row has run out of calls.
_MOST_IDLE_ROUNDS = 8

T = TypeVar("T")
# By position in the run.
Round = dict[int, Made]


class _Ended(Exception):
    pass


class Hunt:
    """A round is made from the verdicts of all rounds but the last, so the slots never wait for it.

    Nothing is kept but the run: a resume makes the same rounds again, and finds their verdicts stored.
    """

    def __init__(
        self, database: Database, run: Run, fuzzer: Source, limit: Limit, pause: Callable[[float], bool]
    ) -> None:
        """`pause` sleeps, and returns False to stop."""
        self._database, self._run, self._fuzzer, self._limit, self._pause = database, run, fuzzer, limit, pause
        self._stored = run.cases
        # The position after the last line that was made.
        self._next = 0
        self._chunk = _CHUNK if limit.ends_at == math.inf else _CHUNK // 6
        self._paces: deque[tuple[float, int]] = deque(maxlen=50)

    def feed(self) -> None:
        """Returns when every line has its verdict, or the run was ended."""
        attendance = Attendance(self._database)
        self._database.persistently(lambda conn: attendance.join(conn, self._run.id))
        try:
            with attendance.reading():
                self._make_rounds()
        except _Ended:
            return
        self._database.persistently(attendance.finish)

    def _make_rounds(self) -> None:
        pending: deque[Round] = deque()
        idle, more = 0, True
        while more and idle < _MOST_IDLE_ROUNDS:
            if len(pending) == 2:
                self._learn(pending.popleft())
            pending.append({})
            more = self._store(self._fuzzer.round(), pending[-1])
            idle = 0 if pending[-1] else idle + 1
        for last in pending:
            self._learn(last)

    def _store(self, calls: Iterator[tuple[Call, Made]], into: Round) -> bool:
        """False if the limit is reached."""
        while chunk := list(islice(calls, self._chunk)):
            cases: dict[str, tuple[Case, Made]] = {}
            for call, made in chunk:
                case = to_case(print_call(call))
                cases.setdefault(case.id, (case, made))
            known = self._read(runs.positions_of, list(cases))
            new = [case for id_, (case, _) in cases.items() if id_ not in known]
            room = 0 if new and not self._has_time() else min(len(new), max(0, self._limit.cases - self._stored))
            if room:
                producer.store(self._database, self._run, list(producer.items(new[: int(room)], self._run.options)))
                self._stored += int(room)
                known = self._read(runs.positions_of, list(cases))
            # A line that an earlier chunk had is left to that.
            into |= {known[id_]: made for id_, (_, made) in cases.items() if known.get(id_, -1) >= self._next}
            self._next = max(self._next, max(into, default=-1) + 1)
            if room < len(new):
                return False
        return True

    def _read(self, query: Callable[..., T], *arguments: Any) -> T:
        """Asks about the run, and waits out a database that is away."""
        while True:
            with suppress(Unavailable), self._database.read() as conn:
                return query(conn, self._run.id, *arguments)
            if not self._pause(1):
                raise _Ended

    def _has_time(self) -> bool:
        """Waits until the slots are near the end of what is stored."""
        self._wait(0)
        while self._stored and (now := time.monotonic()) < self._limit.ends_at < math.inf:
            finished = self._read(verdicts.tally).finished + sum(self._read(batches.parked).values())
            self._paces.append((now, finished))
            rate = (finished - self._paces[0][1]) / max(now - self._paces[0][0], 1)
            if self._stored - finished < max(_CHUNK // 2, rate * _AHEAD_SECONDS):
                self._chunk = int(min(max(rate / 3, _CHUNK // 6), _CHUNK))
                break
            self._wait(_POLL_SECONDS)
        return not self._stored or time.monotonic() < self._limit.ends_at

    def _wait(self, seconds: float) -> None:
        if not self._pause(seconds) or self._read(runs.by_id).state not in (State.OPEN, State.DONE):
            raise _Ended

    def _learn(self, made: Round) -> None:
        last = max(made, default=-1)
        while (first := self._read(batches.first_open)) is not None and first <= last:
            self._wait(_POLL_SECONDS)
        positions = sorted(made)
        for start in range(0, len(positions), _CHUNK):
            for result in self._read(
                lambda conn, _, part: results.at(conn, self._run, part), positions[start : start + _CHUNK]
            ):
                self._fuzzer.learn(made[result.position], result)
