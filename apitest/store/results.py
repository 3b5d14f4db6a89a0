"""Reads finished cases back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import sqlalchemy as sa

from apitest.core.globs import Globs
from apitest.core.results import Result
from apitest.store.database import Database
from apitest.store.runs import Run, by_id
from apitest.store.schema import cases, history, verdicts
from apitest.store.sql import among

_PAGE = 5000


@dataclass(frozen=True)
class Filter:
    verdicts: Sequence[str] = ()
    apis: Sequence[str] = ()
    # One id, or several with commas between them.
    group: str | None = None
    devices: Sequence[str] = ()
    flaky: bool = False
    failing: bool = False
    # Only cases that are in a group, which are all but the plain passes.
    grouped: bool = False

    def conditions(self, table: sa.Table) -> Iterator[sa.ColumnElement[bool]]:
        if self.verdicts:
            yield table.c.verdict.in_(self.verdicts)
        if self.group is not None:
            yield table.c.group_id.in_(self.group.split(","))
        if self.devices:
            yield sa.or_(*(table.c.device.startswith(start, autoescape=True) for start in self.devices))
        if self.flaky:
            yield table.c.flaky.is_not(None)
        if self.failing:
            # Not spelled as the index of failures is: each page would walk all of that.
            yield table.c.fails.is_(True)
        if self.grouped:
            yield table.c.group_id.is_not(None)


def _joined(table: sa.Table, run: Run) -> sa.Select[Any]:
    judged = ("verdict", "stage", "message", "seconds", "flaky", "fails", "group_id", "device", "details", "output")
    columns = (cases.c.id, cases.c.line, cases.c.api, *table.c[judged], cases.c.position, cases.c.floor)
    same_case = sa.and_(cases.c.run_id == table.c.run_id, cases.c.position == table.c.position)
    return sa.select(*columns).join_from(table, cases, same_case).where(table.c.run_id == run.id)


def _results(run: Run, rows: Iterable[Sequence[Any]]) -> list[Result]:
    decode, build = msgspec.json.decode, run.build
    return [
        Result(id_, line, api, verdict, stage, message, seconds, flaky is not None, fails, group, build, device,
               decode(details) if details else {}, output or "", at, size)
        for id_, line, api, verdict, stage, message, seconds, flaky, fails, group, device, details, output, at, size
        in rows
    ]  # fmt: skip


def read(database: Database, run: Run, chosen: Filter = Filter(), replaced: bool = False) -> Iterator[Result]:
    """In the order of the input. With `replaced`, the verdicts that retests replaced, oldest first.

    Each page is its own query, so a slow reader holds nothing open.
    """
    table = history if replaced else verdicts
    statement = _joined(table, run).where(*chosen.conditions(table)).order_by(table.c.position)
    if replaced:
        statement = statement.order_by(history.c.id)
    apis = Globs(chosen.apis)
    with database.read() as conn:
        last = conn.scalar(sa.select(sa.func.max(table.c.position)).where(table.c.run_id == run.id))
    for start in range(0, 0 if last is None else last + 1, _PAGE):
        page = [each.c.position.between(start, start + _PAGE - 1) for each in (table, cases)]
        with database.read() as conn:
            rows: Sequence[Sequence[Any]] = conn.execute(statement.where(*page)).all()
        yield from _results(run, [row for row in rows if apis.match(row[2])] if apis else rows)
    with database.read() as conn:
        by_id(conn, run.id)  # or a run that was deleted meanwhile would pass for a short one


def failures_since(conn: sa.Connection, run: Run, since: float, limit: int) -> list[Result]:
    """The latest failures that were stored after a time, oldest first."""
    # Spelled as the partial index is, or SQLite would not use it.
    failing = verdicts.c.fails == sa.literal_column("true")
    statement = _joined(verdicts, run).where(failing, verdicts.c.finished_at > since)
    return _results(run, conn.execute(statement.order_by(verdicts.c.finished_at.desc()).limit(limit)))[::-1]


def positions_since(conn: sa.Connection, run: Run, since: float) -> list[int]:
    """Of the verdicts that were stored after a time, in rising order."""
    recent = sa.select(verdicts.c.position).where(verdicts.c.run_id == run.id, verdicts.c.finished_at > since)
    return list(conn.scalars(recent.order_by(verdicts.c.position)))


def at(conn: sa.Connection, run: Run, positions: Sequence[int]) -> list[Result]:
    statement = _joined(verdicts, run).where(among(conn, verdicts.c.position, positions))
    return _results(run, conn.execute(statement.order_by(verdicts.c.position)))


def latest_before(conn: sa.Connection, run: Run, position: int) -> Result | None:
    statement = _joined(verdicts, run).where(verdicts.c.position < position)
    return next(iter(_results(run, conn.execute(statement.order_by(verdicts.c.position.desc()).limit(1)))), None)


def unfinished_ids(conn: sa.Connection, run: Run) -> list[str]:
    judged = sa.exists().where(verdicts.c.run_id == run.id, verdicts.c.position == cases.c.position)
    return list(conn.scalars(sa.select(cases.c.id).where(cases.c.run_id == run.id, ~judged)))


def with_id(conn: sa.Connection, run: Run, start: str, limit: int) -> list[Result]:
    """The finished cases whose id starts so."""
    # A range, which the index serves. Ids are hexadecimal.
    statement = _joined(verdicts, run).where(cases.c.id >= start, cases.c.id < f"{start}g")
    return _results(run, conn.execute(statement.order_by(cases.c.id).limit(limit)))


def groups_from(conn: sa.Connection, run_id: int, position: int) -> set[str]:
    """Of the verdicts at this position or after it."""
    later = sa.select(verdicts.c.group_id).where(verdicts.c.run_id == run_id, verdicts.c.position >= position)
    return set(conn.scalars(later.where(verdicts.c.group_id.is_not(None)).distinct()))
