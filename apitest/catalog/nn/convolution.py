"""Convolutions and their transposes, and the patches that they are made of."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from apitest.catalog.kit import Args, Draw, F, Tensor, TensorSpec, Unjudged, arg, describe, numel, reference, refuse_if
from apitest.catalog.kit.rules import (
    castable,
    extents,
    require_cast,
    requiring,
)
from apitest.catalog.nn.windows import (
    AXES,
    LAYOUTS,
    Sides,
    Windows,
    batch_of,
    from_channels_first,
    padded,
    paddings,
    per_axis,
    require_rank,
    spatial,
    to_channels_first,
    uniform_or_each,
)


def _windows(x: Any, weight: Any, stride: Any, padding: Any, dilation: Any, data_format: str) -> Windows:
    return Windows.over(x, weight.shape[2:], stride, padding, data_format, dilation)


def _windows_of(a: Args) -> Windows:
    algorithm = getattr(a, "padding_algorithm", "EXPLICIT")
    return _windows(a.x, a.weight, a.stride, _padding(a.padding, algorithm), a.dilation, a.data_format)


def _padding(padding: Any, algorithm: str) -> Any:
    return padding if algorithm == "EXPLICIT" else algorithm


def _operator_padding(padding: list[int], algorithm: str, rank: int) -> Any:
    """An operator checks the list even if its algorithm then replaces it."""
    refuse_if(len(padding) not in (rank, 2 * rank), "padding must have one or two values for each spatial axis")
    return _padding(padding, algorithm)


def _filter_size(a: Args) -> int:
    return math.prod(a.weight.shape[1:])


def _size(a: Args) -> int:
    """The output, and the patches of one image."""
    return math.prod(_windows_of(a).counts()) * (a.x.shape[0] * a.weight.shape[0] + _filter_size(a) * a.groups)


def _transposed_terms(a: Args) -> int:
    return a.weight.shape[0] // a.groups * math.prod(a.weight.shape[2:])


def _transposed_size(a: Args) -> int:
    windows = _windows_of(a)
    return a.groups * (
        a.x.shape[0] * a.weight.shape[1] * math.prod(windows.sources()) + _filter_size(a) * math.prod(windows.sizes)
    )


def _output_size(draw: Draw, spec: TensorSpec) -> Tensor:
    windows = _windows_of(draw.args)
    sizes = [least + draw.integer(0, step) for least, step in zip(windows.sources(), windows.strides, strict=True)]
    return draw.tensor(sizes[draw.position :][: spec.numel])


def _convolution(*apis: str) -> Callable[[Any], Any]:
    rules = requiring(x=castable(), weight=castable("M _ *"), bias=castable("M|1"))
    return reference(*apis, together=rules, terms=_filter_size, size=_size)


def _transposed(*apis: str) -> Callable[[Any], Any]:
    rules = requiring(x=castable(), weight=castable("_ _ *"), output_size=extents("output_size"), bias=castable("_"))
    return reference(*apis, together=rules, output_size=_output_size, terms=_transposed_terms, size=_transposed_size)


def _biased(out: Tensor, bias: Tensor | None, data_format: str) -> Tensor:
    if bias is not None:
        # Convention: one value serves all filters, as in Paddle's own tests; the docstrings ask for one each.
        out = out + bias.reshape(bias.numel(), *[1] * (out.ndim - 2))
    return from_channels_first(out, data_format)


def convolve(
    rank: int,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    groups: int,
    data_format: str,
) -> Tensor:
    require_rank(x, rank)
    require_cast(x, weight, bias)
    windows = _windows(x, weight, stride, padding, dilation, data_format)
    x, counts = to_channels_first(x, data_format), windows.counts()
    refuse_if(groups < 1 or x.shape[1] != weight.shape[1] * groups, "the channels of x and weight do not match")
    refuse_if(0 in weight.shape[:2], "there must be a filter, and a channel for it to read")
    refuse_if(len(weight) % groups, "groups must divide the filters")
    if not (x.numel() and all(counts)):
        return _biased(x.new_zeros(len(x), len(weight), *counts), bias, data_format)
    function = (F.conv1d, F.conv2d, F.conv3d)[rank - 1]
    out = function(padded(x, windows.sides), weight, None, windows.strides, 0, dilation, groups)
    return _biased(out, bias, data_format)


def spread(
    rank: int,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Any,
    padding: Any,
    output_padding: Any,
    groups: int,
    dilation: Any,
    output_size: Any,
    data_format: str,
) -> Tensor:
    require_rank(x, rank)
    require_cast(x, weight, bias)
    windows = _windows(x, weight, stride, padding, dilation, data_format)
    x, least = to_channels_first(x, data_format), windows.sources()
    refuse_if(groups < 1 or x.shape[1] != len(weight), "the channels of x and weight do not match")
    refuse_if(len(weight) % groups, "groups must divide the channels")
    refuse_if(
        bias is not None and len(bias) not in (1, weight.shape[1] * groups), "there must be one bias for each filter"
    )
    extra = per_axis(output_padding or 0, rank)
    if output_size:
        refuse_if(any(extra), "output_size and output_padding exclude each other")
        wanted = per_axis(output_size, rank)
        extra = [size - base for size, base in zip(wanted, least, strict=True)]
    # Convention: a whole stride more is left out, as in Torch; the docstring's closed interval would add a window.
    for more, step, gap in zip(extra, windows.strides, per_axis(dilation, rank), strict=True):
        refuse_if(not 0 <= more < max(step, gap), "the output may grow by less than a stride or a dilation")
    sizes = [base + more for base, more in zip(least, extra, strict=True)]
    refuse_if(min(sizes) < 0, "the padding is larger than the output")
    if not (x.numel() and weight.numel() and all(sizes)):
        return _biased(x.new_zeros(len(x), weight.shape[1] * groups, *sizes), bias, data_format)
    function = (F.conv_transpose1d, F.conv_transpose2d, F.conv_transpose3d)[rank - 1]
    whole = function(x, weight, None, windows.strides, 0, 0, groups, dilation)
    crop = [(-before, more - after) for (before, after), more in zip(windows.sides, extra, strict=True)]
    return _biased(padded(whole, crop), bias, data_format)


def _enter(rank: int, layout: str) -> None:
    @_convolution(f"nn.functional.conv{rank}d", f"conv{rank}d")
    def conv(
        x: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: int | list[int] = 1,
        padding: str | int | list[int] = 0,
        dilation: int | list[int] = 1,
        groups: int = 1,
        data_format: str = layout,
    ) -> Tensor:
        return convolve(rank, x, weight, bias, stride, padding, dilation, groups, data_format)

    if rank == 2:
        return

    @_transposed(f"nn.functional.conv{rank}d_transpose")
    def conv_transpose(
        x: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: int | list[int] = 1,
        padding: str | int | list[int] = 0,
        output_padding: int | list[int] = 0,
        groups: int = 1,
        dilation: int | list[int] = 1,
        output_size: int | list[int] | None = None,
        data_format: str = layout,
    ) -> Tensor:
        refuse_if([] in (output_size, output_padding), "a list must have a value for each spatial axis")
        return spread(
            rank, x, weight, bias, stride, padding, output_padding, groups, dilation, output_size, data_format
        )


_enter(1, "NCL")
_enter(2, "NCHW")
_enter(3, "NCDHW")


@_transposed("nn.functional.conv2d_transpose")
def conv2d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: int | list[int] = 1,
    padding: str | int | list[int] = 0,
    output_padding: int | list[int] = 0,
    dilation: int | list[int] = 1,
    groups: int = 1,
    output_size: int | list[int] | None = None,
    data_format: str = "NCHW",
) -> Tensor:
    """Unlike its siblings, it takes `dilation` before `groups`."""
    refuse_if([] in (output_size, output_padding), "a list of sizes must not be empty")
    if isinstance(output_size, list) and len(output_size) == 1:  # a tensor of one size stands for both
        output_size = output_size[0]
    return spread(2, x, weight, bias, stride, padding, output_padding, groups, dilation, output_size, data_format)


@_convolution("_C_ops.conv2d")
def conv2d_op(
    x: Tensor,
    weight: Tensor,
    stride: list[int],
    padding: list[int],
    padding_algorithm: str,
    dilation: list[int],
    groups: int,
    data_format: str,
) -> Tensor:
    padding = _operator_padding(padding, padding_algorithm, 2)
    return convolve(2, x, weight, None, stride, padding, dilation, groups, data_format)


@_convolution("_C_ops.depthwise_conv2d", "_C_ops.conv3d")
def conv_op(
    x: Tensor,
    weight: Tensor,
    stride: list[int],
    padding: list[int],
    padding_algorithm: str,
    groups: int,
    dilation: list[int],
    data_format: str,
) -> Tensor:
    padding = _operator_padding(padding, padding_algorithm, len(stride))
    return convolve(len(stride), x, weight, None, stride, padding, dilation, groups, data_format)


@_transposed("_C_ops.conv2d_transpose", "_C_ops.depthwise_conv2d_transpose", "_C_ops.conv3d_transpose")
def conv_transpose_op(
    x: Tensor,
    weight: Tensor,
    stride: list[int],
    padding: list[int],
    output_padding: list[int],
    output_size: list[int],
    padding_algorithm: str,
    groups: int,
    dilation: list[int],
    data_format: str,
) -> Tensor:
    if data_format == "NDHWC":
        raise Unjudged("the operator has no documentation, and conv3d_transpose hands it this layout as NHWC")
    padding = _operator_padding(padding, padding_algorithm, len(stride))
    return spread(
        len(stride), x, weight, None, stride, padding, output_padding, groups, dilation, output_size, data_format
    )


def _patch_sides(paddings: int | list[int]) -> Sides:
    """Here four paddings are top, left, bottom, right."""
    flat = per_axis(paddings, 4) if isinstance(paddings, int) or len(paddings) != 2 else [*paddings] * 2
    refuse_if(min(flat) < 0, "a padding must not be negative")
    return [(flat[0], flat[2]), (flat[1], flat[3])]


def _pairs(*values: int | list[int]) -> list[tuple[int, ...]]:
    pairs = [tuple(per_axis(value, 2)) for value in values]
    refuse_if(min(map(min, pairs)) < 1, "kernel sizes, strides and dilations must be positive")
    return pairs


def _patch_count(*axes: Sequence[int]) -> int:
    counts = [(size - gap * (taps - 1) - 1) // step + 1 for size, taps, gap, step in zip(*axes, strict=True)]
    refuse_if(min(counts) < 1, "a patch is larger than the padded image")
    return math.prod(counts)


def _patch_size(a: Args) -> int:
    return math.prod(per_axis(a.kernel_sizes, 2))


@reference(
    "nn.functional.unfold",
    exact=True,
    size=lambda a: numel(a.x) * _patch_size(a) // math.prod(per_axis(a.strides, 2)),
)
def unfold(
    x: Tensor,
    kernel_sizes: int | list[int],
    strides: int | list[int] = 1,
    paddings: int | list[int] = 0,
    dilations: int | list[int] = 1,
) -> Tensor:
    require_rank(x, 2)
    kernel, gaps, steps = _pairs(kernel_sizes, dilations, strides)
    # Torch takes an empty batch, but no empty channels.
    planes = padded(x.flatten(0, 1)[:, None], _patch_sides(paddings))
    _patch_count(planes.shape[2:], kernel, gaps, steps)
    patches = F.unfold(planes, kernel, gaps, 0, steps)
    return patches.unflatten(0, x.shape[:2]).flatten(1, 2)


@reference(
    "nn.functional.fold",
    terms=_patch_size,
    size=lambda a: a.x.shape[0] * a.x.shape[1] // _patch_size(a) * math.prod(per_axis(a.output_sizes, 2)),
    aliases={name: f"{name}s" for name in ("output_size", "kernel_size", "stride", "padding", "dilation")},
)
def fold(
    x: Tensor,
    output_sizes: int | list[int],
    kernel_sizes: int | list[int],
    strides: int | list[int] = 1,
    paddings: int | list[int] = 0,
    dilations: int | list[int] = 1,
) -> Tensor:
    require_rank(x, 1)
    sides = _patch_sides(paddings)
    sizes = [size + sum(pair) for size, pair in zip(per_axis(output_sizes, 2), sides, strict=True)]
    kernel, gaps, steps = _pairs(kernel_sizes, dilations, strides)
    refuse_if(x.shape[2] != _patch_count(sizes, kernel, gaps, steps), "x must have a column for each patch")
    refuse_if(x.shape[1] % math.prod(kernel), "the rows of x must be a multiple of a patch")
    planes = (len(x), x.shape[1] // math.prod(kernel))
    patches = x.reshape(math.prod(planes), math.prod(kernel), x.shape[2])
    whole = F.fold(patches, tuple(sizes), kernel, gaps, 0, steps).view(*planes, *sizes)
    return padded(whole, [(-before, -after) for before, after in sides])


def _dilations(rank: int) -> arg.Argument:
    """The dilated kernel still fits the image."""

    def make(c: arg.Choices) -> int | list[int]:
        pairs = zip(spatial(c, rank), c.weight.shape[2:], strict=True)
        return uniform_or_each(
            c, [c.whole(1, min(3, (size - 1) // (taps - 1)) if taps > 1 else 3) for size, taps in pairs]
        )

    return arg.Argument(make, lambda c, _: [0, -1, [1] * (rank + 1)])


def _describe(rank: int) -> None:
    steps, dilations, layouts = arg.per_axis(rank, arg.at_least(1, 3)), _dilations(rank), LAYOUTS[rank]
    common = {"stride": steps, "groups": arg.at_least(1, 4), "data_format": layouts}
    kernel = " ".join(f"<{axis}" for axis in AXES[rank].split())
    direct = {"x": batch_of(rank, "groups*C"), "weight": f"groups*M C {kernel}", "bias": "groups*M"}
    describe(
        f"nn.functional.conv{rank}d",
        **common,
        **direct,
        padding=paddings(rank, lambda c: [3] * rank),
        dilation=dilations,
    )
    spreading = {**direct, "weight": f"groups*C M {' '.join('abc'[:rank])}"}
    describe(
        f"nn.functional.conv{rank}d_transpose",
        **common,
        **spreading,
        padding=paddings(rank, lambda c: [(taps - 1) // 2 for taps in c.weight.shape[2:]]),
        dilation=steps,
        output_padding=lambda c: uniform_or_each(c, [c.whole(0, step - 1) for step in per_axis(c.stride, rank)]),
        output_size=lambda c: (
            None
            if c.output_padding
            else _windows(c.x, c.weight, c.stride, c.padding, c.dilation, c.data_format).sources()
        ),
    )
    listed = {
        "stride": arg.each(rank, arg.at_least(1, 3)),
        "padding_algorithm": ("EXPLICIT", "EXPLICIT", "SAME", "VALID"),
    }
    listed |= {"padding": arg.each(rank, arg.at_least(0, 1)), "dilation": lambda c: per_axis(dilations.make(c), rank)}
    unpadded = {"padding": lambda c: [0] * rank, "dilation": arg.each(rank, arg.at_least(1, 2))}
    if rank > 1:
        describe(f"_C_ops.conv{rank}d", **common | listed, **direct, only=True)
        describe(
            f"_C_ops.conv{rank}d_transpose",
            **common | listed | unpadded | {"data_format": LAYOUTS[2]},
            **spreading,
            output_padding=([],),
            output_size=([],),
            only=True,
        )
    if rank == 2:
        depthwise = {**common, **listed, "x": batch_of(2, "groups"), "only": True}
        describe("_C_ops.depthwise_conv2d", **depthwise, weight="groups*M 1 <H <W")
        describe(
            "_C_ops.depthwise_conv2d_transpose",
            **depthwise | unpadded,
            weight="groups 1 a b",
            output_padding=([],),
            output_size=([],),
        )


def _columns(c: arg.Choices) -> tuple[Any, ...]:
    sizes = [size + sum(pair) for size, pair in zip(c.output_sizes, _patch_sides(c.paddings), strict=True)]
    return (
        "N",
        c.C * math.prod(c.kernel_sizes),
        _patch_count(sizes, c.kernel_sizes, per_axis(c.dilations, 2), per_axis(c.strides, 2)),
    )


for _rank in (1, 2, 3):
    _describe(_rank)
_PATCHES = {
    "kernel_sizes": arg.sizes("a b"),
    "strides": arg.per_axis(2, arg.at_least(1, 3)),
    "paddings": arg.either(arg.per_axis(2, arg.at_least(0, 2)), arg.each(4, arg.at_least(0, 2))),
    "dilations": arg.per_axis(2, arg.at_least(1, 2)),
}


def _patched(c: arg.Choices) -> list[int]:
    """An image that holds at least one patch."""
    return [
        gap * (taps - 1) + max(size, 1)
        for gap, taps, size in zip(per_axis(c.dilations, 2), c.kernel_sizes, spatial(c, 2), strict=True)
    ]


describe("nn.functional.unfold", x=arg.tensor(lambda c: ("N", "C", *_patched(c))), **_PATCHES)
describe("nn.functional.fold", x=arg.tensor(_columns), output_sizes=_patched, **_PATCHES)
