"""What a supervisor knows of its lease's memory: the corrected estimates, the peaks, and whether others took it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import sqlalchemy as sa

from apitest.core import framework_messages
from apitest.core.verdicts import PASSING, Outcome, Role, Verdict
from apitest.devices import discovery
from apitest.devices.model import GPU, kind_of
from apitest.store import fleet, peaks
from apitest.store.leases import Lease
from apitest.store.runs import StoredCase

# Only a case that ran to its end says what its like will need.
_COMPLETE = PASSING | {Verdict.MISMATCH, Verdict.UNSTABLE}


class LeaseMemory:
    def __init__(self, lease: Lease, host_name: str, transact: Callable[[Callable[[sa.Connection], Any]], Any]) -> None:
        self._lease = lease
        self._host_name = host_name
        self._transact = transact
        self._as_stored: dict[int, StoredCase] = {}

    def corrected(self, cases: Iterable[StoredCase]) -> Sequence[StoredCase]:
        self._as_stored = {case.position: case for case in cases}
        stored = list(self._as_stored.values())
        return self._transact(partial(peaks.corrected, options=self._lease.run.options, cases=stored))

    def note(self, case: StoredCase, outcome: Outcome) -> None:
        """Puts the estimate beside a measured peak, and learns from the two."""
        measured, batch = outcome.details["memory"], self._lease.batch
        # Users parse "frugal", which is the stored name of the last try.
        attempt = "frugal" if batch.last_try else "alone" if batch.alone else "first"
        measured |= {"estimate": case.estimate, "lease": self._lease.memory, "attempt": attempt}
        if outcome.verdict in _COMPLETE:
            stored = self._as_stored.get(case.position, case)
            self._transact(partial(peaks.note, options=self._lease.run.options, case=stored, peak=measured["peak"]))

    def hopeless(self, outcome: Outcome) -> bool:
        """Whether the subject asked at once for more than any device of the pool has, so that no retry can help."""
        if outcome.verdict != Verdict.OOM or Role.of(outcome.stage) is not Role.SUBJECT:
            return False
        asked = framework_messages.requested_bytes(outcome.message, on_gpu=kind_of(self._lease.device_id) == GPU)
        return asked > self._lease.largest_device

    def squeezed(self, in_use: int) -> bool:
        """Whether, with so much in use, the device can no longer give what the lease promised."""
        samples = discovery.sample_of(self._host_name, [self._lease.device_id])
        if samples and samples[0].free + in_use >= self._lease.memory:
            return False
        # By its older reading, admission would grant the case again at once, and use up its tries.
        self._transact(partial(fleet.save_samples, samples=samples))
        return True
