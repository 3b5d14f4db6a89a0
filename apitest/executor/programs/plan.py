"""Makes the inputs of all steps. The reference runs first, since a step's values may rest on earlier shapes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from torch import Tensor

from apitest.cases.model import Call, Earlier, Program, TensorSpec, Where, steps_of, walk
from apitest.cases.printing import print_call
from apitest.catalog.kit import UNSPECIFIED
from apitest.catalog.kit.signature import OUT
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.executor.compare.values import dtype_name
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case
from apitest.executor.inputs.layout import overlaps
from apitest.executor.sides.base import Framework, Result
from apitest.executor.sides.pair import Sides
from apitest.executor.sides.torch import Variant

# The streams of one step's random values lie within this of its seed.
_SEEDS_APART = 1 << 24
_PLAIN = (bool, int, float, complex, str, type(None))


@dataclass(frozen=True, slots=True)
class Slot:
    """A place for one of a program's values."""

    number: int


@dataclass
class Step:
    number: int
    # With the values that the reference gave it.
    case: Case
    # For each of the case's inputs, and for each value that it returns.
    inputs: list[Slot]
    results: list[Slot] = field(default_factory=list)
    # The same slots, nested as they are returned.
    returned: Any = None

    @property
    def targets(self) -> list[Input]:
        return [item for item in self.case.inputs if item.written or item.parameter == OUT]

    def blamed(self, outcome: Outcome, case: Case | None = None) -> Outcome:
        """The outcome as the program's. `case` is the step with the subject's own inputs."""
        call = (case or self.case).call
        line = print_call(call)
        outcome.details = {"step": self.number, "api": call.api, "call": line} | outcome.details
        outcome.message = f"{outcome.message}\nin step {self.number}: {line[:500]}".lstrip()
        return outcome


class _Unfit(Exception):
    """A step names a result that it cannot be given."""


class Plan:
    """The steps up to the first that the reference cannot run, which is the last of them."""

    def __init__(self, sides: Sides, program: Call, case_id: str, seed: int) -> None:
        self.steps: list[Step] = []
        # The inputs that no step makes.
        self.leaves: dict[Slot, Input] = {}
        # Why the next step has no case, if the steps end early for that.
        self.ending: Outcome | None = None
        self.whole = False
        self._sides = sides
        self._values: dict[Slot, Any] = {}
        self._named: dict[TensorSpec, Slot] = {}
        self._unpacked = program.unpacked if isinstance(program, Program) else (0,)
        self._reference = sides.translator.varied(Variant())
        self._reference.stages = (Role.INPUTS.value,) * 2
        for number, call in enumerate(steps_of(program), 1):
            sides.show_step(number, call.api)
            if not self._add(number, call, f"{case_id}-step{number}", seed + number * _SEEDS_APART):
                return
        self.whole = True

    @property
    def writes(self) -> bool:
        return any(step.targets for step in self.steps)

    def put(self, side: Framework, tracked: bool) -> tuple[dict[Slot, Any], dict[Slot, Any]]:
        """A side's copies of the leaves to pass, and those that gather gradients."""
        natives, gathering, writes = dict[Slot, Any](), dict[Slot, Any](), self.writes
        for slot, item in self.leaves.items():
            written = item.written or (writes and not item.repeats)
            natives[slot], leaf = side.put(item.but(written=written), tracked and item.wants_grad)
            gathering |= {slot: leaf} if tracked and item.wants_grad else {}
        return natives, gathering

    def case_with(self, step: Step, values: list[Any]) -> Case | Outcome:
        """The step as a case of its own, with these values where earlier steps give them."""
        pairs = [(item, value) for item, value in zip(step.case.inputs, values, strict=True) if item.supplied]
        specs = {item.spec: spec_of(value, item.spec) for item, value in pairs}
        call = step.case.call.changed(lambda spec, _: specs.get(spec, spec), TensorSpec)
        supplied = {item.spec.name or "": value for item, value in pairs}
        case = self._sides.prepare(call, step.case.id, step.case.seed, supplied=supplied)
        for item, planned in zip(case.inputs, step.case.inputs, strict=True) if isinstance(case, Case) else ():
            item.value = item.value if item.supplied else planned.value
        return case

    def offered(self) -> list[list[Any]]:
        """Each result that a hunt's next step may take: its place, shape and dtype, and if it may be written."""
        found = []
        for at, step in enumerate(self.steps):
            nested = isinstance(step.returned, list)
            for item, slot in enumerate(step.returned if nested else [step.returned]):
                value = self._values[slot] if type(slot) is Slot else None
                if isinstance(value, Tensor) and value.itemsize > 1 and bool((value.abs() < 1e4).all()):
                    place = [at, item, len(step.returned)] if nested else [at, None, 0]
                    writable = not overlaps(tuple(value.shape), value.stride())
                    found.append([*place, list(value.shape), dtype_name(value), writable])
        return found

    def _add(self, number: int, call: Call, case_id: str, seed: int) -> bool:
        slots: dict[str, Slot] = {}
        try:
            resolved = call.changed(lambda value, _: self._resolved(value, slots), TensorSpec, Earlier)
        except _Unfit as error:
            self.ending = Outcome(Verdict.BAD_CONFIG, Role.CONFIG.value, f"step {number}: {error}")
            return False
        supplied = {name: self._values[slot].clone() for name, slot in slots.items()}
        case = self._sides.prepare(resolved, case_id, seed, supplied=supplied)
        if isinstance(case, Case) and any(item.sparse for item in case.inputs):
            case = Outcome(Verdict.UNCHECKED, "inputs", "a program's steps cannot take sparse tensors")
        if isinstance(case, Outcome):
            case.details |= {"step": number, "api": call.api}
            self.ending = replace(case, message=f"{case.message}\nin step {number}")
            return False
        inputs = [slots[item.spec.name or ""] if item.supplied else self._leaf(item) for item in case.inputs]
        self.steps.append(step := Step(number, case, inputs))
        if case.entry is None or case.obstacle:
            return False
        result = Result()
        returned = self._reference.step(case, self._values, inputs, result)
        if result.failure:
            return False
        given = [self._values[slot] for slot in inputs]
        flat = (self._laid_out(each, given) for each in returned)
        step.returned = _nested(result.structure, lambda: self._kept(next(flat), step))
        return True

    def _laid_out(self, value: Any, given: list[Any]) -> Any:
        """Paddle's new results are contiguous. Torch's may keep an input's layout, which a later view would refuse."""
        if not isinstance(value, Tensor) or any(value is x or self._reference.shares(value, x) for x in given):
            return value
        return value.contiguous().resolve_conj().resolve_neg()

    def _kept(self, value: Any, step: Step) -> Slot:
        step.results.append(slot := Slot(len(self._values)))
        self._values[slot] = value
        return slot

    def _leaf(self, item: Input) -> Slot:
        slot = Slot(len(self._values))
        self.leaves[slot], self._values[slot] = item, self._reference.put(item, False)[1]
        self._named |= {item.spec: slot} if item.spec.name else {}
        return slot

    def _resolved(self, value: TensorSpec | Earlier, slots: dict[str, Slot]) -> Any:
        """What stands in a step's call for a name."""

        def spec(slot: Slot, _: Where) -> Any:
            found = self._values[slot]
            if not isinstance(found, Tensor):
                if found is UNSPECIFIED or type(found) not in _PLAIN:
                    raise _Unfit("it takes a result that has no specified value")
                return found
            # An in-place call returns its target, so two slots may hold one tensor.
            first = next((each for each in slots.values() if self._values[each] is found), slot)
            slots[name := str(first.number)] = first
            stopped = slot in self.leaves and self.leaves[slot].spec.stop_gradient
            return TensorSpec(tuple(found.shape), dtype_name(found), stop_gradient=stopped, name=name)

        if isinstance(value, TensorSpec):
            return spec(self._named[value], ()) if value in self._named else value
        returned, names = self.steps[value.step].returned, self._unpacked[value.step]
        if value.item is not None:
            if (count := len(returned) if isinstance(returned, list) else 1) != names:
                raise _Unfit(f"step {value.step + 1} gives {count} result{'s' * (count != 1)} to {names} names")
            returned = returned[value.item]
        return walk(returned, spec, (Slot,))


def spec_of(value: Tensor, like: TensorSpec) -> TensorSpec:
    strides = None if value.is_contiguous() else value.stride()
    return replace(like, shape=tuple(value.shape), dtype=dtype_name(value), strides=strides)


def _nested(structure: Any, make: Any) -> Any:
    return make() if structure is None else [_nested(each, make) for each in structure]
