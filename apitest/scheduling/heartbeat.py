"""A worker's state in the database: it announces its devices, keeps them sampled, and takes its leave."""

import os
import secrets

import sqlalchemy as sa

from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.devices import discovery
from apitest.devices.model import Sample, host_id
from apitest.scheduling.liveness import pid_namespace, running
from apitest.store import fleet
from apitest.store.fleet import Worker

HEARTBEAT_SECONDS = 1.0
# A device that gives no reading this many times in a row is lost.
_MISSES = 3


class Heartbeat:
    def __init__(self, settings: Settings, pool: str, build: str, devices: list[Sample], slots: int) -> None:
        self._settings = settings
        self._sampled = {host_id(settings.host_name), *(device.id for device in devices)}
        self._misses: dict[str, int] = {}
        self.workers = [Worker(secrets.token_hex(8), device.id, pool, build, slots, os.getpid()) for device in devices]

    def arrive(self, conn: sa.Connection) -> None:
        # A killed worker's leases would expire anyway, but a rerun should not have to wait for that.
        here = fleet.pids_on(conn, self._settings.host_name, pid_namespace())
        fleet.remove_workers(conn, [worker_id for worker_id, pid in here.items() if not running(pid)])
        for worker in self.workers:
            for other in fleet.live_workers(conn, self._settings.lease_seconds, worker.device_id):
                if other.pool == worker.pool and other.build != worker.build:
                    raise UsageError(
                        f"the pool {worker.pool} has the build {other.build} on this device, not {worker.build}: "
                        "give this worker a --pool of its own"
                    )
        self.beat(conn)

    def beat(self, conn: sa.Connection) -> None:
        samples = discovery.sample_of(self._settings.host_name, self._sampled)
        fleet.save_samples(conn, samples)
        silent = self._sampled - {sample.id for sample in samples}
        self._misses = {device_id: self._misses.get(device_id, 0) + 1 for device_id in sorted(silent)}
        for device_id, misses in self._misses.items():
            if misses >= _MISSES:
                fleet.quarantine(conn, device_id, "its driver reports it lost, or no longer lists it")
        for worker in self.workers:
            fleet.heartbeat(conn, worker, pid_namespace())

    def ask_to_stop(self, conn: sa.Connection) -> None:
        """Nothing more is granted, and each supervisor hands back its batch at its next renewal."""
        for worker in self.workers:
            fleet.update_worker(conn, worker.id, stopping=True)

    def leave(self, conn: sa.Connection) -> None:
        fleet.remove_workers(conn, [worker.id for worker in self.workers])
        fleet.forget_silent_workers(conn)
