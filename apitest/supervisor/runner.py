"""Runs single cases here and now, in isolated executors with a run's options, and stores nothing."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from apitest.cases.grammar import parse
from apitest.cases.printing import case_id
from apitest.core import builds
from apitest.core.errors import UsageError
from apitest.core.interruptions import DeviceDown, KilledOutside, Postponed, Refused, SlotLost, StartFailed
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.core.verdicts import Outcome, Role
from apitest.devices import discovery
from apitest.devices.model import Sample
from apitest.executor.protocol import Job
from apitest.runs.schedule import Schedule
from apitest.scheduling import local
from apitest.store.runs import StoredCase
from apitest.supervisor import diagnosis
from apitest.supervisor.launcher import ForkServer
from apitest.supervisor.slot import Slot, launch_for
from apitest.supervisor.watch import Death

# The share of the device's free memory that a case may take.
_SHARE = 0.9

Errand = tuple[str, dict[str, Any]]


class OutOfTime(Exception):
    """The workshop's deadline passed, and the case that was running is abandoned."""


class Workshop:
    def __init__(self, options: Options, devices: list[Sample], server: ForkServer, slot: Slot) -> None:
        self.options = options
        self.device = devices[0]
        self.memory = int(_SHARE * self.device.free)
        # By `time.monotonic`.
        self.deadline = math.inf
        self._held = [each.id for each in devices[: 1 + options.dual_gpu]]
        self._server = server
        self._slot = slot
        self._outcomes: list[Outcome] = []

    def judge(self, line: str, before: Sequence[str] = ()) -> Outcome:
        """The outcome that a run would give the case, with a death looked into as a run does."""
        end = self.attempt([*before, line])
        if isinstance(end, Outcome):
            return end
        *earlier, case = [StoredCase(0, 0, "", "", each, None, 0, 0) for each in (*before, line)]

        def trial(cases: Sequence[StoredCase], only: Role | None) -> Outcome | Death:
            return self.attempt([each.line for each in cases], only)

        return diagnosis.explain(end, case, earlier, trial, len(self.options.sides) > 1)

    def attempt(
        self,
        lines: Sequence[str],
        only: Role | None = None,
        action: Errand | None = None,
        fresh: bool = True,
        **changes: Any,
    ) -> Outcome | Death:
        """The last line's outcome, or the first death. `changes` are to the options."""
        options = replace(self.options, **changes)
        if fresh:
            self._slot.replace()
        self._server.keep_alive()
        self._outcomes.clear()
        cases = [[case_id(parse(line)), line] for line in lines]
        job = Job(options.to_json(), cases, self.memory, math.inf, only, action=action)
        launch = launch_for(options, self.device.id, self._held)
        try:
            return self._slot.perform(launch, job, options.timeout, self) or self._outcomes[-1]
        except StartFailed:
            if fresh:
                raise
            # An earlier trial may have left it too damaged to begin this one.
            return self.attempt(lines, only, action, **changes)

    def on_ready(self, build: str, plugin_digest: str) -> None:
        """Any build will do: to see whether a fault is fixed is one of the uses."""

    def on_outcome(self, outcome: Outcome) -> None:
        self._outcomes.append(outcome)

    def on_tick(self, memory_in_use: int) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime


@contextmanager
def opened(settings: Settings, options: Options, devices: str | None = None) -> Iterator[Workshop]:
    """On the first of the devices. What keeps an executor from working becomes a `UsageError`."""
    chosen = discovery.choose(settings.host_name, devices)
    options = replace(options, record=None)
    local.check_here(options, Schedule("repro"), None, builds.current(), chosen[: 1 + options.dual_gpu])
    with ForkServer(set() if options.sanitizer else options.frameworks, env=options.env) as server:
        slot = Slot(server.address, settings.start_seconds)
        try:
            yield Workshop(options, chosen, server, slot)
        except (DeviceDown, KilledOutside, Postponed, Refused, SlotLost, StartFailed) as error:
            raise UsageError(f"the case could not be run here: {error}") from None
        finally:
            slot.close()
