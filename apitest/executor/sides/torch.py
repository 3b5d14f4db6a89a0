"""The catalog's translation of a Paddle call, run in Torch."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_map_only

from apitest.cases.model import Call
from apitest.catalog import Entry
from apitest.catalog.kit import Args, Unjudged, inexact, refuse_if
from apitest.catalog.kit.dtypes import widest
from apitest.catalog.kit.signature import OUT, TRAINING
from apitest.core.errors import UsageError
from apitest.core.verdicts import Role
from apitest.executor.failures import Kind
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case
from apitest.executor.inputs.changes import Change
from apitest.executor.inputs.layout import copy_of, packed, stored
from apitest.executor.sides.base import Framework, Result, Setup


@dataclass(frozen=True)
class Variant:
    """Another way to run the reference, for the judgement."""

    # In place of the entry's function.
    function: Callable[[Args], Any] | None = None
    float64: bool = False
    # What is done to each float input first.
    change: Change | None = None
    # Whether elements that share memory are parted for that, so that each can change by itself.
    parted: bool = False
    # Whether the attributes that Paddle may hold as float32 are rounded to it.
    rounded: bool = True
    # Narrow floats are computed in float32, and the results rounded.
    widened: bool = False


class _Gathered(torch.overrides.TorchFunctionMode):
    """A judge's function reads the subject's results, which lie where they are judged: this brings them to the side."""

    def __init__(self, device: torch.device) -> None:
        self.device = device

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        # Reading `x.device` is such a call too, so new tensors are made here as well.
        args, kwargs = tree_map_only(Tensor, lambda tensor: tensor.to(self.device), (args, kwargs or {}))
        return function(*args, **kwargs)


class TorchSide(Framework):
    tensor_type = Tensor

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        if setup.device not in ("cpu", "gpu"):
            raise UsageError(f"the torch side runs on cpu or gpu, not {setup.device}")
        self.on_gpu = setup.device == "gpu"
        self.device = torch.device("cuda", setup.card) if self.on_gpu else torch.device("cpu")
        if self.on_gpu and setup.card >= torch.cuda.device_count():
            raise UsageError("Torch finds no GPU for this side: install a CUDA build of it, or use torch:cpu")
        # A reference stays in full precision: the frameworks differ on which operators they narrow.
        if setup.options.amp and setup.role is Role.SUBJECT:
            self.amp_dtype = torch.float16 if self.on_gpu else torch.bfloat16
        self.variant = Variant()

    def varied(self, variant: Variant) -> TorchSide:
        side = copy.copy(self)
        side.variant = variant
        if variant.float64:
            side.stages = (f"{self.setup.role}.float64",) * 2
        return side

    def admit(self, call: Call, entry: Entry | None) -> None:
        if entry is None and self.setup.role is Role.SUBJECT:
            raise Unjudged("the catalog has no translation of this API into Torch")

    def run(self, case: Case, backward: bool = True, attempt: int = 0) -> Result:
        if case.obstacle:
            return Result(failure=case.obstacle)
        variant = self.variant
        if variant.float64:
            torch.set_default_dtype(torch.float64)
            try:
                return super().run(case, backward, attempt)
            finally:
                torch.set_default_dtype(torch.float32)
        result = super().run(case, backward, attempt)
        # Automatic mixed precision accepts operands of different precisions, which Torch without it refuses.
        mendable = [Kind.NO_KERNEL]
        if result.failure and self.setup.options.amp:
            mixed = any(item.value.dtype == torch.float32 for item in case.inputs)
            mendable += [Kind.REFUSAL, *[Kind.DOCUMENTED] * mixed]
        if result.failure and result.failure.kind in mendable and not variant.widened and _narrow(case):
            return self.varied(replace(variant, widened=True)).run(case, backward, attempt)
        return result

    def put(self, item: Input, tracked: bool) -> tuple[Tensor, Tensor]:
        value = item.value
        wide = self.variant.float64 and inexact(value.dtype)
        if self.borrows and not (wide or self.variant.change):
            leaf = self.adopted(value).detach()
        else:
            leaf = copy_of(value, self.device, widest(value.dtype) if wide else None)
        if self.variant.change and inexact(value.dtype) and value.numel():
            leaf = leaf.contiguous() if self.variant.parted and item.repeats else leaf
            leaf = self.variant.change(item, stored(leaf)).as_strided(leaf.shape, leaf.stride()).detach()
        if tracked:
            leaf.requires_grad_()
        return leaf.clone() if item.written else leaf, leaf

    def room(self, shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        return torch.empty(shape, dtype=dtype, device=self.device)

    def adopted(self, values: Tensor) -> Tensor:
        return values if values.device == self.device else copy_of(values, self.device)

    def bind(self, case: Case, natives: list[Tensor]) -> Callable[[], Any]:
        entry, variant = case.entry, self.variant
        assert entry
        passed = [x.float() if _is_narrow(x.dtype) else x for x in natives] if variant.widened else natives
        bound = {name: case.argument(name, lambda item: passed[item.index], variant.rounded) for name in case.bound}
        dtypes = {name: bound[name] for name in entry.signature.dtypes if isinstance(bound[name], torch.dtype)}
        if variant.float64:
            bound |= {name: widest(dtype) for name, dtype in dtypes.items() if inexact(dtype)}
        elif variant.widened:
            bound |= {name: torch.float32 for name, dtype in dtypes.items() if _is_narrow(dtype)}

        def call() -> Any:
            for _ in range(case.earlier_calls if entry.writes else 0):
                entry.signature.call(entry.function, bound | {TRAINING: True})
            if variant.function:
                returned = variant.function(SimpleNamespace(**bound))
            else:
                returned = entry.signature.call(entry.function, bound)
            if entry.overwritten and isinstance(returned, Tensor):
                target = bound[entry.overwritten]
                grown = entry.elementwise and returned.shape != target.shape
                refuse_if(grown, "an in-place operator cannot broadcast the tensor that it writes")
            if variant.widened:
                for item in case.inputs:
                    if item.parameter in entry.writes and passed[item.index] is not natives[item.index]:
                        natives[item.index].copy_(passed[item.index])
                return _narrowed(returned, next(iter(dtypes.values()), None) or _narrow(case))
            return returned

        apart = variant.function is not None and self.device != self.setup.judged_on

        def call_in_context() -> Any:
            with ExitStack() as stack:
                if self.on_gpu:
                    stack.enter_context(self.device)
                if apart:
                    stack.enter_context(_Gathered(self.device))
                if self.amp_dtype:
                    stack.enter_context(torch.autocast(self.device.type, self.amp_dtype))
                return call()

        return call_in_context if self.on_gpu or self.amp_dtype or apart else call

    def note_changes(self, case: Case, natives: list[Tensor], result: Result) -> None:
        """A translation returns what an in-place operator would write, so there is nothing to note."""

    def view(self, native: Tensor) -> Tensor:
        return native.detach()

    def take(self, value: Any) -> Any:
        if not isinstance(value, Tensor):
            return value
        # Indices often come as a transposed view, and may be the largest tensor of a case.
        if self.borrows and (self.setup.role is Role.SUBJECT or not inexact(value.dtype)):
            return value.detach()
        # Nothing else holds this memory, so it need not be copied.
        if value.device != self.setup.judged_on or value.is_conj() or value.is_neg() or not value.is_contiguous():
            return packed(value.detach(), self.setup.judged_on).resolve_conj().resolve_neg()
        return value.detach()

    def shares(self, first: Tensor, second: Tensor) -> bool:
        return bool(first.numel()) and torch._C._is_alias_of(first, second)  # type: ignore[attr-defined]

    def tracks(self, native: Tensor) -> bool:
        return native.requires_grad

    def feed(self, case: Case, index: int, native: Tensor, output: Tensor) -> Tensor:
        gradient = case.output_gradient(index, output)
        gradient = gradient if gradient.dtype == native.dtype else gradient.to(native.dtype)
        return gradient.to(native.device) if self.borrows else packed(gradient, native.device)

    def differentiate(self, outputs: list[Any], gradients: list[Any], leaves: list[Any], keep: bool = False) -> Any:
        return _gradients(outputs, gradients, leaves, keep, differentiable=False)

    def differentiable_gradients(self, outputs: list[Any], gradients: list[Any], leaves: list[Any]) -> list[Any]:
        pairs = [(x, fed.to(x.dtype)) for x, fed in zip(outputs, gradients, strict=True) if x.requires_grad]
        if not pairs:
            return [*map(torch.zeros_like, leaves)]
        ends, fed = zip(*pairs, strict=True)
        found = _gradients(ends, fed, leaves, keep=True, differentiable=True)
        return [
            torch.zeros_like(leaf, requires_grad=True) if each is None else each
            for leaf, each in zip(leaves, found, strict=True)
        ]

    def step(self, case: Case, natives: dict[Any, Any], slots: list[Any], result: Result) -> list[Any]:
        """A translation only returns what an in-place operator would write, and a later step may read that."""
        if case.obstacle:
            result.failure = case.obstacle
            return []
        returned = super().step(case, natives, slots, result)
        for item in case.inputs if returned and case.entry else ():
            written = case.entry and item.parameter in (case.entry.overwritten, OUT)
            if written and any(isinstance(each, Tensor) for each in returned[item.position :][:1]):
                write = partial(overwrite, natives, natives[slots[item.index]], returned[item.position])
                returned[item.position] = self._guarded(write, result)
                result.same[item.position] = item.index
        # A later step may write to what was returned.
        result.outputs = [each.clone() if isinstance(each, Tensor) else each for each in result.outputs]
        return returned

    def litter(self, sizes: list[int], byte: int) -> None:
        if self.on_gpu:
            [torch.full((size,), byte, dtype=torch.uint8, device=self.device) for size in sizes]

    def seed(self, seed: int) -> None:
        torch.default_generator.manual_seed(seed)
        if self.on_gpu:
            torch.cuda.init()
            torch.cuda.default_generators[self.setup.card].manual_seed(seed)

    def sync(self) -> None:
        if self.on_gpu and not self.setup.sync_late():
            torch.cuda.synchronize(self.device)


make = TorchSide


def overwrite(tensors: dict[Any, Any], target: Tensor, new: Tensor) -> Tensor:
    """Writes to the target's memory. A result of another form takes its place instead, under each of its keys."""
    is_view = new.untyped_storage() is target.untyped_storage()
    if not is_view and (new.shape, new.dtype) == (target.shape, target.dtype):
        return target.copy_(new)
    tensors |= {key: new for key, value in tensors.items() if value is target}
    return new


def _is_narrow(dtype: torch.dtype) -> bool:
    return dtype.is_floating_point and dtype.itemsize < 4


def _narrow(case: Case) -> torch.dtype | None:
    """The narrow float that the case is in, if any."""
    assert case.entry
    dtypes = [item.value.dtype for item in case.inputs] + [case.argument(name) for name in case.entry.signature.dtypes]
    return next((dtype for dtype in dtypes if isinstance(dtype, torch.dtype) and _is_narrow(dtype)), None)


def _narrowed(value: Any, dtype: torch.dtype | None) -> Any:
    if not (dtype and _is_narrow(dtype)):
        return value
    return tree_map_only(Tensor, lambda each: each.to(dtype) if each.dtype == torch.float32 else each, value)


def _gradients(
    outputs: Sequence[Tensor], fed: Sequence[Tensor], leaves: Sequence[Tensor], keep: bool, differentiable: bool
) -> Any:
    """torch.autograd.grad would import SymPy to compare the shapes, which takes seconds of a case's time."""
    engine: Any = torch.autograd.Variable._execution_engine
    return engine.run_backward(
        tuple(outputs), tuple(fed), keep, differentiable, tuple(leaves), True, accumulate_grad=False
    )
