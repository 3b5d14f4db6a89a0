"""Finds Paddle's operators, and puts a wrapper in the place of each, wherever Paddle refers to it."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any

import paddle

from apitest.catalog.kit.permitted import defines_operators

# Given an API's name, or None for a call that is no operator, and the function; gives what is called instead.
Wrap = Callable[[str | None, Callable[..., Any]], Callable[..., Any]]
# What holds an operator, the name of that, the operator's name, and the operator.
_Found = tuple[Any, str, str, Callable[..., Any]]

_FORWARDERS = "paddle.base.dygraph.generated_tensor_methods_patch"
_NAMESPACES = (
    *("nn.functional", "linalg", "fft", "signal", "geometric", "sparse", "sparse.nn.functional", "compat"),
    *("incubate.nn.functional", "vision.ops", "audio.functional", "nn.quant"),
)
_BINARY = (
    *("add", "sub", "mul", "div", "truediv", "floordiv", "mod", "pow", "matmul"),
    *("and", "or", "xor", "lshift", "rshift"),
)
_SPECIAL = ["lt", "le", "gt", "ge", "eq", "ne", "neg", "pos", "abs", "invert", "getitem", "setitem"]
# These live beside the tensor's bookkeeping, in C or in its patches.
_METHODS = {
    *(f"__{side}{name}__" for name in _BINARY for side in ("", "r")),
    *(f"__{name}__" for name in _SPECIAL),
    *("astype", "clone", "contiguous"),
}
# What brings data in, takes it out or asks about it. Neither it nor what it calls is written.
_NO_OPERATORS = {
    *("to_tensor", "as_tensor", "asarray", "from_numpy", "set_value", "load", "save", "set_printoptions"),
    *("is_tensor", "is_complex", "is_floating_point", "is_integer", "broadcast_shape", "broadcast_shapes"),
    *("__str__", "__repr__", "__format__", "__deepcopy__", "__bool__", "__float__", "__int__", "__index__"),
    *("item", "tolist", "create_parameter", "create_tensor"),
}


def install(wrap: Wrap) -> None:
    found = list(_found())
    # Some public operators only forward to the kernel of their name, which Paddle's layers also call directly.
    forwarded = {name for owner, _, name, function in found if owner is paddle and function.__module__ == _FORWARDERS}
    inner: dict[int, Any] = {}
    for owner, prefix, name, function in sorted(found, key=_usualness):
        api = None if name in _NO_OPERATORS else f"{prefix}.{name}"
        wrapper = functools.wraps(function)(wrap(api, function))
        # So that it still pickles, and Paddle's compilers still take it for Paddle's.
        wrapper.__module__ = prefix.removesuffix(".Tensor")
        wrapper.__qualname__ = f"Tensor.{name}" if owner is paddle.Tensor else name
        setattr(owner, name, wrapper)
        if owner is not paddle.Tensor:
            inner[id(function)] = wrapper
    for owner, _, name, function in found:
        if owner is paddle._C_ops and name in forwarded:
            inner[id(function)] = getattr(paddle, name)
    # Layers import operators by name, so each module of Paddle's holds references of its own.
    for name, module in list(sys.modules.items()):
        if name.startswith("paddle.") and inspect.ismodule(module) and "libpaddle" not in name:
            vars(module).update({key: inner[id(value)] for key, value in vars(module).items() if id(value) in inner})


def _usualness(found: _Found) -> tuple[bool, bool, bool]:
    """Of a function's several names, the greatest is written for the calls that Paddle's own layers make."""
    _, prefix, name, function = found
    at_home = prefix != "paddle" and str(getattr(function, "__module__", "")).startswith(prefix)
    return name == function.__name__, at_home, prefix == "paddle"


def _found() -> Iterator[_Found]:
    for prefix in (*(f"paddle.{name}" for name in _NAMESPACES), "paddle", "paddle.incubate"):
        module = sys.modules.get(prefix)
        for name, function in getattr(module, "__dict__", {}).items():
            if _is_operator(name, function):
                yield module, prefix, name, function
    for name, function in vars(paddle.Tensor).items():
        if _is_operator(name, function) or (name in _METHODS and callable(function)):
            yield paddle.Tensor, "paddle.Tensor", name, function
    for name, function in vars(paddle._C_ops).items():
        if inspect.isroutine(function):
            yield paddle._C_ops, "paddle._C_ops", name, function


def _is_operator(name: str, function: Any) -> bool:
    if not inspect.isfunction(function):
        return False
    # The patches hold shorthands such as x.float(), of which the operator that they call is written.
    defined = defines_operators(function.__module__) and not function.__module__.endswith("math_op_patch")
    return name in _NO_OPERATORS or (defined and not name.startswith("_"))
