"""The rules that allow nothing, or what the user states. `rounding` has the one that goes by precision."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from apitest.catalog.kit import inexact
from apitest.executor.compare.comparison import Rule, compare
from apitest.executor.compare.values import BITS, agree, identical, widened


class Bits(Rule):
    """The sign of a zero counts; the payload of a NaN does not."""

    def errors(self, actual: Tensor, expected: Tensor, /, *_: Tensor) -> tuple[Tensor, None]:
        if actual.is_complex():
            return self.errors(actual.real, expected.real)[0] | self.errors(actual.imag, expected.imag)[0], None
        unequal = actual.view(BITS[actual.itemsize]) != expected.view(BITS[actual.itemsize])
        if inexact(actual.dtype) and unequal.any():
            unequal &= ~(actual.float().isnan() & expected.float().isnan())
        return unequal, None


@dataclass
class Equal(Rule):
    """NaN equals NaN. `others` are the float64 result, and then those for nudged inputs.

    An integer may also be that of float64, and is not judged where a nudge changes that.
    """

    others: Sequence[Tensor] = ()

    def errors(self, actual: Tensor, expected: Tensor, /, *others: Tensor) -> tuple[Tensor, None]:
        if inexact(actual.dtype):
            return ~agree(widened(actual), widened(expected)), None
        wrong = actual != expected
        for at, other in enumerate(others):
            wrong &= other == others[0] if at else actual != other
        return wrong, None


@dataclass
class Fixed(Rule):
    """|gap| <= atol + rtol x |expected|, for floats. It also keeps the largest differences that it has seen."""

    atol: float = 0.0
    rtol: float = 0.0
    # What is added to each element's size for `relative`.
    scale: float = 0.0
    absolute: float = 0.0
    relative: float = 0.0

    def errors(self, actual: Tensor, expected: Tensor, /, *_: Tensor) -> tuple[Tensor, None]:
        floats, ours, theirs = inexact(actual.dtype), widened(actual), widened(expected)
        equal = agree(ours, theirs) if floats else actual == expected
        size = theirs.abs().nan_to_num_(0, 0, 0).add_(self.scale)
        gap = (ours - theirs).abs().nan_to_num_(torch.inf, torch.inf).masked_fill_(equal, 0)
        self.absolute = max(self.absolute, float(gap.max()))
        self.relative = max(self.relative, float(torch.where(size > 0, gap / size, 0).max()))
        return gap > self.atol + self.rtol * size if floats else ~equal, None

    @property
    def largest(self) -> list[float]:
        """The absolute and the relative one, as JSON can hold them: it has no inf."""
        return [min(each, sys.float_info.max) for each in (self.absolute, self.relative)]


def same(first: Tensor, second: Tensor) -> bool:
    """Like `identical`, but NaN equals NaN."""
    alike = (first.shape, first.dtype) == (second.shape, second.dtype)
    return identical(first, second) or (alike and not compare(first, second, Equal()).off)
