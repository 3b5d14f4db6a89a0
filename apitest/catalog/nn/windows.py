"""What convolutions and poolings share: layouts, the ways to spell a padding, and sliding windows."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from apitest.catalog.kit import Args, F, Tensor, arg, refuse_if
from apitest.catalog.kit.rules import Rule

Sides = list[tuple[int, int]]


def channels_last(data_format: str | None) -> bool:
    refuse_if(data_format is not None and not re.fullmatch("N[CDHWL]+", data_format.upper()), "there is no such layout")
    return data_format is not None and data_format[1].upper() != "C"


def to_channels_first(x: Tensor, data_format: str | None) -> Tensor:
    return x.movedim(-1, 1) if channels_last(data_format) else x


def from_channels_first(x: Tensor, data_format: str | None) -> Tensor:
    return x.movedim(1, -1) if channels_last(data_format) else x


def extent(x: Any, data_format: str | None = None) -> tuple[int, ...]:
    """The spatial dimensions of a tensor or its spec."""
    return tuple(x.shape[1:-1] if channels_last(data_format) else x.shape[2:])


def planes(x: Any, data_format: str | None = None) -> int:
    """The batch times the channels."""
    return x.shape[0] * x.shape[-1 if channels_last(data_format) else 1]


def images(args: Args) -> str:
    """The shape of x for a rule, with C for its channels."""
    return "N * C" if channels_last(args.data_format) else "N C *"


def require_rank(x: Tensor, rank: int) -> None:
    refuse_if(x.ndim != rank + 2, f"x must have {rank + 2} dimensions")


def per_axis(value: Any, rank: int) -> list[Any]:
    values = list(value) if isinstance(value, list | tuple) else [value] * rank
    refuse_if(len(values) != rank, f"{value} must have {rank} values")
    return values


def padded(x: Tensor, sides: Sides, value: float = 0) -> Tensor:
    """Pads the last axes, in their order. A negative side crops."""
    flat = [side for pair in reversed(sides) for side in pair]
    return F.pad(x, flat, value=value) if any(flat) else x


@dataclass(frozen=True)
class Windows:
    """Windows that slide over the spatial axes. `spans` are their extents, dilation included."""

    sizes: tuple[int, ...]
    spans: list[int]
    strides: list[int]
    sides: Sides

    @classmethod
    def over(
        cls, x: Any, kernel: Any, stride: Any, padding: Any, data_format: str | None, dilation: Any = 1
    ) -> Windows:
        sizes = extent(x, data_format)
        rank = len(sizes)
        kernel, dilation = per_axis(kernel, rank), per_axis(dilation, rank)
        strides = kernel if stride is None else per_axis(stride, rank)
        refuse_if(min(*kernel, *strides, *dilation) < 1, "kernel sizes, strides and dilations must be positive")
        spans = [step * (size - 1) + 1 for size, step in zip(kernel, dilation, strict=True)]
        if isinstance(padding, str) and padding.upper() == "SAME":
            totals = [
                max((-(-size // step) - 1) * step + span - size, 0)
                for size, span, step in zip(sizes, spans, strides, strict=True)
            ]
            return cls(sizes, spans, strides, [(total // 2, total - total // 2) for total in totals])
        return cls(sizes, spans, strides, _sides(padding, rank, channels_last(data_format)))

    def axes(self) -> list[tuple[int, int, int, tuple[int, int]]]:
        return list(zip(self.sizes, self.spans, self.strides, self.sides, strict=True))

    def counts(self, ceil_mode: bool = False) -> list[int]:
        """How many windows there are along each axis."""
        for size, span, step, sides in self.axes():
            # Only if the padded axis is just one stride too short do all ways to round agree that there is none.
            refuse_if(
                size + sum(sides) < span and size + sum(sides) != span - step,
                "a window is larger than the padded input",
            )
        return [
            (size + sum(sides) - span + (step - 1 if ceil_mode else 0)) // step + 1
            for size, span, step, sides in self.axes()
        ]

    def sources(self) -> list[int]:
        """The least sizes over which there would be `sizes` windows: those of a transposed operator's output."""
        return [(size - 1) * step + span - sum(sides) for size, span, step, sides in self.axes()]


def _sides(padding: Any, rank: int, last: bool) -> Sides:
    if isinstance(padding, str):
        refuse_if(padding.upper() != "VALID", "a padding algorithm is SAME or VALID")
        padding = 0
    if isinstance(padding, int) or (len(padding) == rank and isinstance(padding[0], int)):
        sides = [(side, side) for side in per_axis(padding, rank)]
    elif padding and isinstance(padding[0], list | tuple):
        pairs = [(before, after) for before, after in per_axis(padding, rank + 2)]
        refuse_if(any(pairs[0] + pairs[-1 if last else 1]), "the batch and the channels cannot be padded")
        sides = pairs[1:-1] if last else pairs[2:]
    else:
        flat = per_axis(padding, 2 * rank)
        sides = list(zip(flat[::2], flat[1::2], strict=True))
    refuse_if(min(map(min, sides)) < 0, "a padding must not be negative")
    return sides


LAYOUTS = {1: ("NCL", "NLC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}
AXES = {1: "L", 2: "H W", 3: "D H W"}


def batch_of(rank: int, channels: str = "C", laid_out: bool = True) -> Rule:
    """Describes images with so many spatial axes, in the call's layout."""

    def pattern(args: Args) -> str:
        last = laid_out and channels_last(args.data_format)
        return f"N {AXES[rank]} {channels}" if last else f"N {channels} {AXES[rank]}"

    return arg.tensor(pattern)


def spatial(c: arg.Choices, rank: int) -> tuple[int, ...]:
    return c.shape_of(AXES[rank])


def uniform_or_each(c: arg.Choices, values: list[int]) -> int | list[int]:
    """The least serves every axis."""
    return min(values) if c.chance(0.4) else values


def paddings(rank: int, most: Callable[[arg.Choices], Sequence[int]]) -> arg.Argument:
    """Describes each way to spell a padding, of at most so much on each axis."""

    def make(c: arg.Choices) -> Any:
        sides = [[c.whole(0, limit), c.whole(0, limit)] for limit in most(c)]
        how = c.pick(("even", "even", "even", "sides", "sides", "pairs", "SAME", "VALID"))
        if how == "even":
            return uniform_or_each(c, [before for before, _ in sides])
        if how == "pairs" and rank > 1:
            return [[0, 0], *sides, [0, 0]] if channels_last(c.data_format) else [[0, 0], [0, 0], *sides]
        return how if how.isupper() else [side for pair in sides for side in pair]

    return arg.Argument(make, lambda c, _: [-1, [1] * (2 * rank + 1), "unknown", []])
