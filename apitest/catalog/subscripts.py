"""Subscripts and slices. Integers and slices apply first, and then the tensors and lists, together."""

from __future__ import annotations

import math
from collections.abc import Iterator
from random import Random
from typing import Any

from apitest.catalog.creation import from_data, scalar
from apitest.catalog.extents import Slots, chosen, integral, length, small
from apitest.catalog.fitting import common_shape, different_axes, index_dtype, ranked, real_axis, stretched
from apitest.catalog.kit import (
    Args,
    Domain,
    Draw,
    Tensor,
    TensorSpec,
    Unjudged,
    below,
    numel,
    reference,
    refuse_if,
    torch,
)

_TOO_MANY = "the subscript applies to more axes than there are"


def _items(index: Any) -> tuple[Any, ...]:
    return index if isinstance(index, tuple) else (index,)


def _is_mask(item: Any) -> bool:
    return str(getattr(item, "dtype", "")).endswith("bool")


def _width(item: Any) -> int:
    """How many axes an item applies to."""
    if item is None or item is Ellipsis or isinstance(item, bool):
        return 0
    return len(item.shape) if _is_mask(item) else 1


def _placed(items: tuple[Any, ...], rank: int) -> Iterator[tuple[int, Any]]:
    """Each item of a subscript, with the first axis that it applies to."""
    axis = 0
    for item in items:
        yield axis, item
        axis += max(0, rank - sum(map(_width, items))) if item is Ellipsis else _width(item)


def _true_count(placed: list[tuple[int, Any]], rank: int, value: Any) -> int:
    """How many elements the masks must select, to broadcast with the other indices and with the value."""
    masks = [item for _, item in placed if _is_mask(item)]
    for _, item in placed:
        if isinstance(item, list) and len(item) > 1:
            return sum(item) if isinstance(item[0], bool) else len(item)
        if isinstance(item, TensorSpec) and not _is_mask(item) and item.shape and item.shape[-1] > 1:
            return item.shape[-1]
    last = max(at for at, (_, item) in enumerate(placed) if _is_mask(item))
    behind = rank - placed[last][0] - len(placed[last][1].shape)
    refuse_if(behind < 0, _TOO_MANY)
    behind += sum((item is None) - (type(item) is int) for _, item in placed[last + 1 :])
    sizes = getattr(value, "shape", ())
    if len(sizes) > behind >= 0 and sizes[-1 - behind] != 1:
        return sizes[-1 - behind]
    return (min(mask.numel for mask in masks) + 1) // 2


def subscript_tensors(draw: Draw, items: tuple[Any, ...], value: Any = None, unique: bool = False) -> list[Tensor]:
    """Values for the tensors in a subscript of `x`. With `unique`, no element is named twice if that can be."""
    shape = draw.specs.x.shape
    placed = list(_placed(items, len(shape)))
    sizes = [shape[axis] if axis < len(shape) else 1 for axis, _ in placed]
    arrays = [at for at, item in enumerate(items) if isinstance(item, TensorSpec) and not _is_mask(item)]
    joint: dict[int, Tensor] = {}
    if unique and len({items[at].shape for at in arrays}) == 1 and all(sizes[at] for at in arrays):
        flat = below(math.prod(sizes[at] for at in arrays), unique=True)(draw, items[arrays[0]])
        for at in arrays:
            joint[at], flat = flat % sizes[at] - sizes[at] * draw.chance(flat.shape, 0.3), flat // sizes[at]
    tensors = []
    for at, ((_, item), size) in enumerate(zip(placed, sizes, strict=True)):
        if isinstance(item, slice):
            ranges = (0, size // 2), (size // 2 + 1, size + 1), (1, 3)
            parts = zip((item.start, item.stop, item.step), ranges, strict=True)
            tensors += [draw.integers(part, *limits) for part, limits in parts if isinstance(part, TensorSpec)]
        elif isinstance(item, list | tuple):
            tensors += [draw.integers(each, -size, size) for each in item if isinstance(each, TensorSpec)]
        elif _is_mask(item):
            alone = sum(isinstance(each, TensorSpec | list) for each in items) == 1 and not getattr(value, "shape", ())
            count = _true_count(placed, len(shape), value)
            tensors.append(draw.chance(item, 0.5) if alone else draw.permutation(item.numel) < count)
        elif isinstance(item, TensorSpec):
            tensors.append(joint[at] if joint else below(size, negative=True, unique=unique)(draw, item))
    return tensors


def checked_items(x: Tensor, items: tuple[Any, ...]) -> tuple[Any, ...]:
    """A valid subscript of `x`, with a mask or an int64 tensor for each list or tensor."""
    items = tuple(
        from_data(item, None if item else torch.int64) if isinstance(item, list | tuple) else item for item in items
    )
    refuse_if(sum(map(_width, items)) > x.ndim, _TOO_MANY)
    refuse_if(sum(item is Ellipsis for item in items) > 1, "a subscript has one ellipsis at most")
    result, shapes = [], []
    for axis, item in _placed(items, x.ndim):
        if type(item) is slice:
            parts = [part for part in (item.start, item.stop, item.step) if isinstance(part, torch.Tensor)]
            index_dtype(*parts)
            refuse_if(any(part.numel() != 1 for part in parts), "a bound of a slice must be one number")
            refuse_if(item.step == 0, "a step must not be 0")
        elif type(item) is int:
            refuse_if(not -x.shape[axis] <= item < x.shape[axis], "an index is out of range")
        elif _is_mask(item):
            refuse_if(item.shape != x.shape[axis : axis + item.ndim], "a mask must have the shape that it indexes")
            shapes.append([int(item.count_nonzero())])
        elif isinstance(item, torch.Tensor):
            index_dtype(item)
            item = item.long()
            refuse_if(((item < -x.shape[axis]) | (item >= x.shape[axis])).any(), "an index is out of range")
            shapes.append(list(item.shape))
        result.append(item)
    common_shape(*shapes)
    return tuple(result)


def _forwards(x: Tensor, items: tuple[Any, ...]) -> tuple[list[int], tuple[Any, ...]]:
    """The axes to flip, since Torch has no negative steps, and the subscript of the flipped tensor."""
    flipped, result = [], []
    for axis, item in _placed(checked_items(x, items), x.ndim):
        if type(item) is slice and item.step is not None and item.step < 0:
            last = x.shape[axis] - 1
            start, stop, step = item.indices(last + 1)
            flipped.append(axis)
            item = slice(last - start, last - stop, -step)
        result.append(item)
    return flipped, tuple(result)


def selected_shape(x: Tensor, items: tuple[Any, ...]) -> torch.Size:
    return x.new_empty((), dtype=torch.bool).expand(x.shape)[items].shape


def assigned(value: Tensor, shape: torch.Size) -> Tensor:
    """A value for the elements of that shape. As in NumPy, it may have further dimensions of size 1 in front."""
    while value.ndim > len(shape) and len(value) == 1:
        value = value[0]
    return stretched(value, shape)


def _gathered(args: Args) -> int:
    arrays = [item for item in _items(args.index) if isinstance(item, TensorSpec)]
    if not arrays:
        return 0
    placed = _placed(_items(args.index), len(args.x.shape))
    taken = [args.x.shape[axis] for axis, item in placed if isinstance(item, TensorSpec) and not _is_mask(item)]
    if not taken:  # a mask becomes an int64 index for each of its dimensions
        return numel(args.x) + 2 * sum(each.numel * len(each.shape) for each in arrays)
    return numel(args.x) // max(math.prod(taken), 1) * max(each.numel for each in arrays)


@reference(
    "Tensor.__getitem__",
    together=lambda draw: _in_subscript(draw),
    size=_gathered,
    exact=True,
)
def getitem(x: Tensor, index: Any) -> Tensor:
    flipped, items = _forwards(x, _items(index))
    return (x.flip(flipped) if flipped else x)[items]


def _in_subscript(draw: Draw, value: Any = None) -> dict[str, Any]:
    items = _items(draw.specs.index)
    if all(type(item) is int or item is None or item is Ellipsis for item in items):
        return {}
    tensors = subscript_tensors(draw, items, value, unique=value is not None)
    return {"index": tensors} if tensors else {}


def _scatters_a_tensor(args: Args) -> bool:
    indexed = any(isinstance(item, TensorSpec | list | tuple) for item in _items(args.index))
    return indexed and isinstance(args.value, TensorSpec) and args.value.dtype != "float32"


@reference(
    "Tensor.__setitem__",
    together=lambda draw: _in_subscript(draw, draw.specs.value),
    writes="x",
    exact=True,
    overruns=_scatters_a_tensor,
)
def setitem(x: Tensor, index: Any, value: Any) -> None:
    flipped, items = _forwards(x, _items(index))
    value = from_data(value, x.dtype) if isinstance(value, list | tuple) else scalar(value, x.dtype)
    several = value.numel() > 1
    if value.ndim:
        value = assigned(value, selected_shape(x, items))
    if several and any(isinstance(item, torch.Tensor) and not _is_mask(item) for item in items):
        places = torch.arange(x.numel()).view(x.shape)[items]
        if len(places.unique()) < places.numel():
            raise Unjudged("the subscript names an element twice, and either value may stay")
    target = x.flip(flipped) if flipped else x
    target[items] = value
    if flipped:
        x.copy_(target.flip(flipped))


def _slices(x: Tensor, axes: list[int], starts: list[int], ends: list[int], strides: list[int]) -> tuple[slice, ...]:
    refuse_if(not len(axes) == len(starts) == len(ends) == len(strides), "each axis needs its bounds")
    slices = [slice(None)] * ranked(x, int(bool(axes))).ndim
    for axis, start, end, stride in zip(different_axes(x, axes), starts, ends, strides, strict=True):
        slices[axis] = slice(start, end, stride)
    return tuple(slices)


def _bounds(name: str) -> Domain:
    """Starts in the first half of an axis and ends in the second, some counted from the end."""

    def choose(args: Args, slots: Slots, random: Random) -> list[int]:
        sizes = [length(args.x, axis) for axis in args.axes] + [1] * len(slots)
        bounds = []
        for size in sizes[: len(slots)]:
            bound = random.randint(0, size // 2) if name == "starts" else random.randint(size // 2 + 1, size + 1)
            bounds.append(bound - size if bound < size and random.random() < 0.3 else bound)
        return bounds

    return chosen(name, choose)


_BOUNDS: dict[str, Any] = {"starts": _bounds("starts"), "ends": _bounds("ends"), "exact": True}


@reference("slice", **_BOUNDS)
def plain_slice(x: Tensor, axes: list[int], starts: list[int], ends: list[int]) -> Tensor:
    return x[_slices(x, axes, starts, ends, [1] * len(axes))]


@reference("strided_slice", strides=small, **_BOUNDS)
def strided_slice(x: Tensor, axes: list[int], starts: list[int], ends: list[int], strides: list[int]) -> Tensor:
    refuse_if(min(axes, default=0) < 0, "the bounds are documented to count from the end, but the axes are not")
    return getitem(x, _slices(x, axes, starts, ends, strides))


@reference("slice_scatter", **_BOUNDS)
def slice_scatter(
    x: Tensor, value: Tensor, axes: list[int], starts: list[int], ends: list[int], strides: list[int]
) -> Tensor:
    out = x.clone()
    setitem(out, _slices(x, axes, starts, ends, strides), value)
    return out


@reference("select_scatter", exact=True)
def select_scatter(x: Tensor, values: Tensor, axis: int, index: int) -> Tensor:
    part = getitem(x, (*[slice(None)] * real_axis(x, axis), index))
    refuse_if(values.shape != part.shape, "the values must have the shape of the slice")
    return x.select_scatter(values.to(x.dtype), axis, index)


@reference(
    "narrow", start=integral(below(lambda args: length(args.x, args.axis) - args.length + 1), 0), exact=True, view=True
)
def narrow(x: Tensor, axis: int, start: int, length: int) -> Tensor:
    size = x.shape[real_axis(x, axis)]
    first = start + size if start < 0 else start
    refuse_if(not 0 <= first <= first + length <= size, "the part reaches outside x")
    return x.narrow(axis, first, length)


def _crop_sizes(args: Args, slots: Slots, random: Random) -> list[int]:
    return [random.randint(min(1, length(args.x, at)), (length(args.x, at) + 1) // 2) for at in range(len(slots))]


def _crop_offsets(args: Args, slots: Slots, random: Random) -> list[int]:
    sizes = [*(args.shape or args.x.shape), *[1] * len(slots)]
    return [random.randint(0, max(0, length(args.x, at) - abs(sizes[at]))) for at in range(len(slots))]


@reference("crop", shape=chosen("shape", _crop_sizes), offsets=chosen("offsets", _crop_offsets), exact=True)
def crop(x: Tensor, shape: list[int] | None = None, offsets: list[int] | None = None) -> Tensor:
    shape, offsets = list(x.shape) if shape is None else shape, offsets or [0] * x.ndim
    refuse_if(not len(shape) == len(offsets) == x.ndim, "each axis needs a size and an offset")
    for axis, (size, offset) in enumerate(zip(shape, offsets, strict=True)):
        refuse_if(offset < 0, "an offset must not be negative")
        x = narrow(x, axis, offset, x.shape[axis] - offset if size == -1 else size)
    return x.clone()
