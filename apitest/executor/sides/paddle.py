"""Paddle in eager mode.

Tensors cross by DLPack, and gradients by a layer of our own: no operator of Paddle's is used, so a faulty one
spoils only its own cases.
"""

from __future__ import annotations

import builtins
import inspect
import math
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import paddle
import torch
from paddle.base import core
from torch import Tensor

from apitest.cases.model import Call, DType, Place
from apitest.catalog import Entry
from apitest.catalog.kit import Unjudged, objects
from apitest.catalog.kit.entry import CUSTOM
from apitest.catalog.kit.permitted import defines_operators
from apitest.catalog.kit.signature import Purpose
from apitest.core.errors import UsageError
from apitest.core.options import Check
from apitest.core.verdicts import Role
from apitest.executor import heap
from apitest.executor.failures import NotPermitted, Unsupported
from apitest.executor.inputs.arguments import Input, filled
from apitest.executor.inputs.case import Case
from apitest.executor.inputs.layout import copy_of, stored
from apitest.executor.sides import paddle_kernels, paddle_objects, paddle_sparse
from apitest.executor.sides.base import Framework, Result, Setup

_FALLBACK = "FLAGS_enable_api_kernel_fallback"
_HOST = torch.device("cpu")
# Above this many elements of input, filling new memory would cost time that shows.
_SMALL = 1 << 16
# Newer builds put a slow layer of Python, for Torch's spellings, around the constructor.
_initialise = getattr(paddle, "original_init", core.eager.Tensor.__init__)
_VAR_TYPES = {"float16": "FP16", "bfloat16": "BF16", "float32": "FP32", "float64": "FP64"}
_VAR_TYPES |= {"float8_e4m3fn": "FP8_E4M3FN", "float8_e5m2": "FP8_E5M2", "uint16": "BF16"}


class _Writable(paddle.autograd.PyLayer):  # type: ignore[misc]
    """Stands a copy in for a leaf, which an in-place operator may not write."""

    @staticmethod
    def forward(context: Any, leaf: Any, copy: Callable[[], Any]) -> Any:
        return copy()

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        return gradient


def find(api: str) -> Any:
    """What the name stands for at this moment, or None."""
    found = paddle
    for part in api.split(".")[1:]:
        found = getattr(found, part, None)
    return found


def is_operator(api: str, function: Any) -> bool:
    if api.startswith("paddle._C_ops."):
        return inspect.isbuiltin(function)
    return inspect.isroutine(function) and defines_operators(getattr(function, "__module__", None) or "")


def _own_device() -> str:
    kinds = ["xpu"] if paddle.is_compiled_with_xpu() else paddle.device.get_all_custom_device_type()
    if not kinds:
        raise UsageError("this build of Paddle has no XPU and no custom device")
    return kinds[0]


class PaddleSide(Framework):
    tensor_type = core.eager.Tensor
    # Paddle has one current device, which two sides in a process must take turns at.
    _current: PaddleSide | None = None

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.on_host = setup.device == "cpu"
        # While the heap is fenced: for each result so far, whether it was overrun.
        self._overruns: list[bool] | None = None
        kind = _own_device() if setup.device == "custom" else setup.device
        self.name = "cpu" if self.on_host else f"{kind}:{setup.card}"
        try:
            self.place = paddle.set_device(self.name)
        except ValueError as error:
            raise UsageError(f"this build of Paddle cannot use {setup.device}: {error}") from None
        PaddleSide._current = self
        if not self.on_host and _FALLBACK not in os.environ:
            # A kernel that the device lacks would run on the CPU, and agree with the CPU.
            paddle.set_flags({_FALLBACK: False})
        # Other devices are reached through the host.
        self.direct = setup.device == "gpu" and torch.cuda.is_available()
        self.staging = torch.device("cuda", setup.card) if self.direct else _HOST
        # On the CPU, Paddle's auto_cast has no effect.
        if setup.options.amp and setup.role is Role.SUBJECT and not self.on_host:
            self.amp_dtype = torch.float16

    def admit(self, call: Call, entry: Entry | None) -> None:
        function = find(call.callee)
        if call.api == CUSTOM and not (call.args and isinstance(call.args[0], str)):
            raise NotPermitted(f"the first argument of {CUSTOM} must be the operator's name")
        if entry is None and not is_operator(call.api, function):
            cause = "does not exist in this build of Paddle" if function is None else "is no tensor operator"
            raise NotPermitted(f"{call.api} {cause}")
        if not callable(function):
            raise Unsupported(f"this build of Paddle has no {call.api}")

    def run(self, case: Case, backward: bool = True, attempt: int = 0) -> Result:
        paddle.base.core._set_has_grad(True)  # an operator that raises can leave gradients switched off
        entry = case.entry
        self.suspect = bool(self.on_host and entry and entry.overruns)
        if not self.on_host or self.setup.options.check == Check.PERFORMANCE:
            return super().run(case, backward, attempt)
        if self.suspect:
            self._overruns = []
            with heap.fenced() as self._plug:
                result = super().run(case, backward, attempt)
            result.overran, self._overruns = any(self._overruns), None
            return result
        small = sum(item.spec.numel for item in case.inputs) <= _SMALL
        with heap.filled_with(heap.FILL if small and not (entry and entry.shape_only) else None):
            return super().run(case, backward, attempt)

    def timed(self, step: Callable[[], Any], result: Result) -> Any:
        if self._overruns is not None:
            self._plug()
        return super().timed(step, result)

    def take(self, value: Any) -> Any:
        if self._overruns is not None and isinstance(value, self.tensor_type) and value._is_initialized():
            dense = value if value.is_dense() else value.values()
            self._overruns.append(not dense.offset and heap.overrun(dense.data_ptr(), heap.buffer_size(dense)))
        return super().take(value)

    def native(self, values: Tensor, on_host: bool = False) -> Any:
        """A copy in Paddle, with the same strides."""
        if not values.numel():
            # The frameworks give an empty tensor different strides, so Paddle makes its own.
            bits = values.dtype == torch.bfloat16 or (values.is_floating_point() and values.dtype.itemsize == 1)
            if not bits or values.dtype == torch.bfloat16:
                empty = np.empty(values.shape, "uint16" if bits else str(values.dtype).removeprefix("torch."))
                return core.eager.Tensor(empty, core.CPUPlace() if on_host else self.place)
        device = _HOST if on_host else self.staging
        copy = values if self.borrows and values.device == device else copy_of(values, device)
        if self.direct:
            torch.cuda.synchronize(self.staging)
        dense = core.from_dlpack(torch._C._to_dlpack(copy))
        tensor = core.eager.Tensor.__new__(core.eager.Tensor)
        _initialise(tensor, dense, dense._place())
        return tensor if self.on_host or self.direct or on_host else tensor._copy_to(self.place, True)

    def room(self, shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        """From Paddle's allocator, so that its cap covers it."""
        if not (self.direct or self.on_host) or not math.prod(shape):
            return torch.empty(shape, dtype=dtype, device=self.staging)
        if self.direct:
            torch.cuda.empty_cache()
        memory = core.DenseTensor()
        memory._set_dims([math.prod(shape) * dtype.itemsize])
        memory._mutable_data(self.place, core.VarDesc.VarType.UINT8)
        return torch._C._from_dlpack(memory._to_dlpack()).view(dtype).view(shape)

    def adopted(self, values: Tensor) -> Tensor:
        if self.direct and values.is_contiguous():
            # Without room for both, the case has its device to itself, and harms nobody.
            with suppress(MemoryError):
                return self.room(values.shape, values.dtype).copy_(values)
        return values

    def dense(self, item: Input, on_host: bool) -> Any:
        values, offset = item.value, item.spec.offset
        if not (offset and values.numel()):
            return self.native(values, on_host)
        # DLPack would hand over an address, and no offset.
        storage = self.native(torch.cat([values.new_zeros(offset), stored(values)]), on_host)
        return paddle._C_ops.as_strided(storage, values.shape, values.stride(), offset * values.itemsize).detach()

    def put(self, item: Input, tracked: bool) -> tuple[Any, Any]:
        place = item.spec.place
        if item.sparse:
            leaf = paddle_sparse.from_dense(item.value, item.sparse, self.native)
        else:
            leaf = self.dense(item, place is not None and place.kind == "cpu")
        if tracked:
            leaf.stop_gradient = False
            if item.written:
                return _Writable.apply(leaf, partial(self.dense, item, leaf.place.is_cpu_place())), leaf
        return leaf, leaf

    def activate(self) -> None:
        if PaddleSide._current is not self:
            paddle.set_device(self.name)
            PaddleSide._current = self

    def arguments(self, call: Call, natives: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        def tensor(item: Input) -> Any:
            return natives[item.index]

        kwargs = {name: filled(value, tensor, self._other) for name, value in call.kwargs.items()}
        return [filled(value, tensor, self._other) for value in call.args], kwargs

    def bind(self, case: Case, natives: list[Any]) -> Callable[[], Any]:
        self.activate()
        call = self.operation(case)(natives)
        return partial(self._with_amp, call) if self.amp_dtype else call

    def operation(self, case: Case, look_up: Callable[[str], Any] = find) -> Callable[[list[Any]], Callable[[], Any]]:
        """Builds what a graph must not hold. It gives a function that binds the inputs, in a graph or outside."""
        first, use = Call(case.call.api, tuple(case.args), case.kwargs).parted()
        evaluate, dtype = case.entry and case.entry.evaluate, objects.dtype_of(case.call) if use else ""

        def bound(natives: list[Any]) -> Callable[[], Any]:
            args, kwargs = self.arguments(first, natives)
            call = partial(look_up(first.api), *args, **kwargs)
            return (lambda: evaluate(call())) if evaluate else call

        def built(natives: list[Any]) -> Any:
            return paddle_objects.built_in(dtype, lambda: bound(natives)())

        if case.purpose is Purpose.OPTIMIZER:
            return lambda natives: partial(self._optimize, case, bound, natives)
        if use is None:
            return bound
        layer = built([self.put(item, False)[0] for item in case.inputs]) if case.state else None

        def used(natives: list[Any]) -> Any:
            (args, kwargs), made = self.arguments(use, natives), layer or built(natives)
            if use.api:
                return paddle_objects.asked(getattr(made, use.api), *args, **kwargs)
            if not case.obstacle:
                paddle_objects.with_state(made, {name: natives[item.index] for name, item in case.state.items()})
            return paddle_objects.called(made, case.earlier_calls, case.training, *args, **kwargs)

        return lambda natives: partial(used, natives)

    def _optimize(self, case: Case, bound: Callable[[list[Any]], Callable[[], Any]], natives: list[Any]) -> Any:
        places = [item.index for item in case.inputs if item.parameter == objects.PARAMETERS]
        hidden = [item.index for item in case.state.values()]

        def build(parameters: list[Any]) -> Any:
            new = dict(zip(places, parameters, strict=True))
            return bound([new.get(at, native) for at, native in enumerate(natives)])()

        # A parameter that is listed twice is one input, so the gradients would go to the wrong parameters.
        if not places or len(hidden) != objects.STEPS * len(places):
            return bound(natives)()
        # The optimizer gets copies, since it may write to both.
        starts, gradients = ([self.dense(case.inputs[at], False) for at in each] for each in (places, hidden))
        return paddle_objects.stepped(build, starts, gradients)

    def _with_amp(self, call: Callable[[], Any]) -> Any:
        with paddle.amp.auto_cast():
            return call()

    def _other(self, value: DType | Place | Call) -> Any:
        if isinstance(value, Call):
            return find(value.api)(*value.args, **value.kwargs)
        if isinstance(value, Place):
            return core.CPUPlace() if value.kind == "cpu" else self.place
        if value.form == "type":
            module, _, name = value.spelling.rpartition(".")
            return getattr(np if module else builtins, name)
        if value.form == "VarType":
            return getattr(core.VarDesc.VarType, _VAR_TYPES.get(value.name, value.name.upper()))
        return getattr(paddle, "bfloat16" if value.name == "uint16" else value.name)

    def view(self, native: Any) -> Tensor | None:
        if not native.is_dense():
            return paddle_sparse.to_dense(native, self.view)
        if not native._is_initialized():
            shape = native.shape
            if 0 not in shape:
                return None
            return torch.empty(shape, dtype=getattr(torch, str(native.dtype).removeprefix("paddle.")))
        if not (self.on_host or self.direct):
            native = native._copy_to(core.CPUPlace(), True)
        if min(native.strides, default=0) < 0:  # Torch aborts on such a view
            native = native.detach().contiguous()
        view = torch._C._from_dlpack(native.get_tensor()._to_dlpack())
        return view.view(torch.bfloat16) if view.dtype == torch.uint16 else view

    def shares(self, first: Any, second: Any) -> bool:
        return (
            first.is_dense()
            and first._is_initialized()
            and first._is_shared_buffer_with(second)
            and 0 not in first.shape
            and min(first.strides, default=0) >= 0  # Torch has no such view, so its reference must copy
        )

    def documentation(self, api: str) -> str | None:
        text = "" if api.startswith("paddle._C_ops.") else inspect.getdoc(find(api)) or ""
        if inspect.isclass(owner := find(api.rpartition(".")[0])) and owner is not paddle.Tensor:
            return f"{inspect.getdoc(owner)}\n{text}"
        # That of an in-place form mostly only names its twin.
        only_names_twin = text.startswith("Inplace version") and "Args:" not in text
        return self.documentation(api[:-1]) if only_names_twin and api.endswith("_") and find(api[:-1]) else text

    def is_meant_to_have(self, kernel: str) -> bool:
        """Some kernels are written only for the CPU, to which Paddle would fall back."""
        return self.on_host or bool(paddle_kernels.registered(kernel, self.setup.device))

    def is_dense(self, value: Any) -> bool:
        return super().is_dense(value) and value.is_dense()

    def tracks(self, native: Any) -> bool:
        return not native.stop_gradient

    def feed(self, case: Case, index: int, native: Any, output: Tensor) -> Any:
        if native.is_sparse():
            gradient = case.output_gradient(index, output, paddle_sparse.pattern(native, self.view))
            return paddle_sparse.like(native, gradient, self.view, self.native)
        gradient = case.output_gradient(index, output)
        if gradient.dtype != output.dtype:
            gradient = gradient.to(output.dtype)
        return self.native(gradient, not self.on_host and native.place.is_cpu_place())

    def differentiate(self, outputs: list[Any], gradients: list[Any], leaves: list[Any]) -> list[Any]:
        fed: dict[int, Any] = {}
        for output, gradient in zip(outputs, gradients, strict=True):
            if id(output) in fed:  # Paddle takes each tensor once
                gradient = self.native(self.take(fed[id(output)]) + self.take(gradient))
            fed[id(output)] = gradient
        paddle.autograd.backward(list({id(output): output for output in outputs}.values()), list(fed.values()))
        return [leaf.grad for leaf in leaves]

    def differentiable_gradients(self, outputs: list[Any], gradients: list[Any], leaves: list[Any]) -> list[Any]:
        if not all(map(self.is_dense, (*outputs, *leaves))):
            raise Unsupported("Paddle's sparse operators have no second gradients")
        if len({*map(id, outputs)}) < len(outputs):
            raise Unjudged("it returns one tensor twice, and Paddle takes each once")
        return list(paddle.grad(outputs, leaves, gradients, create_graph=True, allow_unused=True))

    def litter(self, sizes: list[int], byte: int) -> None:
        if not self.on_host:
            [paddle.full([size], byte, "uint8") for size in sizes]

    def seed(self, seed: int) -> None:
        paddle.seed(seed)

    def sync(self) -> None:
        if not self.on_host:
            paddle.device.synchronize(self.name)
            # A kernel that could not even be launched leaves an error that only this reads.
            core.eager._for_test_check_cuda_error()
            if self.direct:  # Torch copies the results out on a stream of its own
                torch.cuda.synchronize(self.staging)


make = PaddleSide
