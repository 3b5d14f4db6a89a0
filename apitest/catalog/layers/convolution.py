"""The layers of convolutions and their transposes."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from apitest.catalog.kit import Args, Tensor, arg, describe, layer, other_name, refuse_if, registry
from apitest.catalog.kit.rules import floats
from apitest.catalog.layers.state import OPTIONS, State, fitting, unless_false
from apitest.catalog.nn import convolution, resampling
from apitest.catalog.nn.windows import (
    LAYOUTS,
    Windows,
    batch_of,
    paddings,
    per_axis,
    require_rank,
    spatial,
    uniform_or_each,
)

_MODES = ("reflect", "replicate", "circular")


def _kernel(a: Args, rank: int) -> list[int]:
    refuse_if(a.groups < 1 or a.in_channels % a.groups or a.out_channels % a.groups, "groups must divide the channels")
    refuse_if(a.data_format not in LAYOUTS[rank], "there is no such layout")
    refuse_if(a.weight_attr is False, "a convolution must have its filters")
    return per_axis(a.kernel_size, rank)


def _enter(rank: int) -> None:
    def shapes(a: Args) -> dict[str, Any]:
        kernel = _kernel(a, rank)
        bias = unless_false(a.bias, a.bias_attr, bias=(a.out_channels,))
        return {"weight": (a.out_channels, a.in_channels // a.groups, *kernel)} | bias

    # `bias` names a tensor too, which would get no gradient if the option were annotated as a bool.
    @layer(
        f"Conv{rank}D",
        state=shapes,
        terms=lambda a: math.prod(a.state["weight"].shape[1:]),
        together=fitting(x=floats()),
    )
    def conv(
        in_channels: int,
        out_channels: int,
        kernel_size: int | list[int],
        stride: int | list[int] = 1,
        padding: str | int | list[int] = 0,
        dilation: int | list[int] = 1,
        groups: int = 1,
        bias: Any = True,
        padding_mode: str = "zeros",
        dtype: Any = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = LAYOUTS[rank][0],
        *,
        x: Tensor,
        state: State,
    ) -> Tensor:
        require_rank(x, rank)
        if padding_mode != "zeros":
            refuse_if(padding_mode not in _MODES, "there is no such padding_mode")
            # Convention: Paddle's message says so; the docstring gives every form of padding for every mode.
            refuse_if(not isinstance(padding, int), "beside a padding_mode, the padding must be one number")
            x, padding = resampling.pad(x, per_axis(padding, 2 * rank), padding_mode, data_format=data_format), 0
        weights = state["weight"], state.get("bias")
        return convolution.convolve(rank, x, *weights, stride, padding, dilation, groups, data_format)

    other_name(f"nn.Conv{rank}d", of=f"nn.Conv{rank}D")


def _enter_transposed(rank: int) -> None:
    def shapes(a: Args) -> dict[str, Any]:
        kernel = _kernel(a, rank)
        bias = unless_false(a.bias_attr, bias=(a.out_channels,))
        return {"weight": (a.in_channels, a.out_channels // a.groups, *kernel)} | bias

    @layer(
        f"Conv{rank}DTranspose",
        state=shapes,
        terms=lambda a: a.in_channels // a.groups * math.prod(per_axis(a.kernel_size, rank)),
        together=fitting(x=floats()),
    )
    def conv_transpose(
        in_channels: int,
        out_channels: int,
        kernel_size: int | list[int],
        stride: int | list[int] = 1,
        padding: str | int | list[int] = 0,
        output_padding: int | list[int] = 0,
        dilation: int | list[int] = 1,
        groups: int = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = LAYOUTS[rank][0],
        *,
        x: Tensor,
        output_size: int | list[int] | None = None,
        state: State,
    ) -> Tensor:
        refuse_if([] in (output_size, output_padding), "a list must have a value for each spatial axis")
        # Convention: output_size overrides output_padding, as in Torch. Conv1DTranspose refuses the two together.
        extra = 0 if output_size is not None and rank > 1 else output_padding
        weights = state["weight"], state.get("bias")
        return convolution.spread(rank, x, *weights, stride, padding, extra, groups, dilation, output_size, data_format)

    if rank == 1:  # unlike its siblings, it takes groups before dilation
        entry = registry.ENTRIES["paddle.nn.Conv1DTranspose"]
        assert entry.usage
        made = tuple({"groups": "dilation", "dilation": "groups"}.get(name, name) for name in entry.usage.made)
        registry.ENTRIES[entry.api] = replace(entry, usage=replace(entry.usage, made=made))


def _taps(c: arg.Choices, rank: int) -> list[int]:
    return per_axis(c.kernel_size, rank)


def _describe(rank: int) -> None:
    def kernel(c: arg.Choices) -> int | list[int]:
        return uniform_or_each(c, [c.whole(1, min(size, 4)) for size in spatial(c, rank)])

    def dilation(c: arg.Choices) -> int | list[int]:
        pairs = zip(spatial(c, rank), _taps(c, rank), strict=True)
        return uniform_or_each(c, [c.whole(1, min(3, (size - 1) // max(taps - 1, 1))) for size, taps in pairs])

    def output_size(c: arg.Choices) -> list[int] | None:
        windows = Windows.over(c.x, c.kernel_size, c.stride, c.padding, c.data_format, c.dilation)
        sizes = [size + c.whole(0, step - 1) for size, step in zip(windows.sources(), windows.strides, strict=True)]
        return None if rank == 1 and c.output_padding else sizes

    steps = arg.per_axis(rank, arg.at_least(1, 3))
    common = OPTIONS | {
        "x": batch_of(rank, "groups*c"),
        "in_channels": arg.size("groups*c"),
        "out_channels": arg.size("groups*m"),
        "groups": arg.at_least(1, 4),
        "stride": steps,
        "data_format": LAYOUTS[rank],
    }
    direct = common | {"kernel_size": kernel, "dilation": dilation, "bias": (False,)}
    describe(f"nn.Conv{rank}D", **direct, padding=paddings(rank, lambda c: [3] * rank), padding_mode=arg.never)
    describe(
        f"nn.Conv{rank}D",
        **direct,
        padding=arg.always(arg.within(0, lambda c: min(3, min(spatial(c, rank)) - 1))),
        padding_mode=arg.always(_MODES),
    )
    describe(
        f"nn.Conv{rank}DTranspose",
        **common,
        kernel_size=arg.per_axis(rank, arg.at_least(1, 4)),
        padding=paddings(rank, lambda c: [(taps - 1) // 2 for taps in _taps(c, rank)]),
        dilation=steps,
        output_padding=lambda c: uniform_or_each(c, [c.whole(0, step - 1) for step in per_axis(c.stride, rank)]),
        output_size=output_size,
    )


for _rank in LAYOUTS:
    _enter(_rank)
    _enter_transposed(_rank)
    _describe(_rank)
