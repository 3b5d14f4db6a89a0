"""The one way to run a case: in an isolated executor, with every death confirmed before anyone is blamed for it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol, TypeVar

from apitest import catalog
from apitest.cases.sources import Case, to_case
from apitest.core.findings import Finding, FindingKind
from apitest.core.interruptions import DeviceDown, Postponed, StartFailed
from apitest.core.options import Check, Options
from apitest.core.units import amount
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.devices import vendors
from apitest.devices.model import CPU, GPU, kind_of
from apitest.executor.protocol import Action, Job, Launch
from apitest.supervisor import diagnosis, sanitizer
from apitest.supervisor.slot import Slot
from apitest.supervisor.watch import Death, End, Observer

# How long one process under a sanitizer goes on, since each pays for the start of an interpreter.
_SANITIZED_SECONDS = 60.0
# A case that syncs late and takes longer is run again with its own limit, so that the right side is charged.
_SYNC_LATE_SECONDS = 30.0


class Runnable(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def line(self) -> str: ...


C = TypeVar("C", bound=Runnable)


@dataclass(frozen=True)
class Allocation:
    """What cases may use: `memory` of each device, the first of which runs the subject."""

    devices: Sequence[str]
    memory: int
    # Whether the cases are large, so that each one's peak memory is wanted.
    heavy: bool = False
    # Whether no larger allocation can follow.
    whole_device: bool = True


@dataclass
class Runner:
    slot: Slot
    options: Options
    allocation: Allocation
    observer: Observer = field(default_factory=Observer)
    # The case that an exception is about, if any.
    suspect: Runnable | None = None

    def varied(self, **options: Any) -> "Runner":
        return replace(self, options=replace(self.options, **options))

    def check(self, case: Case) -> Outcome:
        """The outcome that a run would give the case. The executor stays warm, if it lives."""
        case = catalog.screened(case)
        if case.call is None:
            return Outcome(Verdict.BAD_CONFIG, Role.CONFIG, str(case.problem))
        found: list[Outcome] = []
        self.run([case], lambda _, outcome, died: found.append(outcome))
        inputs = sum(tensor.nbytes for tensor in case.call.tensors())
        return self.confirm_oom(case, found[0], inputs) if found[0].verdict == Verdict.OOM else found[0]

    def run(self, cases: Sequence[C], deliver: Callable[[C, Outcome, bool], None], seconds: float = math.inf) -> None:
        """Delivers outcomes in order, each with whether it killed the executor, until that or the time ends."""
        if self.options.sanitizer:
            return self._run_sanitized(cases, deliver)
        plain = self.options.check == Check.ACCURACY and not (self.options.dual_gpu or self.options.record)
        sync_late = plain and kind_of(self.allocation.devices[0]) == GPU and not self.allocation.heavy
        awaited = iter(cases)

        def finish(outcome: Outcome) -> None:
            case = next(awaited)
            self.slot.history.append(case)
            deliver(case, outcome, False)

        if not (death := self._execute(cases, finish, seconds, sync_late=sync_late)):
            return None
        if (case := next(awaited, None)) is None:
            return self._test_device(death)
        before = list(self.slot.history)
        if death.end == End.HANG and sync_late:
            again = self.attempt([case])
            if isinstance(again, Outcome):
                return deliver(case, again, False)
            death, before = again, []
        return deliver(case, self._explain(death, case, before), True)

    def _run_sanitized(self, cases: Sequence[C], deliver: Callable[[C, Outcome, bool], None]) -> None:
        """A finding may be printed late, so a case is judged only by a process that ended without any."""
        fault: tuple[Death, C] | None = None
        while cases:
            outcomes: list[Outcome] = []
            death = self._execute(cases, outcomes.append, math.inf if fault else _SANITIZED_SECONDS)
            if death is None:
                for case, outcome in zip(cases, outcomes, strict=False):
                    deliver(case, outcome, False)
                if len(outcomes) < len(cases):
                    return
                break
            at = min(len(outcomes), len(cases) - 1)
            if death.end == End.OUTSIDE:
                self._explain(death, cases[at], [])
            fault, cases = (death, cases[at]), cases[:at]
        if fault:
            deliver(fault[1], self._explain(*fault, cases), True)

    def confirm_oom(self, case: Runnable, first: Outcome, least: int) -> Outcome:
        """A case is `oom` only if the subject does not fit by itself. `least` is what it surely needs."""
        alone, room = diagnosis.outcome_of(self.attempt([case], Role.SUBJECT)), amount(self.allocation.memory)
        if alone.verdict == Verdict.CRASH:
            alone = diagnosis.outcome_of(self.attempt([case], Role.SUBJECT, uncapped=True))
        if (alone.verdict, alone.stage) == (Verdict.OOM, Role.INPUTS) and least <= self.allocation.memory:
            failed, verdict, kind = alone, Verdict.BAD_INPUT, FindingKind.NO_ROOM_FOR_INPUTS
        elif alone.verdict in (Verdict.UNCHECKED, Verdict.PASS):
            failed, verdict, kind = first, Verdict.UNCHECKED, FindingKind.NO_ROOM_FOR_CHECK
        else:
            return alone
        said = Outcome.of(verdict, Finding(kind, text=failed.message, expected=room))
        return replace(failed, verdict=verdict, message=said.message, details=failed.details | said.details)

    def attempt(
        self, cases: Sequence[Runnable], only: Role | None = None, fresh: bool = True, **job: Any
    ) -> Outcome | Death:
        """The last case's outcome or the first death, unconfirmed. With `fresh`, the executor runs nothing else."""
        outcomes: list[Outcome] = []
        if fresh:
            self.slot.replace()
        try:
            return self._execute(cases, outcomes.append, only=only, **job) or outcomes[-1]
        finally:
            if fresh:
                self.slot.replace()

    def act(self, action: Action, fresh: bool = True, **arguments: Any) -> Outcome | Death:
        """Has an executor do something other than the check."""
        return self.attempt([to_case("")], fresh=fresh, action=action, arguments=arguments)

    def _explain(self, death: Death, case: Runnable, before: Sequence[Runnable]) -> Outcome:
        self._test_device(death)
        self.suspect = case
        # A kernel may die of an allocation that only our cap refused, so its death must come back without the cap.
        trial = partial(self.attempt, uncapped=True)
        return diagnosis.explain(death, [*before, case], trial, two_sided=len(self.options.sides) > 1)

    def _test_device(self, death: Death) -> None:
        """Raises `DeviceDown` if it fails the canary. No case is blamed then: all go back, for other devices."""
        if death.end == End.DEVICE_FAULT and isinstance(end := self.varied(sanitizer=[]).act(Action.CANARY), Death):
            raise DeviceDown(f"it failed the canary: {diagnosis.blame(end, Role.CONFIG).message}")

    def _execute(
        self, cases: Sequence[Runnable], finish: Callable[[Outcome], None], seconds: float = math.inf, **more: Any
    ) -> Death | None:
        options, given = self.options, self.allocation
        gpus = [device for device in given.devices if kind_of(device) != CPU]
        env = options.env | vendors.visibility(gpus) | (sanitizer.ENVIRONMENT if options.sanitizer else {})
        kind, frameworks = kind_of(given.devices[0]), sorted(options.frameworks)
        launch = Launch(kind, env, options.sanitizer, options.plugins, frameworks, len(gpus))
        more |= {"measure": given.heavy, "whole_device": given.whole_device}
        job = Job(options.to_json(), [[case.id, case.line] for case in cases], given.memory, seconds, **more)
        limit = min(options.timeout, _SYNC_LATE_SECONDS) if job.sync_late else options.timeout
        self.suspect, starts = cases[-1], self.slot.starts
        try:
            return self.slot.perform(launch, job, limit, self.observer, finish)
        except Postponed:
            self.suspect = self.suspect if job.only else cases[self.slot.case_index]
            raise
        except StartFailed:
            if self.slot.starts > starts:
                raise
            # It was warm, and an earlier case may have left it too damaged to begin this job.
            return self._execute(cases, finish, seconds, **more)
