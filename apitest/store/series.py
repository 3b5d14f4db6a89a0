"""Series of runs, and the accepted state of each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from apitest.core.errors import UsageError
from apitest.store.bug_schema import series, series_cases
from apitest.store.database import Database
from apitest.store.schema import runs
from apitest.store.sql import bulk_insert, record, upsert

_PAGE = 20_000


@dataclass(frozen=True)
class Series:
    name: str
    # Those that its accepted state was judged under.
    settings: dict[str, Any]
    # 0 until a complete run has given it an accepted state.
    version: int
    # How many of its runs are stored.
    runs: int


class Accepted(NamedTuple):
    case_id: str
    verdict: str
    fails: bool
    group: str | None


_RUNS = sa.select(sa.func.count()).where(runs.c.series == series.c.name).scalar_subquery().label("runs")


def listed(conn: sa.Connection) -> list[Series]:
    return [record(Series, row) for row in conn.execute(sa.select(series, _RUNS).order_by(series.c.name))]


def find(conn: sa.Connection, name: str) -> Series | None:
    row = conn.execute(sa.select(series, _RUNS).where(series.c.name == name)).first()
    return record(Series, row) if row else None


def named(conn: sa.Connection, name: str) -> Series:
    if name.isprintable() and (found := find(conn, name)):
        return found
    names = ", ".join(each.name for each in listed(conn))
    advice = f"there are {names}" if names else "`apitest run --series NAME` starts one"
    raise UsageError(f"there is no series named {name[:120]!r}; {advice}")


def create(conn: sa.Connection, name: str) -> None:
    conn.execute(upsert(conn, series).values(name=name, settings={}, version=0).on_conflict_do_nothing())


def accepted(database: Database, name: str, version: int) -> Iterator[Accepted]:
    """The state as it was at a version. Each page is its own query, since a version never changes."""
    column = series_cases.c
    statement = sa.select(*column["case_id", "verdict", "fails", "group_id"]).limit(_PAGE)
    statement = statement.where(column.series == name, column.version <= version)
    after = ""
    while True:
        with database.read() as conn:
            rows = conn.execute(statement.where(column.case_id > after).order_by(column.case_id, column.version)).all()
        if len(rows) < _PAGE:
            yield from {row[0]: Accepted(*row) for row in rows}.values()
            return
        # The last case may have more versions on the next page.
        *whole, _ = {row[0]: Accepted(*row) for row in rows}.values()
        yield from whole
        after = whole[-1].case_id


def add_version(
    conn: sa.Connection, name: str, version: int, settings: dict[str, Any], changes: Iterable[Accepted]
) -> None:
    bulk_insert(conn, series_cases, ((name, each.case_id, version, *each[1:]) for each in changes))
    conn.execute(sa.update(series).where(series.c.name == name).values(version=version, settings=settings))
