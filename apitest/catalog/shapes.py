"""The same elements in another shape or order."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import zip_longest
from random import Random
from typing import Any

from apitest.catalog.extents import Slots, as_list, axis_of, chosen, factors, integral, length, listed
from apitest.catalog.fitting import alike, common_shape, different_axes, inferred, ranked, real_axis, sizes, stretched
from apitest.catalog.kit import (
    Args,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    arg,
    axes,
    between,
    broadcast_numel,
    describe,
    numel,
    reference,
    refuse_if,
    torch,
)


def _same_count(args: Args, slots: Slots, random: Random) -> list[int]:
    copied = [length(args.x, at) if slot == 0 else slot for at, slot in enumerate(slots)]
    return factors(args.x.numel(), copied, random)


@reference("reshape", shape=chosen("shape", _same_count), exact=True, view=True)
def reshape(x: Tensor, shape: int | list[int], *more: int) -> Tensor:
    shape = listed(shape, *more)
    copied = [size or length(x, at) for at, size in enumerate(shape)]
    if not x.numel() and (0 in shape[x.ndim :] or not {0, -1} & {*copied}):
        # Convention: where copying cannot give an empty shape, a 0 is a size of its own, as in NumPy's reshape.
        return x.reshape(inferred(shape, 0))
    refuse_if(0 in shape[x.ndim :], "a 0 stands where x has no dimension to copy")
    return x.reshape(inferred(copied, x.numel()))


def _viewed(x: Tensor, shape: Sequence[int]) -> Tensor:
    out = x.reshape(shape)
    refuse_if(out.data_ptr() != x.data_ptr(), "no strides give these elements that shape, and a view makes no copy")
    return out


def _bits_have_no_gradient(trial: Trial) -> None:
    trial.compare()
    if isinstance(trial.args.shape_or_dtype, str | torch.dtype):
        trial.gradient("x")


@reference(
    "view",
    aliases={"size": "shape_or_dtype", "dtype": "shape_or_dtype"},
    judge=_bits_have_no_gradient,
    exact=True,
    view=True,
)
def view(x: Tensor, shape_or_dtype: torch.dtype | list[int], *more: int) -> Tensor:
    if isinstance(shape_or_dtype, torch.dtype):
        if shape_or_dtype.itemsize != x.itemsize:
            steps = [step * x.itemsize for step in (ranked(x, 1).shape[-1], *x.stride()[:-1])]
            fits = x.stride(-1) == 1 and not any(step % shape_or_dtype.itemsize for step in steps)
            refuse_if(not fits, "the last dimension does not hold whole elements of the dtype")
        return x.view(shape_or_dtype)
    return _viewed(x, inferred(listed(shape_or_dtype, *more), x.numel()))


@reference("view_as", exact=True, view=True)
def view_as(x: Tensor, other: Tensor) -> Tensor:
    refuse_if(x.numel() != other.numel(), "the other tensor has another number of elements")
    return _viewed(x, other.shape)


@reference("flatten", exact=True, view=True)
def flatten(x: Tensor, start_axis: int = 0, stop_axis: int = -1) -> Tensor:
    refuse_if(axis_of(x, start_axis) > axis_of(x, stop_axis), "the start axis must not come after the stop axis")
    return x.flatten(start_axis, stop_axis)


@reference("ravel", exact=True, view=True)
def ravel(x: Tensor) -> Tensor:
    return x.flatten()


@reference(
    "unflatten",
    shape=chosen("shape", lambda args, slots, random: factors(length(args.x, args.axis), slots, random)),
    exact=True,
)
def unflatten(x: Tensor, axis: int, shape: list[int]) -> Tensor:
    axis = real_axis(x, axis)
    return x.reshape((*x.shape[:axis], *inferred(shape, x.shape[axis]), *x.shape[axis + 1 :]))


def _some_axes(draw: Draw, spec: TensorSpec) -> Tensor:
    """Those of size 1 first, so that something is squeezed."""
    if not spec.numel:
        raise Unjudged("Paddle does not say whether a tensor without axes means all of them or none")
    shape = draw.specs.x.shape
    order = sorted(range(len(shape)), key=lambda at: shape[at] != 1) or [0]
    return draw.tensor([order[(draw.position + at) % len(order)] for at in range(spec.numel)])


@reference("squeeze", axis=integral(_some_axes), exact=True, view=True)
def squeeze(x: Tensor, axis: int | list[int] | None = None) -> Tensor:
    if axis is None or not listed(axis):
        return x.squeeze()
    return x.squeeze(tuple({axis_of(x, each) for each in listed(axis)}))


@reference("unsqueeze", axis=integral(axes("x", extra=1)), exact=True, view=True)
def unsqueeze(x: Tensor, axis: int | list[int]) -> Tensor:
    # Convention: the axes go in one after another, as the docstring's rule for a negative one (+ ndim(x) + 1) needs.
    for each in listed(axis):
        x = x.unsqueeze(axis_of(x, each, extra=1))
    return x


def _at_least(rank: int) -> None:
    @reference(f"atleast_{rank}d", exact=True, view=True)
    def at_least(*inputs: Any) -> Tensor | list[Tensor]:
        outputs = [getattr(torch, f"atleast_{rank}d")(torch.as_tensor(each)) for each in inputs]
        return outputs[0] if len(outputs) == 1 else outputs


for _rank in (1, 2, 3):
    _at_least(_rank)


@reference("transpose", "swapaxes", "swapdims", aliases={"dim0": "perm", "axis0": "perm", "axis1": "dim1"}, exact=True)
def transpose(x: Tensor, perm: int | list[int], dim1: int | None = None) -> Tensor:
    if isinstance(perm, int):
        refuse_if(dim1 is None, "two axes or a permutation are needed")
        return x.transpose(axis_of(x, perm), axis_of(x, dim1 or 0))
    refuse_if(len(perm) != x.ndim, "the permutation must name every axis")
    return x.permute(different_axes(x, perm))


@reference("permute", exact=True)
def permute(x: Tensor, perm: int | list[int], *more: int) -> Tensor:
    return transpose(x, listed(perm, *more))


@reference("t", exact=True)
def t(x: Tensor) -> Tensor:
    return ranked(x, 0, 2).t()


@reference("matrix_transpose", "linalg.matrix_transpose", exact=True)
def matrix_transpose(x: Tensor) -> Tensor:
    return ranked(x, 2).mT


@reference("moveaxis", exact=True)
def moveaxis(x: Tensor, source: int | list[int], destination: int | list[int]) -> Tensor:
    refuse_if(not x.ndim and bool(listed(source)), "a tensor without dimensions has no axis to move")
    source, destination = different_axes(x, listed(source)), different_axes(x, listed(destination))
    refuse_if(len(source) != len(destination), "each source needs a destination")
    return x.movedim(source, destination)


@reference("flip", "reverse", exact=True)
def flip(x: Tensor, axis: int | list[int]) -> Tensor:
    return x.flip(different_axes(x, [real_axis(x, each) for each in listed(axis)]))


@reference("roll", shifts=integral(between(-9, 9)), exact=True)
def roll(x: Tensor, shifts: int | list[int], axis: int | list[int] | None = None) -> Tensor:
    along = [] if axis is None else [real_axis(x, each) for each in listed(axis)]
    refuse_if(len(listed(shifts)) != max(len(along), 1), "there must be a shift for each axis")
    return x.roll(listed(shifts), along)


@reference("rot90", exact=True)
def rot90(x: Tensor, k: int = 1, axes: tuple[int, ...] = (0, 1)) -> Tensor:
    refuse_if(len(axes) != 2, "two axes are needed")
    plane = different_axes(ranked(x, 2), axes)
    # Convention: whole turns may give x itself, as NumPy's rot90 gives a view.
    return x.rot90(k, plane) if k % 4 else x


def _broadcastable(args: Args, slots: Slots, random: Random) -> list[int]:
    padded = ([1] * len(slots) + list(args.x.shape))[args.x.ndim :]
    return [random.randint(1, 3) if size == 1 else size for size in padded]


def _expanded(args: Args) -> int:
    pairs = zip_longest(reversed(listed(args.shape, *args.more)), reversed(args.x.shape), fillvalue=1)
    return math.prod(new if isinstance(new, int) and new >= 0 else max(old, 3) for new, old in pairs)


@reference("expand", "broadcast_to", shape=chosen("shape", _broadcastable), size=_expanded, exact=True)
def expand(x: Tensor, shape: int | list[int], *more: int) -> Tensor:
    shape = listed(shape, *more)
    # Convention: the documented limit is 6, and the kernel's own is 8.
    refuse_if(len(shape) > 8, "the shape has more dimensions than are documented")
    added = len(shape) - x.ndim
    kept = [x.shape[at - added] if size == -1 and at >= added else size for at, size in enumerate(shape)]
    return stretched(x, sizes(kept))


@reference("expand_as", size=lambda args: numel(args.y), exact=True)
def expand_as(x: Tensor, y: Tensor) -> Tensor:
    return expand(x, list(y.shape))


@reference("broadcast_tensors", size=lambda args: len(args.input) * broadcast_numel(*args.input), exact=True)
def broadcast_tensors(input: list[Tensor]) -> tuple[Tensor, ...]:
    shape = common_shape(*[ranked(each, 0, 5).shape for each in alike(input)])
    return tuple(each.expand(shape) for each in input)


def _plain_sizes(draw: Draw) -> dict[str, Any]:
    for shape in draw.specs.shapes:
        if any(isinstance(size, TensorSpec) for size in listed(shape)):
            raise Unjudged("only numbers are documented as sizes, and a tensor may come back as it is")
    return {}


@reference("broadcast_shapes", together=_plain_sizes)
def broadcast_shapes(*shapes: list[int]) -> list[int]:
    result = []
    for column in zip_longest(*[shape[::-1] for shape in shapes], fillvalue=1):
        # -1 is a size that is not known yet, and must turn out to be 1 or that of the others.
        known = sizes([*{*column} - {1, -1}])
        refuse_if(len(known) > 1, "the shapes do not broadcast")
        result.append(known.pop() if known else min(column))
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
    "tile",
    "Tensor.repeat",
    repeat_times=as_list(between(1, 3)),
    aliases={"repeats": "repeat_times"},
    size=_tiled,
    exact=True,
)
def tile(x: Tensor, repeat_times: int | list[int], *more: int) -> Tensor:
    # Convention: one count given to Tensor.repeat is for the last axis, as in its example; its text says the first.
    return x.tile(sizes(listed(repeat_times, *more)))


def _repeats(draw: Draw, spec: TensorSpec) -> Tensor:
    total = draw.args.output_size
    if total is None or total < 0 or not spec.numel:
        return draw.integers(spec, int(spec.numel == 1), 4)
    return draw.integers((total,), 0, spec.numel).bincount(minlength=spec.numel)


@reference(
    "repeat_interleave",
    repeats=integral(_repeats),
    size=lambda args: numel(args.x) * (args.repeats if isinstance(args.repeats, int) else 3),
    exact=True,
)
def repeat_interleave(
    x: Tensor, repeats: int | Tensor, axis: int | None = None, *, output_size: int | None = None
) -> Tensor:
    size = x.numel() if axis is None else x.shape[real_axis(x, axis)]
    if isinstance(repeats, torch.Tensor):
        repeats = stretched(repeats, [size])
    else:
        refuse_if(repeats < 0, "repeats must not be negative")
    out = x.repeat_interleave(repeats, axis)
    refuse_if(output_size not in (None, -1, out.shape[axis or 0]), "output_size is not the size of the output")
    return out


def _windows(args: Args) -> int:
    return numel(args.x) * math.ceil(args.size / args.step)


@reference("unfold", size=_windows, exact=True, view=True)
def unfold(x: Tensor, axis: int, size: int, step: int) -> Tensor:
    refuse_if(not 0 <= size <= length(x, axis_of(x, axis)), "the window must fit the axis")
    refuse_if(step < 1, "the step must be positive")
    return x.unfold(axis, size, step)


def _strided(x: Tensor, shape: list[int], stride: list[int], offset: int, item_bytes: int) -> Tensor:
    # Convention: the offset is in bytes, as Tensor.offset counts it. The docstrings name no unit.
    refuse_if(len(sizes(shape)) != len(stride), "there must be a stride for each size")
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


def _starts_its_storage(name: str) -> Callable[[Draw], dict[str, Any]]:
    def check(draw: Draw) -> dict[str, Any]:
        if getattr(getattr(draw.specs, name), "offset", 0):
            raise Unjudged("the offset counts from the start of the storage, which lies before the tensor")
        return {}

    return check


def _offset_in_the_given_dtype(trial: Trial) -> None:
    """The float64 run must start at the same element, not at the same byte."""
    item_bytes = trial.args.x.itemsize
    trial.against(lambda args: _strided(args.x, args.shape, args.stride, args.offset, item_bytes))


@reference(
    "as_strided",
    sees_storage=True,
    aliases={"storage_offset": "offset"},
    together=_starts_its_storage("x"),
    judge=_offset_in_the_given_dtype,
    size=lambda args: math.prod(args.shape),
    exact=True,
    view=True,
)
def as_strided(x: Tensor, shape: list[int], stride: list[int], offset: int = 0) -> Tensor:
    return _strided(x, shape, stride, offset, x.itemsize)


@reference(
    "Tensor.set_",
    sees_storage=True,
    together=_starts_its_storage("source"),
    size=lambda args: math.prod(args.shape),
    exact=True,
)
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


@reference("Tensor.resize_", sees_storage=True, judge=_new_elements_are_open, size=lambda args: math.prod(args.shape))
def resize_(x: Tensor, shape: list[int], fill_zero: bool = False) -> Tensor:
    size = math.prod(sizes(shape))
    return torch.cat([x.flatten()[:size], x.new_zeros(max(size - x.numel(), 0))]).reshape(shape)


def _regrouped(c: arg.Choices, shape: Sequence[int] | None = None, inferred: bool = True) -> list[int]:
    """Another shape of as many elements."""
    sizes: list[int] = []
    for size in c.shuffled(c.x.shape if shape is None else shape):
        divisor = c.pick([each for each in range(1, 9) if size % each == 0])
        if sizes and c.chance(0.4):
            sizes[-1] *= size
        else:
            sizes += [divisor, size // divisor] if len(sizes) < 4 and c.chance(0.3) else [size]
    sizes += [1] * c.chance(0.15)
    if 0 in sizes:
        return list(c.x.shape if shape is None else shape)
    if sizes and inferred and c.chance(0.35):
        sizes[c.pick(range(len(sizes)))] = -1
    return sizes


def _expanded_given(c: arg.Choices) -> list[int]:
    shape = c.sizes_of("S")
    kept = [
        -1 if size == full and c.chance(0.25) else full
        for size, full in zip(c.x.shape[::-1], shape[::-1], strict=False)
    ]
    return [*shape[: len(shape) - len(kept)], *kept[::-1]]


def _strides(c: arg.Choices) -> list[int]:
    return [c.whole(0, 4) for _ in c.shape]


def _axes_of_x(c: arg.Choices) -> int:
    return len(c.x.shape)


_RESHAPED = arg.Argument(_regrouped, lambda c, now: [[*now, 2], [-1, -1], [*now[:-1], -2], [*now, 0, -1]])
_NARROW = arg.tensor(lambda c: c.narrowed(c.sizes_of("S")))
_STORAGE = arg.tensor(
    lambda a: [1 + a.offset + sum(max(size - 1, 0) * step for size, step in zip(a.shape, a.stride, strict=True))]
)
_OFFSET = arg.of(lambda c: c.whole(0, 3) * 16)  # in bytes, which fits every dtype
describe("reshape", shape=_RESHAPED)
describe("view", shape_or_dtype=_RESHAPED)
describe("view", x="* 8*N", shape_or_dtype=("uint8", "int16", "int32", "int64"))
describe("view_as", other=arg.tensor(lambda c: _regrouped(c, inferred=False)))
describe(
    "flatten",
    start_axis=arg.axis(),
    stop_axis=arg.Argument(
        lambda c: c.signed(c.whole(c.start_axis % max(_axes_of_x(c), 1), _axes_of_x(c) - 1), max(_axes_of_x(c), 1)),
        arg.axis().past,
    ),
)
describe("unflatten", x="*A M*N *B", axis=arg.axis_after(), shape=lambda c: _regrouped(c, (c.M, c.N)))
describe("squeeze", x="*A 1 *B|*A 1 *B 1|*A")
describe("unsqueeze", axis=arg.either(arg.axis(extra=1), arg.several(arg.axis(extra=1), 1, 3)))
describe("atleast_1d", "atleast_2d", "atleast_3d", inputs=arg.several("*", 1, 2))
describe("transpose", perm=arg.permutation(), dim1=arg.never, only=True)
describe("transpose", x="* N", perm=arg.axis(), dim1=arg.always(arg.axis()))
describe("permute", perm=arg.permutation())
describe("t", x="M N|M N|N|")
describe("matrix_transpose", x="* M N")
describe("moveaxis", x="* N", source=arg.axis(), destination=arg.axis())
describe(
    "moveaxis",
    x="* N",
    source=arg.axes(),
    destination=arg.axes(least=lambda c: len(c.source), most=lambda c: len(c.source)),
)
_SHIFT = arg.either(range(-3, 4), (7, -8, 17, 100, -1000))
describe("roll", shifts=_SHIFT, axis=arg.axis())
describe("roll", x="* N", axis=arg.always(arg.axes()), shifts=arg.each(lambda c: len(c.axis), _SHIFT))
describe("rot90", x="* M N", k=range(-5, 6), axes=arg.axes(least=2, most=2))
describe("expand", x=_NARROW, shape=_expanded_given)
describe("expand_as", x=_NARROW, y="*S")
describe("broadcast_tensors", input=arg.several("~S", 1, 3))
describe("broadcast_shapes", shapes=arg.several(arg.sizes("~S"), 1, 3))
describe("broadcast_shape", x_shape=arg.sizes("~S"), y_shape=arg.sizes("~S"))
describe(
    "tile",
    repeat_times=arg.several(
        arg.at_least(1, 3), lambda c: _axes_of_x(c) if c.chance(0.6) else 1, lambda c: min(_axes_of_x(c) + 2, 6)
    ),
)
describe("repeat_interleave", repeats=arg.at_least(1, 4), output_size=arg.never)
describe("repeat_interleave", x="*A N *B", repeats=arg.integers("N"), axis=arg.axis_after(), output_size=arg.never)
describe(
    "repeat_interleave",
    x="*A N *B",
    repeats=arg.at_least(1, 4),
    axis=arg.axis_after(),
    output_size=arg.always(lambda c: c.N * c.repeats),
)
describe("unfold", x="* N", size=arg.within(1, arg.length()), step=arg.at_least(1, 4))
describe("as_strided", x=_STORAGE, shape=arg.sizes("* N"), stride=_strides, offset=_OFFSET)
describe(
    "Tensor.set_",
    x="*",
    source=arg.always(_STORAGE),
    shape=arg.always(arg.sizes("* N")),
    stride=arg.always(_strides),
    offset=_OFFSET,
)
describe("Tensor.set_", x="*", source=arg.always("*"), **dict.fromkeys(("shape", "stride", "offset"), arg.never))
