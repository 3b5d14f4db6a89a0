"""The subject's own values, in Torch tensors that share memory as they should.

It says what every tensor must hold after a write. Its steps are differentiated one at a time by a side, so it also says
what the whole program's gradients must be if those of the steps are right.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from apitest.catalog.kit import inexact
from apitest.executor.inputs.case import Case
from apitest.executor.programs.plan import Plan, Slot, Step
from apitest.executor.sides.base import Result, Side, flatten
from apitest.executor.sides.torch import TorchSide, overwrite


class Lost(Exception):
    """The shadow cannot follow what the subject did."""


class _Given(torch.autograd.Function):
    """Gives the subject's outputs, and asks a side for their gradients."""

    @staticmethod
    def forward(context: Any, back: Callable[..., list[Any]], outputs: list[Tensor], *inputs: Tensor) -> Any:
        context.back = back
        return tuple(each.clone() for each in outputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        return None, None, *context.back(gradients)


class Shadow:
    def __init__(self, translator: TorchSide, plan: Plan) -> None:
        self._translator = translator
        self.tensors, self._leaves = plan.put(translator, tracked=True)
        # By a tensor's memory: the last step that wrote to it, and the last that was given it.
        self._writers: dict[torch.UntypedStorage, Step] = {}
        self._users: dict[torch.UntypedStorage, Step] = {}
        # The steps that wrote to memory which another tensor is in too.
        self.shared_writes: list[Step] = []
        # A list, so that the graph does not refer back to the shadow.
        self._asked: list[Side] = []

    def value(self, slot: Slot) -> Any:
        found = self.tensors.get(slot)
        return found.detach() if isinstance(found, Tensor) else found

    def writer(self, slot: Slot) -> Step | None:
        return self._writers.get(self.tensors[slot].untyped_storage())

    def user(self, slot: Slot) -> Step | None:
        return self._users.get(self.tensors[slot].untyped_storage())

    def overlapping(self, step: Step) -> bool:
        """Whether the step writes to memory that another of its inputs is in, so that the order may matter."""
        given = [self.tensors[slot] for slot in step.inputs]
        return any(
            at != item.index and self._translator.shares(other, given[item.index])
            for item in step.targets
            for at, other in enumerate(given)
        )

    def follow(self, step: Step, case: Case, result: Result, repeated: dict[int, int]) -> None:
        given = [self.tensors[slot] for slot in step.inputs]
        self._users |= {each.untyped_storage(): step for each in given}
        places = [at for at, each in enumerate(result.outputs) if isinstance(each, Tensor)]
        back = partial(_gradients, self._asked, case, places)
        tensors = [result.outputs[at].to(self._translator.device) for at in places]
        made = dict(enumerate(result.outputs)) | dict(zip(places, _Given.apply(back, tensors, *given), strict=True))
        try:
            made |= self._views(case, result, given)
            made |= {at: made[earlier] for at, earlier in repeated.items()}
            same = self._write(step, case, made, given) | result.same
        except RuntimeError as error:
            raise Lost(str(error)) from None
        for at, slot in enumerate(step.results):
            self.tensors[slot] = self.tensors[step.inputs[same[at]]] if at in same else made[at]

    def _views(self, case: Case, result: Result, given: list[Tensor]) -> dict[int, Tensor]:
        """The outputs that lie in an input's memory. Where a copy is allowed too, the subject decides."""
        entry, flat = case.entry, list[Any]()
        assert entry
        wanted = result.shared or set()
        if entry.writes or not (wanted or entry.overwritten or (result.from_graph and entry.view)):
            return {}
        flatten(self._translator.bind(case, given)(), flat)
        views: dict[int, Tensor] = {}
        for at, view in enumerate(flat):
            bases = [each for each in given if isinstance(view, Tensor) and self._translator.shares(view, each)]
            if result.shared is None or any(at == output for output, _ in wanted):
                if bases and result.structure is not None:  # Torch lets nobody write to one of several views
                    view = bases[0].as_strided(view.shape, view.stride(), view.storage_offset())
                if not (bases or result.shared is None):
                    raise Lost("the subject gives a view where the reference must copy")
                views |= {at: view.view_as(view)} if bases else {}
        return views

    def _write(self, step: Step, case: Case, made: dict[int, Any], given: list[Tensor]) -> dict[int, int]:
        """Gives the outputs that are now targets, with the indices of those."""
        assert case.entry
        targets = step.targets
        places = range(len(made) - len(targets), len(made)) if case.entry.writes else [x.position for x in targets]
        for item, at in zip(targets, places, strict=True):
            if isinstance(made.get(at), Tensor):
                target = given[item.index]
                others = (x for x in self.tensors.values() if isinstance(x, Tensor) and x is not target)
                shared = any(self._translator.shares(each, target) for each in others)
                if (new := overwrite(self.tensors, target, made[at])) is target:
                    self._writers[target.untyped_storage()] = step
                    self.shared_writes += [step] * shared
                elif shared and new.dtype == target.dtype and not self._translator.shares(new, target):
                    raise Lost("a write changes the shape of a tensor, and its views may or may not show the values")
                else:  # the target has moved, so a later change to its old memory is this step's doing
                    self._writers.pop(target.untyped_storage(), None)
        return {} if case.entry.writes else {at: item.index for item, at in zip(targets, places, strict=True)}

    def gradients(self, side: Side, fed: dict[Slot, Tensor]) -> dict[Slot, Tensor]:
        """Raises `Lost` if the side cannot differentiate a step."""
        self._asked[:] = [side]
        ends = [slot for slot in fed if getattr(self.tensors[slot], "requires_grad", False)]
        if not ends:
            return {slot: torch.zeros_like(leaf) for slot, leaf in self._leaves.items()}
        outputs = [self.tensors[slot] for slot in ends]
        weights = [fed[slot].to(self._translator.device) for slot in ends]
        try:
            found = self._translator.differentiate(outputs, weights, list(self._leaves.values()), keep=True)
        except RuntimeError as error:
            raise Lost(str(error)) from None
        pairs = zip(self._leaves.items(), found, strict=True)
        return {slot: torch.zeros_like(leaf) if each is None else each for (slot, leaf), each in pairs}


def _gradients(asked: list[Side], case: Case, places: list[int], fed: tuple[Tensor, ...]) -> list[Any]:
    case = case.copied()
    case.fed = {at: each.contiguous() for at, each in zip(places, fed, strict=True) if inexact(each.dtype)}
    with torch.enable_grad():
        result = asked[0].run(case)
    if result.failure:
        raise Lost(result.failure.message)
    found = [result.gradients.get(item.index) for item in case.inputs]
    return [each if each is None else each.to(fed[0].device) for each in found]
