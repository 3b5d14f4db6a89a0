"""The commands that add cases to a run. It is loaded only when each source that any of them was given has been read.

Whoever changes these rows holds the lock on their run.
"""

from dataclasses import dataclass
from typing import Any

import msgspec
import sqlalchemy as sa

from apitest.store import runs
from apitest.store.schema import producers
from apitest.store.sql import NOW, record, upsert

_SOURCES_NAMED = 3


@dataclass(frozen=True)
class Producer:
    """One that has not read its sources to the end. With a `problem`, it never will."""

    id: str
    process: str
    owed: list[str]
    last_line: str | None
    seen_at: float
    missed_at: float | None
    problem: str | None

    @property
    def sources(self) -> str:
        more = len(self.owed) - _SOURCES_NAMED
        return ", ".join(name[:200] for name in self.owed[:_SOURCES_NAMED]) + f" and {more:,} more" * (more > 0)


class Account(msgspec.Struct):
    """What a producer found in its sources. Files go by their absolute paths."""

    sources: list[str]
    offered: int = 0
    skipped: int = 0
    files: list[str] = []
    # Each file of a folder that was not read, with its name as the user would type it.
    passed_over: dict[str, str] = {}


def unfinished(conn: sa.Connection, run_id: int) -> list[Producer]:
    statement = sa.select(producers).where(producers.c.run_id == run_id, producers.c.account.is_(None))
    return [record(Producer, row) for row in conn.execute(statement.order_by(producers.c.id))]


def reading(conn: sa.Connection, run_id: int) -> list[Producer]:
    return [producer for producer in unfinished(conn, run_id) if not producer.problem]


def accounts(conn: sa.Connection, run_id: int) -> dict[str, Account]:
    finished = sa.select(producers.c.id, producers.c.account).where(producers.c.account.is_not(None))
    rows = conn.execute(finished.where(producers.c.run_id == run_id))
    return {row.id: msgspec.json.decode(row.account, type=Account) for row in rows}


def passed_over(conn: sa.Connection, run_id: int) -> list[str]:
    """The files of the run's folders that no producer has read. Hidden ones come last."""
    found = accounts(conn, run_id).values()
    read = {path for account in found for path in account.files}
    left = {path: name for account in found for path, name in account.passed_over.items() if path not in read}
    return sorted(left.values(), key=lambda name: (name.startswith(".") or "/." in name, name))


def had_company(conn: sa.Connection, run_id: int, producer_id: str, since: float) -> bool:
    """Whether another has been at work on the run since that time."""
    others = sa.select(producers.c.id).where(producers.c.run_id == run_id, producers.c.id != producer_id)
    at_work = sa.and_(producers.c.account.is_(None), producers.c.problem.is_(None))
    return conn.execute(others.where(sa.or_(at_work, producers.c.seen_at >= since))).first() is not None


def report(conn: sa.Connection, run_id: int, producer_id: str, **values: Any) -> None:
    """A producer's own word. It takes back whatever others have concluded from its silence."""
    fresh = {"seen_at": NOW, "missed_at": None, "problem": None} | values
    statement = upsert(conn, producers).values(id=producer_id, run_id=run_id, **fresh)
    conn.execute(statement.on_conflict_do_update(index_elements=["id"], set_=fresh))


def update(conn: sa.Connection, producer_id: str, **values: Any) -> None:
    conn.execute(sa.update(producers).where(producers.c.id == producer_id).values(**values))


def remove(conn: sa.Connection, producer_id: str) -> None:
    conn.execute(sa.delete(producers).where(producers.c.id == producer_id))


def settle(conn: sa.Connection, run_id: int) -> None:
    """Brings the run in step with its producers: it is loaded, more may come, or its note says what is missing."""
    left = []
    for producer in unfinished(conn, run_id):
        if producer.problem and not producer.owed:
            remove(conn, producer.id)
        else:
            left.append(producer)
    note = None
    if left and all(producer.problem for producer in left):
        note = "; ".join(f"the command that read {each.sources} {each.problem}" for each in left[:_SOURCES_NAMED])
    runs.update(conn, run_id, loaded=not left)
    if runs.by_id(conn, run_id).state in (runs.State.OPEN, runs.State.DONE):
        runs.update(conn, run_id, state=runs.State.OPEN, note=note)
        runs.close_if_drained(conn, run_id)
