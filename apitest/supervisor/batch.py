"""Works through one claimed batch of calls, and gives each case that outgrows its lease a larger one."""

import math
import time
from collections import Counter
from collections.abc import Callable

from apitest.core.findings import Finding, FindingKind
from apitest.core.units import amount
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.store.runs import StoredCase
from apitest.supervisor.checkpoint import Checkpoint
from apitest.supervisor.hunting import Hunted
from apitest.supervisor.lease_memory import LeaseMemory
from apitest.supervisor.runner import Allocation, Runnable, Runner
from apitest.supervisor.slot import Slot
from apitest.supervisor.watch import Observer

# After this long a batch hands back the cases that it has not begun.
BATCH_SECONDS = 2.0
_DEATHS_TO_DEMOTE = 3
# A case that other programs rob of its memory this often is left for the next resume.
_MOST_SQUEEZES = 10


class CallBatch(Observer):
    """`verify` is given each executor's build and plugins. `streaks` counts each API's deaths in a row."""

    def __init__(
        self,
        slot: Slot,
        checkpoint: Checkpoint,
        verify: Callable[[str, str], None],
        streaks: Counter[str],
        memory: LeaseMemory,
        hunted: Hunted | None,
    ) -> None:
        self.slot = slot
        self.checkpoint = checkpoint
        self.lease = checkpoint.lease
        self.verify = verify
        self.streaks = streaks
        self.memory = memory
        self.hunted = hunted
        lease, batch = self.lease, self.lease.batch
        devices = sorted(lease.promised, key=lambda device: device != lease.device_id)
        allocation = Allocation(devices, lease.memory, batch.heavy, lease.whole)
        self.runner = Runner(slot, lease.run.options, allocation, self)
        # Whether other programs had taken the lease's memory when a case last ran out of it.
        self.squeezed = False
        # Outcomes that need more runs, which must wait for the job's end.
        self.unsettled: list[tuple[StoredCase, Outcome]] = []
        self.settling: StoredCase | None = None
        self.ends_at = math.inf

    @property
    def suspect(self) -> Runnable | None:
        return self.runner.suspect

    def work(self) -> None:
        for case in list(self.checkpoint.open.values()):
            if outcome := self.without_running(case):
                self.checkpoint.record(case, outcome)
        if self.lease.batch.heavy and self.checkpoint.open:
            self.reconsider()
        while self.checkpoint.open and (left := self.ends_at - time.monotonic()) > 0:
            self.runner.run(list(self.checkpoint.open.values()), self.deliver, min(BATCH_SECONDS, left))
            while self.unsettled:
                self.settle(*self.unsettled.pop(0))

    def reconsider(self) -> None:
        """Hands back the cases that peaks measured since they were queued show to need a larger lease."""
        lease, batch = self.lease, self.lease.batch
        has_all = lease.alone or lease.whole or batch.outgrew
        for case in self.memory.corrected(self.checkpoint.open.values()):
            self.checkpoint.open[case.position] = case
            if case.estimate > max(lease.memory, batch.estimate) and not has_all:
                self.checkpoint.defer([case])

    def without_running(self, case: StoredCase) -> Outcome | None:
        if case.problem:
            return Outcome(Verdict.BAD_CONFIG, Role.CONFIG, case.problem)
        if case.floor > self.lease.largest_device:
            need, room = amount(case.floor), amount(self.lease.largest_device)
            return Outcome.of(Verdict.OOM, Finding(FindingKind.TOO_LARGE, actual=need, expected=room), Role.INPUTS)
        return None

    def on_ready(self, build: str, plugin_digest: str) -> None:
        self.verify(build, plugin_digest)
        self.ends_at = min(self.ends_at, time.monotonic() + BATCH_SECONDS)

    def on_out_of_memory(self, memory_in_use: int) -> None:
        self.squeezed = self.memory.squeezed(memory_in_use)

    def deliver(self, case: StoredCase, outcome: Outcome, died: bool) -> None:
        if case.position not in self.checkpoint.open:
            return  # handed back while it seemed that the executor would not reach it
        if died:
            self.settle(case, outcome)
            self.count_death(case)
        elif outcome.verdict == Verdict.OOM or (self.hunted and self.hunted.is_new(case, outcome)):
            self.unsettled.append((case, outcome))
        else:
            self.streaks.pop(case.api, None)
            self.record(case, outcome)

    def record(self, case: StoredCase, outcome: Outcome) -> None:
        if "memory" in outcome.details:
            self.memory.note(case, outcome)
        self.checkpoint.record(case, outcome)

    def on_tick(self, memory_in_use: int) -> None:
        # One long case must not hold up the rest of its batch while other slots are idle.
        if (
            len(self.checkpoint.open) > 1
            and not self.runner.options.sanitizer
            and time.monotonic() > self.ends_at + BATCH_SECONDS
        ):
            held = {self.settling, *(case for case, _ in self.unsettled)}
            self.checkpoint.defer([case for case in self.checkpoint.open.values() if case not in held][1:], slow=True)
        self.checkpoint.tick(memory_in_use, on_host=self.slot.host_memory_in_use() if self.lease.batch.heavy else 0)

    def settle(self, case: StoredCase, outcome: Outcome) -> None:
        if case.position not in self.checkpoint.open:
            return
        self.settling = case
        if self.hunted and not (outcome.verdict == Verdict.OOM and self.was_squeezed()):
            self.record(case, self.hunted.followed_up(self.runner, case, outcome))
        elif self.hunted:
            self.try_later(case)
        elif outcome.verdict != Verdict.OOM or (self.memory.hopeless(outcome) and self.hopeless_by_itself(case)):
            self.record(case, outcome)
        elif self.was_squeezed():
            self.try_later(case)
        elif self.lease.whole:
            self.settle_on_whole_device(case, self.runner.confirm_oom(case, outcome, case.floor))
        else:
            # An estimate above what it had: so it waits, if other programs hold the rest.
            self.checkpoint.defer([case], alone=True, estimate=self.lease.memory)

    def hopeless_by_itself(self, case: StoredCase) -> bool:
        """An absurd request may come of memory that an earlier case corrupted, so a fresh process must repeat it."""
        alone = self.runner.attempt([case], Role.SUBJECT)
        return isinstance(alone, Outcome) and self.memory.hopeless(alone)

    def settle_on_whole_device(self, case: StoredCase, final: Outcome) -> None:
        if final.verdict != Verdict.OOM:
            self.record(case, final)
        elif self.was_squeezed():
            self.try_later(case)
        elif self.lease.alone:
            self.record(case, final)
        else:
            # The gap may be just what it lacks.
            self.checkpoint.defer([case], alone=True, last_try=True, estimate=max(case.estimate, self.lease.memory))

    def was_squeezed(self) -> bool:
        """Other programs that come after a lease is granted must not make a case `oom`: it waits for them to go."""
        squeezed, self.squeezed = self.squeezed, False
        return squeezed or self.memory.squeezed(self.slot.memory_in_use())

    def try_later(self, case: StoredCase) -> None:
        ends = self.lease.batch.kills + 1
        cause = f"other processes took its memory {ends} times" if ends >= _MOST_SQUEEZES else None
        self.checkpoint.defer([case], kills=ends, parked=cause)

    def count_death(self, case: StoredCase) -> None:
        self.streaks[case.api] += 1
        # A hunt avoids such calls by itself, and would wait for these.
        if self.streaks[case.api] >= _DEATHS_TO_DEMOTE and not (self.lease.batch.demoted or self.hunted):
            self.checkpoint.defer(
                (other for other in self.checkpoint.open.values() if other.api == case.api), demoted=True
            )
