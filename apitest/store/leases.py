"""Leases: granted by admission, claimed by one supervisor, renewed, and ended or expired."""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import sqlalchemy as sa

from apitest.devices.model import CPU, kind_of
from apitest.store import batches as batch_queries
from apitest.store import fleet
from apitest.store import runs as run_queries
from apitest.store.batches import Batch
from apitest.store.fleet import Worker
from apitest.store.runs import Run, State
from apitest.store.schema import batches, devices, holdings, leases, reaper, runs, workers
from apitest.store.sql import NOW, record

_AT_WORK = sa.and_(leases.c.token.is_not(None), leases.c.expires_at > NOW)


class LeaseLost(Exception):
    """The lease expired or was ended. Its batch is another's by now."""


@dataclass(frozen=True)
class Holding:
    """What one lease holds of one device. `leads` is whether that is the device whose slot it uses."""

    lease_id: int
    device_id: str
    run_id: int | None
    pool: str
    leads: bool
    heavy: bool
    alone: bool
    promised: int
    taken: int = 0
    peak: int = 0
    retired: str | None = None
    # Whether a supervisor has claimed the lease, and keeps renewing it.
    at_work: bool = False


@dataclass(frozen=True)
class Lease:
    """A claimed lease, with all that its supervisor needs."""

    id: int
    token: int
    device_id: str
    alone: bool
    whole: bool
    largest_device: int
    promised: dict[str, int]
    run: Run
    batch: Batch

    @property
    def memory(self) -> int:
        return self.promised[self.device_id]


@dataclass(frozen=True)
class Grant:
    """A lease that nobody has claimed yet."""

    id: int
    pool: str
    device_id: str
    run_name: str
    size: int
    # None for a workload, whose downloads have no limit.
    timeout: float | None


@dataclass(frozen=True)
class Renewal:
    # The number of the last write that was stored, by which a repeated one is known.
    writes: int
    wanted: bool
    now: float


def read_holdings(conn: sa.Connection, device_ids: Collection[str] | None = None) -> list[Holding]:
    facts = (
        leases.c.run_id,
        leases.c.pool,
        leases.c.heavy,
        leases.c.alone,
        leases.c.retired,
        _AT_WORK.label("at_work"),
    )
    statement = sa.select(holdings, *facts, (leases.c.device_id == holdings.c.device_id).label("leads")).join(leases)
    if device_ids is not None:
        statement = statement.where(holdings.c.device_id.in_(device_ids))
    return [record(Holding, row) for row in conn.execute(statement)]


def grant(conn: sa.Connection, batch: Batch, promised: Mapping[str, int], period: float, **values: Any) -> int:
    statement = sa.insert(leases).values(run_id=batch.run_id, heavy=batch.heavy, expires_at=NOW + period, **values)
    lease_id: int = conn.execute(statement.returning(leases.c.id)).scalar_one()
    rows = [{"lease_id": lease_id, "device_id": device, "promised": size} for device, size in promised.items()]
    conn.execute(sa.insert(holdings), rows)
    conn.execute(sa.update(batches).where(batches.c.id == batch.id).values(lease_id=lease_id))
    return lease_id


def unclaimed(conn: sa.Connection, pool: str, device_id: str) -> list[int]:
    statement = sa.select(leases.c.id).where(leases.c.pool == pool, leases.c.device_id == device_id)
    return list(conn.scalars(statement.where(leases.c.token.is_(None)).order_by(leases.c.id)))


def take_for_publishing(conn: sa.Connection, again_after: float, device_id: str | None = None) -> list[Grant]:
    """The grants that were never published, or too long ago. They count as published from now."""
    due = sa.or_(leases.c.published_at.is_(None), leases.c.published_at < NOW - again_after)
    facts = (runs.c.name.label("run_name"), runs.c.options, batches.c.size)
    statement = sa.select(leases.c.id, leases.c.pool, leases.c.device_id, *facts).join_from(leases, runs)
    statement = statement.join(batches, batches.c.lease_id == leases.c.id).where(leases.c.token.is_(None), due)
    if device_id is not None:
        statement = statement.where(leases.c.device_id == device_id)
    rows = conn.execute(statement.with_for_update(of=leases, skip_locked=True)).all()
    if rows:
        conn.execute(sa.update(leases).where(leases.c.id.in_([row.id for row in rows])).values(published_at=NOW))
    return [record(Grant, row, timeout=None if row.options.get("workload") else row.options["timeout"]) for row in rows]


def claim(conn: sa.Connection, lease_id: int, worker: Worker, period: float) -> Lease | None:
    """One compare-and-set issues the token, so of a message that arrives twice only the first gets a lease."""
    token = secrets.randbits(63)
    known = sa.exists().where(workers.c.id == worker.id, ~workers.c.stopping)
    ours = sa.and_(leases.c.id == lease_id, leases.c.device_id == worker.device_id, leases.c.pool == worker.pool)
    statement = sa.update(leases).where(ours, leases.c.token.is_(None), known)
    statement = statement.values(token=token, worker_id=worker.id, expires_at=NOW + period, graced=False)
    row = conn.execute(statement.returning(leases)).first()
    if row is None:
        return None
    fleet.clear_note(conn, worker.id)
    run = run_queries.by_id(conn, row.run_id)
    if run.build != worker.build or run.state != State.OPEN:
        release(conn, lease_id)
        return None
    held = conn.execute(sa.select(holdings).where(holdings.c.lease_id == lease_id))
    promised = {holding.device_id: holding.promised for holding in held}
    return record(Lease, row, promised=promised, run=run, batch=batch_queries.of_lease(conn, lease_id))


def renew(conn: sa.Connection, lease: Lease, period: float) -> Renewal:
    """Extends a lease, and locks it for the rest of the transaction."""
    statement = sa.update(leases).where(leases.c.id == lease.id, leases.c.token == lease.token)
    statement = statement.values(expires_at=NOW + period, graced=False)
    row = conn.execute(statement.returning(leases.c.writes, leases.c.worker_id)).first()
    if row is None:
        raise LeaseLost
    wanted = sa.and_(
        sa.exists().where(runs.c.id == lease.run.id, runs.c.state == State.OPEN),
        sa.exists().where(workers.c.id == row.worker_id, ~workers.c.stopping),
    )
    answer = conn.execute(sa.select(wanted, NOW)).one()
    return Renewal(row.writes, bool(answer[0]), answer[1])


def note_write(conn: sa.Connection, lease: Lease, number: int, progress: dict[str, Any] | None) -> None:
    shown = None if progress is None else msgspec.json.encode(progress).decode()
    conn.execute(sa.update(leases).where(leases.c.id == lease.id).values(writes=number, progress=shown))


def note_use(conn: sa.Connection, lease: Lease, taken: int, peak: int) -> None:
    ours = sa.and_(holdings.c.lease_id == lease.id, holdings.c.device_id == lease.device_id)
    conn.execute(sa.update(holdings).where(ours).values(taken=taken, peak=peak))


def note_host_use(conn: sa.Connection, lease: Lease, taken: int) -> None:
    """For a lease on a GPU. Unreported, what it takes of its host would count both as promised and as in use."""
    hosts = [name for name in lease.promised if kind_of(name) == CPU]
    ours = sa.and_(holdings.c.lease_id == lease.id, holdings.c.device_id.in_(hosts))
    conn.execute(sa.update(holdings).where(ours).values(taken=taken))


def release(conn: sa.Connection, lease_id: int) -> None:
    conn.execute(sa.delete(leases).where(leases.c.id == lease_id))


def retire(conn: sa.Connection, lease: Lease, why: str, keep_memory: bool) -> None:
    """Frees a lease's batch, but keeps its slot, and perhaps its memory, out of use."""
    conn.execute(sa.update(batches).where(batches.c.lease_id == lease.id).values(lease_id=None))
    conn.execute(sa.update(leases).where(leases.c.id == lease.id).values(run_id=None, alone=False, retired=why))
    if not keep_memory:
        conn.execute(sa.update(holdings).where(holdings.c.lease_id == lease.id).values(promised=0, taken=0, peak=0))


def expire(conn: sa.Connection, period: float) -> int:
    """Ends the leases that were not renewed in time, and returns their number."""
    watch = conn.execute(sa.select(NOW - reaper.c.seen_at).with_for_update(skip_locked=True)).first()
    if watch is None:
        return 0
    conn.execute(sa.update(reaper).values(seen_at=NOW))
    # A lease that is locked is being renewed right now.
    ids = sa.select(leases.c.id).with_for_update(skip_locked=True)
    if watch[0] > period / 2:
        # Only once, or nothing would ever expire under a controller that is always slow.
        spared = sa.update(leases).where(leases.c.id.in_(ids), ~leases.c.graced)
        conn.execute(spared.values(expires_at=NOW + period, graced=True))
    served = sa.exists().where(workers.c.id == leases.c.worker_id, workers.c.seen_at > NOW - period)
    late = ids.where(leases.c.expires_at < NOW, sa.or_(leases.c.retired.is_(None), ~served))
    ended = conn.execute(sa.delete(leases).where(leases.c.id.in_(late.correlate(None))).returning(leases)).all()
    # Paused, or the same batch would go straight back to them.
    for pool, device_id, worker_id in {(row.pool, row.device_id, row.worker_id) for row in ended}:
        fleet.pause_after_expiry(conn, pool, device_id, worker_id, period / 2)
    for run_id in {row.run_id for row in ended if row.run_id and row.token is not None}:
        run_queries.note_lost_lease(conn, run_id)
    return len(ended)


@dataclass(frozen=True)
class Activity:
    device_id: str
    progress: dict[str, Any] | None


def activity(conn: sa.Connection, run_id: int) -> list[Activity]:
    """The batches of a run that a supervisor works on now. A grant that nobody has claimed is no work."""
    statement = sa.select(leases.c.device_id, leases.c.progress).join_from(leases, batches)
    rows = conn.execute(statement.where(leases.c.run_id == run_id, _AT_WORK).order_by(leases.c.id))
    return [record(Activity, row, progress=row.progress and msgspec.json.decode(row.progress)) for row in rows]


def devices_with_room(conn: sa.Connection, period: float) -> list[str]:
    """The devices where a pool with an open run has a free slot."""
    here = sa.and_(leases.c.device_id == workers.c.device_id, leases.c.pool == workers.c.pool)
    used = sa.select(sa.func.count()).select_from(leases).where(here).scalar_subquery()
    wanted = sa.exists().where(runs.c.pool == workers.c.pool, runs.c.state == State.OPEN)
    statement = sa.select(workers.c.device_id).join(devices).where(workers.c.seen_at > NOW - period, wanted)
    statement = statement.group_by(workers.c.device_id, workers.c.pool).having(sa.func.sum(workers.c.slots) > used)
    return sorted(set(conn.scalars(statement)))


def seconds_since_expiry_check(conn: sa.Connection) -> float:
    return conn.execute(sa.select(NOW - reaper.c.seen_at)).scalar_one()
