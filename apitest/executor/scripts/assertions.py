"""Writes the check that a mismatch failed as the last steps of the log. It holds once the fault is fixed."""

import math
from typing import Any

from torch import Tensor

from apitest.catalog.kit import inexact
from apitest.core import wording
from apitest.core.findings import Finding, FindingKind
from apitest.executor.checks.disputes import Dispute
from apitest.executor.compare import rounding
from apitest.executor.compare.comparison import compare
from apitest.executor.compare.rules import Fixed
from apitest.executor.compare.values import dtype_name
from apitest.executor.scripts import literals
from apitest.executor.scripts.literals import Unspellable
from apitest.executor.scripts.logged_sides import Pass
from apitest.executor.scripts.step_log import Step, StepLog

# Where the subject's error is this many times Torch's own, float64 has nothing to add.
_GROSS = 50


class Assertion:
    # Ends the script as one that has passed.
    leave = "sys.exit()"

    def __init__(self, log: StepLog, finding: Finding, first: Pass) -> None:
        self._log = log
        self._finding = finding
        self._first = first
        self._headline = wording.headline(finding)
        self.steps: list[Step] = []

    def write(self, evidence: Any, second: Any = None) -> None:
        """`evidence` is that of `Concluded`.

        `second` is the evidence against another answer that would have been right too.
        """
        if self._finding.kind == FindingKind.STRUCTURE:
            self._structure(evidence)
        elif self._finding.kind in (FindingKind.SHARES_MEMORY, FindingKind.NO_VIEW):
            self._sharing()
        elif isinstance(evidence, Dispute):
            self._dispute(evidence, second if isinstance(second, Dispute) else None)
        elif isinstance(evidence, Tensor):
            self._assert(f"{self._log.step_of(evidence)}{'.all()' * bool(evidence.ndim)}")
        elif not isinstance(evidence, tuple):
            self._decision()
        elif not all(isinstance(each, Tensor) for each in evidence):
            self._value(*evidence)
        elif evidence[0].shape != evidence[1].shape or self._finding.kind == FindingKind.DTYPE:
            self._form(*evidence)
        else:
            self.compare(evidence[0], evidence[1], self._finding.atol or 0, self._finding.rtol or 0)

    def _structure(self, expected: Any) -> None:
        def nesting(structure: Any) -> Any:
            return "value" if structure is None else [nesting(each) for each in structure]

        self._say("def nesting(x):\n    return [*map(nesting, x)] if isinstance(x, (list, tuple)) else 'value'")
        found = self._log.add(f"nesting({self._first.steps[0]})", "actual")
        self._equal(found, repr(nesting(expected)))

    def _sharing(self) -> None:
        source = self._first.inputs.get(self._finding.text or "")
        if source is None:
            raise Unspellable("a script can ask only Paddle which memory a tensor is in")
        text, after = self._first.results[self._finding.result or ""]
        wanted = "not " * (self._finding.kind == FindingKind.SHARES_MEMORY)
        self._assert(f"{wanted}{text}._is_shared_buffer_with({source})", after=after)

    def overrun(self, fence: Step) -> None:
        texts, needs = zip(*self._first.results.values(), strict=True)
        intact = "dense.offset or not overrun(dense.data_ptr(), buffer_size(dense))"
        self._say(
            f"for result in [{', '.join(texts)}]:\n"
            "    if isinstance(result, paddle.Tensor) and result._is_initialized():\n"
            "        dense = result if result.is_dense() else result.values()\n"
            f"        {self.holds(intact, ascii(self._headline))}",
            fence,
            *needs,
        )

    def _say(self, text: str, *needs: Step) -> None:
        self.steps.append(self._log.add(text, needs=needs, statement=True))

    def _assert(self, condition: str, *shown: Step | str, after: Step | None = None) -> None:
        message = ascii(self._headline)
        self._say(self.holds(condition, f"({', '.join([message, *map(str, shown)])})"), *filter(None, [after]))

    def holds(self, condition: str, message: str) -> str:
        return f"assert {condition}, {message}"

    def _equal(self, found: Step | str, right: Step | str) -> None:
        self._assert(f"{found} == {right}", found, right)

    def _show(self, found: Step, name: str, right: str) -> None:
        self._say(f"print('actual:', {found}, '{name}:', {right}, sep='\\n')")

    def _value(self, actual: Any, expected: Any) -> None:
        """One of them is no tensor."""
        where = self._finding.result
        if not where or where not in self._first.results:
            raise Unspellable(f"{where} has no name in the script")
        text, after = self._first.results[where]
        found = self._log.add(text, "actual", [after])
        if not isinstance(expected, Tensor):
            wanted = literals.plain(expected)
            same = type(actual) is type(expected) and expected == expected
            self._equal(*((found, wanted) if same else (f"repr({found})", f"repr({wanted})")))
        else:
            self._show(found, "expected", str(self._log.keep(expected, "expected")))
            self._assert(f"isinstance({found}, paddle.Tensor) and {found}._is_initialized()")

    def _form(self, actual: Tensor, expected: Tensor) -> None:
        step = self._log.step_of(actual)
        # Paddle's own tensor is asked, since one of the wrong form may not even convert.
        source, needs = (step.native, step.needs) if step.native else (str(step), [])
        if actual.shape != expected.shape:
            self._equal(self._log.add(f"list({source}.shape)", "shape", needs), self._shape_of(expected))
        else:
            right = f"paddle.{dtype_name(expected)}" if step.native else self._dtype_of(expected)
            source += ".values()" * step.sparse  # they may have another dtype than their tensor says
            self._equal(self._log.add(f"{source}.dtype", "dtype", needs), right)

    def _shape_of(self, expected: Tensor) -> Step | str:
        return self._log.add(f"list({self._log.step_of(expected)}.shape)", "expected_shape")

    def _dtype_of(self, expected: Tensor) -> str:
        return str(expected.dtype)

    def _decision(self) -> None:
        """A judge decided in Python. It would again while what it last read of the results is the same."""
        last = self._log.readings[-1:]
        if not (last and isinstance(last[0][1], bool)):
            last = self._log.readings[-2:]
        if not last:
            raise Unspellable("the judge's decision does not follow from any tensor")
        changed = {True: "not {}", False: "{}"}
        tests = [
            changed[found].format(step) if isinstance(found, bool) else f"{step} != {literals.plain(found)}"
            for step, found in last
        ]
        self._assert(" or ".join(tests))

    def _dispute(self, dispute: Dispute, second: Dispute | None) -> None:
        actual, expected, truth = dispute.actual, dispute.expected, dispute.right
        if not dispute.allowed:
            return self.compare(actual, expected, 0, 0)
        scale = dispute.scale + 2 * dispute.allowed.floor
        own = _worst(expected, truth, scale)
        right = expected if _worst(actual, truth, scale) >= _GROSS * own else truth
        # The judgement's unit is half of an element's size and the scale together.
        least = (self._finding.allowance or dispute.allowed.worst) / 2
        # As loose as a sound kernel may need, but no more than half way to the fault.
        share = max(least, dispute.allowed.worst / 2, rounding.K * own if math.isfinite(own) else 0)
        share = min(share, math.sqrt(least * _worst(actual, right, scale)))
        if second and second.actual is actual and _worst(second.right, truth, scale) > share / 2:
            close = self._is_close(actual, second.right, share * scale, share)
            self._say(f"if {close}:\n    {self.leave}  # attributes may be held as float32, or in full")
        if own <= share and _worst(actual, right, scale) > least:
            return self.compare(actual, right, share * scale, share)
        # Torch itself would fail somewhere, or larger elements would hide the fault, so one element is compared.
        at = dispute.measure().at
        if dispute.sizes is not None:
            scale = min(scale, float(dispute.sizes.flatten()[at]) + 2 * dispute.allowed.floor)
        with self._log.recording(True):
            actual, right = actual.flatten()[at], truth.flatten()[at]
        return self.compare(actual, right, least * scale, least)

    def _is_close(self, actual: Tensor, other: Tensor, atol: float, rtol: float) -> str:
        theirs = self._log.keep(other, "unrounded")
        ours = self._log.add(f"{self._log.step_of(actual)}.to({other.dtype})")
        return f"torch.allclose({ours}, {theirs}, rtol={rtol:.3g}, atol={atol:.3g})"

    def compare(self, actual: Tensor, expected: Tensor, atol: float, rtol: float, other: str = "expected") -> None:
        source = self._log.step_of(actual)
        if source.native.endswith(".grad") and other == "expected" and not expected.any():
            self._say(
                f"if {source.native} is None:\n    {self.leave}  # no gradient is as good as zeros", *source.needs
            )
            source = self._log.add(source.text, needs=self.steps[-1:])
        atol, rtol = (float(f"{each:.3g}") if inexact(actual.dtype) else 0 for each in (atol, rtol))
        self._close(source, actual, expected, atol, rtol, other)

    def _close(self, source: Step, actual: Tensor, expected: Tensor, atol: float, rtol: float, other: str) -> None:
        widen = ".float()" * (inexact(actual.dtype) and actual.dtype.itemsize == 1)
        ours = self._log.add(f"{source}{widen}", "actual")
        theirs = f"{self._log.keep(expected, other)}{widen}"
        self._show(ours, other, theirs)
        loose = ", check_dtype=False" * (actual.dtype != expected.dtype) + ", equal_nan=True" * inexact(actual.dtype)
        self._say(f"torch.testing.assert_close({ours}, {theirs}, rtol={rtol}, atol={atol}{loose})")


def _worst(actual: Tensor, expected: Tensor, scale: float) -> float:
    compare(actual, expected, rule := Fixed(scale=scale))
    return rule.relative
