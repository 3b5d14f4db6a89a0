"""Works through one claimed batch of calls, and settles every case that kills its executor or outgrows its lease."""

import math
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from apitest.isolation import diagnosis
from apitest.isolation.errors import Postponed
from apitest.isolation.ledger import Ledger
from apitest.isolation.slot import Slot
from apitest.isolation.watch import Death
from apitest.packing import amount
from apitest.store.runs import StoredCase
from apitest.verdicts import Outcome, Role, Verdict

# After this long a batch hands back the cases that it has not begun.
BATCH_SECONDS = 2.0
_DEATHS_TO_DEMOTE = 3


class CallBatch:
    """`verify` is given each executor's build and plugins. `streaks` counts each API's deaths in a row."""

    def __init__(self, slot: Slot, ledger: Ledger, verify: Callable[[str, str], None], streaks: Counter[str]) -> None:
        self.slot = slot
        self.ledger = ledger
        self.lease = ledger.lease
        self.verify = verify
        self.streaks = streaks
        # The case that an exception is about, if any.
        self.suspect: StoredCase | None = None
        self.awaited: deque[StoredCase] = deque()
        self.too_big: list[tuple[StoredCase, Outcome]] = []
        self.trying: list[Outcome] | None = None
        self.ends_at = math.inf

    def work(self) -> None:
        for case in list(self.ledger.open.values()):
            if outcome := self.without_running(case):
                self.ledger.record(case, outcome)
        while self.ledger.open and time.monotonic() < self.ends_at:
            self.awaited = deque(self.ledger.open.values())
            self.suspect = None
            seconds = min(BATCH_SECONDS, self.ends_at - time.monotonic())
            try:
                death = self.slot.run(self.lease, self.awaited, self, seconds)
            except Postponed:
                self.suspect = self.awaited[0]
                raise
            while self.too_big:
                self.settle(*self.too_big.pop())
            if death and self.awaited and self.awaited[0].position in self.ledger.open:
                self.suspect = case = self.awaited[0]
                two_sided = len(self.lease.run.options.sides) > 1
                self.settle(case, diagnosis.explain(death, case, list(self.slot.history), self.trial, two_sided))
                self.count_death(case)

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
        if self.trying is not None:
            self.trying.append(outcome)
            return
        case = self.awaited.popleft()
        self.slot.history.append(case)
        if case.position not in self.ledger.open:
            return  # handed back while it seemed that the executor would not reach it
        if outcome.verdict == Verdict.OOM:
            self.too_big.append((case, outcome))
        else:
            self.streaks.pop(case.api, None)
            self.ledger.record(case, outcome)

    def on_tick(self, memory_in_use: int) -> None:
        # One long case must not hold up the rest of its batch while other slots are idle.
        if len(self.ledger.open) > 1 and time.monotonic() > self.ends_at + BATCH_SECONDS:
            self.ledger.defer(list(self.ledger.open.values())[1:], slow=True)
        self.ledger.tick(memory_in_use)

    def trial(self, cases: Sequence[StoredCase], only: Role | None) -> Outcome | Death:
        self.slot.close()
        self.trying = outcomes = []
        try:
            return self.slot.run(self.lease, cases, self, math.inf, only) or outcomes[-1]
        finally:
            self.trying = None
            self.slot.close()

    def settle(self, case: StoredCase, outcome: Outcome) -> None:
        self.suspect = case
        if outcome.verdict != Verdict.OOM:
            self.ledger.record(case, outcome)
        elif not self.lease.whole:
            # An estimate above what it had: so it waits, if outsiders hold the rest.
            self.ledger.defer([case], alone=True, estimate=self.lease.memory)
        else:
            self.ledger.record(case, self.final_oom(case, outcome))

    def final_oom(self, case: StoredCase, first: Outcome) -> Outcome:
        """A case is `oom` only if the subject does not fit the whole device by itself."""
        alone = self.trial([case], Role.SUBJECT)
        if isinstance(alone, Death):
            alone = diagnosis.blame(alone)
        if alone.verdict not in (Verdict.UNCHECKED, Verdict.PASS):
            return alone
        message = f"the subject fits {amount(self.lease.memory)}, but checking it does not: {first.message}"
        return replace(first, verdict=Verdict.UNCHECKED, message=message)

    def count_death(self, case: StoredCase) -> None:
        self.streaks[case.api] += 1
        if self.streaks[case.api] >= _DEATHS_TO_DEMOTE and not self.lease.batch.demoted:
            self.ledger.defer((other for other in self.ledger.open.values() if other.api == case.api), demoted=True)
