"""Turns a stream of cases into a run: stored once each, and sorted into batches of like memory need."""

import logging
import math
import multiprocessing
import os
import signal
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from apitest import catalog
from apitest.cases.sources import Case, Sources, to_case
from apitest.core import builds
from apitest.core.errors import UsageError
from apitest.core.logs import safe
from apitest.core.options import Options
from apitest.core.processes import die_with_parent
from apitest.core.units import MIB
from apitest.devices import host
from apitest.runs.attendance import Attendance
from apitest.runs.gates import series
from apitest.runs.schedule import Schedule
from apitest.scheduling import estimates
from apitest.scheduling.estimates import Estimate
from apitest.store import batches, peaks, runs
from apitest.store.batches import LIGHT_LIMIT, Batch
from apitest.store.database import Database
from apitest.store.runs import Run, StoredCase

log = logging.getLogger(__name__)

T = TypeVar("T")

# Shorter input is parsed before other processes could have started. More of them would only wait for the database.
_UNAIDED_LINES, _PARSERS = 32_768, 3
_CHUNK_CASES = 8192
_CHUNK_CHARACTERS = 8_000_000
_TINY = 64 * MIB
# The most cases in a batch, by its estimate. A supervisor hands back what does not fit its time.
_BATCH_CASES = {_TINY: 2048, LIGHT_LIMIT: 128}
_HEAVY_BATCH_CASES = 32
# Heavy cases share a batch if their estimates are within a quarter of a doubling.
_CLASSES_PER_DOUBLING = 4
# More than any device, and within a 64-bit column.
_LARGEST = 2**60


class Item(NamedTuple):
    """A case, ready to be stored."""

    id: str
    api: str
    line: str
    problem: str | None
    need: Estimate


def items(cases: Iterable[Case], options: Options) -> Iterator[Item]:
    stream = map(catalog.screened, cases)
    # Parsing a few dozen and then estimating them keeps each step's code in the processor's cache.
    while parsed := list(islice(stream, 64)):
        yield from [
            Item(
                id_,
                api,
                text,
                str(problem) if problem else None,
                estimates.estimate(call, options) if call else Estimate(0),
            )
            for id_, api, text, call, problem in parsed
        ]


def items_of_lines(lines: Iterator[str], options: Options, unaided: int = _UNAIDED_LINES) -> Iterator[Item]:
    """The items of all these lines, in order. Past the first `unaided`, other processes do the parsing."""
    yield from items(map(to_case, islice(lines, unaided)), options)
    chunks = _chunks(lines, len)
    if (first := next(chunks, None)) is None:
        return
    count = min(_PARSERS, host.cores())
    # Not forked, since the writer's thread may hold a lock.
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _become_parser, (os.getpid(),)) as parsers:
        submitted = (parsers.submit(_parse, chunk, options) for chunk in chain([first], chunks))
        ahead = deque(islice(submitted, count))
        while ahead:
            ahead.extend(islice(submitted, 1))
            for id_, api, line, problem, peak, floor, known in ahead.popleft().result():
                yield Item(id_, api, line, problem, Estimate(peak, floor, known))


def _become_parser(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with_parent(parent)


def _parse(lines: list[str], options: Options) -> list[tuple[Any, ...]]:
    # Plain tuples, which pickle several times as fast as named ones.
    return [(*item[:-1], *item.need) for item in items(map(to_case, lines), options)]


def produce(
    database: Database,
    options: Options,
    schedule: Schedule,
    pool: str,
    new: Iterable[Item],
    sources: Sources | None = None,
    **more: Any,
) -> Run:
    """Starts or resumes a run, and adds the cases that it lacks. Workers may begin before it returns.

    `new` are the items of `sources`, if they come from any. `more` are further columns of the run.
    """
    attendance = Attendance(database, sources)
    before, created = start(database, options, schedule, pool, attendance, **more)
    try:
        with attendance.reading():
            offered = _store_all(database, before, new)
        return database.persistently(lambda conn: attendance.finish(conn, offered))
    except KeyboardInterrupt:
        with suppress(UsageError), database.write() as conn:
            if attendance.was_alone(conn):
                runs.end(conn, before.id, runs.State.STOPPED, "it was interrupted")
            attendance.give_up(conn, "was interrupted")
        log.warning("interrupted while reading; the same command with --name %s resumes the run", before.name)
        raise
    except UsageError as error:
        with suppress(UsageError), database.write() as conn:
            if attendance.was_alone(conn) and _undo(conn, before, created, sources):
                attendance.withdraw(conn)
            else:
                attendance.give_up(conn, f"failed ({safe(str(error))})")
        raise


def _undo(conn: sa.Connection, before: Run, created: bool, sources: Sources | None) -> bool:
    """Takes back a command whose input was unreadable, unless that costs a verdict or someone may count on it."""
    now = runs.by_id(conn, before.id)
    if created and now.build is None:  # so no batch was ever granted
        runs.delete(conn, before.id)
        return True
    awaited = sources and (sources.pipes or before.state == runs.State.OPEN)
    if created or awaited or now.cases != before.cases:
        return False
    changed = ("loaded", "state", "note", "pool", "priority", "expect_build", "gate", "deadline_at")
    runs.update(conn, before.id, **{name: getattr(before, name) for name in changed})
    return True


def start(
    database: Database, options: Options, schedule: Schedule, pool: str, by: Attendance | None = None, **more: Any
) -> tuple[Run, bool]:
    """Opens a run for more cases. Gives it as it was before, and whether it is new."""
    with database.write() as conn:
        created = runs.create(conn, schedule.name, options, pool)
        run_id = runs.named(conn, schedule.name).id
        runs.lock(conn, run_id)
        before = runs.by_id(conn, run_id)
        if not created:
            _refuse_other_settings(before, options, schedule, more.get("selection"))
        if name := schedule.series or before.series:
            if (more.get("gate") or {}).get("baseline"):
                raise UsageError(f"the series {name} keeps its own baseline: leave out --baseline, or --series")
            series.join(conn, name, options)
        more |= {
            "pool": pool,
            "series": name,
            "priority": schedule.priority,
            "expect_build": schedule.expect_build or before.expect_build,
        }
        runs.reopen(conn, run_id, deadline=schedule.deadline, loaded=False, **more)
        if by:
            by.join(conn, run_id)
    return before, created


def _refuse_other_settings(run: Run, options: Options, schedule: Schedule, selection: str | None) -> None:
    differences = run.options.differences(options)
    if run.selection != selection:
        differences.append(f"cases: {run.selection or 'all'}, not {selection or 'all'}")
    if schedule.series not in (None, run.series):
        differences.append(f"series: {run.series or 'none'}, not {schedule.series}")
    if run.build and not builds.matches(schedule.expect_build, run.build):
        differences.append(f"build: {run.build}, not {schedule.expect_build}")
    if differences:
        raise UsageError(f"the run {run.name} exists with other settings ({'; '.join(differences)}): give a new --name")


def _store_all(database: Database, run: Run, new: Iterable[Item]) -> int:
    offered = 0
    storing: Future[None] | None = None
    # One chunk is stored while the next is parsed.
    with ThreadPoolExecutor(max_workers=1) as writer:
        for chunk in _chunks(iter(new), lambda item: len(item.line)):
            offered += len(chunk)
            if storing:
                storing.result()
            storing = writer.submit(store, database, run, chunk)
        if storing:
            storing.result()
    return offered


def _chunks(new: Iterator[T], length: Callable[[T], int]) -> Iterator[list[T]]:
    while True:
        chunk, characters = [], 0
        for item in islice(new, _CHUNK_CASES):
            chunk.append(item)
            characters += length(item)
            if characters > _CHUNK_CHARACTERS:
                break
        if not chunk:
            return
        yield chunk


def store(database: Database, run: Run, chunk: list[Item]) -> None:
    def write(conn: sa.Connection) -> None:
        first = runs.reserve_positions(conn, run.id, len(chunk))
        rows = [
            StoredCase(run.id, at, id_, api, line, problem, min(need.peak, _LARGEST), min(need.floor, _LARGEST))
            for at, (id_, api, line, problem, need) in enumerate(chunk, first)
        ]
        added = runs.add_cases(conn, rows)
        queue(conn, run, added)
        runs.count_cases(conn, run.id, len(added), sum(not chunk[case.position - first].need.known for case in added))

    database.persistently(write)


def queue(conn: sa.Connection, run: Run, cases: Sequence[StoredCase]) -> None:
    """Puts cases that have no verdict, and are in no batch, at the back of their run."""
    if run.options.workload is not None:
        batches.add(conn, [Batch(run.id, [case.position], case.estimate, case.floor) for case in cases])
        return
    classes: dict[int, list[StoredCase]] = defaultdict(list)
    for case in peaks.corrected(conn, run.options, cases):
        classes[_TINY if case.estimate <= _TINY else _size_class(case.estimate)].append(case)
    new = []
    for ceiling, members in sorted(classes.items()):
        size = _BATCH_CASES.get(ceiling, _HEAVY_BATCH_CASES)
        for start in range(0, len(members), size):
            part = members[start : start + size]
            need, floor = max(case.estimate for case in part), min(case.floor for case in part)
            new.append(Batch(run.id, [case.position for case in part], need, floor))
    batches.add(conn, new)


def _size_class(estimate: int) -> int:
    if estimate <= LIGHT_LIMIT:
        return LIGHT_LIMIT
    return math.ceil(2 ** (math.ceil(math.log2(estimate) * _CLASSES_PER_DOUBLING) / _CLASSES_PER_DOUBLING))
