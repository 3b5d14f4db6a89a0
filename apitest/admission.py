"""Grants leases. One pass fills one device's free slots, in one transaction.

The transaction locks the rows of every device that it may draw on, so the budget check and the grant cannot be
parted, whatever happens to the Redis lock that the service holds around a pass.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from apitest import pools
from apitest.devices.model import CPU, host_id
from apitest.options import Check
from apitest.packing import Candidate, Choice, Room, Wait, choose
from apitest.settings import Settings
from apitest.store import batches, fleet, leases, runs, verdicts
from apitest.store.batches import Batch
from apitest.store.fleet import Capacity, DeviceState, LiveWorker
from apitest.store.runs import Run

# Fewer quick cases than this are not worth a lease of their own.
_SMALLEST_SHARE = 32


@dataclass(frozen=True)
class _Lane:
    """A run's light or heavy batches. Lanes take turns, so neither runs nor sizes starve each other."""

    run: Run
    heavy: bool
    worker: LiveWorker
    serving: list[Capacity]

    @property
    def name(self) -> str:
        return f"{self.run.id}:{'heavy' if self.heavy else 'light'}"


def admit(conn: sa.Connection, settings: Settings, device_id: str) -> list[int]:
    """Grants what the device has slots and memory for, and returns the new leases."""
    workers = fleet.live_workers(conn, settings.lease_seconds, device_id)
    return _Pass(conn, settings, workers).run() if workers else []


class _Pass:
    def __init__(self, conn: sa.Connection, settings: Settings, workers: list[LiveWorker]) -> None:
        self.conn = conn
        self.settings = settings
        self.workers = [worker for worker in workers if not worker.paused]
        device_id, self.host_id = workers[0].device_id, host_id(workers[0].host)
        devices = fleet.read_devices(conn, {device_id, self.host_id}, lock=True)
        self.device, self.paused = devices[device_id], devices[self.host_id].paused
        self.rooms = {name: Room(device, settings) for name, device in devices.items()}
        self.room = self.rooms[device_id]
        self.room.slots = sum(worker.slots for worker in workers)
        for holding in leases.read_holdings(conn, devices):
            self.rooms[holding.device_id].holdings.append(holding)

    def run(self) -> list[int]:
        if self.device.state != DeviceState.READY or self.paused:
            return []
        lanes = {lane.name: lane for lane in self.lanes()}
        served = [name for name in self.device.served if name in lanes]
        granted = []
        while True:
            waits: dict[int, Wait] = {}
            choice = choose(self.room, self.rooms, self.candidates(lanes, served), waits)
            if choice is None:
                break
            name = choice.candidate.lane
            if lease_id := self.grant(lanes[name], choice):
                granted.append(lease_id)
                served = [other for other in served if other != name] + [name]
            else:
                del lanes[name]
        waiting = {str(run_id): asdict(wait) for run_id, wait in waits.items()}
        if (served, waiting) != (self.device.served, self.device.waiting):
            fleet.update_device(self.conn, self.device.id, served=served, waiting=waiting)
        return granted

    def lanes(self) -> Iterator[_Lane]:
        by_pool = {worker.pool: worker for worker in self.workers}
        open_runs = [run for run in runs.open_runs(self.conn) if run.pool in by_pool]
        capacities = fleet.capacities(self.conn, self.settings.lease_seconds) if open_runs else []
        for run in open_runs:
            worker, serving = by_pool[run.pool], pools.serving(run, capacities)
            if any((capacity.build, capacity.kind) == (worker.build, worker.kind) for capacity in serving):
                yield from (_Lane(run, heavy, worker, serving) for heavy in (False, True))

    def candidates(self, lanes: dict[str, _Lane], served: list[str]) -> Iterator[Candidate]:
        free: Counter[str] = Counter()
        for worker in self.workers:
            free[worker.pool] += worker.slots
        free.subtract(holding.pool for holding in self.room.holdings if holding.leads)
        turn = {name: place for place, name in enumerate(served)}
        for lane in sorted(lanes.values(), key=lambda lane: (-lane.run.priority, turn.get(lane.name, -1))):
            if free[lane.run.pool] > 0:
                yield from (self.candidate(lane, batch) for batch in self.next_batches(lane))

    def next_batches(self, lane: _Lane) -> list[Batch]:
        if lane.run.options.workload is None:
            return batches.next_in_lane(self.conn, lane.run.id, lane.heavy)
        return [batch for batch in batches.next_in_sequence(self.conn, lane.run.id) if batch.heavy == lane.heavy]

    def candidate(self, lane: _Lane, batch: Batch) -> Candidate:
        options = lane.run.options
        beside = {}
        if self.device.kind != CPU:
            on_host = any(side.endswith(f":{CPU}") or side.startswith("recorded:") for side in options.sides)
            beside[self.host_id] = self.rooms[self.host_id].ask(batch.estimate if on_host else 0)
        largest = max(capacity.largest_device for capacity in lane.serving)
        return Candidate(lane.name, batch, largest, alone=options.check == Check.PERFORMANCE, beside=beside)

    def grant(self, lane: _Lane, choice: Choice) -> int | None:
        run, worker = lane.run, lane.worker
        if run.build is None and not runs.pin(self.conn, run.id, build=worker.build, device_kind=worker.kind):
            return None
        batch = batches.split(self.conn, choice.candidate.batch, self.share(lane, choice.candidate.batch))
        lease_id = leases.grant(
            self.conn,
            batch,
            choice.promised,
            self.settings.lease_seconds,
            device_id=self.device.id,
            pool=run.pool,
            alone=choice.alone,
            whole=choice.whole,
            largest_device=choice.candidate.largest_device,
        )
        for name, size in choice.promised.items():
            leads = name == self.device.id
            self.rooms[name].holdings.append(
                leases.Holding(lease_id, name, run.id, run.pool, leads, batch.heavy, choice.alone, size)
            )
        return lease_id

    def share(self, lane: _Lane, batch: Batch) -> int:
        """Shares shrink towards the end of a run, so that its slots finish together."""
        left = lane.run.cases - verdicts.tally(self.conn, lane.run.id).finished
        fair = math.ceil(left / (2 * sum(capacity.slots for capacity in lane.serving)))
        return max(fair, 1 if batch.heavy or batch.slow else _SMALLEST_SHARE)
