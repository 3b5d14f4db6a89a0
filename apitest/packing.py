"""Admission's policy: which batch a device takes next, and with how much memory. It touches no database."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from apitest.devices.model import CPU, GPU, Sample
from apitest.settings import GIB, MIB, Settings
from apitest.store.batches import Batch
from apitest.store.leases import Holding

# What an executor's context holds of a GPU, outside any lease.
_CONTEXT = {CPU: 0, GPU: 768 * MIB}
# The share of a device that others may hold while it still counts as free. A host is never empty.
_BACKGROUND = {CPU: 0.25, GPU: 0.03}
# No reserve is larger than this share, or a small container could never run anything.
_LARGEST_RESERVE = 0.25


def amount(size: float) -> str:
    return f"{size / GIB:,.1f} GiB" if abs(size) >= GIB else f"{size / MIB:.0f} MiB"


@dataclass
class Room:
    """A device's memory, and the leases on it."""

    device: Sample
    settings: Settings
    slots: int = 0
    holdings: list[Holding] = field(default_factory=list)

    @property
    def own(self) -> list[Holding]:
        """The leases that run here, as against those that only hold memory here, or are retired."""
        return [holding for holding in self.holdings if holding.leads and not holding.retired]

    @property
    def reserve(self) -> int:
        wanted = max(self.settings.reserve_mib * MIB, self.settings.reserve_share * self.device.total)
        return int(min(wanted, _LARGEST_RESERVE * self.device.total))

    @property
    def whole(self) -> int:
        """What a case can count on when it has the device to itself."""
        usable = self.device.total - self.reserve - self.slots * _CONTEXT[self.device.kind]
        return max(MIB, int(usable * (1 - _BACKGROUND[self.device.kind])))

    def budget(self, alone: bool = False) -> int:
        """What may be promised now. Beside a lease that is alone, no idle slot can start a context."""
        idle = 0 if alone else max(0, self.slots - len(self.own))
        untaken = sum(max(0, holding.promised - holding.taken) for holding in self.holdings)
        # The second bound holds even if a lease has given memory back since it last reported.
        unpromised = self.device.total - sum(holding.promised for holding in self.holdings)
        return min(self.device.free - untaken - idle * _CONTEXT[self.device.kind], unpromised) - self.reserve

    def budget_when_drained(self, alone: bool) -> int:
        """The budget once our own leases have ended. What is lacking then, outsiders hold."""
        freed = min(self.device.total, self.device.free + sum(holding.peak for holding in self.own))
        others = [holding for holding in self.holdings if not holding.leads or holding.retired]
        return replace(self, device=replace(self.device, free=freed), holdings=others).budget(alone)

    def ask(self, estimate: int) -> int:
        with_margin = max(estimate + self.settings.margin_mib * MIB, estimate * self.settings.margin_factor)
        return min(int(with_margin), self.whole)


@dataclass(frozen=True)
class Candidate:
    """A batch that could go next. `beside` is what it needs of other devices, by their ids."""

    lane: str
    batch: Batch
    largest_device: int
    alone: bool = False
    beside: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Choice:
    candidate: Candidate
    promised: dict[str, int]
    alone: bool
    whole: bool


@dataclass(frozen=True)
class Wait:
    why: str
    # Whether it is outsiders that hold it up, so that waiting may never end.
    blocked: bool


def choose(
    room: Room, others: dict[str, Room], candidates: Iterable[Candidate], waits: dict[int, Wait]
) -> Choice | None:
    """The first candidate that fits. Why a run was passed over goes into `waits`.

    Candidates come in the order of their claims. The first that waits only for our own leases is protected:
    after it, only light batches go, and only as many as leave it room. So it starts when those leases end.
    """
    spare: int | None = None
    for candidate in candidates:
        batch = candidate.batch
        if batch.floor > candidate.largest_device:
            return Choice(candidate, {room.device.id: 0}, alone=False, whole=True)
        ask = room.ask(batch.estimate)
        if room.device.total < candidate.largest_device and (ask == room.whole or batch.floor > room.device.total):
            waits.setdefault(batch.run_id, Wait("a case is left for a larger device", blocked=True))
            continue
        alone = candidate.alone or batch.alone or ask == room.whole
        drained = room.budget_when_drained(alone)
        crowded = [others[name] for name, size in candidate.beside.items() if others[name].budget() < size]
        if ask > drained:
            why = f"a case needs {amount(ask)}, and other processes leave {amount(max(0, drained))}"
            waits.setdefault(batch.run_id, Wait(why, blocked=True))
        elif crowded:
            why = f"a case needs more of {crowded[0].device.id} than is free"
            waits.setdefault(batch.run_id, Wait(why, blocked=not crowded[0].holdings))
        elif spare is not None and (batch.heavy or alone or ask > spare):
            waits[batch.run_id] = Wait("the device is making room for a large case", blocked=False)
        elif _fits(room, ask, alone):
            size = room.budget(alone) if alone else ask
            promised = {room.device.id: size, **candidate.beside}
            return Choice(candidate, promised, alone, whole=size >= room.whole)
        else:
            waits[batch.run_id] = Wait(f"a case needs {amount(ask)}, which running cases hold", blocked=False)
            if spare is None:
                light = sum(holding.promised for holding in room.own if not holding.heavy)
                spare = 0 if alone else drained - ask - light
    return None


def _fits(room: Room, ask: int, alone: bool) -> bool:
    if room.own and (alone or any(holding.alone for holding in room.own)):
        return False
    return ask <= room.budget(alone)
