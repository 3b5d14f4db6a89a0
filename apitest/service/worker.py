"""`apitest worker`: a Celery worker for each device, one fork server for them all, and their heartbeat."""

import logging
import os
import sys
import time
from contextlib import suppress

import msgspec

from apitest import tasks
from apitest.core import builds
from apitest.core.processes import stop_signal
from apitest.core.settings import Settings
from apitest.devices import discovery
from apitest.scheduling import pools
from apitest.scheduling.heartbeat import HEARTBEAT_SECONDS, Heartbeat
from apitest.service import broker
from apitest.service.children import Child, stop_all
from apitest.service.reachability import Reachability
from apitest.store import runs
from apitest.store.database import Database, Unavailable
from apitest.supervisor.launcher import ForkServer, interpreter
from apitest.supervisor.leases import Station

log = logging.getLogger(__name__)

_HAND_BACK_SECONDS = 15.0
# With --exit-when-idle: how long there must be nothing to do, so that a run that is just being enqueued is not missed.
_IDLE_SECONDS = 10.0


def serve(
    settings: Settings, pool: str, python: str | None, devices: str | None, slots: int | None, exit_when_idle: bool
) -> None:
    stop = stop_signal()
    program, build = interpreter(python)
    chosen = discovery.choose(settings.host_name, devices)
    heartbeat = Heartbeat(settings, pools.checked(pool), build, chosen, slots or discovery.default_slots(chosen))
    database = Database.open(settings)
    broker.ping(settings.broker())
    with ForkServer({"torch", "paddle"} if builds.has(build, "paddle") else {"torch"}, program) as server:
        with database.write() as conn:
            heartbeat.arrive(conn)
        consumers = [_consumer(settings, Station(worker, server.address, program)) for worker in heartbeat.workers]
        log.info("serving %s with %s", ", ".join(consumer.name for consumer in consumers), build)
        try:
            busy_at, reachability = time.monotonic(), Reachability(settings)
            while not stop.wait(HEARTBEAT_SECONDS):
                for consumer in consumers:
                    consumer.keep_alive()
                database.patiently(heartbeat.beat, stop.is_set)
                for worker, consumer in zip(heartbeat.workers, consumers, strict=True):
                    with suppress(Unavailable):
                        reachability.check(database, worker, consumer)
                if not exit_when_idle or _has_work(database, pool, build):
                    busy_at = time.monotonic()
                elif time.monotonic() - busy_at > _IDLE_SECONDS:
                    break
        finally:
            with suppress(Unavailable):
                database.patiently(heartbeat.ask_to_stop, lambda: True)
            stop_all(consumers, _HAND_BACK_SECONDS)
            with suppress(Unavailable):
                database.patiently(heartbeat.leave, lambda: True)
    log.info("stopped")


def _has_work(database: Database, pool: str, build: str) -> bool:
    return any(run.pool == pool and pools.accepts(run, build) for run in database.patiently(runs.open_runs))


def _consumer(settings: Settings, station: Station) -> Child:
    worker = station.worker
    queue = pools.queue(worker.pool, worker.device_id)
    command = [sys.executable, "-P", "-m", "celery", "--quiet", "--app", tasks.__name__, "worker", "--pool", "prefork"]
    command += ["--concurrency", str(worker.slots), "--queues", queue, "--hostname", f"{queue}@{os.getpid()}"]
    command += ["--without-mingle", "--without-gossip"]
    env = {tasks.STATION_VARIABLE: msgspec.json.encode(station).decode(), "APITEST_BROKER_URL": settings.broker()}
    # Celery's warning about root is about pickled messages, and only JSON is accepted here.
    return Child(queue, command, env | {"C_FORCE_ROOT": "1", "PYTHONWARNINGS": "ignore"})
