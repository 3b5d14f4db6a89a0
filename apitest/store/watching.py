"""What the live pages ask again and again. Each query reads a bounded part of a run, at any size."""

import sqlalchemy as sa

from apitest.store.runs import State
from apitest.store.schema import history, runs, verdicts


def ended_runs(conn: sa.Connection, limit: int, offset: int) -> tuple[list[str], int]:
    """One page of their names, newest first, and how many there are."""
    ended = runs.c.state != State.OPEN
    names = conn.scalars(sa.select(runs.c.name).where(ended).order_by(runs.c.id.desc()).limit(limit).offset(offset))
    return list(names), conn.execute(sa.select(sa.func.count()).where(ended)).scalar_one()


def failures_after(conn: sa.Connection, run_id: int, after: tuple[float, int], limit: int) -> list[tuple[float, int]]:
    """The time and the position of the next failures, in the order in which they were stored."""
    at, position = verdicts.c.finished_at, verdicts.c.position
    # Spelled as the partial index is, or SQLite would not use it.
    ours = sa.select(at, position).where(verdicts.c.run_id == run_id, verdicts.c.fails == sa.literal_column("true"))
    later = ours.where(at >= after[0], sa.or_(at > after[0], position > after[1]))
    return [(row[0], row[1]) for row in conn.execute(later.order_by(at, position).limit(limit))]


def replaced(conn: sa.Connection, run_id: int) -> int:
    """How many of a run's verdicts retests have taken back."""
    return conn.execute(sa.select(sa.func.count()).where(history.c.run_id == run_id)).scalar_one()
