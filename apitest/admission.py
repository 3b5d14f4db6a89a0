"""Grants leases. One pass fills one device's free slots, in one transaction.

The transaction locks the rows of every device that it may draw on, so the budget check and the grant cannot be
parted, whatever happens to the Redis lock that the service holds around a pass.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from apitest.core.options import Check, Options
from apitest.core.settings import Settings
from apitest.devices.model import CPU, host_id
from apitest.scheduling import pools
from apitest.scheduling.packing import Candidate, Choice, Packer, Room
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
        self.workers = {worker.pool: worker for worker in workers if not worker.paused}
        self.slots: Counter[str] = Counter()
        for worker in workers:
            self.slots[worker.pool] += 0 if worker.paused else worker.slots
        device_id, self.host_id = workers[0].device_id, host_id(workers[0].host)
        self.runs = [run for run in runs.open_runs(conn) if run.pool in self.workers]
        everyone = workers
        if any(run.options.dual_gpu for run in self.runs):
            everyone = fleet.live_workers(conn, settings.lease_seconds)
        self.partners = {pool: second for (pool, first), second in pools.pairs(everyone).items() if first == device_id}
        self.devices = fleet.read_devices(conn, {device_id, self.host_id, *self.partners.values()}, lock=True)
        self.device = self.devices[device_id]
        self.rooms = {name: Room(device, settings) for name, device in self.devices.items()}
        self.room = self.rooms[device_id]
        for name, room in self.rooms.items():
            room.slots = sum(worker.slots for worker in everyone if worker.device_id == name)
            room.claimed = 0 if self.devices[name].claimed_by in (None, device_id) else self.devices[name].claim
        for holding in leases.read_holdings(conn, self.devices):
            self.rooms[holding.device_id].holdings.append(holding)

    def run(self) -> list[int]:
        if self.device.state != DeviceState.READY or self.devices[self.host_id].paused:
            return []
        lanes = {lane.name: lane for lane in self.lanes()}
        served = [name for name in self.device.served if name in lanes]
        packer = Packer(self.room)
        granted = []
        while choice := packer.choose(self.candidates(lanes, served)):
            name = choice.candidate.lane
            if lease_id := self.grant(lanes[name], choice):
                granted.append(lease_id)
                served = [other for other in served if other != name] + [name]
            else:
                del lanes[name]
        waiting = {str(run_id): asdict(wait) for run_id, wait in packer.waits.items()}
        if (served, waiting) != (self.device.served, self.device.waiting):
            fleet.update_device(self.conn, self.device.id, served=served, waiting=waiting)
        self.stake(
            packer.claims, was_served=any(held.heavy and held.lease_id in granted for held in self.room.holdings)
        )
        return granted

    def stake(self, claims: dict[str, int], was_served: bool) -> None:
        """Keeps other devices' passes from taking what our protected batch lacks. All or none, so none deadlock.

        A claim that has been served stays for a while with no size: others may replace it then, and we may not.
        """
        ours = {name for name, device in self.devices.items() if device.claimed_by == self.device.id}
        resting = {name for name in ours if not self.devices[name].claim}
        if was_served or any(self.rooms[name].claimed or name in resting for name in claims):
            claims = {}
        for name in sorted(claims.keys() | (ours - resting)):
            claimant = self.device.id if name in claims or was_served else None
            fleet.set_claim(self.conn, name, claimant, claims.get(name, 0))

    def lanes(self) -> Iterator[_Lane]:
        capacities = fleet.capacities(self.conn, self.settings.lease_seconds) if self.runs else []
        paired = {pool for pool, second in self.partners.items() if self.devices[second].state == DeviceState.READY}
        for run in self.runs:
            worker, serving = self.workers[run.pool], pools.serving(run, capacities)
            able = any((capacity.build, capacity.kind) == (worker.build, worker.kind) for capacity in serving)
            if able and (run.pool in paired or not run.options.dual_gpu):
                yield from (_Lane(run, heavy, worker, serving) for heavy in (False, True))

    def candidates(self, lanes: dict[str, _Lane], served: list[str]) -> Iterator[Candidate]:
        free = self.slots - Counter(holding.pool for holding in self.room.holdings if holding.leads)
        # By turns alone, a run of long cases would come to hold every slot.
        held = Counter((holding.run_id, holding.heavy) for holding in self.room.own)
        turn = {name: place for place, name in enumerate(served)}

        def order(lane: _Lane) -> tuple[int, int, int]:
            return -lane.run.priority, held[lane.run.id, lane.heavy], turn.get(lane.name, -1)

        for lane in sorted(lanes.values(), key=order):
            if free[lane.run.pool] > 0:
                yield from (self.candidate(lane, batch) for batch in self.next_batches(lane))

    def next_batches(self, lane: _Lane) -> list[Batch]:
        if lane.run.options.workload is None:
            return batches.next_in_lane(self.conn, lane.run.id, lane.heavy)
        return [batch for batch in batches.next_in_sequence(self.conn, lane.run.id) if batch.heavy == lane.heavy]

    def candidate(self, lane: _Lane, batch: Batch) -> Candidate:
        options, host = lane.run.options, self.rooms[self.host_id]
        return Candidate(
            lane.name,
            batch,
            largest_device=max(capacity.largest_device for capacity in lane.serving),
            alone=options.check == Check.PERFORMANCE,
            host=None if host is self.room else (host, host.ask(_host_need(options, batch))),
            partner=self.rooms[self.partners[lane.run.pool]] if options.dual_gpu else None,
        )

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


def _host_need(options: Options, batch: Batch) -> int:
    """What a batch on a GPU needs of its host, beyond the margin."""
    if options.workload:
        return options.workload["host_memory"]
    on_host = options.record or any(side.endswith(f":{CPU}") or side.startswith("recorded:") for side in options.sides)
    return batch.estimate if on_host else 0
