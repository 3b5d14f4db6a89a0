"""Writes values as Python that makes them again, exactly."""

import sys
from collections.abc import Callable
from keyword import iskeyword
from typing import Any

import numpy as np
import torch
from torch import Tensor

from apitest.executor.compare.values import dtype_name
from apitest.executor.dump import as_array
from apitest.executor.inputs.layout import span, stored

# A tensor of more elements is no literal.
SMALL = 256
# The same in a regression test, which cannot make its inputs again from a seed.
_SMALL_IN_A_TEST = 4096
_WIDTH = 100


class Unspellable(Exception):
    pass


def spelled(value: Any, other: Callable[[Any], str]) -> str:
    """`other` spells what is no plain value, or raises `Unspellable`."""
    if isinstance(value, complex | np.complexfloating):
        return f"complex({spelled(value.real, other)}, {spelled(value.imag, other)})"
    if isinstance(value, np.number | np.bool_):
        return str(value)  # the fewest digits that its dtype reads back
    if value is Ellipsis:
        return "..."
    if value is None or type(value) in (bool, int, float, str, range):
        return ascii(value)  # a script imports `nan` and `inf`
    if isinstance(value, slice):
        return f"slice({', '.join(spelled(each, other) for each in (value.start, value.stop, value.step))})"
    if isinstance(value, list | tuple):
        items = ", ".join(spelled(each, other) for each in value)
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    return other(value)


def plain(value: Any) -> str:
    return spelled(value, refuse)


def refuse(value: Any) -> str:
    raise Unspellable(type(value).__name__)


def arguments(args: Any, kwargs: dict[str, Any], other: Callable[[Any], str]) -> str:
    parts = [spelled(each, other) for each in args]
    for name, value in kwargs.items():
        usable = name.isidentifier() and name.isascii() and not iskeyword(name)
        parts.append(f"{name}={spelled(value, other)}" if usable else f"**{{{name!a}: {spelled(value, other)}}}")
    return ", ".join(parts)


def subscript(index: Any, other: Callable[[Any], str]) -> str:
    def part(each: Any) -> str:
        if not isinstance(each, slice):
            return spelled(each, other)
        start, stop, step = ("" if end is None else spelled(end, other) for end in (each.start, each.stop, each.step))
        return f"{start}:{stop}" + (f":{step}" if step else "")

    if isinstance(index, tuple) and index:
        return ", ".join(map(part, index)) + "," * (len(index) == 1)
    return part(index)


def is_small(tensor: Tensor) -> bool:
    return span(tensor) <= SMALL


def _digits(tensor: Tensor) -> str:
    formatter: Any = {"all": plain}
    text = np.array2string(as_array(tensor), _WIDTH, separator=", ", formatter=formatter, threshold=sys.maxsize)
    rows = [row for row in text.splitlines() if row]
    joined = " ".join(row.strip() for row in rows)
    return joined if len(joined) < _WIDTH - 30 else "\n" + "".join(f"    {row}\n" for row in rows).rstrip()


def in_numpy(tensor: Tensor) -> str:
    dtype = as_array(tensor).dtype.name
    return f"np.array({_digits(tensor)}, {dtype!r})" if tensor.numel() else f"np.zeros({list(tensor.shape)}, {dtype!r})"


def in_test(tensor: Tensor, outside: Callable[[Tensor], str]) -> str:
    array = as_array(tensor)
    if array.size > SMALL and array.tobytes() == array.flat[0].tobytes() * array.size:
        return f"np.full({list(array.shape)}, {plain(array.flat[0])}, {array.dtype.name!r})"
    return in_numpy(tensor) if array.size <= _SMALL_IN_A_TEST else outside(tensor)


def in_torch(tensor: Tensor, outside: Callable[[Tensor], str]) -> str:
    """`outside` stores a large tensor elsewhere, and says how to get it as an array."""
    if not tensor.is_contiguous():
        return f"{in_torch(stored(tensor), outside)}.as_strided({list(tensor.shape)}, {list(tensor.stride())})"
    kind = f"dtype=torch.{dtype_name(tensor)}" + (f", device={str(tensor.device)!r}" if tensor.is_cuda else "")
    if not tensor.numel():
        return f"torch.zeros({list(tensor.shape)}, {kind})"
    return f"torch.tensor({_digits(tensor) if is_small(tensor) else outside(tensor)}, {kind})"


def torch_constant(value: Any) -> str:
    if isinstance(value, torch.device):
        return repr(str(value))
    return repr(value) if isinstance(value, torch.dtype | torch.memory_format | torch.layout) else refuse(value)
