"""A sample of when a run's verdicts were stored, which costs the same at any size."""

from typing import NamedTuple

import sqlalchemy as sa

from apitest.store.schema import verdicts
from apitest.store.sql import among

SAMPLE = 1000
_GOLDEN = 0.6180339887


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
    # Uneven, or in a file that repeats a pattern it might meet only one kind of line.
    positions = [step * stride + int(step * _GOLDEN % 1 * stride) for step in range(last // stride + 1)]
    chosen = sa.select(verdicts.c.finished_at, verdicts.c.seconds).where(
        ours, among(conn, verdicts.c.position, positions)
    )
    return sorted(map(Finish._make, conn.execute(chosen)))
