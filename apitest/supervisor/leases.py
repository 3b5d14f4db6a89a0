"""One slot's master: claims a lease, has its batch worked through, and ends the lease whatever happens.

Both dispatchers hand their leases to this class, and nothing else differs between them.
"""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import sqlalchemy as sa

from apitest.core import builds
from apitest.core.interruptions import DeviceDown, Interrupted, KilledOutside, Postponed, Refused, SlotLost, StartFailed
from apitest.core.settings import Settings
from apitest.devices import discovery
from apitest.devices.model import host_id
from apitest.store import fleet, leases, runs
from apitest.store.database import Database
from apitest.store.fleet import Worker
from apitest.store.leases import Lease, LeaseLost
from apitest.store.runs import State
from apitest.supervisor import sanitizer
from apitest.supervisor.batch import CallBatch
from apitest.supervisor.checkpoint import Checkpoint
from apitest.supervisor.hunting import Hunted
from apitest.supervisor.lease_memory import LeaseMemory
from apitest.supervisor.rounds import RoundBatch
from apitest.supervisor.runner import Runnable
from apitest.supervisor.slot import Slot

log = logging.getLogger(__name__)

_START_BACKOFF = (1, 5, 15, 30, 60)
# A batch that got through fewer cases than this in its time is spread over slots.
_SLOW_CASES = 64

Ending = Callable[[sa.Connection], object]


@dataclass(frozen=True)
class Station:
    """Where a supervisor works: for which worker, and with which fork server and interpreter."""

    worker: Worker
    fork_server: str
    python: str
    # Whether its runs come from the user who started it, who may then name any sanitizer command.
    trusted: bool = False


class Supervisor:
    def __init__(
        self, database: Database, settings: Settings, station: Station, stopping: Callable[[], bool] = lambda: False
    ) -> None:
        self._database = database
        self._settings = settings
        self._station = station
        self._stopping = stopping
        self._slot = Slot(station.fork_server, settings.start_seconds)
        self._streaks: Counter[str] = Counter()
        self._hunted: Hunted | None = None
        self._failed_starts = 0
        self._counted_starts = 1
        self._verified: tuple[int, str] | None = None

    def work(self, lease_id: int) -> Checkpoint | None:
        """Returns the batch's accounts, or None if the lease was not ours to claim."""
        checkpoint = self._database.patiently(partial(self._claim, lease_id), self._stopping)
        if checkpoint is None:
            return None
        try:
            ending = self._serve(checkpoint)
            slow = checkpoint.size - len(checkpoint.open) < _SLOW_CASES
            checkpoint.flush(partial(self._end, checkpoint.lease, ending), slow=slow)
        except LeaseLost:
            log.warning("the lease on a batch of %s expired; its unwritten cases run again", checkpoint.lease.run.name)
            self._slot.close()
        return checkpoint

    def close(self) -> None:
        self._slot.close()

    def _claim(self, lease_id: int, conn: sa.Connection) -> Checkpoint | None:
        period = self._settings.lease_seconds
        lease = leases.claim(conn, lease_id, self._station.worker, period)
        if lease is None:
            return None
        cases = runs.unfinished_cases(conn, lease.run.id, lease.batch.positions)
        return Checkpoint(self._database, lease, cases, period, self._stopping)

    def _serve(self, checkpoint: Checkpoint) -> Ending | None:
        """Works on the batch. Returns what must happen to the lease, if that is not a plain release."""
        try:
            try:
                self._run_cases(checkpoint)
            finally:
                self._slot.tidy()
        except Interrupted:
            pass
        except SlotLost as error:
            log.error("a slot is retired: %s", error)
            return partial(leases.retire, lease=checkpoint.lease, why=str(error), keep_memory=True)
        except DeviceDown as error:
            log.error("%s is quarantined: %s", checkpoint.lease.device_id, error)
            self._transact(partial(fleet.quarantine, device_id=checkpoint.lease.device_id, why=str(error)))
        except StartFailed as error:
            return self._after_failed_start(checkpoint.lease, str(error))
        except Refused as error:
            self._transact(partial(runs.end, run_id=checkpoint.lease.run.id, state=State.REFUSED, note=str(error)))
        return None

    def _run_cases(self, checkpoint: Checkpoint) -> None:
        batch: CallBatch | RoundBatch
        options = checkpoint.lease.run.options
        if options.sanitizer and (refusal := sanitizer.refusal(options.sanitizer, self._station.trusted)):
            raise Refused(refusal)
        if options.workload is None:
            memory = LeaseMemory(checkpoint.lease, self._settings.host_name, self._transact)
            verify, hunted = partial(self._verify, checkpoint.lease), self._hunt_of(checkpoint.lease)
            batch = CallBatch(self._slot, checkpoint, verify, self._streaks, memory, hunted)
        else:
            batch = RoundBatch(self._database, checkpoint, self._station.python)
        try:
            batch.work()
        except KilledOutside as error:
            self._after_outside_kill(checkpoint, batch.suspect, str(error))
        except Postponed as error:
            log.error("a case of %s is left unfinished: %s", checkpoint.lease.run.name, error)
            self._set_aside(checkpoint, batch.suspect, parked=str(error))

    def _hunt_of(self, lease: Lease) -> Hunted | None:
        if not lease.run.options.hunt:
            return None
        if not (self._hunted and self._hunted.run_id == lease.run.id):
            self._hunted = Hunted(lease.run.id)
        self._transact(partial(self._hunted.catch_up, position=min(lease.batch.positions)))
        return self._hunted

    def _verify(self, lease: Lease, build: str, plugin_digest: str) -> None:
        # A local fork server's flags include the run's own.
        if builds.installed(build) != builds.installed(self._station.worker.build):
            raise StartFailed(f"the environment has become {build} since the worker started: restart the worker")
        self._failed_starts = 0
        if lease.run.options.plugins and self._verified != (lease.run.id, plugin_digest):
            if not self._transact(partial(runs.pin, run_id=lease.run.id, plugin_digest=plugin_digest)):
                raise Refused("its plugins have changed since it began, which makes another build: give a new --name")
            self._verified = (lease.run.id, plugin_digest)

    def _after_outside_kill(self, checkpoint: Checkpoint, case: Runnable | None, cause: str) -> None:
        kills = checkpoint.lease.batch.kills + 1
        log.warning("%s; the case goes to the back of %s", cause, checkpoint.lease.run.name)
        too_often = 0 < self._settings.max_outside_kills <= kills
        self._set_aside(
            checkpoint, case, kills=kills, parked=f"killed from outside {kills} times" if too_often else None
        )
        self._transact(partial(runs.count_outside_kill, run_id=checkpoint.lease.run.id))
        if self._transact(partial(fleet.count_outside_kill, host_id=host_id(self._settings.host_name))):
            log.warning("something outside keeps killing executors, so this host pauses")

    def _set_aside(self, checkpoint: Checkpoint, case: Runnable | None, **changes: object) -> None:
        checkpoint.defer([each for each in checkpoint.open.values() if case and each.id == case.id], **changes)

    def _after_failed_start(self, lease: Lease, cause: str) -> Ending | None:
        self._failed_starts += 1
        log.error("%s (failure %d)", cause, self._failed_starts)
        if 0 < self._settings.max_start_failures <= self._failed_starts:
            return partial(leases.retire, lease=lease, why=cause, keep_memory=False)
        pause = _START_BACKOFF[min(self._failed_starts, len(_START_BACKOFF)) - 1]
        self._transact(partial(fleet.pause_worker, worker_id=self._station.worker.id, seconds=pause, why=cause))
        return None

    def _end(self, lease: Lease, ending: Ending | None, conn: sa.Connection) -> None:
        if ending:
            ending(conn)
        else:
            leases.release(conn, lease.id)
        if lease.batch.heavy:
            # Its memory is free only once a fresh sample shows that.
            fleet.save_samples(conn, discovery.sample_of(self._settings.host_name, lease.promised))
        if self._slot.starts > self._counted_starts:
            fleet.count_restarts(conn, self._station.worker.id, self._slot.starts - self._counted_starts)
            self._counted_starts = self._slot.starts

    def _transact(self, work: Callable[[sa.Connection], object]) -> object:
        return self._database.patiently(work, self._stopping)
