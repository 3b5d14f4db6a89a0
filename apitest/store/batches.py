"""The queue of work that is left."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from apitest.core.units import MIB
from apitest.store.schema import batches, runs
from apitest.store.sql import record

# Above this estimate a batch waits in its run's heavy lane.
LIGHT_LIMIT = 512 * MIB
# How far admission looks past heavy batches that other programs keep off a device.
_LOOK_AHEAD = 8
_WAITING = sa.and_(batches.c.lease_id.is_(None), batches.c.parked.is_(None))


@dataclass(frozen=True)
class Batch:
    run_id: int
    positions: list[int]
    estimate: int
    floor: int = 0
    # It ran out of memory before, so it gets all that a device can give.
    alone: bool = False
    # Even that was too little, so it gets the host's memory too, for all that a side is not working on.
    last_try: bool = False
    # Its cases are slow, so that it is worth spreading over slots however short it is.
    slow: bool = False
    # Its API kept crashing or hanging, and it has been sent to the back once.
    demoted: bool = False
    kills: int = 0
    parked: str | None = None
    id: int | None = None

    @property
    def outgrew(self) -> bool:
        """Whether its cases have run out of memory before."""
        return self.alone or self.last_try

    @property
    def heavy(self) -> bool:
        return self.outgrew or self.estimate > LIGHT_LIMIT


def _columns(batch: Batch) -> dict[str, Any]:
    values = {name: value for name, value in vars(batch).items() if name != "id"}
    return values | {"size": len(batch.positions), "heavy": batch.heavy}


def add(conn: sa.Connection, new: Sequence[Batch]) -> None:
    """Puts batches at the back of their runs."""
    if new:
        conn.execute(sa.insert(batches), [_columns(batch) for batch in new])


def rewrite(conn: sa.Connection, batch: Batch) -> None:
    """Stores a changed batch in its old place, or deletes it if it is empty."""
    if batch.positions:
        conn.execute(sa.update(batches).where(batches.c.id == batch.id).values(_columns(batch)))
    else:
        conn.execute(sa.delete(batches).where(batches.c.id == batch.id))


def split(conn: sa.Connection, batch: Batch, size: int) -> Batch:
    """Cuts a batch down to `size` cases; the others become a batch of their own."""
    if len(batch.positions) <= size:
        return batch
    head = replace(batch, positions=batch.positions[:size])
    rewrite(conn, head)
    add(conn, [replace(batch, positions=batch.positions[size:])])
    return head


def next_in_lane(conn: sa.Connection, run_id: int, heavy: bool) -> list[Batch]:
    """The batches that a lane may give next, oldest first, locked against other devices' passes."""
    free = sa.select(batches).where(batches.c.run_id == run_id, batches.c.heavy == heavy, _WAITING)
    free = free.with_for_update(skip_locked=True)
    # A last try keeps all others off a device, so they come first.
    rows = conn.execute(free.order_by(batches.c.last_try, batches.c.id).limit(_LOOK_AHEAD if heavy else 1)).all()
    if len(rows) == _LOOK_AHEAD:
        rows = [*rows, *conn.execute(free.order_by(batches.c.estimate).limit(1))]
    return [record(Batch, row) for row in rows]


def next_in_sequence(conn: sa.Connection, run_id: int) -> list[Batch]:
    """The first batch of a run whose cases must follow each other, unless it is running or parked."""
    # By position, since a case that is set aside gets a new batch.
    first = sa.select(batches.c.id).where(batches.c.run_id == run_id).order_by(batches.c.positions[0].as_integer())
    free = sa.select(batches).where(batches.c.id == first.limit(1).scalar_subquery(), _WAITING)
    return [record(Batch, row) for row in conn.execute(free.with_for_update(skip_locked=True))]


def park_all(conn: sa.Connection, run_id: int, why: str) -> None:
    conn.execute(sa.update(batches).where(batches.c.run_id == run_id, batches.c.parked.is_(None)).values(parked=why))


def of_lease(conn: sa.Connection, lease_id: int) -> Batch:
    return record(Batch, conn.execute(sa.select(batches).where(batches.c.lease_id == lease_id)).one())


def parked(conn: sa.Connection, run_id: int) -> dict[str, int]:
    """How many cases are left unfinished, by cause."""
    statement = sa.select(batches.c.parked, sa.func.sum(batches.c.size)).group_by(batches.c.parked)
    rows = conn.execute(statement.where(batches.c.run_id == run_id, batches.c.parked.is_not(None)))
    return {cause: int(count) for cause, count in rows}


def first_open(conn: sa.Connection, run_id: int) -> int | None:
    """The least position in a batch that is running or will run."""
    left = conn.scalars(sa.select(batches.c.positions).where(batches.c.run_id == run_id, batches.c.parked.is_(None)))
    return min(map(min, left), default=None)


def any_open(conn: sa.Connection, run_id: int) -> bool:
    return bool(conn.scalar(sa.select(sa.exists().where(batches.c.run_id == run_id, batches.c.parked.is_(None)))))


def waiting_by_pool(conn: sa.Connection) -> dict[str, int]:
    """How many batches of open runs have no lease."""
    statement = sa.select(runs.c.pool, sa.func.count()).join_from(runs, batches).group_by(runs.c.pool)
    return {row.pool: row[1] for row in conn.execute(statement.where(runs.c.state == "open", _WAITING))}
