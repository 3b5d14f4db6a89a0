"""Devices, and the workers that serve them."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from apitest.devices.model import Sample
from apitest.store.schema import devices, leases, workers
from apitest.store.sql import NOW, record, upsert

# A host is paused after this many outside kills, each within the window of the one before.
_KILLS_TO_PAUSE = 4
_KILL_WINDOW = 30.0
_PAUSE_SECONDS = 10.0
_FORGET_SECONDS = 3600.0
_CLAIM_SECONDS = 5.0
UNREACHABLE = "its worker does not take the batches that are sent to it: check that worker's log and its link to Redis"
LATE = "its worker did not renew a lease in time: check that worker's log and its link to the database"
NO_REDIS = "its worker cannot reach Redis: check APITEST_BROKER_URL and the network there"


class DeviceState(StrEnum):
    READY = "ready"
    DRAINED = "drained"
    QUARANTINED = "quarantined"


@dataclass(frozen=True)
class Device(Sample):
    state: str
    note: str | None
    paused: bool
    served: list[str]
    waiting: dict[str, Any]
    claimed_by: str | None
    claim: int


@dataclass(frozen=True)
class Worker:
    id: str
    device_id: str
    pool: str
    build: str
    slots: int
    pid: int


@dataclass(frozen=True)
class LiveWorker(Worker):
    host: str
    kind: str
    number: int
    paused: bool
    note: str | None
    restarts: int


def save_samples(conn: sa.Connection, samples: Sequence[Sample]) -> None:
    # In the order of their ids, as everywhere that devices are locked.
    for sample in sorted(samples, key=lambda sample: sample.id):
        fresh = asdict(sample) | {"sampled_at": NOW}
        conn.execute(upsert(conn, devices).values(fresh).on_conflict_do_update(index_elements=["id"], set_=fresh))


def read_devices(conn: sa.Connection, ids: Collection[str] | None = None, lock: bool = False) -> dict[str, Device]:
    timely = ((devices.c.paused_until > NOW).label("paused"), (devices.c.claimed_until > NOW).label("claimed"))
    statement = sa.select(devices, *timely).order_by(devices.c.id)
    if ids is not None:
        statement = statement.where(devices.c.id.in_(ids))
    if lock:
        statement = statement.with_for_update(key_share=True)
    rows = conn.execute(statement)
    return {row.id: record(Device, row, claimed_by=row.claimed_by if row.claimed else None) for row in rows}


def update_device(conn: sa.Connection, device_id: str, **values: Any) -> None:
    conn.execute(sa.update(devices).where(devices.c.id == device_id).values(**values))


def set_claim(conn: sa.Connection, device_id: str, claimant: str | None, size: int) -> None:
    update_device(conn, device_id, claimed_by=claimant, claim=size, claimed_until=NOW + _CLAIM_SECONDS)


def quarantine(conn: sa.Connection, device_id: str, why: str) -> None:
    """No more is granted on the device until someone enables it."""
    update_device(conn, device_id, state=DeviceState.QUARANTINED, note=why)


def count_outside_kill(conn: sa.Connection, host_id: str) -> bool:
    """Notes that something killed an executor on this host. True if that pauses the host."""
    kills = sa.case((devices.c.killed_at > NOW - _KILL_WINDOW, devices.c.outside_kills + 1), else_=1)
    statement = sa.update(devices).where(devices.c.id == host_id).values(outside_kills=kills, killed_at=NOW)
    if conn.execute(statement.returning(devices.c.outside_kills)).scalar_one() < _KILLS_TO_PAUSE:
        return False
    update_device(conn, host_id, outside_kills=0, paused_until=NOW + _PAUSE_SECONDS)
    return True


def heartbeat(conn: sa.Connection, worker: Worker, pid_namespace: int) -> None:
    statement = upsert(conn, workers).values(**asdict(worker), pid_namespace=pid_namespace, seen_at=NOW)
    conn.execute(statement.on_conflict_do_update(index_elements=["id"], set_={"seen_at": NOW}))


def live_workers(conn: sa.Connection, within: float, device_id: str | None = None) -> list[LiveWorker]:
    """The workers that were heard from `within` so many seconds and are not stopping."""
    columns = (devices.c.host, devices.c.kind, devices.c.number, (workers.c.paused_until > NOW).label("paused"))
    statement = sa.select(workers, *columns).join(devices).where(workers.c.seen_at > NOW - within, ~workers.c.stopping)
    if device_id is not None:
        statement = statement.where(workers.c.device_id == device_id)
    return [record(LiveWorker, row) for row in conn.execute(statement.order_by(workers.c.id))]


@dataclass(frozen=True)
class Capacity:
    """The live workers of one pool that have one build and one kind of device."""

    pool: str
    build: str
    kind: str
    slots: int
    largest_device: int


def capacities(conn: sa.Connection, within: float) -> list[Capacity]:
    keys = (workers.c.pool, workers.c.build, devices.c.kind)
    sums = (sa.func.sum(workers.c.slots).label("slots"), sa.func.max(devices.c.total).label("largest_device"))
    statement = sa.select(*keys, *sums).join_from(workers, devices).group_by(*keys)
    rows = conn.execute(statement.where(workers.c.seen_at > NOW - within, ~workers.c.stopping))
    return [record(Capacity, row) for row in rows]


def update_worker(conn: sa.Connection, worker_id: str, **values: Any) -> None:
    conn.execute(sa.update(workers).where(workers.c.id == worker_id).values(**values))


def pause_worker(conn: sa.Connection, worker_id: str, seconds: float, why: str) -> None:
    update_worker(conn, worker_id, paused_until=NOW + seconds, note=why)


def pause_after_expiry(conn: sa.Connection, pool: str, device_id: str, worker_id: str | None, seconds: float) -> None:
    """The worker that had claimed the lease, or else all that could have."""
    whose = (
        workers.c.id == worker_id if worker_id else sa.and_(workers.c.pool == pool, workers.c.device_id == device_id)
    )
    statement = sa.update(workers).where(_unlocked(whose, workers.c.paused_until < NOW))
    conn.execute(statement.values(paused_until=NOW + seconds, note=LATE if worker_id else UNREACHABLE))


def clear_note(conn: sa.Connection, worker_id: str) -> None:
    noted = _unlocked(workers.c.id == worker_id, workers.c.note.in_([UNREACHABLE, LATE, NO_REDIS]))
    conn.execute(sa.update(workers).where(noted).values(note=None))


def _unlocked(*conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    """For a caller that has locked leases: others lock the workers first, so it must not wait for them."""
    chosen = sa.select(workers.c.id).where(*conditions).with_for_update(key_share=True, skip_locked=True)
    return workers.c.id.in_(chosen.correlate(None))


def count_restarts(conn: sa.Connection, worker_id: str, count: int) -> None:
    update_worker(conn, worker_id, restarts=workers.c.restarts + count)


def pids_on(conn: sa.Connection, host: str, pid_namespace: int) -> dict[str, int]:
    statement = sa.select(workers.c.id, workers.c.pid).join(devices).where(devices.c.host == host)
    return {row.id: row.pid for row in conn.execute(statement.where(workers.c.pid_namespace == pid_namespace))}


def remove_workers(conn: sa.Connection, ids: Collection[str]) -> None:
    """Forgets workers. Their leases end with them, as do the grants that only they could have claimed."""
    gone = conn.execute(sa.delete(workers).where(workers.c.id.in_(ids)).returning(workers.c.pool, workers.c.device_id))
    for pool, device_id in gone.all():
        served = sa.exists().where(workers.c.pool == pool, workers.c.device_id == device_id)
        conn.execute(sa.delete(leases).where(leases.c.pool == pool, leases.c.device_id == device_id, ~served))


def forget_silent_workers(conn: sa.Connection) -> None:
    conn.execute(sa.delete(workers).where(workers.c.seen_at < NOW - _FORGET_SECONDS))
