"""The two sides of a run, and the making of a case for them."""

import copy
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import cached_property

import torch

from apitest import catalog
from apitest.cases.model import Call
from apitest.catalog.kit import Unjudged
from apitest.core.errors import UsageError
from apitest.core.findings import Finding
from apitest.core.options import Check, Inputs, Options
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.executor import outcomes
from apitest.executor.failures import Failure, Kind, NotPermitted, Unsupported, failure_of
from apitest.executor.inputs.case import Case, Spread
from apitest.executor.inputs.making import make_inputs
from apitest.executor.sides.base import Setup, Side, side_module
from apitest.executor.sides.torch import TorchSide, Variant


class Sides:
    def __init__(self, options: Options, device: str, announce: Callable[[str], None]) -> None:
        # Whether no larger lease can follow, so that a check should make do with what fits.
        self.has_whole_device = False
        # Processes take turns on a GPU, and each wait costs a turn: so small cases first wait only at their end.
        self.sync_late = False
        self.options = options
        self.announce = announce
        # Is shown each finding with its evidence, from which `repro` writes a script.
        self.witness: Callable[[Finding, object], None] = lambda finding, evidence: None
        # Is told which step of a program is running, so that a death can be booked to it.
        self.show_step: Callable[[int, str], None] = lambda number, api: None
        # The forms of call whose reference has held up against finite differences and its formula.
        self.verified: set[Hashable] = set()
        self._default = device
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
        # Each kind of device has its own random numbers, and a recording is compared on another machine.
        self.recorded = options.uses_recordings
        on_gpu = device == "gpu" and torch.cuda.is_available()
        if options.dual_gpu and not (on_gpu and torch.cuda.device_count() > 1):
            raise UsageError("comparing on a second GPU needs two GPUs for each executor")
        self._on_gpu = on_gpu and not self.recorded
        self.device = torch.device("cuda", int(options.dual_gpu)) if self._on_gpu else torch.device("cpu")
        self._generator = torch.Generator(self.device)
        self.subject = self._side(options.subject, Role.SUBJECT)
        if options.record:
            self.subject = side_module("recorded").Recorder(self.subject, options.record)
        if options.check != Check.SMOKE:
            self.reference  # noqa: B018 (a side that can never work is refused before the first case)

    @cached_property
    def reference(self) -> Side:
        return self._side(self.options.reference, Role.REFERENCE)

    @cached_property
    def translator(self) -> TorchSide:
        """The side that settles disputes in float64: the reference, if that is Torch."""
        if self.options.check != Check.SMOKE and isinstance(self.reference, TorchSide):
            return self.reference
        device = "gpu" if self._on_gpu else "cpu"
        return TorchSide(self._setup(Role.REFERENCE, device))

    def _setup(self, role: Role, device: str) -> Setup:
        card = int(self.options.dual_gpu and role is Role.REFERENCE)
        return Setup(self.options, role, device, card, self.device, self.announce, lambda: self.sync_late)

    def _side(self, spelling: str, role: Role) -> Side:
        name, _, device = spelling.partition(":")
        return side_module(name).make(self._setup(role, device or self._default))

    def with_ordinary_inputs(self) -> "Sides":
        sides = copy.copy(self)
        sides.options = replace(self.options, inputs=Inputs.NORMAL)
        return sides

    def bare(self, call: Call, case_id: str, seed: int) -> Case:
        """The case without the values of its inputs."""
        return Case(call, case_id, catalog.entry_for(call), seed, self._generator)

    def prepare(
        self,
        call: Call,
        case_id: str,
        seed: int,
        spread: Spread = Spread.ORDINARY,
        supplied: Mapping[str, torch.Tensor] | None = None,
        kept: Mapping[int, torch.Tensor] = {},
    ) -> Case | Outcome:
        """The case with its inputs, or the reason why it cannot be run."""
        self.announce("inputs")
        entry = catalog.entry_for(call)
        try:
            self.subject.admit(call, entry)
            if self.options.check != Check.SMOKE:
                self.reference.admit(call, entry)
        except NotPermitted as error:
            return Outcome(Verdict.BAD_CONFIG, Role.CONFIG.value, str(error))
        except Unsupported as error:
            return Outcome(Verdict.UNSUPPORTED, "subject.forward", str(error))
        except Unjudged as error:
            return Outcome(Verdict.UNCHECKED, "subject.forward", str(error))
        plant = self.options.inputs == Inputs.SPECIAL and spread in (Spread.ORDINARY, Spread.MIXED)
        drawn = self.options.judge, spread
        if self.recorded and self.options.check != Check.SMOKE:
            drawn = self.subject.drawn_as(case_id) or self.reference.drawn_as(case_id) or drawn
        try:
            case = Case(call, case_id, entry, seed, self._generator)
            case.judge, spread = drawn
            make_inputs(case, self.options.backward, plant, spread, supplied=supplied, kept=kept)
            self.sync()
        except Exception as error:
            return outcomes.without_inputs(error)
        return case

    def sync(self) -> None:
        if self._on_gpu and not self.sync_late:
            torch.cuda.synchronize(self._generator.device)

    def late_fault(self) -> Outcome | None:
        """A device fault that a case that syncs late has not met yet."""
        try:
            if self.sync_late and self._on_gpu:
                torch.cuda.synchronize(self._generator.device)
        except RuntimeError as error:
            return outcomes.fatal(Failure(Kind.DEVICE, "judge", failure_of(error, "judge").message))
        return None

    def has_reference(self, case: Case) -> bool:
        return self.options.check != Check.SMOKE and not (case.entry is None and isinstance(self.reference, TorchSide))

    def blame(self, case: Case, failure: Failure) -> Outcome:
        """For a check that compares no values across the sides: whose fault it is that the subject raised."""
        if outcomes.fatal(failure) or failure.kind is Kind.NO_KERNEL or not self.has_reference(case):
            return outcomes.unaided(case, failure)
        return outcomes.of_failures(case, failure, self.reference.run(case).failure)

    def run_alone(self, case: Case, role: Role) -> Outcome:
        ran = Outcome(Verdict.UNCHECKED, f"{role}.forward", f"only the {role} was run")
        if role is Role.SUBJECT:
            failure = self.subject.run(case).failure
            return outcomes.unaided(case, failure) if failure else ran
        if not self.has_reference(case):
            return ran
        failure = self.reference.run(case).failure
        if not failure and case.entry:
            failure = self.translator.varied(Variant(float64=True)).run(case).failure
            if failure and failure.kind not in (Kind.MEMORY, Kind.DEVICE):
                return ran
        if not failure:
            return ran
        refused = {"ruled_out": True} if failure.kind in (Kind.REFUSAL, Kind.DOCUMENTED) else {}
        return outcomes.fatal(failure) or Outcome(Verdict.REFERENCE_ERROR, failure.stage, failure.message, refused)
