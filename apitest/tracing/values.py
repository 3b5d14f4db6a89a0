"""Describes the arguments of a live call as those of a config line."""

from dataclasses import replace
from typing import Any

import numpy as np
import paddle

from apitest.cases.grammar import MAX_DEPTH
from apitest.cases.model import ITEM_BYTES, PYTHON_TYPES, DType, Place, TensorSpec

_PLAIN = (type(None), bool, int, float, complex, str, type(Ellipsis))
_ABBREVIATIONS = (("fp8", "float8"), ("fp", "float"), ("bf16", "bfloat16"))
_core = paddle.base.core


class Unwritable(Exception):
    """A config line has no form for this value. The message says what it is."""


def describe(value: Any, depth: int = 0, natives: dict[str, Any] | None = None) -> Any:
    """With `natives`, each tensor gets a name, under which it is put there."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, paddle.Tensor):
        if natives is None:
            return _tensor(value)
        natives[name := str(id(value))] = value
        return replace(_tensor(value), name=name, stop_gradient=value.stop_gradient and "float" in _dtype(value.dtype))
    if depth >= MAX_DEPTH:
        raise Unwritable("values nested too deeply")
    if isinstance(value, list | tuple):
        items = [describe(item, depth + 1, natives) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, slice):
        return slice(*describe((value.start, value.stop, value.step), depth, natives))
    if isinstance(value, _core.DataType):
        return DType("Dtype", _dtype(value))
    if isinstance(value, _core.VarDesc.VarType):
        return DType("VarType", _dtype(value))
    if isinstance(value, _core.Place):
        kind, _, index = str(value).removeprefix("Place(").removesuffix(")").partition(":")
        return Place(kind, int(index) if index else None)
    if isinstance(value, np.bool_ | np.number):
        return value.item()
    if isinstance(value, np.dtype | type):
        kind_of = value.type if isinstance(value, np.dtype) else value
        name = f"{kind_of.__module__}.{kind_of.__name__}".removeprefix("builtins.")
        if name in PYTHON_TYPES:
            return DType("type", name)
    if isinstance(value, paddle.pir.Value | paddle.static.Variable):
        raise Unwritable("a value of a static graph")
    raise Unwritable(f"an argument of type {type(value).__name__}")


def _dtype(dtype: Any) -> str:
    name = dtype.name.lower()
    for short, full in _ABBREVIATIONS:
        if name.startswith(short):
            name = full + name.removeprefix(short)
    if name not in ITEM_BYTES:
        raise Unwritable(f"the dtype {name}")
    return name


def _tensor(tensor: Any) -> TensorSpec:
    shape, place, strides = tuple(tensor.shape), None, None
    # A parameter has no memory until its initializer has run.
    if tensor._is_initialized():
        if tensor.is_dense() and not tensor.is_contiguous():
            strides = tuple(tensor.strides)
            if min(strides, default=0) < 0:
                raise Unwritable("a view with a negative stride")
        if tensor.place.is_cpu_place() and paddle.get_device() != "cpu":
            place = Place("cpu")
    return TensorSpec(shape, _dtype(tensor.dtype), place, strides)
