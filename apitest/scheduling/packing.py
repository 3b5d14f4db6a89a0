"""Admission's policy: which batch a device takes next, and with how much memory. It touches no database."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from apitest.core.settings import Settings
from apitest.core.units import GIB, MIB, amount
from apitest.devices.model import CPU, GPU, Sample
from apitest.store.batches import Batch
from apitest.store.leases import Holding

# What an executor's context holds of a GPU, outside any lease, once the usual libraries are loaded.
_CONTEXT = {CPU: 0, GPU: 1 * GIB}
# The share of a device that others may hold while it still counts as free. A host is never empty.
_BACKGROUND = {CPU: 0.25, GPU: 0.03}
# No reserve is larger than this share, or a small container could never run anything.
_LARGEST_RESERVE = 0.25
# Cards of one model differ a little in size. One that has this share of the largest is as good.
_AS_LARGE = 0.95
# What a case that wants all of a GPU leaves: two contexts and a light lease.
_GAP = 3 * GIB
# On a card so small that the gap leaves a case less than this share of what it asks for, there is none.
_NEARLY = 0.9


@dataclass
class Room:
    """A device's memory, and the leases on it."""

    device: Sample
    settings: Settings
    slots: int = 0
    holdings: list[Holding] = field(default_factory=list)
    # What is kept free for a batch that waits on another device.
    claimed: int = 0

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
        contexts = min(self.slots * _CONTEXT[self.device.kind], _LARGEST_RESERVE * self.device.total)
        return max(MIB, int((self.device.total - self.reserve - contexts) * (1 - _BACKGROUND[self.device.kind])))

    def budget(self, alone: bool = False) -> int:
        """What may be promised now. The context of a lease that is alone comes out of the reserve."""
        # Contexts that exist are in the measured figure. A lease that has reported no use may yet start one.
        coming = 0 if alone else 1 + sum(not holding.peak for holding in self.own)
        untaken = sum(max(0, holding.promised - holding.taken) for holding in self.holdings)
        # The second bound holds even if a lease has given memory back since it last reported.
        unpromised = self.device.total - sum(holding.promised for holding in self.holdings)
        free = min(self.device.free - untaken - coming * _CONTEXT[self.device.kind], unpromised)
        return free - self.reserve - self.claimed

    def budget_when_drained(self, alone: bool) -> int:
        """The budget once our own leases have ended. What is lacking then, other programs hold."""
        stuck = [holding for holding in self.holdings if holding.retired]
        # A lease reports its peak only for the device that it runs on.
        ours = sum(held.peak if held.leads else held.promised for held in self.holdings if not held.retired)
        freed = replace(self.device, free=min(self.device.total, self.device.free + ours))
        return replace(self, device=freed, holdings=stuck, claimed=0).budget(alone)

    def ask(self, estimate: int) -> int:
        with_margin = max(estimate + self.settings.margin_mib * MIB, estimate * self.settings.margin_factor)
        return min(int(with_margin), self.whole)

    def fits(self, ask: int, alone: bool) -> bool:
        # GPU batches hold a little of their host all the time, which need not keep a CPU case from being alone.
        live = self.own if self.device.kind == CPU else [held for held in self.holdings if not held.retired]
        if live and (alone or any(holding.alone for holding in live)):
            return False
        return ask <= self.budget(alone)


@dataclass(frozen=True)
class Candidate:
    """A batch that could go next."""

    lane: str
    batch: Batch
    largest_device: int
    alone: bool = False
    # The GPU's host, and what the batch needs of it.
    host: tuple[Room, int] | None = None
    # A second GPU, of which it needs as much as of the first.
    partner: Room | None = None

    @property
    def may_leave_gap(self) -> bool:
        """Only a case that is timed, or has its last try before `oom`, must have a GPU all to itself."""
        return not (self.alone or (self.batch.alone and self.batch.last_try))


@dataclass(frozen=True)
class Choice:
    candidate: Candidate
    promised: dict[str, int]
    alone: bool
    whole: bool


@dataclass(frozen=True)
class Wait:
    why: str
    # Whether it is other programs that hold it up, so that waiting may never end.
    blocked: bool


@dataclass
class Packer:
    """Chooses for one device during one pass."""

    room: Room
    # Why each run was last passed over, and what the batch that is protected lacks of each device.
    waits: dict[int, Wait] = field(default_factory=dict)
    claims: dict[str, int] = field(default_factory=dict)
    # Light batches had their turn in this pass. More of them end at about the same time, and so delay nobody.
    _light_turn: bool = False

    def choose(self, candidates: Iterable[Candidate]) -> Choice | None:
        """The first candidate that fits.

        Candidates come in the order of their turns. The first that waits only for our own leases is protected:
        after it, only light batches go, and only as many as leave it room. So it starts when those leases end.
        """
        room = self.room
        self.waits, self.claims = {}, {}
        spare: int | None = None
        for candidate in candidates:
            batch = candidate.batch
            if batch.floor > candidate.largest_device:
                return Choice(candidate, {room.device.id: 0}, alone=False, whole=True)
            rooms = [room, *filter(None, [candidate.partner])]
            ask = min(each.ask(batch.estimate) for each in rooms)
            whole = min(each.whole for each in rooms)
            # Only once the device is drained may it have what is kept for contexts.
            tight = batch.heavy and any(ask > each.budget_when_drained(alone=False) for each in rooms)
            alone = candidate.alone or batch.alone or ask == whole or tight
            needs = [(each, ask) for each in rooms] + [*filter(None, [candidate.host])]
            short = [(each, size) for each, size in needs if not self._has(each, size, alone)]
            if why := self._hindrance(candidate, needs, alone, wants_all=ask == whole):
                self.waits.setdefault(batch.run_id, Wait(why, blocked=True))
            elif spare is not None and (batch.heavy or alone or (ask > spare and not self._light_turn)):
                self.waits.setdefault(batch.run_id, Wait("the device is making room for a large case", blocked=False))
            elif not short:
                self._light_turn |= spare is None and not (batch.heavy or alone)
                size = min(each.budget(alone) for each in rooms) if alone else ask
                has_all = alone and size >= whole
                if alone and candidate.may_leave_gap and room.device.kind == GPU and size - _GAP >= _NEARLY * ask:
                    # It may run for minutes, and small cases should go on meanwhile.
                    size, alone = size - _GAP, False
                promised = {each.device.id: need for each, need in needs} | {each.device.id: size for each in rooms}
                return Choice(candidate, promised, alone, whole=has_all)
            else:
                why = f"a case needs {self._share(*short[0])}, which running cases hold"
                self.waits[batch.run_id] = Wait(why, blocked=False)
                if spare is None:
                    self.claims = {each.device.id: self._claim(each, size, alone) for each, size in short}
                    context = _CONTEXT[room.device.kind]
                    light = context + sum(held.promised + context for held in room.own if not held.heavy)
                    only_here = all(each is room for each, _ in short)
                    spare = room.budget_when_drained(alone) - ask - light if only_here and not alone else 0
        return None

    def _has(self, room: Room, size: int, alone: bool) -> bool:
        return room.fits(size, alone) if room.device.kind == self.room.device.kind else size <= room.budget()

    def _claim(self, room: Room, size: int, alone: bool) -> int:
        everything = alone and room.device.kind == GPU
        return room.device.total if everything else size + _CONTEXT[room.device.kind]

    def _share(self, room: Room, size: int) -> str:
        return amount(size) if room is self.room else f"{amount(size)} of {room.device.id}"

    def _hindrance(self, case: Candidate, needs: list[tuple[Room, int]], alone: bool, wants_all: bool) -> str | None:
        """What would keep a batch off this device even if all our leases ended."""
        total = self.room.device.total
        if case.batch.floor > total or (wants_all and total < _AS_LARGE * case.largest_device):
            return "a case is left for a larger device"
        for room, size in needs:
            if size > (left := room.budget_when_drained(alone)):
                return f"a case needs {self._share(room, size)}, and other processes leave {amount(max(0, left))}"
        return None
