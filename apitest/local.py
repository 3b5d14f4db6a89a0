"""The dispatcher of `apitest run`: the service's admission and supervisors, as threads of one process."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import sqlalchemy as sa

from apitest import admission, builds, pools, upkeep
from apitest.devices.model import CPU
from apitest.errors import UsageError
from apitest.isolation.launcher import ForkServer
from apitest.isolation.slot import Station
from apitest.isolation.supervisor import Supervisor
from apitest.options import Options
from apitest.presence import HEARTBEAT_SECONDS, Presence
from apitest.schedule import Schedule
from apitest.settings import Settings
from apitest.store import leases, runs
from apitest.store.database import Database, Unavailable
from apitest.store.fleet import Worker
from apitest.store.runs import Run, State


def check_here(options: Options, schedule: Schedule, earlier: Run | None, build: str, kind: str) -> None:
    """Refuses a run that this machine's build or devices would never be given."""
    for framework in sorted(options.frameworks):
        if not builds.has(build, framework):
            raise UsageError(f"{framework} is not installed here; `apitest doctor` says how to get it")
    expected = schedule.expect_build or (earlier.expect_build if earlier else None)
    if not builds.matches(expected, build):
        raise UsageError(f"--expect-build {expected} is not the build here, which is {build}")
    pools.refuse_other_build(earlier, [build])
    if earlier and earlier.device_kind not in (None, kind):
        raise UsageError(f"the run {earlier.name} began on a {earlier.device_kind}, not a {kind}: give a new --name")
    if pools.needs_gpu(options) and kind == CPU:
        raise UsageError("these settings need a GPU, and none is in use; see --devices and `apitest doctor`")


class LocalPool:
    """Serves one run while it is entered. Leaving hands back what is unfinished, and ends every process."""

    def __init__(
        self, database: Database, settings: Settings, presence: Presence, server: ForkServer, run_id: int
    ) -> None:
        self._database = database
        self._settings = settings
        self._presence = presence
        self._server = server
        self._run_id = run_id
        self._stop = threading.Event()
        self._ended = threading.Event()
        self._batch_ended = threading.Condition()
        self._fault: BaseException | None = None
        # Admission may grant a slot's lease in another slot's pass, and only one may pick it up.
        self._picking = threading.Lock()
        self._picked: set[int] = set()
        self._threads = [self._thread(self._keep_house)]
        for worker in presence.workers:
            self._threads += [self._thread(self._serve, worker) for _ in range(worker.slots)]

    def __enter__(self) -> Self:
        with self._database.write() as conn:
            self._presence.arrive(conn)
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._wake_slots()
        for thread in self._threads:
            thread.join()
        with suppress(Unavailable), self._database.write() as conn:
            self._presence.leave(conn)

    def wait(self, seconds: float) -> None:
        """Sleeps, but no longer than the run lasts. Call it from the thread that started the fork server."""
        self._server.keep_alive()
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

    def _wake_slots(self) -> None:
        with self._batch_ended:
            self._batch_ended.notify_all()

    def _keep_house(self) -> None:
        while not self._stop.wait(HEARTBEAT_SECONDS):
            self._database.patiently(self._tend, self._stop.is_set)
            self._wake_slots()

    def _tend(self, conn: sa.Connection) -> None:
        self._presence.beat(conn)
        leases.expire(conn, self._settings.lease_seconds)
        run = runs.by_id(conn, self._run_id)
        if run.state != State.OPEN:
            return
        upkeep.review(conn, self._settings, run)
        retired = [held.retired for held in leases.read_holdings(conn) if held.pool == run.pool and held.leads]
        if sum(map(bool, retired)) >= sum(worker.slots for worker in self._presence.workers):
            runs.end(conn, run.id, State.STOPPED, f"every slot is retired: {retired[0]}")

    def _serve(self, worker: Worker) -> None:
        station = Station(worker, self._server.address, sys.executable)
        supervisor = Supervisor(self._database, self._settings, station, self._stop.is_set)
        try:
            while not self._stop.is_set():
                if (lease_id := self._next_lease(worker)) is not None:
                    supervisor.work(lease_id)
                    self._picked.discard(lease_id)
                    self._wake_slots()
                    continue
                if self._database.patiently(lambda conn: runs.close_if_drained(conn, self._run_id), self._stop.is_set):
                    self._ended.set()
                with self._batch_ended:
                    if not self._stop.is_set():
                        self._batch_ended.wait(HEARTBEAT_SECONDS)
        finally:
            supervisor.close()

    def _next_lease(self, worker: Worker) -> int | None:
        def granted(conn: sa.Connection) -> list[int]:
            admission.admit(conn, self._settings, worker.device_id)
            return leases.unclaimed(conn, worker.pool, worker.device_id)

        with self._picking:
            free = set(self._database.patiently(granted, self._stop.is_set)) - self._picked
            if not free:
                return None
            self._picked.add(min(free))
            return min(free)
