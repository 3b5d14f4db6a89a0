"""A case's call, as Python for Paddle."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from apitest.cases.model import Call, DType, Place
from apitest.catalog.kit import objects
from apitest.catalog.kit.signature import Purpose
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case
from apitest.executor.scripts import literals
from apitest.executor.scripts.literals import Unspellable

# For each side that makes graphs: its backend, and what must be said first.
GRAPHS = {
    "paddle-static": ["None"],
    "paddle-prim": ["None", "paddle.base.core._set_prim_all_enabled(True)"],
    "paddle-cinn": ["'CINN'"],
}

# Spells an input, a dtype or a place.
Other = Callable[[Any], str]


def compiled(side: str) -> str:
    return f"paddle.jit.to_static(call, full_graph=True, backend={GRAPHS[side][0]})"


def constant(value: DType | Place, side: Any) -> str:
    if isinstance(value, Place):
        kind, _, card = ("cpu" if value.kind == "cpu" else side.name).partition(":")
        known = {"cpu": "paddle.CPUPlace()", "gpu": f"paddle.CUDAPlace({card})", "xpu": f"paddle.XPUPlace({card})"}
        return known.get(kind, f"paddle.CustomPlace({kind!r}, {card})")
    if value.form == "type":
        return value.spelling.replace("numpy.", "np.")
    if value.form == "VarType":
        return f"paddle.base.core.VarDesc.VarType.{side._other(value).name}"
    return f"paddle.{'bfloat16' if value.name == 'uint16' else value.name}"


def source(function: Callable[..., Any]) -> str:
    """Of a function that needs nothing but Paddle and its arguments."""
    if not inspect.isfunction(function):
        raise Unspellable("the catalog reads this API's result in a way that a script cannot repeat")
    return "from typing import Any\n" + textwrap.dedent(inspect.getsource(function)).rstrip()


def subscripts(structure: Any) -> list[str]:
    """What leads to each value of a result with this nesting."""
    if structure is None:
        return [""]
    return [f"[{at}]{rest}" for at, each in enumerate(structure) for rest in subscripts(each)]


def call(case: Case, other: Other, layer: str = "layer") -> tuple[list[str], str]:
    """The statements that must come first, outside any graph, and the expression. `layer` is a name that is free."""
    from apitest.executor.sides import paddle_objects as driving

    def spelled(value: Any) -> str:
        return _plain_call(value, spelled) if isinstance(value, Call) else other(value)

    first, use = Call(case.call.api, tuple(case.args), case.kwargs).parted()
    text, before = _plain_call(first, spelled), []
    if case.purpose is Purpose.OPTIMIZER and case.state:
        starts = [item for item in case.inputs if item.parameter == objects.PARAMETERS]
        made = _plain_call(first, lambda x: f"given[{starts.index(x)}]" if any(x is y for y in starts) else spelled(x))
        tensors = literals.arguments([starts, list(case.state.values())], {}, other)
        return [source(driving.stepped)], f"stepped(lambda given: {made}, {tensors})"
    if use and (dtype := objects.dtype_of(case.call)) != "float32":
        before, text = [source(driving.built_in)], f"built_in({dtype!r}, lambda: {text})"
    if use and use.api:
        arguments = literals.arguments(use.args, use.kwargs, spelled)
        text = f"{text}.{use.api}({arguments})" if arguments else f"asked({text}.{use.api})"
        before += [source(driving.asked)] * (not arguments)
    elif use:
        if case.state and not case.obstacle:
            state = ", ".join(f"{name!a}: {other(item)}" for name, item in case.state.items())
            before += [source(driving.with_state), f"{layer} = {text}"]
            text = f"with_state({layer}, {{{state}}})"
        arguments = literals.arguments(use.args, use.kwargs, spelled)
        before += [source(driving.called)] * bool(case.turn)
        text = (
            f"called({text}, {case.earlier_calls}, {case.training}, {arguments})"
            if case.turn
            else f"{text}({arguments})"
        )
    return before, text


def _plain_call(call: Call, other: Other) -> str:
    args = call.args
    home, _, name = call.api.rpartition(".")
    if home != "paddle.Tensor" or not (args and isinstance(args[0], Input)):
        return f"{call.api}({literals.arguments(args, call.kwargs, other)})"
    if name == "__getitem__" and len(args) == 2 and not call.kwargs:
        return f"{other(args[0])}[{literals.subscript(args[1], other)}]"
    return f"{other(args[0])}.{name}({literals.arguments(args[1:], call.kwargs, other)})"
