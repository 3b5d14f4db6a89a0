"""Has the subject run a program: step by step, or as one graph."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from torch import Tensor

from apitest.core.findings import Finding, FindingKind
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.failures import Failure, failure_of
from apitest.executor.inputs.case import Case
from apitest.executor.outcomes import Concluded
from apitest.executor.programs.plan import Plan, Slot, Step
from apitest.executor.sides.base import Framework, Result, flatten

# Far from the indices of any step's outputs.
_FED = 1 << 16


class Playing(ABC):
    """The steps are asked for in order: first `inputs`, then `result`."""

    def __init__(self, side: Framework, plan: Plan, steps: list[Step]) -> None:
        self.side, self.steps = side, steps
        side.setup.announce(side.stages[0])
        self.natives, self.leaves = plan.put(side, tracked=True)

    @abstractmethod
    def inputs(self, step: Step) -> list[Any] | None:
        """Copies of what the step is given, with their strides. None if the subject cannot say."""

    @abstractmethod
    def result(self, step: Step, case: Case) -> Result:
        """Of the forward pass."""

    def repeated(self, step: Step) -> dict[int, int]:
        """The results that are one tensor with an earlier result of the step, and the index of that."""
        return {}

    def value(self, slot: Slot) -> Any:
        """At the end."""
        return self.side.copy(self.natives[slot])

    def gradients(self) -> tuple[dict[Slot, Tensor], dict[Slot, Tensor | None]] | Failure:
        """What was fed to every step's results, and what then reached the leaves."""
        side, case = self.side, self.steps[-1].case
        slots = [slot for step in self.steps for slot in step.results]
        side.setup.announce(side.stages[1])
        try:
            values = {slot: side.take(self.natives[slot]) for slot in slots}
            ends = [slot for slot in slots if side.is_end(self.natives[slot], values[slot])]
            fed = [side.feed(case, _FED + slot.number, self.natives[slot], values[slot]) for slot in ends]
            found: list[Any] = [None] * len(self.leaves)
            if ends and self.leaves:
                found = side.backward([self.natives[slot] for slot in ends], fed, list(self.leaves.values()), Result())
        except Exception as error:
            return failure_of(error, side.stages[1])
        given = {slot: case.output_gradient(_FED + slot.number, values[slot]) for slot in ends}
        return given, dict(zip(self.leaves, found, strict=True))


class Stepwise(Playing):
    def inputs(self, step: Step) -> list[Any]:
        self.side.setup.announce(self.side.stages[0])
        given = [self.natives[slot] for slot in step.inputs]
        if not all(map(self.side.is_dense, given)):
            finding = Finding(FindingKind.NOT_FOLLOWED, text="the step takes a result that is no dense tensor")
            raise Concluded(step.blamed(Outcome.of(Verdict.UNCHECKED, finding)))
        return [*map(self.side.copy, given)]

    def result(self, step: Step, case: Case) -> Result:
        result = Result()
        returned = self.side.step(case, self.natives, step.inputs, result)
        self.natives |= dict(zip(step.results, returned, strict=False))
        return result

    def repeated(self, step: Step) -> dict[int, int]:
        first: dict[int, int] = {}
        found = {at: first.setdefault(id(self.natives[slot]), at) for at, slot in enumerate(step.results)}
        return {at: earlier for at, earlier in found.items() if earlier != at}


class AsOneGraph(Playing):
    """The graph returns every step's inputs and results. If it fails, shorter ones show which step is to blame."""

    def __init__(self, side: Any, plan: Plan, steps: list[Step]) -> None:
        super().__init__(side, plan, steps)
        self._failure: Failure | None = None
        self._kept: list[tuple[list[Any], Any]] = []
        for count in range(len(steps), 0, -1):
            try:
                self._kept, ends = self._run(side, steps[:count], plan.writes)
            except Exception as error:
                self._failure = failure_of(error, side.stages[0])
                self.natives, self.leaves = plan.put(side, tracked=True)
            else:
                self.natives = {Slot(number): value for number, value in ends.items()}
                break

    def _run(self, side: Any, steps: list[Step], writes: bool) -> Any:
        calls, leaves = [side.tracing(step.case) for step in steps], list(self.natives)

        def traced(values: list[Any]) -> Any:
            slots, kept = dict(zip(leaves, values, strict=True)), []
            for step, call in zip(steps, calls, strict=True):
                given = [slots[slot] for slot in step.inputs]
                before = side.as_it_is_now(given) if writes else given
                returned, after = call(given)
                for index, new in after.items():
                    slots |= {slot: new for slot, value in slots.items() if value is given[index]}
                flat: list[Any] = []
                flatten(returned, flat)
                slots |= dict(zip(step.results, flat, strict=False))
                written = [slots[step.inputs[item.index]] for item in step.targets]
                kept.append((before, side.as_it_is_now([returned, written]) if writes else [returned, written]))
            return kept, {slot.number: value for slot, value in slots.items()}

        return side.run_graph(traced, list(self.natives.values()))

    def inputs(self, step: Step) -> list[Any] | None:
        return [*map(self.side.copy, self._kept[step.number - 1][0])] if step.number <= len(self._kept) else None

    def result(self, step: Step, case: Case) -> Result:
        if step.number > len(self._kept):
            return Result(failure=self._failure, from_graph=True)
        returned, written = self._kept[step.number - 1][1]
        flat: list[Any] = []
        result = Result(structure=flatten(returned, flat), has_outputs=True, from_graph=True)
        result.outputs = [*map(self.side.take, flat + (written if case.entry and case.entry.writes else []))]
        return result
