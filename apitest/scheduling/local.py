"""The dispatcher of `apitest run`: the service's admission and supervisors, as threads of one process."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Self

import sqlalchemy as sa

from apitest.core import builds
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.devices.model import Sample
from apitest.scheduling import pools, upkeep
from apitest.scheduling.heartbeat import HEARTBEAT_SECONDS, Heartbeat
from apitest.store import fleet, leases, runs
from apitest.store.database import Database, Unavailable
from apitest.store.fleet import DeviceState, Worker
from apitest.store.runs import Run, State
from apitest.supervisor.here import refuse_unworkable
from apitest.supervisor.launcher import ForkServer
from apitest.supervisor.leases import Station, Supervisor

# How often a run that is still being written is looked at for new batches.
_GROWING_SECONDS = 0.2

# One pass of admission over a device.
Admit = Callable[[sa.Connection, Settings, str], object]


def check_here(options: Options, expected: str | None, earlier: Run | None, build: str, chosen: list[Sample]) -> None:
    """Refuses a run that this machine's build or devices would never be given."""
    kind = chosen[0].kind
    refuse_unworkable(options, build, chosen)
    expected = expected or (earlier.expect_build if earlier else None)
    if not builds.matches(expected, build):
        raise UsageError(f"--expect-build {expected} is not the build here, which is {build}")
    pools.refuse_other_build(earlier, [build])
    if earlier and earlier.device_kind not in (None, kind):
        raise UsageError(f"the run {earlier.name} began on a {earlier.device_kind}, not a {kind}: give a new --name")


class LocalPool:
    """Serves one run while it is entered. Leaving hands back what is unfinished, and ends every process."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        heartbeat: Heartbeat,
        server: ForkServer,
        run_id: int,
        admit: Admit,
    ) -> None:
        self._database = database
        self._settings = settings
        self._heartbeat = heartbeat
        self._server = server
        self._run_id = run_id
        self._admission = admit
        self._stop = threading.Event()
        self._ended = threading.Event()
        self._slot_freed = threading.Event()
        self._fault: BaseException | None = None
        # What Redis is to the service: a queue of leases for each device. None tells a slot to stop.
        self._queues: dict[Worker, SimpleQueue[int | None]] = {worker: SimpleQueue() for worker in heartbeat.workers}
        self._threads = [self._thread(self._control)]
        for worker in heartbeat.workers:
            self._threads += [self._thread(self._serve, worker) for _ in range(worker.slots)]

    def __enter__(self) -> Self:
        with self._database.write() as conn:
            self._heartbeat.arrive(conn)
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._slot_freed.set()
        for worker, queue in self._queues.items():
            for _slot in range(worker.slots):
                queue.put(None)
        for thread in self._threads:
            thread.join()
        with suppress(Unavailable), self._database.write() as conn:
            self._heartbeat.leave(conn)

    def wait(self, seconds: float) -> None:
        """Sleeps, but no longer than the run lasts."""
        if self._ended.wait(seconds):
            self._ended.clear()
        if self._fault:
            raise self._fault

    def _thread(self, target: Callable[..., None], *arguments: object) -> threading.Thread:
        def guarded() -> None:
            try:
                target(*arguments)
            except BaseException as fault:
                self._fault = fault
                self._ended.set()

        return threading.Thread(target=guarded, daemon=True)

    def _control(self) -> None:
        queued = dict.fromkeys(self._queues, 0)
        tended, loaded = time.monotonic(), False
        while not self._stop.is_set():
            if time.monotonic() - tended >= HEARTBEAT_SECONDS:
                tended = time.monotonic()
                self._database.patiently(self._tend, self._stop.is_set)
            for worker, queue in self._queues.items():
                for lease_id in self._database.patiently(partial(self._admit, worker), self._stop.is_set):
                    if lease_id > queued[worker]:
                        queued[worker] = lease_id
                        queue.put(lease_id)
            if self._database.patiently(partial(runs.close_if_drained, run_id=self._run_id), self._stop.is_set):
                self._ended.set()
            loaded = (
                loaded or self._database.patiently(partial(runs.by_id, run_id=self._run_id), self._stop.is_set).loaded
            )
            if self._slot_freed.wait(HEARTBEAT_SECONDS if loaded else _GROWING_SECONDS):
                self._slot_freed.clear()

    def _admit(self, worker: Worker, conn: sa.Connection) -> list[int]:
        """Every unclaimed lease of ours, since another process's pass on a shared device may have granted one."""
        self._admission(conn, self._settings, worker.device_id)
        return leases.unclaimed(conn, worker.pool, worker.device_id)

    def _tend(self, conn: sa.Connection) -> None:
        self._heartbeat.beat(conn)
        leases.expire(conn, self._settings.lease_seconds)
        run = runs.by_id(conn, self._run_id)
        if run.state != State.OPEN:
            return
        upkeep.review(conn, self._settings, run)
        retired = [held.retired for held in leases.read_holdings(conn) if held.pool == run.pool and held.leads]
        if sum(map(bool, retired)) >= sum(worker.slots for worker in self._heartbeat.workers):
            runs.end(conn, run.id, State.STOPPED, f"every slot is retired: {retired[0]}")
        devices = fleet.read_devices(conn, [worker.device_id for worker in self._heartbeat.workers]).values()
        if all(device.state == DeviceState.QUARANTINED for device in devices) and not leases.activity(conn, run.id):
            causes = "; ".join(f"{device.id} is quarantined ({device.note})" for device in devices)
            runs.end(conn, run.id, State.STOPPED, f"{causes}: `apitest devices enable` puts a device back in use")

    def _serve(self, worker: Worker) -> None:
        station = Station(worker, self._server.address, self._server.python, trusted=True)
        supervisor = Supervisor(self._database, self._settings, station, self._stop.is_set)
        try:
            while (lease_id := self._queues[worker].get()) is not None:
                supervisor.work(lease_id)
                self._slot_freed.set()
        finally:
            supervisor.close()
