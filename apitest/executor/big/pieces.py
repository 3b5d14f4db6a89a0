"""How a call is cut into smaller calls, and which part of each tensor belongs to which of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import count, pairwise, product
from typing import Any, NamedTuple

from torch import Tensor

from apitest.cases.model import Call, TensorSpec, Where


class Joint(Enum):
    """How the pieces' outputs make up the whole one."""

    SIDE_BY_SIDE = auto()
    SUM = auto()
    MEAN = auto()
    # It is the same in each piece, as the running statistics of a call that only reads them.
    SAME = auto()


class Output(NamedTuple):
    joint: Joint
    # If side by side: along this axis, on which it has one or more slices for each slice of the inputs.
    axis: int = 0


@dataclass(frozen=True)
class Dimension:
    """Axes of one size, whose slices the operator treats apart."""

    size: int
    # The axis of each input. One that has none is shared: every piece gets all of it.
    axes: tuple[int | None, ...]
    # Whether the numbers in the call that equal the size stand for it, as in the shape of a `reshape`.
    named: bool = False
    outputs: tuple[Output, ...] = ()


class Span(NamedTuple):
    dimension: Dimension
    start: int
    stop: int

    @property
    def length(self) -> int:
        return self.stop - self.start


# The axis, start and stop of a piece in one tensor, for each dimension.
Bounds = list[tuple[int, int, int]]


@dataclass(frozen=True)
class Piece:
    """With no spans, it is the whole case."""

    number: int = 0
    spans: tuple[Span, ...] = ()

    def call(self, whole: Call) -> Call:
        indices = count()

        def resized(value: Any, _: Where) -> Any:
            if not isinstance(value, TensorSpec):
                named = (each for each in self.spans if each.dimension.named and each.dimension.size == value)
                return next((each.length for each in named), value)
            shape = list(value.shape)
            for axis, start, stop in self.in_input(next(indices)):
                shape[axis] = stop - start
            return replace(value, shape=tuple(shape))

        return whole.changed(resized, TensorSpec, int) if self.spans else whole

    def in_input(self, index: int) -> Bounds:
        return [(axis, start, stop) for each, start, stop in self.spans if (axis := each.axes[index]) is not None]

    def output_axes(self, index: int) -> list[tuple[int, Span]]:
        found = [(each.dimension.outputs[index], each) for each in self.spans]
        return [(output.axis, span) for output, span in found if output.joint is Joint.SIDE_BY_SIDE]

    def in_output(self, index: int, whole: Any) -> Bounds:
        bounds = []
        for axis, (dimension, start, stop) in self.output_axes(index) if isinstance(whole, Tensor) else ():
            scale = whole.shape[axis] // dimension.size
            bounds.append((axis, start * scale, stop * scale))
        return bounds

    def shares(self, index: int) -> bool:
        return bool(self.spans) and not self.in_input(index)

    def adds_to(self, index: int) -> bool:
        """Whether it gives only one term of this output."""
        return any(each.dimension.outputs[index].joint in (Joint.SUM, Joint.MEAN) for each in self.spans)

    def weight(self, index: int) -> float:
        """That of its term in this output."""
        means = (each for each in self.spans if each.dimension.outputs[index].joint is Joint.MEAN)
        return math.prod(each.length / each.dimension.size for each in means)

    def whole_shape(self, index: int, own: Sequence[int]) -> list[int]:
        """That of an output of which it gives this shape."""
        shape = list(own)
        for axis, span in self.output_axes(index):
            shape[axis] = shape[axis] * span.dimension.size // span.length
        return shape


def within(tensor: Tensor, bounds: Bounds) -> Tensor:
    for axis, start, stop in bounds:
        tensor = tensor.narrow(axis, start, stop - start)
    return tensor


def cut(ends: dict[Dimension, Sequence[int]]) -> list[Piece]:
    """The pieces that lie between these places in each dimension."""
    spans = ([Span(dimension, *pair) for pair in pairwise(places)] for dimension, places in ends.items())
    return [Piece(number, each) for number, each in enumerate(product(*spans))]
