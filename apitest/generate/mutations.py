"""The changes that can be made to a call. Each gives a new call, which need not be valid."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count, product
from typing import Any, NamedTuple

from apitest.cases.model import Call, TensorSpec, Where

# A tensor that grows past this loses its literal values.
_MOST_VALUES = 4096


class Size(NamedTuple):
    """A dimension of a tensor, or a whole number among the arguments."""

    # The way to the tensor or the number, and for a dimension, then its axis.
    where: Where
    value: int
    # The rank of its tensor; 0 for a number.
    rank: int = 0

    @property
    def owner(self) -> Where:
        """The tensor or the list that it is in, or the number itself if that is a whole argument."""
        return self.where[:-1] or self.where

    @property
    def axis(self) -> int:
        return self.where[-1]

    @property
    def from_end(self) -> int:
        return self.rank and self.rank - self.axis


def sizes(call: Call) -> list[Size]:
    found = []
    for value, where in call.values(TensorSpec, int):
        if type(value) is int:
            found.append(Size(where, value))
        else:
            found += [Size((*where, axis), size, len(value.shape)) for axis, size in enumerate(value.shape)]
    return found


def resized(call: Call, new: Mapping[Size, int]) -> Call:
    at = {size.where: value for size, value in new.items()}

    def change(value: Any, where: Where) -> Any:
        if type(value) is int:
            return at.get(where, value)
        return reshaped(value, tuple(at.get((*where, axis), size) for axis, size in enumerate(value.shape)))

    return call.changed(change, TensorSpec, int)


def reshaped(tensor: TensorSpec, shape: tuple[int, ...]) -> TensorSpec:
    """Strides keep their order and their zeros, and a gap stays one, of one element. An empty tensor needs none."""
    if shape == tensor.shape:
        return tensor
    tensor = replace(tensor, values=_values_within(tensor, shape))
    if tensor.strides is None or 0 in shape:
        return replace(tensor, shape=shape, strides=None)
    strides, old_reach, reach = [0] * len(shape), 1, 1
    for step, size, axis in sorted(zip(tensor.strides, tensor.shape, count())):
        if step:
            strides[axis] = reach + (step > old_reach)
            old_reach, reach = step * size, strides[axis] * shape[axis]
    return replace(tensor, shape=shape, strides=tuple(strides))


def _values_within(tensor: TensorSpec, shape: Sequence[int]) -> Any:
    """Literal values keep their places, and repeat where the tensor grows."""
    if not isinstance(tensor.values, tuple) or len(tensor.values) == 1:
        return tensor.values
    if not 0 < math.prod(shape) <= max(_MOST_VALUES, tensor.numel):
        return None
    axes = zip(shape, tensor.shape, dense_strides(tensor.shape), strict=True)
    places = product(*([at % old * step for at in range(new)] for new, old, step in axes))
    return tuple(tensor.values[sum(place)] for place in places)


def dense_strides(shape: Sequence[int], order: Sequence[int] = ()) -> tuple[int, ...]:
    """`order` lists the axes from the outermost in memory to the innermost."""
    strides, reach = [0] * len(shape), 1
    for axis in reversed(order or range(len(shape))):
        strides[axis], reach = reach, reach * max(shape[axis], 1)
    return tuple(strides)


def with_value(call: Call, where: Where, new: Any) -> Call:
    return call.changed(lambda value, at: new if at == where else value)


def with_tensors(call: Call, **fields: Any) -> Call:
    return call.changed(lambda tensor, _: replace(tensor, **fields), TensorSpec)


def without_items(call: Call, lists: Sequence[Any], start: int, stop: int) -> Call:
    """Cuts a run of items out of each list that equals one of these."""
    return call.changed(lambda items, _: items[:start] + items[stop:] if items in lists else items, list, tuple)


def without_axis(call: Call, axis: int, shapes: Collection[tuple[int, ...]], length: int | None = None) -> Call:
    """Of the tensors with these shapes, and of the lists of this length.

    A tensor keeps a dimension, since one with none is another kind of case.
    """

    def without(items: Any) -> Any:
        at = axis % len(items)
        return items[:at] + items[at + 1 :]

    def change(value: Any, _: Where) -> Any:
        if type(value) is not TensorSpec:
            return without(value) if len(value) == length else value
        if value.shape not in shapes or len(value.shape) <= max(1, axis, -axis - 1):
            return value
        values = _values_within(
            value, [1 if at == axis % len(value.shape) else size for at, size in enumerate(value.shape)]
        )
        strides = value.strides and without(value.strides)
        return replace(value, shape=without(value.shape), strides=strides, values=values)

    return call.changed(change, TensorSpec, list, tuple)
