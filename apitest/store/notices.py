"""The webhook's calls that have not been answered yet, oldest first."""

from typing import Any

import sqlalchemy as sa

from apitest.store.bug_schema import notices
from apitest.store.sql import NOW

_KEPT_SECONDS = 3 * 86400


def add(conn: sa.Connection, body: dict[str, Any]) -> None:
    conn.execute(sa.delete(notices).where(notices.c.created_at < NOW - _KEPT_SECONDS))
    conn.execute(sa.insert(notices).values(body=body, created_at=NOW, due_at=0))


def waiting(conn: sa.Connection) -> bool:
    return conn.execute(sa.select(notices.c.id).limit(1)).first() is not None


def claim(conn: sa.Connection, seconds: float) -> tuple[int, dict[str, Any]] | None:
    """The oldest, unless another process is sending it. That one then sends the rest too, so they stay in order."""
    oldest = sa.select(sa.func.min(notices.c.id)).where(notices.c.created_at >= NOW - _KEPT_SECONDS)
    statement = sa.update(notices).where(notices.c.id == oldest.scalar_subquery(), notices.c.due_at <= NOW)
    row = conn.execute(statement.values(due_at=NOW + seconds).returning(notices.c.id, notices.c.body)).first()
    return (row.id, row.body) if row else None


def release(conn: sa.Connection, notice_id: int) -> None:
    conn.execute(sa.update(notices).where(notices.c.id == notice_id).values(due_at=0))


def remove(conn: sa.Connection, notice_id: int) -> None:
    conn.execute(sa.delete(notices).where(notices.c.id == notice_id))
