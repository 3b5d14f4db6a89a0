"""A sample of when a run's verdicts were stored, which costs the same at any size."""

from typing import NamedTuple

import sqlalchemy as sa

from apitest.store.schema import verdicts

SAMPLE = 1000


class Finish(NamedTuple):
    at: float
    # The case's own time.
    seconds: float


def sample(conn: sa.Connection, run_id: int) -> list[Finish]:
    """Oldest first. It is spread over all positions, since heavy, deferred and retested cases finish out of order."""
    ours = verdicts.c.run_id == run_id
    last = conn.scalar(sa.select(verdicts.c.position).where(ours).order_by(verdicts.c.position.desc()).limit(1))
    if last is None:
        return []
    stride = last // SAMPLE + 1
    steps = sa.select(sa.literal_column("0", sa.Integer).label("number")).cte(recursive=True)
    steps = steps.union_all(sa.select(steps.c.number + 1).where(steps.c.number < last // stride))
    # Uneven, by the golden ratio, or in a file that repeats a pattern it might meet only one kind of line.
    position = steps.c.number * stride + (steps.c.number * 618 % 1000) * stride // 1000
    # One look-up for each position. Given a list or a join, either database may choose to walk the whole run.
    at, seconds = (
        sa.select(column).where(ours, verdicts.c.position == position).correlate(steps).scalar_subquery()
        for column in (verdicts.c.finished_at, verdicts.c.seconds)
    )
    rows = conn.execute(sa.select(at, seconds).select_from(steps))
    return sorted(Finish._make(row) for row in rows if row[0] is not None)
