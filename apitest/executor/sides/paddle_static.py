"""Paddle with the call traced into a static graph by `paddle.jit.to_static`, and that graph run."""

import gc
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import paddle
from paddle.jit.dy2static.convert_operators import convert_load
from torch import Tensor

from apitest.cases.model import Call
from apitest.catalog import Entry
from apitest.catalog.kit.signature import OUT, Purpose
from apitest.core import framework_messages
from apitest.executor.failures import Unsupported
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Result, Setup, Side
from apitest.executor.sides.paddle import PaddleSide, find

_METHOD = "paddle.Tensor."


class StaticSide(PaddleSide):
    backend: str | None = None
    makes_graphs = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        # A case is traced once, however often a check runs it.
        self._graphs: weakref.WeakKeyDictionary[Case, Any] = weakref.WeakKeyDictionary()

    def admit(self, call: Call, entry: Entry | None) -> None:
        super().admit(call, entry)
        if entry and entry.usage and entry.usage.purpose is Purpose.OPTIMIZER:
            raise Unsupported("to_static does not trace an optimizer")
        if not callable(_find(call.callee)):
            raise Unsupported(f"a static graph has no {call.api}")

    def native(self, values: Tensor, on_host: bool = False) -> Any:
        """In Paddle's own memory: the graph's threads free their inputs, and freeing Torch's there deadlocks."""
        tensor = super().native(values.contiguous(), on_host)
        return tensor._copy_to(tensor.place, True) if values.numel() else tensor

    def dense(self, item: Input, on_host: bool) -> Any:
        return self.native(item.value, on_host)

    def run(self, case: Case, backward: bool = True, attempt: int = 0) -> Result:
        result = super().run(case, backward, attempt)
        result.from_graph, result.shared = True, None
        return result

    def documentation(self, api: str) -> None:
        """It describes eager mode."""

    def compile(self, function: Callable[..., Any]) -> Any:
        # Without `full_graph`, whatever cannot be traced would quietly run in eager mode.
        return paddle.jit.to_static(paddle.jit.not_to_static(function), backend=self.backend, full_graph=True)

    def bind(self, case: Case, natives: list[Any]) -> Callable[[], Any]:
        if any(item.sparse for item in case.inputs):
            raise Unsupported("to_static takes no sparse tensors")
        self.activate()
        if case not in self._graphs:
            _drop_earlier_graphs()
            self._graphs[case] = self.compile(self.tracing(weakref.proxy(case)))
        graph = partial(self._graphs[case], natives)
        written = [item.index for item in case.inputs if item.written]

        def call() -> Any:
            returned, after = self._called(graph)
            for index in written:
                shared = isinstance(returned, self.tensor_type) and returned._is_shared_buffer_with(natives[index])
                natives[index] = after.get(index, returned if shared else natives[index])
            return returned

        return call

    def run_graph(self, traced: Callable[[list[Any]], Any], natives: list[Any]) -> Any:
        """Traces a whole program, and runs it."""
        self.activate()
        paddle.base.core._set_has_grad(True)
        _drop_earlier_graphs()
        graph = partial(self.compile(traced), natives)
        return self.timed(partial(self._called, graph), Result())

    def _called(self, graph: Callable[[], Any]) -> Any:
        try:
            return self._with_amp(graph) if self.amp_dtype else graph()
        except Exception as error:
            # Paddle puts the traced code's frames before the cause.
            cause: BaseException = error
            while framework_messages.TRACED.match(str(cause)) and cause.__context__:
                cause = cause.__context__
            raise cause from None

    def as_it_is_now(self, value: Any) -> Any:
        """Within a graph: copies that no later step can write to."""
        if isinstance(value, list | tuple):
            return [*map(self.as_it_is_now, value)]
        return paddle.assign(value) if isinstance(value, paddle.pir.Value) else value

    def differentiable_gradients(self, outputs: list[Any], gradients: list[Any], leaves: list[Any]) -> list[Any]:
        raise Unsupported("what to_static returns cannot be differentiated twice")

    def tracing(self, case: Case) -> Callable[[list[Any]], tuple[Any, dict[int, Any]]]:
        """The call, to be made within a graph. It also gives the values that now stand for written inputs."""
        operation = self.operation(case, _find)

        def traced(values: list[Any]) -> Any:
            if paddle.in_dynamic_mode():
                raise Unsupported("to_static is turned off, so the call would run in eager mode")
            try:
                returned = operation(values)()
            except Exception as error:
                if framework_messages.EAGER_ONLY.search(str(error)):
                    raise Unsupported(str(error)) from None
                raise
            if case.call.api.endswith(".__setitem__"):  # Python drops what it returns
                returned = None
            # Some writes go to the input itself; others make a new value, which stands in for it.
            after = {item.index: convert_load(values[item.index]) for item in case.inputs if item.written}
            return returned, {index: value for index, value in after.items() if value is not values[index]}

        return traced

    def note_changes(self, case: Case, natives: list[Any], result: Result) -> None:
        """In a graph, `x_` is documented to return its result and not to write it."""
        super().note_changes(case, natives, result)
        for item in case.inputs:
            if case.entry and item.parameter in (case.entry.overwritten, OUT):
                result.changed.pop(item.index, None)


def _drop_earlier_graphs() -> None:
    """Paddle would keep each graph's executor, with about 10 threads and 80 MiB.

    What is left of those graphs in Python must go with them, or a later trace now and then dies on freed memory.
    """
    paddle.base.core.clear_executor_cache()
    gc.collect()
    Side.graphs_traced += 1


def _find(api: str) -> Any:
    return getattr(paddle.pir.Value, api.removeprefix(_METHOD), None) if api.startswith(_METHOD) else find(api)


make = StaticSide
