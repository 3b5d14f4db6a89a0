"""The few things that Postgres and SQLite spell differently."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles

T = TypeVar("T")


class Now(sa.FunctionElement[float]):
    """The database's clock, the only one that every host shares."""

    type = sa.Double()
    inherit_cache = True


@compiles(Now, "postgresql")
def _postgres_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


NOW = Now()


def now(conn: sa.Connection) -> float:
    return conn.execute(sa.select(NOW)).scalar_one()


def is_postgres(conn: sa.Connection) -> bool:
    return conn.dialect.name == "postgresql"


def upsert(conn: sa.Connection, table: sa.Table) -> Any:
    """An insert that has `on_conflict_do_...`."""
    if is_postgres(conn):
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)
    from sqlalchemy.dialects import sqlite

    return sqlite.insert(table)


def among(conn: sa.Connection, column: sa.ColumnElement[int], values: Sequence[int]) -> sa.ColumnElement[bool]:
    """`column IN values` as one parameter, with bounds that keep any plan within a short range."""
    listed = msgspec.json.encode(values).decode()
    if is_postgres(conn):
        # Untyped, so that it is read once, as an array. A cast from text would be repeated for each row.
        array = sa.literal(f"{{{listed[1:-1]}}}", sa.types.NullType())
        member = column == sa.any_(sa.cast(array, sa.ARRAY(sa.Integer)))
    else:
        member = column.in_(sa.select(sa.func.json_each(listed).table_valued("value").c.value))
    return sa.and_(column.between(min(values), max(values)), member)


def at_positions(conn: sa.Connection, table: sa.Table, run_id: int, positions: Sequence[int]) -> sa.ColumnElement[bool]:
    return sa.and_(table.c.run_id == run_id, among(conn, table.c.position, positions))


def bulk_insert(
    conn: sa.Connection, table: sa.Table, rows: Iterable[Sequence[Any]], *, skip_conflicts: bool = False
) -> int:
    """Inserts rows that have every column, in the table's order, the quickest way. Returns their number."""
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    conflict = " ON CONFLICT DO NOTHING" if skip_conflicts else ""
    if not is_postgres(conn):
        marks = ", ".join("?" * len(table.columns))
        statement = f"INSERT INTO {table.name} ({names}) VALUES ({marks}){conflict}"
        return conn.exec_driver_sql(statement, list(rows)).rowcount
    if not skip_conflicts:
        return _copy(conn, f"{table.name} ({names})", rows)
    conn.exec_driver_sql(f"CREATE TEMPORARY TABLE incoming (LIKE {table.name}) ON COMMIT DROP")
    _copy(conn, f"incoming ({names})", rows)
    return conn.exec_driver_sql(
        f"INSERT INTO {table.name} SELECT * FROM incoming{conflict}", execution_options={"preserve_rowcount": True}
    ).rowcount


def _copy(conn: sa.Connection, target: str, rows: Iterable[Sequence[Any]]) -> int:
    import psycopg

    driver: Any = conn.connection.driver_connection
    try:
        with driver.cursor() as cursor:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return cursor.rowcount
    except psycopg.Error as error:
        # COPY goes round SQLAlchemy, but callers should meet one family of errors.
        if driver.broken:
            conn.invalidate()
        raise sa.exc.DBAPIError.instance("COPY", None, error, psycopg.Error, False, driver.broken) from error


def record(kind: type[T], row: sa.Row[*tuple[Any, ...]], **more: Any) -> T:
    """A dataclass, filled from the columns of a row that have its fields' names."""
    names = (field.name for field in fields(kind))  # type: ignore[arg-type]
    return kind(**{name: row._mapping[name] for name in names if name not in more}, **more)
