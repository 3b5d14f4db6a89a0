"""Writes the body of a failing program's script. It needs only Paddle and NumPy: its expected values are stated."""

from __future__ import annotations

from typing import Any

import numpy as np
from torch import Tensor

from apitest.core.findings import Finding, FindingKind
from apitest.executor.compare.values import dtype_name
from apitest.executor.dump import as_array
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.layout import stored
from apitest.executor.programs.plan import Plan, Slot, Step
from apitest.executor.scripts import literals, paddle_text
from apitest.executor.scripts.listing import Listing
from apitest.executor.scripts.literals import Unspellable


class ProgramScript:
    def __init__(self, plan: Plan, side: Any, name: str, for_test: bool) -> None:
        self._plan, self._side, self._name = plan, side, name.partition(":")[0]
        self._for_test = for_test
        self._arrays: dict[str, Any] = {}

    def running(self, count: int, backward: bool) -> Listing:
        """For a death or an exception."""
        steps = self._plan.steps[:count]
        lines = self._program(steps)
        if backward:
            ends = ", ".join(_name(slot) for step in steps for slot in step.results)
            lines += [f"ends = [y for y in [{ends}] if paddle.is_tensor(y) and not y.stop_gradient]"]
            lines += ["sum(y.sum() for y in ends).backward()"]
        return Listing(lines, self._arrays)

    def comparing(self, finding: Finding, evidence: Any, number: int) -> Listing:
        """`evidence` is what the finding's witness was shown, and `number` that of the step to blame."""
        if finding.kind in (FindingKind.LOST_WRITE, FindingKind.STRAY_WRITE):
            slot, expected, count = evidence
            lines, actual, share = self._program(self._plan.steps[:count]), _name(slot), 1e-6
        elif finding.kind in (FindingKind.CHAIN_GRADIENT, FindingKind.VIEW_GRADIENT):
            slot, expected, count, fed = evidence
            lines, share = self._program(self._plan.steps[:count]), 1e-3
            terms = [f"({_name(end)} * {self._tensor(_conjugate(weight))}).real().sum()" for end, weight in fed.items()]
            if not any(weight.is_complex() for weight in fed.values()):
                terms = [term.replace(".real().sum()", ".sum()") for term in terms]
            lines += ["loss = 0", *(f"loss += {term}.astype('float64')" for term in terms), "loss.backward()"]
            actual = f"(0 * leaf{slot.number} if leaf{slot.number}.grad is None else leaf{slot.number}.grad)"
        else:
            step, where = self._plan.steps[number - 1], (finding.result or "").removeprefix("output ")
            expected = evidence[1] if isinstance(evidence, tuple) else getattr(evidence, "right", None)
            if not (where.isdigit() and int(where) < len(step.results) and isinstance(expected, Tensor)):
                raise Unspellable("the fault is in no result of a step; the step alone, as a line, may show it")
            lines, actual = self._program(self._plan.steps[:number]), _name(step.results[int(where)])
            share = (finding.allowance or 0) / 2
        scale = float(np.abs(np.nan_to_num(as_array(expected).astype(complex), posinf=0, neginf=0)).max(initial=0))
        actual += ".astype('float32')" * dtype_name(expected).startswith(("bfloat", "float8"))
        lines += ["", "# The check", f"actual = {actual}.numpy()", f"expected = {self._array(expected)}"]
        lines += [
            f"{'self.assertEqual' if self._for_test else 'np.testing.assert_equal'}(actual.shape, expected.shape)"
        ]
        lines += [f"np.testing.assert_allclose(actual, expected, rtol=0, atol={share * scale:.3g})"]
        return Listing([row for line in lines for row in line.split("\n")], self._arrays)

    def _program(self, steps: list[Step]) -> list[str]:
        plan, used = self._plan, {slot for step in steps for slot in step.inputs}
        leaves = [slot for slot in plan.leaves if slot in used]
        lines, body = ["", "# The inputs", f"paddle.set_device({self._side.name!r})"], []
        for slot in leaves:
            item, leaf = plan.leaves[slot], f"leaf{slot.number}"
            lines.append(f"{leaf if item.wants_grad else _name(slot)} = {self._tensor(item.value)}")
            if item.wants_grad:  # a leaf may not be written in place
                lines += [f"{leaf}.stop_gradient = False", f"{_name(slot)} = {leaf}{'.clone()' * plan.writes}"]
        for step in steps:

            def other(value: Any, step: Step = step) -> str:
                is_input = isinstance(value, Input)
                return _name(step.inputs[value.index]) if is_input else paddle_text.constant(value, self._side)

            before, text = paddle_text.call(step.case, other, f"layer{step.number}")
            lines += [each for each in before if each not in lines]
            body.append(_statement(step, text))
        lines += ["", "# The program"]
        if self._name in paddle_text.GRAPHS:
            given = ", ".join(map(_name, leaves))
            kept = ", ".join(map(_name, [*leaves, *(slot for step in steps for slot in step.results)]))
            body = [f"def call({given}):", *(f"    {line}" for line in body), f"    return [{kept}]", ""]
            body += [*paddle_text.GRAPHS[self._name][1:], f"[{kept}] = {paddle_text.compiled(self._name)}({given})"]
        return [row for line in (*lines, *body) for row in line.split("\n")]

    def _array(self, values: Tensor) -> str:
        if self._for_test:
            return literals.in_test(values, self._outside)
        return literals.in_numpy(values) if literals.is_small(values) else self._outside(values)

    def _outside(self, values: Tensor) -> str:
        self._arrays[key := f"tensor {len(self._arrays)}"] = as_array(values)
        return f"saved[{key!r}]"

    def _tensor(self, values: Tensor) -> str:
        if not values.is_contiguous():
            layout = f"{list(values.shape)}, {list(values.stride())}"
            return f"paddle.as_strided({self._tensor(stored(values))}, {layout}).detach()"
        narrow = dtype_name(values).startswith(("bfloat", "float8"))
        return f"paddle.to_tensor({self._array(values)})" + f".astype({dtype_name(values)!r})" * narrow


def _name(slot: Slot) -> str:
    return f"t{slot.number}"


def _conjugate(weight: Tensor) -> Tensor:
    return weight.conj().resolve_conj()


def _statement(step: Step, text: str) -> str:
    def target(returned: Any) -> str:
        return _name(returned) if isinstance(returned, Slot) else f"[{', '.join(map(target, returned))}]"

    return f"{target(step.returned)} = {text}" if step.results else text
