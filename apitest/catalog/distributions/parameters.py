"""The values that a distribution's arguments take, and how `fuzz` makes them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from apitest.catalog.kit import Domain, Draw, Tensor, TensorSpec, admits, arg, between, each_element, probabilities
from apitest.catalog.kit.arg import Argument, Choices
from apitest.catalog.kit.choices import MOST_RANK
from apitest.catalog.kit.rules import WIDE, Rule

_MOST_BATCH_RANK = 3


def magnitudes(low: float, high: float) -> Domain:
    """Evenly over the magnitudes from `low` to `high`."""
    drawn = each_element(lambda draw, spec: draw.uniform(spec, math.log(low), math.log(high)).exp())
    return admits(lambda draw, values: (values >= low) & (values <= high))(drawn)


def up_to(most: Callable[[TensorSpec], Any], least: int = 0) -> Domain:
    """Whole numbers in any dtype. A line may state larger ones."""

    @admits(lambda draw, values: (values >= least) & (values <= 1000) & (values % 1 == 0))
    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        return (draw.uniform(spec.shape) * (most(spec) - least + 1)).floor() + least

    return domain


def batch(c: Choices) -> tuple[int, ...]:
    """The run `S` of the patterns. It is short, because samples and events add their axes to it."""
    return c.named("*S", lambda: tuple(max(size, 1) for size in c.sizes_of("", MOST_RANK - _MOST_BATCH_RANK)))


def width(c: Choices) -> int:
    """The size `width` of the patterns: that of an event."""
    return c.named("width", lambda: c.pick((2, 2, 3, 3, 4, 5, 7)))


def numbers(c: Choices) -> str:
    """How many of a call's parameters are numbers. Those become float32, so they go only with that."""
    return c.named("numbers", lambda: c.pick(("none",) * 5 + ("some", "all", "all") * (c.shared == "float32")))


def shaped(c: Choices, pattern: str, dtype: str | None = None) -> TensorSpec:
    batch(c)
    width(c)
    c.named("*B", lambda: c.pick(((), (), (1,), (3,), (8,), (2, 3))))
    return TensorSpec(c.shape_of(pattern), dtype or c.shared)


def floats(pattern: str, make: Callable[[Choices], Any] | None = None) -> Argument:
    return Argument(make or (lambda c: shaped(c, pattern)), rule=Rule(pattern, WIDE, shared=True))


@dataclass(frozen=True)
class Parameter:
    """A constructor's argument that may be a tensor."""

    domain: Domain
    # What may stand in place of the tensor.
    numbers: tuple[Any, ...] = ()
    pattern: str = "~S"
    # For an optional one: whether this call has it.
    given: Callable[[Choices], bool] | None = None
    # Gives the tensor another dtype than the call's.
    dtype: Callable[[Choices], str] | None = None
    stop_gradient: bool = False

    def described(self, mixed: bool) -> Argument:
        """If `mixed`, it may be a number while another is a tensor."""

        def make(c: Choices) -> Any:
            if self.given and not self.given(c):
                return None
            if self.numbers and (numbers(c) == "all" or (numbers(c) == "some" and mixed and c.chance(0.5))):
                return c.pick(self.numbers)
            tensor = shaped(c, self.pattern, self.dtype(c) if self.dtype else None)
            return replace(tensor, stop_gradient=self.stop_gradient)

        return replace(floats(self.pattern, make), given=True if self.given else None)


LOCATION = Parameter(between(-5, 5), (0.0, 1.0, -2.5, 0.3))
SCALE = Parameter(magnitudes(0.1, 10), (1.0, 0.5, 2.0, 0.1, 7.5))
# Below this range, many draws are too near an end of the support for float32 to tell them from it.
CONCENTRATION = Parameter(magnitudes(0.3, 12), (1.0, 0.5, 2.0, 3.5, 10.0))
PROBABILITY = Parameter(probabilities, (0.5, 0.1, 0.25, 0.3, 0.9))
VALUES = "~S|*B *S"
POSITIVE_VALUES = magnitudes(0.01, 20)
SAMPLE_SHAPE = arg.of(lambda c: list(c.pick(((), (1,), (2,), (5,), (100,), (2, 3), (4, 1), (1, 3), (2, 1, 2)))))
