"""Reads finished cases back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import msgspec
import sqlalchemy as sa

from apitest.store.database import Database
from apitest.store.runs import Run
from apitest.store.schema import cases, verdicts

_PAGE = 5000


@dataclass(frozen=True, slots=True)
class Result:
    """One finished case. All fields but `position` are those of `results --format jsonl`."""

    id: str
    case: str
    api: str
    verdict: str
    stage: str
    message: str
    seconds: float
    flaky: bool
    fails: bool
    group: str | None
    build: str | None
    device: str
    details: dict[str, Any]
    output: str
    position: int


@dataclass(frozen=True)
class Filter:
    verdicts: Sequence[str] = ()
    apis: Sequence[str] = ()
    group: str | None = None
    device: str | None = None
    flaky: bool = False
    failing: bool = False

    def conditions(self) -> Iterator[sa.ColumnElement[bool]]:
        if self.verdicts:
            yield verdicts.c.verdict.in_(self.verdicts)
        if self.group:
            yield verdicts.c.group_id == self.group
        if self.device:
            yield verdicts.c.device.startswith(self.device, autoescape=True)
        if self.flaky:
            yield verdicts.c.flaky.is_not(None)
        if self.failing:
            yield _FAILS

    def admits(self, api: str) -> bool:
        return not self.apis or any(fnmatchcase(api, pattern) for pattern in self.apis)


# Spelled as the partial index is, or SQLite would not use it.
_FAILS = verdicts.c.fails == sa.literal_column("true")
_JOINED = sa.select(verdicts, cases.c.id, cases.c.line, cases.c.api).join_from(
    verdicts, cases, sa.and_(cases.c.run_id == verdicts.c.run_id, cases.c.position == verdicts.c.position)
)


def _result(run: Run, row: sa.Row[Any]) -> Result:
    return Result(
        id=row.id,
        case=row.line,
        api=row.api,
        verdict=row.verdict,
        stage=row.stage,
        message=row.message,
        seconds=row.seconds,
        flaky=row.flaky is not None,
        fails=row.fails,
        group=row.group_id,
        build=run.build,
        device=row.device,
        details=msgspec.json.decode(row.details) if row.details else {},
        output=row.output or "",
        position=row.position,
    )


def read(database: Database, run: Run, chosen: Filter = Filter()) -> Iterator[Result]:
    """In the order of the input. Each page is its own query, so a slow reader holds nothing open."""
    statement = _JOINED.where(verdicts.c.run_id == run.id, *chosen.conditions()).order_by(verdicts.c.position)
    with database.read() as conn:
        last = conn.scalar(sa.select(sa.func.max(verdicts.c.position)).where(verdicts.c.run_id == run.id))
    for start in range(0, 0 if last is None else last + 1, _PAGE):
        page = [table.c.position.between(start, start + _PAGE - 1) for table in (verdicts, cases)]
        with database.read() as conn:
            rows = conn.execute(statement.where(*page)).all()
        yield from (_result(run, row) for row in rows if chosen.admits(row.api))


def failures_since(conn: sa.Connection, run: Run, since: float, limit: int) -> list[Result]:
    """The latest failures that were stored after a time, oldest first."""
    statement = _JOINED.where(verdicts.c.run_id == run.id, _FAILS, verdicts.c.finished_at > since)
    rows = conn.execute(statement.order_by(verdicts.c.finished_at.desc()).limit(limit)).all()
    return [_result(run, row) for row in reversed(rows)]


def latest_before(conn: sa.Connection, run: Run, position: int) -> Result | None:
    statement = _JOINED.where(verdicts.c.run_id == run.id, verdicts.c.position < position)
    row = conn.execute(statement.order_by(verdicts.c.position.desc()).limit(1)).first()
    return _result(run, row) if row else None
