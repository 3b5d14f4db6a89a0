"""Subscripts and slices. Integers and slices apply first, and then the tensors and lists, together."""

from __future__ import annotations

import math
from collections.abc import Iterator
from random import Random
from typing import Any

from apitest.catalog.creation import from_data, scalar
from apitest.catalog.extents import Slots, axis_of, chosen, length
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


def _items(index: Any) -> tuple[Any, ...]:
    return index if isinstance(index, tuple) else (index,)


def _is_mask(item: Any) -> bool:
    return str(getattr(item, "dtype", "")).endswith("bool")


def _placed(items: tuple[Any, ...], rank: int) -> Iterator[tuple[int, Any]]:
    """Each item of a subscript, with the first axis that it applies to."""

    def width(item: Any) -> int:
        if item is None or item is Ellipsis or isinstance(item, bool):
            return 0
        return len(item.shape) if _is_mask(item) else 1

    axis = 0
    for item in items:
        yield axis, item
        axis += max(0, rank - sum(map(width, items))) if item is Ellipsis else width(item)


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
    behind += sum((item is None) - (type(item) is int) for _, item in placed[last + 1 :])
    sizes = getattr(value, "shape", ())
    if len(sizes) > behind and sizes[-1 - behind] != 1:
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


def _plain(items: tuple[Any, ...]) -> bool:
    """Whether Torch reads the subscript as Paddle does."""
    for item in items:
        if type(item) is slice:
            if item.step is not None and item.step < 0:
                return False
        elif not (type(item) is int or item is None or item is Ellipsis):
            return False
    return True


def _translated(x: Tensor, items: tuple[Any, ...]) -> tuple[list[int], tuple[Any, ...]]:
    """The axes to flip, since Torch has no negative steps, and the subscript of the flipped tensor."""
    items = tuple(
        from_data(item, None if item else torch.int64) if isinstance(item, list | tuple) else item for item in items
    )
    flipped, result = [], []
    for axis, item in _placed(items, x.ndim):
        if isinstance(item, slice) and item.step is not None and item.step < 0:
            last = x.shape[axis] - 1
            start, stop, step = item.indices(last + 1)
            flipped.append(axis)
            result.append(slice(last - start, last - stop, -step))
            continue
        if _is_mask(item):
            refuse_if(item.shape != x.shape[axis : axis + item.ndim], "a mask must have the shape that it indexes")
        elif isinstance(item, torch.Tensor):
            refuse_if(item.is_floating_point(), "an index must hold integers or booleans")
            refuse_if(item.numel() > 0 and not length(x, axis), "an axis without elements cannot be indexed")
            item = item.long()
        result.append(item)
    return flipped, tuple(result)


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
    items = _items(index)
    if _plain(items):
        return x[items]
    flipped, items = _translated(x, items)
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
    items = _items(index)
    value = torch.tensor(value, dtype=x.dtype) if isinstance(value, list | tuple) else scalar(value, x.dtype)
    if _plain(items):
        x[items] = value
        return
    flipped, items = _translated(x, items)
    if value.numel() > 1 and any(isinstance(item, torch.Tensor) and not _is_mask(item) for item in items):
        places = torch.arange(x.numel()).view(x.shape)[items]
        if len(places.unique()) < places.numel():
            raise Unjudged("the subscript names an element twice, and either value may stay")
    target = x.flip(flipped) if flipped else x
    target[items] = value
    if flipped:
        x.copy_(target.flip(flipped))


def _slices(x: Tensor, axes: list[int], starts: list[int], ends: list[int], strides: list[int]) -> tuple[slice, ...]:
    refuse_if(not len(axes) == len(starts) == len(ends) == len(strides), "each axis needs its bounds")
    refuse_if(0 in strides, "a stride must not be 0")
    slices = [slice(None)] * x.ndim
    for axis, start, end, stride in zip(axes, starts, ends, strides, strict=True):
        slices[axis_of(x, axis)] = slice(start, end, stride)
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


@reference("slice", unshared="c_op", **_BOUNDS)
def plain_slice(x: Tensor, axes: list[int], starts: list[int], ends: list[int]) -> Tensor:
    return x[_slices(x, axes, starts, ends, [1] * len(axes))]


@reference("strided_slice", **_BOUNDS)
def strided_slice(x: Tensor, axes: list[int], starts: list[int], ends: list[int], strides: list[int]) -> Tensor:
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
    refuse_if(not -length(x, axis) <= index < length(x, axis), "the index is out of range")
    return x.select_scatter(values.to(x.dtype), axis, index)


@reference("narrow", start=below(lambda args: length(args.x, args.axis) - args.length + 1), exact=True)
def narrow(x: Tensor, axis: int, start: int, length: int) -> Tensor:
    return x.narrow(axis, start, length)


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
        refuse_if(offset < 0 or offset + size > x.shape[axis], "the part reaches outside x")
        x = x.narrow(axis, offset, x.shape[axis] - offset if size == -1 else size)
    return x
