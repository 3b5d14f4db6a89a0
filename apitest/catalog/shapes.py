"""The same elements in another shape or order."""

from __future__ import annotations

import math
from itertools import zip_longest
from random import Random
from typing import Any

from apitest.catalog.extents import Slots, axis_of, chosen, factors, length, listed
from apitest.catalog.kit import (
    Args,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    axes,
    between,
    broadcast_numel,
    numel,
    reference,
    refuse_if,
    torch,
)


def _same_count(args: Args, slots: Slots, random: Random) -> list[int]:
    copied = [length(args.x, at) if slot == 0 else slot for at, slot in enumerate(slots)]
    return factors(args.x.numel(), copied, random)


@reference("reshape", shape=chosen("shape", _same_count), exact=True)
def reshape(x: Tensor, shape: int | list[int], *more: int) -> Tensor:
    shape = listed(shape, *more)
    # A 0 copies the size of that dimension, except that it is a size of its own for an empty tensor.
    if 0 in shape and x.numel():
        refuse_if(0 in shape[x.ndim :], "a 0 stands where x has no dimension to copy")
        shape = [size or x.shape[at] for at, size in enumerate(shape)]
    known = math.prod(shape)
    refuse_if(known == 0 and -1 in shape, "the -1 could be any size")
    refuse_if(-1 not in shape and known != x.numel(), "the shape has another number of elements")
    return x.reshape(shape)


def _bits_have_no_gradient(trial: Trial) -> None:
    trial.compare()
    if isinstance(trial.args.shape_or_dtype, str | torch.dtype):
        trial.gradient("x")


@reference(
    "view", aliases={"size": "shape_or_dtype", "dtype": "shape_or_dtype"}, judge=_bits_have_no_gradient, exact=True
)
def view(x: Tensor, shape_or_dtype: torch.dtype | list[int], *more: int) -> Tensor:
    if isinstance(shape_or_dtype, torch.dtype):
        return x.view(shape_or_dtype)
    return reshape(x, shape_or_dtype, *more)


@reference("view_as", no_grad="other", exact=True)
def view_as(x: Tensor, other: Tensor) -> Tensor:
    refuse_if(x.numel() != other.numel(), "the other tensor has another number of elements")
    return x.reshape(other.shape)


@reference("flatten", exact=True)
def flatten(x: Tensor, start_axis: int = 0, stop_axis: int = -1) -> Tensor:
    return x.flatten(start_axis, stop_axis)


@reference("ravel", exact=True)
def ravel(x: Tensor) -> Tensor:
    return x.flatten()


@reference(
    "unflatten",
    shape=chosen("shape", lambda args, slots, random: factors(length(args.x, args.axis), slots, random)),
    exact=True,
)
def unflatten(x: Tensor, axis: int, shape: list[int]) -> Tensor:
    axis = axis_of(x, axis)
    sizes = math.prod(shape)
    refuse_if(-1 not in shape and sizes != length(x, axis), "the sizes do not multiply to that of the axis")
    return x.unflatten(axis, shape)


def _some_axes(draw: Draw, spec: TensorSpec) -> Tensor:
    """Those of size 1 first, so that something is squeezed."""
    if not spec.numel:
        raise Unjudged("Paddle does not say whether a tensor without axes means all of them or none")
    shape = draw.specs.x.shape
    order = sorted(range(len(shape)), key=lambda at: shape[at] != 1) or [0]
    return draw.tensor([order[(draw.position + at) % len(order)] for at in range(spec.numel)])


@reference("squeeze", axis=_some_axes, exact=True)
def squeeze(x: Tensor, axis: int | list[int] | None = None) -> Tensor:
    if axis is None or not listed(axis):
        return x.squeeze()
    return x.squeeze(tuple({axis_of(x, each) for each in listed(axis)}))


@reference("unsqueeze", axis=axes("x", extra=1), exact=True)
def unsqueeze(x: Tensor, axis: int | list[int]) -> Tensor:
    for each in listed(axis):
        x = x.unsqueeze(each)
    return x


def _at_least(rank: int) -> None:
    @reference(f"atleast_{rank}d", exact=True)
    def at_least(*inputs: Any) -> Tensor | list[Tensor]:
        outputs = [getattr(torch, f"atleast_{rank}d")(torch.as_tensor(each)) for each in inputs]
        return outputs[0] if len(outputs) == 1 else outputs


for _rank in (1, 2, 3):
    _at_least(_rank)


@reference("transpose", "swapaxes", "swapdims", aliases={"dim0": "perm", "axis0": "perm", "axis1": "dim1"}, exact=True)
def transpose(x: Tensor, perm: int | list[int], dim1: int | None = None) -> Tensor:
    if isinstance(perm, int):
        refuse_if(dim1 is None, "two axes or a permutation are needed")
        return x.transpose(perm, dim1 or 0)
    refuse_if(len(perm) != x.ndim, "the permutation must name every axis")
    return x.permute(perm)


@reference("permute", exact=True)
def permute(x: Tensor, perm: int | list[int], *more: int) -> Tensor:
    return transpose(x, listed(perm, *more))


@reference("t", exact=True)
def t(x: Tensor) -> Tensor:
    return x.t()


@reference("matrix_transpose", "linalg.matrix_transpose", exact=True)
def matrix_transpose(x: Tensor) -> Tensor:
    refuse_if(x.ndim < 2, "x must have two dimensions or more")
    return x.mT


@reference("moveaxis", exact=True)
def moveaxis(x: Tensor, source: int | list[int], destination: int | list[int]) -> Tensor:
    return x.movedim(listed(source), listed(destination))


@reference("flip", "reverse", exact=True)
def flip(x: Tensor, axis: int | list[int]) -> Tensor:
    return x.flip([axis_of(x, each) for each in listed(axis)])


@reference("roll", shifts=between(-9, 9), exact=True)
def roll(x: Tensor, shifts: int | list[int], axis: int | list[int] | None = None) -> Tensor:
    return x.roll(listed(shifts), [] if axis is None else listed(axis))


@reference("rot90", exact=True)
def rot90(x: Tensor, k: int = 1, axes: tuple[int, ...] = (0, 1)) -> Tensor:
    return x.rot90(k, axes)


def _broadcastable(args: Args, slots: Slots, random: Random) -> list[int]:
    sizes = ([1] * len(slots) + list(args.x.shape))[args.x.ndim :]
    return [random.randint(1, 3) if size == 1 else size for size in sizes]


def _expanded(args: Args) -> int:
    pairs = zip_longest(reversed(listed(args.shape, *args.more)), reversed(args.x.shape), fillvalue=1)
    return math.prod(new if isinstance(new, int) and new >= 0 else max(old, 3) for new, old in pairs)


@reference("expand", "broadcast_to", shape=chosen("shape", _broadcastable), size=_expanded, exact=True)
def expand(x: Tensor, shape: int | list[int], *more: int) -> Tensor:
    shape = listed(shape, *more)
    fits = all(old in (1, new) or new == -1 for old, new in zip(x.shape[::-1], shape[::-1], strict=False))
    refuse_if(len(shape) < x.ndim or not fits, "x does not broadcast to the shape")
    return x.expand(shape)


@reference("expand_as", no_grad="y", size=lambda args: numel(args.y), exact=True)
def expand_as(x: Tensor, y: Tensor) -> Tensor:
    return expand(x, list(y.shape))


@reference("broadcast_tensors", size=lambda args: len(args.input) * broadcast_numel(*args.input), exact=True)
def broadcast_tensors(input: list[Tensor]) -> tuple[Tensor, ...]:
    refuse_if(len({each.dtype for each in input}) != 1, "there must be tensors, all of one dtype")
    return torch.broadcast_tensors(*input)


@reference("broadcast_shapes")
def broadcast_shapes(*shapes: list[int]) -> list[int]:
    result = []
    for sizes in zip_longest(*[shape[::-1] for shape in shapes], fillvalue=1):
        # -1 is a size that is not known yet, and must turn out to be 1 or that of the others.
        known = set(sizes) - {1, -1}
        refuse_if(len(known) > 1, "the shapes do not broadcast")
        result.append(known.pop() if known else min(sizes))
    return result[::-1]


@reference("broadcast_shape")
def broadcast_shape(x_shape: list[int], y_shape: list[int]) -> list[int]:
    return broadcast_shapes(x_shape, y_shape)


def _tiled(args: Args) -> int:
    times = args.repeat_times
    if isinstance(times, TensorSpec):
        times = [times] * times.numel
    return numel(args.x) * math.prod(each if isinstance(each, int) else 3 for each in listed(times, *args.more))


@reference(
    "tile", "Tensor.repeat", repeat_times=between(1, 3), aliases={"repeats": "repeat_times"}, size=_tiled, exact=True
)
def tile(x: Tensor, repeat_times: int | list[int], *more: int) -> Tensor:
    return x.tile(listed(repeat_times, *more))


def _repeats(draw: Draw, spec: TensorSpec) -> Tensor:
    total = draw.args.output_size
    if total is None or total < 0 or not spec.numel:
        return draw.integers(spec, int(spec.numel == 1), 4)
    return draw.integers((total,), 0, spec.numel).bincount(minlength=spec.numel)


@reference(
    "repeat_interleave",
    repeats=_repeats,
    size=lambda args: numel(args.x) * (args.repeats if isinstance(args.repeats, int) else 3),
    exact=True,
)
def repeat_interleave(
    x: Tensor, repeats: int | Tensor, axis: int | None = None, *, output_size: int | None = None
) -> Tensor:
    if isinstance(repeats, torch.Tensor):
        size = x.numel() if axis is None else length(x, axis)
        refuse_if(
            repeats.ndim > 1 or repeats.numel() != size, "a tensor of repeats has one for each element along the axis"
        )
    out = x.repeat_interleave(repeats, axis)
    refuse_if(output_size not in (None, -1, out.shape[axis or 0]), "output_size is not the size of the output")
    return out


def _windows(args: Args) -> int:
    return numel(args.x) * math.ceil(args.size / args.step)


@reference("unfold", size=_windows, exact=True)
def unfold(x: Tensor, axis: int, size: int, step: int) -> Tensor:
    refuse_if(size > length(x, axis), "the window is longer than the axis")
    return x.unfold(axis, size, step)


def _strided(x: Tensor, shape: list[int], stride: list[int], offset: int, item_bytes: int) -> Tensor:
    """Paddle counts an offset in bytes, as `Tensor.offset` does."""
    refuse_if(len(shape) != len(stride), "there must be a stride for each size")
    refuse_if(offset < 0 or offset % item_bytes != 0, "the offset is not at the start of an element")
    if not x.is_contiguous():
        raise Unjudged("the result depends on what lies in the gaps of the storage")
    steps = [(size - 1) * step for size, step in zip(shape, stride, strict=True)]
    first = offset // item_bytes
    inside = (
        first + sum(min(step, 0) for step in steps) >= 0 and first + sum(max(step, 0) for step in steps) < x.numel()
    )
    refuse_if(0 not in shape and not inside, "the view reaches outside the storage")
    backwards = [at for at, step in enumerate(stride) if step < 0]
    first += sum(steps[at] for at in backwards)
    out = x.as_strided(shape, [abs(step) for step in stride], first)
    return out.flip(backwards) if backwards else out


def _offset_in_the_given_dtype(trial: Trial) -> None:
    """The float64 run must start at the same element, not at the same byte."""
    item_bytes = trial.args.x.itemsize
    trial.against(lambda args: _strided(args.x, args.shape, args.stride, args.offset, item_bytes))


@reference(
    "as_strided",
    aliases={"storage_offset": "offset"},
    judge=_offset_in_the_given_dtype,
    size=lambda args: math.prod(args.shape),
    exact=True,
)
def as_strided(x: Tensor, shape: list[int], stride: list[int], offset: int = 0) -> Tensor:
    return _strided(x, shape, stride, offset, x.itemsize)


@reference("Tensor.set_", size=lambda args: math.prod(args.shape), no_grad=True, exact=True)
def set_(
    x: Tensor,
    source: Tensor | None = None,
    shape: list[int] | None = None,
    stride: list[int] | None = None,
    offset: int = 0,
) -> Tensor:
    if source is None:
        return x.new_empty(0)
    refuse_if(source.dtype != x.dtype, "the source must have the dtype of x")
    shape = list(source.shape) if shape is None else shape
    if stride is None:
        stride = [math.prod(shape[at + 1 :]) for at in range(len(shape))]
    return _strided(source, shape, stride, offset, x.itemsize)


def _new_elements_are_open(trial: Trial) -> None:
    kept = None if trial.args.fill_zero else trial.args.x.numel()
    trial.compare_by(lambda outputs: outputs[0].flatten()[:kept], "output 0")


@reference("Tensor.resize_", judge=_new_elements_are_open, size=lambda args: math.prod(args.shape), no_grad=True)
def resize_(x: Tensor, shape: list[int], fill_zero: bool = False) -> Tensor:
    size = math.prod(shape)
    return torch.cat([x.flatten()[:size], x.new_zeros(max(size - x.numel(), 0))]).reshape(shape)
