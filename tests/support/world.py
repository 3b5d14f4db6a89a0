"""A fleet that exists only in the database: the real admission code, with devices and supervisors played by us."""

import itertools
from dataclasses import replace

from apitest import admission
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.core.units import GIB
from apitest.devices.model import CPU, GPU, Sample, host_id
from apitest.runs import producer
from apitest.runs.schedule import Schedule
from apitest.scheduling import upkeep
from apitest.scheduling.estimates import Estimate
from apitest.store import batches, fleet, leases, runs, verdicts
from apitest.store.fleet import Worker

HOST = "box"


class World:
    def __init__(self, database, host_memory=1024 * GIB, **settings):
        self.database = database
        # No lease or worker expires while a test runs.
        self.settings = Settings(lease_seconds=3600, **settings)
        self.devices = {host_id(HOST): Sample(host_id(HOST), HOST, CPU, 0, "host", host_memory, host_memory)}
        self.workers = {}
        self.outside = {}
        self.running = {}
        self.used = {}
        self._numbers = itertools.count()

    def add_gpu(self, total=80 * GIB, slots=4, pools=("default",), build="torch=2"):
        number = len(self.devices) - 1
        name = f"{GPU}.GPU-{number}"
        self.devices[name] = Sample(name, HOST, GPU, number, "simulated", total, total)
        with self.database.write() as conn:
            fleet.save_samples(conn, list(self.devices.values()))
            for pool in pools:
                worker = self.workers[pool, name] = Worker(f"{pool}-{number}", name, pool, build, slots, 0)
                fleet.heartbeat(conn, worker, 0)
        return name

    def add_run(self, name, estimates, pool="default", priority=0, **options):
        items = [producer.Item(f"c{next(self._numbers)}", "api", "line", None, Estimate(size)) for size in estimates]
        return producer.produce(self.database, Options(**options), Schedule(name, priority), pool, items)

    def on(self, device):
        return [lease for lease in self.running.values() if device in lease.promised]

    def promised(self, device):
        return sum(lease.promised[device] for lease in self.on(device))

    def sample(self, conn, device):
        ours = sum(self.used.get(lease.id, 0) for lease in self.on(device) if lease.device_id == device)
        free = max(0, self.devices[device].total - self.outside.get(device, 0) - ours)
        fleet.save_samples(conn, [replace(self.devices[device], free=free)])

    def press(self, device, size):
        """From now on, other processes hold so much."""
        self.outside[device] = size
        with self.database.write() as conn:
            self.sample(conn, device)

    def admit(self, device):
        """One pass. Its grants are claimed, and returned."""
        with self.database.write() as conn:
            granted = admission.admit(conn, self.settings, device)
            for (pool, served), worker in self.workers.items():
                for lease_id in leases.unclaimed(conn, pool, device) if granted and served == device else ():
                    self.running[lease_id] = leases.claim(conn, lease_id, worker, self.settings.lease_seconds)
        return [self.running[lease_id] for lease_id in granted]

    def use(self, lease, size):
        self.used[lease.id] = size
        with self.database.write() as conn:
            leases.note_use(conn, lease, size, size)
            self.sample(conn, lease.device_id)

    def finish(self, lease):
        del self.running[lease.id]
        with self.database.write() as conn:
            batches.rewrite(conn, replace(lease.batch, positions=[]))
            verdicts.add_to_tallies(conn, lease.run.id, [(("pass", None), len(lease.batch.positions))], 0)
            leases.release(conn, lease.id)
            self.sample(conn, lease.device_id)
            runs.close_if_drained(conn, lease.run.id)

    def run(self, name):
        with self.database.read() as conn:
            return runs.named(conn, name)

    def waits(self, name):
        with self.database.read() as conn:
            return upkeep.why_waiting(conn, self.settings, runs.named(conn, name))
