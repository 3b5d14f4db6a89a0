"""What the arguments of a call that moves elements must satisfy. Each rule raises `Refused`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from apitest.catalog.extents import axis_of
from apitest.catalog.kit import Tensor, refuse_if, torch


def one_dtype(*values: Any) -> None:
    """Only an API that says so promotes its tensors. Numbers and None are passed over."""
    dtypes = {each.dtype for each in values if isinstance(each, torch.Tensor)}
    refuse_if(len(dtypes) > 1, "the tensors must have one dtype")


def alike(tensors: Any) -> list[Tensor]:
    """One tensor or more, of one dtype."""
    is_list = isinstance(tensors, list | tuple) and all(isinstance(each, torch.Tensor) for each in tensors)
    refuse_if(not is_list or not tensors, "a list of tensors is needed")
    one_dtype(*tensors)
    return list(tensors)


def index_dtype(*indices: Tensor) -> None:
    wrong = any(each.dtype not in (torch.int32, torch.int64) for each in indices)
    refuse_if(wrong, "an index must be int32 or int64")


def ranked(x: Tensor, least: int, most: float = math.inf) -> Tensor:
    refuse_if(x.ndim < least, f"the rank must be at least {least}")
    refuse_if(x.ndim > most, f"the rank must be at most {most}")
    return x


def sizes(shape: Sequence[int]) -> list[int]:
    refuse_if(min(shape, default=0) < 0, "a size or a count must not be negative")
    return list(shape)


def real_axis(x: Tensor, axis: int) -> int:
    """An axis counted from the front, for an API that cannot do without one."""
    return axis_of(ranked(x, 1), axis)


def different_axes(x: Tensor, axes: Iterable[int], extra: int = 0) -> list[int]:
    counted = [axis_of(x, each, extra) for each in axes]
    refuse_if(len(set(counted)) < len(counted), "an axis is named twice")
    return counted


def common_shape(*shapes: Sequence[int]) -> list[int]:
    """The shape that these broadcast to."""
    result = []
    for column in zip_longest(*[shape[::-1] for shape in shapes], fillvalue=1):
        larger = set(column) - {1}
        refuse_if(len(larger) > 1, "the shapes do not broadcast")
        result.append(larger.pop() if larger else 1)
    return result[::-1]


def stretched(x: Tensor, shape: Sequence[int]) -> Tensor:
    """`x` broadcast to a shape."""
    refuse_if(common_shape(x.shape, shape) != list(shape), "a tensor does not broadcast to the shape that it must fill")
    return x.expand(shape)


def inferred(shape: Sequence[int], total: int) -> list[int]:
    """A shape of `total` elements, with its -1 filled in."""
    known = sizes([size for size in shape if size != -1])
    refuse_if(len(shape) - len(known) > 1, "only one size may be -1")
    refuse_if(0 in known and -1 in shape, "the -1 could be any size")
    filled = [total // math.prod(known) if size == -1 else size for size in shape]
    refuse_if(math.prod(filled) != total, "the shape has another number of elements")
    return filled
