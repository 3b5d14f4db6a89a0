"""Eight GPUs under outside pressure, in simulated time, with the real admission code and a real database.

    python -m benchmarks.simulation [SEED...]

Three runs compete: a sweep of small cases, one of mixed sizes, and one of big tensors. Outsiders come and go on
every card. Admission's decisions are real; what cases take, and for how long, is drawn at random.
"""

import heapq
import itertools
import random
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field

from apitest.core.settings import Settings
from apitest.core.units import GIB, MIB
from apitest.scheduling.packing import Room
from apitest.store.database import Database
from tests.support.world import World

CARD, SLOTS = 80 * GIB, 4


@dataclass
class Report:
    seconds: float = 0
    leases: int = 0
    # Grants after which the promises, the outsiders and the reserve added up to more than the card.
    over_budget: int = 0
    unfinished: list[str] = field(default_factory=list)
    # For each run, the longest time that it had work left and no lease anywhere.
    longest_wait: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    # While big cases were left: the share of card time with a lease, and of what outsiders left that was leased.
    busy: float = 0
    leased: float = 0


class Simulation:
    def __init__(self, database, seed, scale):
        self.random = random.Random(seed)
        self.world = World(database)
        self.cards = [self.world.add_gpu(CARD, SLOTS) for _ in range(8)]
        self.reserve = Room(self.world.devices[self.cards[0]], self.world.settings).reserve
        self.now, self.events, self.order = 0.0, [], itertools.count()
        self.report, self.left, self.idle_since = Report(), {}, {}
        self.sums = defaultdict(float)
        sizes = {
            "small": [MIB] * 6000 * scale,
            "mixed": [int(2 ** self.random.uniform(26, 34.5)) for _ in range(60 * scale)],
            "big": [int(self.random.uniform(15, 75) * GIB) for _ in range(15 * scale)],
        }
        for name, estimates in sizes.items():
            self.world.add_run(name, estimates)
            self.left[name], self.idle_since[name] = len(estimates), 0.0

    def later(self, seconds, action, *arguments):
        heapq.heappush(self.events, (self.now + seconds, next(self.order), action, arguments))

    def outsiders(self, card):
        world = self.world
        free = CARD - sum(world.used[lease.id] for lease in world.on(card))
        world.press(card, 0 if world.outside.get(card) else min(free, int(self.random.uniform(0.2, 0.6) * CARD)))
        self.later(self.random.expovariate(1 / (30 if world.outside[card] else 60)), self.outsiders, card)
        self.fill(card)

    def fill(self, card):
        world, report = self.world, self.report
        for lease in (granted := world.admit(card)):
            if (since := self.idle_since.pop(lease.run.name, None)) is not None:
                report.longest_wait[lease.run.name] = max(report.longest_wait[lease.run.name], self.now - since)
            size = lease.batch.estimate
            world.use(lease, min(lease.memory, int(size * self.random.uniform(0.5, 1))))
            seconds = 2 + len(lease.batch.positions) * size / (8 * GIB)
            self.later(seconds * self.random.uniform(0.7, 1.3), self.end, lease)
        report.leases += len(granted)
        report.over_budget += bool(granted) and world.promised(card) + world.outside.get(card, 0) + self.reserve > CARD

    def end(self, lease):
        self.world.finish(lease)
        self.left[lease.run.name] -= len(lease.batch.positions)
        if not any(other.run.id == lease.run.id for other in self.world.running.values()):
            self.idle_since[lease.run.name] = self.now
        self.fill(lease.device_id)

    def account(self, seconds):
        for card in self.cards:
            available = max(0, CARD - self.reserve - self.world.outside.get(card, 0))
            self.sums["time"] += seconds
            self.sums["busy"] += seconds * bool(self.world.on(card))
            self.sums["available"] += seconds * available
            self.sums["leased"] += seconds * min(available, self.world.promised(card))

    def run(self, limit=3600):
        for card in self.cards:
            self.later(self.random.uniform(0, 60), self.outsiders, card)
            self.fill(card)
        while any(self.left.values()) and self.now < limit:
            at, _, action, arguments = heapq.heappop(self.events)
            running = sum(len(each.batch.positions) for each in self.world.running.values() if each.run.name == "big")
            if self.left["big"] > running:
                self.account(at - self.now)
            self.now = at
            action(*arguments)
        report = self.report
        report.seconds, report.unfinished = self.now, [name for name, left in self.left.items() if left]
        report.busy, report.leased = self.sums["busy"] / self.sums["time"], self.sums["leased"] / self.sums["available"]
        return report


def simulate(seed, scale):
    with tempfile.TemporaryDirectory() as home:
        database = Database.open(Settings(home=home))
        try:
            return Simulation(database, seed, scale).run()
        finally:
            database.engine.dispose()


if __name__ == "__main__":
    for seed in map(int, sys.argv[1:] or (1, 2, 3)):
        found = simulate(seed, scale=16)
        waits = ", ".join(f"{name} {seconds:.0f} s" for name, seconds in found.longest_wait.items())
        print(
            f"seed {seed}: {found.leases} leases in {found.seconds:.0f} s, {found.over_budget} over budget, "
            f"unfinished {found.unfinished}; cards busy {found.busy:.0%}, memory leased {found.leased:.0%}; "
            f"longest without a lease: {waits}"
        )
