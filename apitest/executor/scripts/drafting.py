"""Runs a failing case while its steps are logged, and leaves the body of its script in a folder.

The draft is saved before each step that may kill the process, so the last one ends with the step that did.
"""

import inspect
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from apitest.cases.grammar import parse
from apitest.cases.model import DType, Program, TensorSpec
from apitest.cases.printing import case_id
from apitest.core.findings import Finding, FindingKind
from apitest.core.options import Check
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor import heap
from apitest.executor.checker import Checker
from apitest.executor.checks import accuracy, second_order
from apitest.executor.inputs.case import Case
from apitest.executor.scripts import literals
from apitest.executor.scripts.assertions import Assertion
from apitest.executor.scripts.listing import Listing, listing
from apitest.executor.scripts.literals import Unspellable
from apitest.executor.scripts.logged_paddle import LoggedPaddle
from apitest.executor.scripts.logged_sides import LoggedTorch, Notes, TorchInNumpy
from apitest.executor.scripts.numpy_log import NumpyLog
from apitest.executor.scripts.programs import ProgramScript
from apitest.executor.scripts.step_log import Step, StepLog
from apitest.executor.scripts.unittest_assertions import Expected, UnittestAssertion
from apitest.executor.sides.base import Framework, Side
from apitest.executor.sides.torch import TorchSide


def perform(
    checker: Checker,
    line: str,
    before: list[str],
    verdict: str,
    result: str | None,
    where: dict[str, Any],
    folder: str,
    for_test: bool,
) -> Outcome:
    """The script is to show this verdict, in this result. A mismatch returns its outcome, to be recognised.

    `where` has the stage, and whether the call is known to be `valid`, and what the outcome's details say of
    the draw, the turn, the order and the step. The body of
    a regression test uses no Torch, and stands in a method of a `unittest.TestCase`.
    """
    if not isinstance(checker.sides.subject, Framework):
        return Outcome(Verdict.UNCHECKED, "judge", "the subject is a recording, which no script can run")
    try:
        if isinstance(call := parse(line), Program):
            return _of_program(checker, call, Verdict(verdict), where, Path(folder), for_test)
        drafter = _Drafter(checker, Path(folder), Verdict(verdict), for_test)
        with drafter.log:
            for earlier in before:
                drafter.run(earlier, "", {})
            return drafter.run(line, result or "", where)
    except Unspellable as error:
        return Outcome(Verdict.UNCHECKED, "judge", str(error))


def _of_program(
    checker: Checker, program: Program, verdict: Verdict, where: dict[str, Any], folder: Path, for_test: bool
) -> Outcome:
    sides, evidence = checker.sides, dict[Finding, Any]()
    if isinstance(sides.subject, TorchSide):
        raise Unspellable("a program's script is written for Paddle only")
    plan = checker.draws(program, case_id(program)).plan(where.get("draw", 0))
    script = ProgramScript(plan, sides.subject, sides.options.subject, for_test)
    if verdict not in (Verdict.MISMATCH, Verdict.UNSTABLE):
        _write(folder, script.running(where.get("step", len(plan.steps)), where["stage"].endswith("backward")))
        return Outcome(verdict, where["stage"])
    sides.witness = evidence.__setitem__
    outcome = checker.passes.check(plan)
    if (finding := outcome.finding) and finding in evidence:
        _write(folder, script.comparing(finding, evidence[finding], outcome.details["step"]))
    return outcome


def _write(folder: Path, found: Listing) -> None:
    if found.arrays:
        np.savez_compressed(folder / "draft.npz", **found.arrays)
    (folder / "draft.json").write_text(json.dumps({"lines": found.lines, "arrays": bool(found.arrays)}))


class _Drafter:
    def __init__(self, checker: Checker, folder: Path, verdict: Verdict, for_test: bool) -> None:
        self.log = NumpyLog() if for_test else StepLog()
        self._assertion = UnittestAssertion if for_test else Assertion
        self._torch = TorchInNumpy if for_test else LoggedTorch
        self._expected: Expected | None = None
        self._checker, self._folder, self._verdict = checker, folder, verdict
        self._notes = Notes(self.log, self._save_passes, verdict in (Verdict.MISMATCH, Verdict.UNSTABLE))
        self._sides = sides = checker.sides
        self._evidence: dict[Finding, Any] = {}
        self._readings: dict[Finding, int] = {}
        self._latest: object = None
        sides.witness = self._witness
        sides.subject = self._logged(sides.subject, sides.options.subject)
        if sides.options.check != Check.SMOKE:
            sides.reference = self._logged(sides.reference, sides.options.reference)
            sides.translator = self._torch(sides.translator.setup, self._notes)

    def _logged(self, side: Side, name: str) -> Side:
        if isinstance(side, TorchSide):
            return self._torch(side.setup, self._notes)
        if isinstance(side, Framework) and not (self.log.for_test and side is not self._sides.subject):
            LoggedPaddle(side, name, self._notes)
        return side

    def _witness(self, finding: Finding, evidence: object) -> None:
        self._evidence.setdefault(finding, evidence)
        self._readings.setdefault(finding, len(self.log.readings))
        self._latest = evidence

    def run(self, line: str, where: str, passes: dict[str, Any]) -> Outcome:
        if isinstance(call := parse(line), Program):
            raise Unspellable("the death needs a program that ran before it")
        with self.log.recording(True, "The inputs"):
            case = self._checker.draws(call, case_id(call)).case(passes.get("draw", 0))
        if isinstance(case, Outcome):
            if case.verdict == self._verdict == Verdict.OOM:
                self._save([self.log.add(f"{call.api}({literals.arguments(call.args, call.kwargs, _blank)})", "out")])
            return case
        case = case.at(passes["turn"]) if "turn" in passes else case
        if passes.get("order") == 2:
            case = second_order.case_of(self._sides.subject, case) or case
            self._notes.passes.clear()
        for item in case.inputs:
            self._notes.input(item)
        self.log.section = "The check"
        if self._verdict == Verdict.MISMATCH:
            return case.noted(self._mismatch(case))
        if self._verdict == Verdict.UNSTABLE:
            self._twice(case, where)
        elif self._verdict == Verdict.NOT_REFUSED:
            self._sides.subject.run(case, backward=False)
        elif case.entry and case.entry.judge and self._sides.options.check == Check.ACCURACY:
            accuracy.check(self._sides, case)  # the fault may be in one of the judge's further runs
        else:
            if self.log.for_test and passes.get("valid"):
                self._expected = Expected(self.log, self._sides, case)
            self._sides.subject.run(case)
        self._save_passes()
        return Outcome(self._verdict, "judge")

    def _mismatch(self, case: Case) -> Outcome:
        with self.log.recording(False, "A fence behind each buffer"):
            fence = self.log.add(f"{inspect.getsource(heap)}\n\nfence = fenced()\nfence.__enter__()", statement=True)
        outcome = accuracy.check(self._sides, case)
        if outcome.verdict not in (Verdict.MISMATCH, Verdict.CRASH) or not (finding := outcome.finding):
            return outcome
        assertion = self._assertion(self.log, finding, self._notes.passes[0])
        with self.log.recording(False):
            if finding.kind == FindingKind.OVERRUN:
                assertion.overrun(fence)
            else:
                del self.log.readings[self._readings[finding] :]  # what was read later did not lead to it
                assertion.write(self._evidence[finding], second=self._latest)
        self._save(assertion.steps)
        return outcome

    def _twice(self, case: Case, where: str) -> None:
        steps, values = [], []
        for byte in heap.OTHER_FILLS:
            steps.append(self.log.add(heap.filling(byte), statement=True))
            values.append(self._sides.subject.run(case).named(case).get(where))
        assertion = self._assertion(self.log, Finding(FindingKind.VARIES, where), self._notes.passes[0])
        with self.log.recording(False):
            if all(hasattr(each, "shape") for each in values):
                assertion.compare(values[0], values[1], 0, 0, "again")  # type: ignore[arg-type]
            else:  # a run raises, or gives something that is no tensor
                first, second = (each.results.get(where, (each.steps[0],))[0] for each in self._notes.passes)
                steps += [step for each in self._notes.passes for step in each.steps]
                steps.append(
                    self.log.add(
                        assertion.holds(f"repr({first}) == repr({second})", "'the runs differ'"), statement=True
                    )
                )
        self._save(steps + assertion.steps)

    def _save_passes(self) -> None:
        # An exception ends the script, so only the last run can be the one that raised.
        passes = self._notes.passes[-1:] if self._verdict == Verdict.ERROR else self._notes.passes
        if not self._notes.compared and (steps := [step for each in passes for step in each.steps]):
            with suppress(Unspellable):  # the subject's stage would take it for a fault of its own
                self._save(steps + (self._expected.steps(passes[-1]) if self._expected else []))

    def _save(self, ends: list[Step]) -> None:
        with self.log.recording(False):
            found = listing(self.log, ends)
        _write(self._folder, found)


def _blank(value: Any) -> str:
    """For inputs that do not fit the device, whatever their values."""
    if isinstance(value, TensorSpec):
        return f"paddle.ones({list(value.shape)}, {value.dtype!r})"
    return repr(value.name if isinstance(value, DType) else value.kind)
