"""Whether a worker or a producer is still there."""

import os
from functools import cache
from pathlib import Path

import psutil
import sqlalchemy as sa

from apitest.store import producers, runs, sql
from apitest.store.producers import Producer


def pid_namespace() -> int:
    """Containers that share a host do not share their process ids."""
    return os.stat("/proc/self/ns/pid").st_ino  # noqa: PTH116


def running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@cache
def _here() -> str:
    """The same for all processes that can see each other."""
    return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {pid_namespace()} {os.getuid()}"


def this_process() -> str:
    return f"{_here()} {os.getpid()}"


def check_producers(conn: sa.Connection, run_id: int, period: float) -> None:
    """Gives up on those that were killed, or have been silent for a period and a half."""
    now = sql.now(conn)
    if not any(_is_gone(each) or now - each.seen_at > period for each in producers.reading(conn, run_id)):
        return
    if not runs.lock(conn, run_id):
        return
    for producer in producers.reading(conn, run_id):
        if _is_gone(producer):
            producers.update(conn, producer.id, problem="was killed")
        elif producer.missed_at is None and now - producer.seen_at > period:
            # Not yet, since the database may just be back from an outage.
            producers.update(conn, producer.id, missed_at=now)
        elif producer.missed_at is not None and now - producer.missed_at > period / 2:
            producers.update(conn, producer.id, problem="was killed, or has lost the database")
    producers.settle(conn, run_id)


def _is_gone(producer: Producer) -> bool:
    place, _, pid = producer.process.rpartition(" ")
    return place == _here() and not running(int(pid))
