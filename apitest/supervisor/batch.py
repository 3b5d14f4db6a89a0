"""Works through one claimed batch of calls, and settles every case that kills its executor or outgrows its lease."""

import math
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from apitest.core.interruptions import DeviceDown, Postponed
from apitest.core.options import Check
from apitest.core.units import amount
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.devices.model import GPU, kind_of
from apitest.store.runs import StoredCase
from apitest.supervisor import diagnosis
from apitest.supervisor.checkpoint import Checkpoint
from apitest.supervisor.lease_memory import LeaseMemory
from apitest.supervisor.slot import Slot
from apitest.supervisor.watch import Death, End

# After this long a batch hands back the cases that it has not begun.
BATCH_SECONDS = 2.0
# Under a sanitizer, where each batch pays for the start of an interpreter.
_SANITIZED_SECONDS = 60.0
_DEATHS_TO_DEMOTE = 3
# A case that outsiders rob of its memory this often is left for the next resume.
_MOST_SQUEEZES = 10


class CallBatch:
    """`verify` is given each executor's build and plugins. `streaks` counts each API's deaths in a row."""

    def __init__(
        self,
        slot: Slot,
        checkpoint: Checkpoint,
        verify: Callable[[str, str], None],
        streaks: Counter[str],
        memory: LeaseMemory,
    ) -> None:
        self.slot = slot
        self.checkpoint = checkpoint
        self.lease = checkpoint.lease
        self.verify = verify
        self.streaks = streaks
        self.memory = memory
        options = self.lease.run.options
        self.sanitized = bool(options.sanitizer)
        plain = options.check == Check.ACCURACY and not (self.sanitized or options.dual_gpu or options.record)
        self.sync_late = plain and kind_of(self.lease.device_id) == GPU and not self.lease.batch.heavy
        # Whether outsiders had taken the lease's memory when a case last ran out of it.
        self.squeezed = False
        # The case that an exception is about, if any.
        self.suspect: StoredCase | None = None
        self.awaited: deque[StoredCase] = deque()
        self.too_big: list[tuple[StoredCase, Outcome]] = []
        self.trying: list[Outcome] | None = None
        self.ends_at = math.inf

    def work(self) -> None:
        for case in list(self.checkpoint.open.values()):
            if outcome := self.without_running(case):
                self.checkpoint.record(case, outcome)
        if self.lease.batch.heavy and self.checkpoint.open:
            self.reconsider()
        if self.sanitized:
            self.work_sanitized()
        else:
            self.work_plainly()

    def reconsider(self) -> None:
        """Hands back the cases that peaks measured since they were queued show to need a larger lease."""
        lease, batch = self.lease, self.lease.batch
        has_all = lease.alone or lease.whole or batch.outgrew
        for case in self.memory.corrected(self.checkpoint.open.values()):
            self.checkpoint.open[case.position] = case
            if case.estimate > max(lease.memory, batch.estimate) and not has_all:
                self.checkpoint.defer([case])

    def work_plainly(self) -> None:
        while self.checkpoint.open and time.monotonic() < self.ends_at:
            self.awaited = deque(self.checkpoint.open.values())
            self.suspect = None
            seconds = min(BATCH_SECONDS, self.ends_at - time.monotonic())
            try:
                death = self.slot.run(self.lease, self.awaited, self, seconds, sync_late=self.sync_late)
            except Postponed:
                self.suspect = self.awaited[0]
                raise
            while self.too_big:
                self.settle(*self.too_big.pop())
            if death and self.awaited and self.awaited[0].position in self.checkpoint.open:
                self.look_into(death, self.awaited[0], list(self.slot.history))
            elif death and death.end == End.DEVICE_FAULT:
                self.test_device()

    def work_sanitized(self) -> None:
        """A finding may be printed late, so a case is judged only by a process that ended without any."""
        cases, fault = list(self.checkpoint.open.values()), None
        while cases:
            outcomes, death = self.attempt(cases, math.inf if fault else _SANITIZED_SECONDS, None)
            if death is None:
                for case, outcome in zip(cases, outcomes, strict=False):
                    self.settle(case, outcome)
                if len(outcomes) < len(cases):
                    return
                break
            at = min(len(outcomes), len(cases) - 1)
            if death.end == End.OUTSIDE:
                self.look_into(death, cases[at], [])
            fault, cases = (death, cases[at]), cases[:at]
        if fault:
            self.look_into(*fault, cases)

    def look_into(self, death: Death, case: StoredCase, before: Sequence[StoredCase]) -> None:
        self.suspect = case
        if death.end == End.HANG and self.sync_late:
            again = self.trial([case], None)
            if isinstance(again, Outcome):
                return self.settle(case, again)
            death, before = again, []
        if death.end == End.DEVICE_FAULT:
            self.test_device()
        two_sided = len(self.lease.run.options.sides) > 1
        self.settle(case, diagnosis.explain(death, case, before, self.trial, two_sided))
        self.count_death(case)

    def test_device(self) -> None:
        """Raises `DeviceDown` if it fails the canary. No case is blamed then: all go back, for other devices."""
        if death := self.attempt([], math.inf, None)[1]:
            raise DeviceDown(f"it failed the canary: {diagnosis.blame(death, Role.CONFIG).message}")

    def without_running(self, case: StoredCase) -> Outcome | None:
        if case.problem:
            return Outcome(Verdict.BAD_CONFIG, Role.CONFIG, case.problem)
        if case.floor > self.lease.largest_device:
            sizes = f"at least {amount(case.floor)}, and the largest device has {amount(self.lease.largest_device)}"
            return Outcome(Verdict.OOM, Role.INPUTS, f"the case needs {sizes}")
        return None

    def on_ready(self, build: str, plugin_digest: str) -> None:
        self.verify(build, plugin_digest)
        self.ends_at = min(self.ends_at, time.monotonic() + BATCH_SECONDS)

    def on_outcome(self, outcome: Outcome) -> None:
        if outcome.verdict == Verdict.OOM:
            self.squeezed = self.memory.squeezed(self.slot.memory_in_use())
        if self.trying is not None:
            self.trying.append(outcome)
            return
        case = self.awaited.popleft()
        self.slot.history.append(case)
        if case.position not in self.checkpoint.open:
            return  # handed back while it seemed that the executor would not reach it
        if outcome.verdict == Verdict.OOM:
            self.too_big.append((case, outcome))
        else:
            self.streaks.pop(case.api, None)
            self.record(case, outcome)

    def record(self, case: StoredCase, outcome: Outcome) -> None:
        if "memory" in outcome.details:
            self.memory.note(case, outcome)
        self.checkpoint.record(case, outcome)

    def on_tick(self, memory_in_use: int) -> None:
        # One long case must not hold up the rest of its batch while other slots are idle.
        if len(self.checkpoint.open) > 1 and not self.sanitized and time.monotonic() > self.ends_at + BATCH_SECONDS:
            self.checkpoint.defer(list(self.checkpoint.open.values())[1:], slow=True)
        self.checkpoint.tick(memory_in_use, on_host=self.slot.host_memory_in_use() if self.lease.batch.heavy else 0)

    def trial(self, cases: Sequence[StoredCase], only: Role | None) -> Outcome | Death:
        outcomes, death = self.attempt(cases, math.inf, only)
        return death or outcomes[-1]

    def attempt(
        self, cases: Sequence[StoredCase], seconds: float, only: Role | None
    ) -> tuple[list[Outcome], Death | None]:
        """Runs cases in an executor of their own, and records nothing."""
        self.slot.replace()
        outcomes: list[Outcome] = []
        self.trying = outcomes
        try:
            return outcomes, self.slot.run(self.lease, cases, self, seconds, only)
        except Postponed:
            self.suspect = self.suspect if len(outcomes) >= len(cases) or only else cases[len(outcomes)]
            raise
        finally:
            self.trying = None
            self.slot.replace()

    def settle(self, case: StoredCase, outcome: Outcome) -> None:
        self.suspect = case
        if outcome.verdict != Verdict.OOM or (self.memory.hopeless(outcome) and self.hopeless_by_itself(case)):
            self.record(case, outcome)
        elif self.was_squeezed():
            self.try_later(case)
        elif self.lease.batch.offloaded:
            self.settle_offloaded(case, self.final_oom(case, outcome))
        elif self.lease.whole:
            self.checkpoint.defer([case], alone=False, offloaded=True, estimate=max(case.estimate, self.lease.memory))
        else:
            # An estimate above what it had: so it waits, if outsiders hold the rest.
            self.checkpoint.defer([case], alone=True, estimate=self.lease.memory)

    def hopeless_by_itself(self, case: StoredCase) -> bool:
        """An absurd request may come of memory that an earlier case corrupted, so a fresh process must repeat it."""
        alone = self.trial([case], Role.SUBJECT)
        return isinstance(alone, Outcome) and self.memory.hopeless(alone)

    def settle_offloaded(self, case: StoredCase, final: Outcome) -> None:
        if final.verdict != Verdict.OOM:
            self.record(case, final)
        elif self.was_squeezed():
            self.try_later(case)
        elif self.lease.alone:
            self.record(case, final)
        else:
            self.checkpoint.defer([case], alone=True)  # the gap may be just what it lacks

    def was_squeezed(self) -> bool:
        """Outsiders who come after a lease is granted must not make a case `oom`: it waits for them to go."""
        squeezed, self.squeezed = self.squeezed, False
        return squeezed or self.memory.squeezed(self.slot.memory_in_use())

    def try_later(self, case: StoredCase) -> None:
        ends = self.lease.batch.kills + 1
        cause = f"other processes took its memory {ends} times" if ends >= _MOST_SQUEEZES else None
        self.checkpoint.defer([case], kills=ends, parked=cause)

    def final_oom(self, case: StoredCase, first: Outcome) -> Outcome:
        """A case is `oom` only if the subject does not fit the whole device by itself."""
        alone = self.trial([case], Role.SUBJECT)
        if isinstance(alone, Death):
            alone = diagnosis.blame(alone)
        if (alone.verdict, alone.stage) == (Verdict.OOM, Role.INPUTS) and case.floor <= self.lease.memory:
            message = f"its inputs fit {amount(self.lease.memory)}, but making their values does not: {alone.message}"
            return replace(alone, verdict=Verdict.BAD_INPUT, message=message)
        if alone.verdict not in (Verdict.UNCHECKED, Verdict.PASS):
            return alone
        message = f"the subject fits {amount(self.lease.memory)}, but checking it does not: {first.message}"
        return replace(first, verdict=Verdict.UNCHECKED, message=message)

    def count_death(self, case: StoredCase) -> None:
        self.streaks[case.api] += 1
        if self.streaks[case.api] >= _DEATHS_TO_DEMOTE and not self.lease.batch.demoted:
            self.checkpoint.defer(
                (other for other in self.checkpoint.open.values() if other.api == case.api), demoted=True
            )
