"""What `describe` says an argument may be.

Besides the functions here, a description may be a shape pattern, for a tensor in the call's shared dtype; a rule of
`rules.py`; a tuple of values to choose from; a range; or a function of the call's `Choices`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from apitest.cases.model import TensorSpec
from apitest.catalog.kit.choices import Choices
from apitest.catalog.kit.rules import FLOATS, INTEGERS, Rule, Shape, alike, integers, typed

__all__ = ["Choices", "integers", "typed"]

Bound = int | Callable[[Choices], int]
DTYPES = ("float32", "float64", "int64", "int32", "float16", "bfloat16", "complex64", "complex128", "bool")
DTYPES += ("uint8", "int8", "int16")  # type: ignore[assignment]
INTS = ("int64", "int32")
COMPLEX = ("complex64", "complex128")


@dataclass(frozen=True)
class Argument:
    make: Callable[[Choices], Any]
    # Values that break its rule, given the one that was made.
    past: Callable[[Choices, Any], Sequence[Any]] | None = None
    # The shape of its tensors, or of the sizes that it lists.
    rule: Rule | None = None
    # Whether it is given though it has a default. None leaves that to chance.
    given: bool | None = None


def of(description: Any) -> Argument:
    if isinstance(description, Argument):
        return description
    if isinstance(description, str):
        description = alike(description)
    if isinstance(description, Rule):
        return Argument(lambda c: _tensor(c, description), rule=description)
    if isinstance(description, tuple | range):
        words = all(type(each) is str for each in description)
        return Argument(lambda c: c.pick(description), (lambda c, _: ["unknown"]) if words else None)
    return Argument(description)


def _tensor(c: Choices, rule: Rule) -> TensorSpec:
    dtype, dtypes = c.shared, rule.dtypes or ()
    if dtypes and not (rule.shared or (dtype in dtypes and dtype in FLOATS and dtypes[0] in FLOATS)):
        dtype = c.pick(dtypes) if dtypes != INTEGERS else c.named("index dtype", lambda: c.pick(dtypes))
    return TensorSpec(c.shape_of(rule.pattern(c)), dtype)


tensor = alike
never = Argument(lambda c: None, given=False)


def always(description: Any) -> Argument:
    """For an optional argument that the others rest on."""
    return replace(of(description), given=True)


def exactly(value: Any) -> Argument:
    return always(lambda c: value)


def either(*descriptions: Any) -> Argument:
    """Mostly the first."""
    first, *others = options = [*map(of, descriptions)]

    def make(c: Choices) -> Any:
        return (first if c.chance(0.3) else c.pick(options)).make(c)

    return Argument(make, first.past or others[0].past, first.rule)


def bools(shape: Shape) -> Rule:
    return typed(shape, "bool")


def several(description: Any, least: Bound = 1, most: Bound = 4) -> Argument:
    """A list."""
    item = of(description)

    def make(c: Choices) -> list[Any]:
        count = c.whole(_bound(least, c), _bound(most, c))
        # Kernels take many tensors in groups.
        count = c.pick((8, 9, 17, 33)) if item.rule and most == 4 and c.chance(0.06) else count
        return [item.make(c) for _ in range(count)]

    def past(c: Choices, values: Any) -> list[Any]:
        if not isinstance(values, list):
            return list(item.past(c, values)) if item.past else []
        inner = [[*values[:-1], each] for each in item.past(c, values[-1])] if item.past and values else []
        return [*inner, [], *([values[:-1], values + values[:1]] if least == most else [])]

    return Argument(make, past, item.rule)


def each(count: Bound, description: Any) -> Argument:
    """A list of so many."""
    return several(description, count, count)


def per_axis(count: int, description: Any) -> Argument:
    """One value for all axes, or a list of one for each."""
    return either(each(count, description), description)


def sizes(pattern: str) -> Argument:
    """A list of numbers that is a shape."""
    return Argument(lambda c: list(c.shape_of(pattern)), lambda c, shape: [[*shape[:-1], -2]], alike(pattern))


def size(name: str, least: int = 0) -> Argument:
    """The size of that name in the patterns."""
    return Argument(lambda c: max(least, c.shape_of(name)[0]), lambda c, _: [least - 1, -7], given=True)


def _bound(bound: Bound, c: Choices) -> int:
    return bound(c) if callable(bound) else bound


def at_least(low: Bound, usually_up_to: Bound) -> Argument:
    return Argument(
        lambda c: c.whole(_bound(low, c), _bound(usually_up_to, c)), lambda c, _: [_bound(low, c) - 1, -1, -100]
    )


def within(low: Bound, high: Bound) -> Argument:
    def past(c: Choices, _: Any) -> list[int]:
        return [_bound(low, c) - 1, _bound(high, c) + 1, _bound(high, c) + 100, _bound(low, c) - 100]

    return Argument(lambda c: c.whole(_bound(low, c), _bound(high, c)), past)


def _shape(c: Choices, name: str) -> tuple[int, ...]:
    value = getattr(c, name)
    return (value[0] if isinstance(value, list) else value).shape


def _stray_axes(c: Choices, of: str, extra: int = 0) -> list[int]:
    rank = max(len(_shape(c, of)) + extra, 1)
    return [rank, -rank - 1, rank + 20, -100]


def axis(of: str = "x", extra: int = 0) -> Argument:
    """Of that parameter's tensor, to which the call adds `extra`."""

    def make(c: Choices) -> int:
        rank = max(len(_shape(c, of)) + extra, 1)
        return c.signed(c.pick(range(rank)), rank)

    return Argument(make, lambda c, _: _stray_axes(c, of, extra))


def axes(of: str = "x", least: Bound = 1, most: Bound = 9, signed: bool = True) -> Argument:
    """Different ones, in any order."""

    def make(c: Choices) -> list[int]:
        rank = len(_shape(c, of))
        chosen = c.shuffled(range(rank))[: c.whole(_bound(least, c), min(rank, _bound(most, c)))]
        chosen = sorted(chosen) if least == 1 and c.chance(0.5) else chosen
        return [c.signed(each, rank) if signed else each for each in chosen]

    def past(c: Choices, values: Any) -> list[Any]:
        values = values if isinstance(values, list) else [0]
        wrong = [[*values[:-1], each] for each in (*_stray_axes(c, of), *values[:1] * (len(values) > 1))]
        return wrong + [values[:-1], [*values, 0]] * (least == most)

    return Argument(make, past)


def permutation(of: str = "x") -> Argument:
    def rank(c: Choices) -> int:
        return len(_shape(c, of))

    listed = axes(of, rank, rank, signed=False)
    return replace(listed, past=lambda c, perm: [*listed.past(c, perm), c.shuffled(range(len(perm) - 1))])  # type: ignore[misc]


def two_axes(first: str, second: str, of: str = "x", extra: int = 0) -> dict[str, Argument]:
    """Two parameters that name different axes."""

    def one(at: int) -> Argument:
        def make(c: Choices) -> int:
            rank = len(_shape(c, of)) + extra
            return c.signed(c.named("two axes", lambda: c.shuffled(range(rank)))[at], rank)

        return Argument(make, lambda c, _: [*_stray_axes(c, of, extra), getattr(c, first)], given=True)

    return {first: one(0), second: one(1)}


def axis_after(run: str = "A", of: str = "x") -> Argument:
    """For a pattern such as "*A N *B": the axis that follows the run."""

    def make(c: Choices) -> int:
        rank = len(_shape(c, of))
        return c.signed(len(c.sizes_of(run)), rank)

    return Argument(make, lambda c, _: _stray_axes(c, of), given=True)


def length(of: str = "x", along: str = "axis", otherwise: int = -1) -> Callable[[Choices], int]:
    """The size of the axis that a parameter names."""

    def find(c: Choices) -> int:
        shape, at = _shape(c, of), getattr(c, along)
        return shape[otherwise if at is None else at] if shape else 1

    return find


def _number(c: Choices) -> Any:
    if c.shared == "bool":
        return c.chance(0.5)
    if "int" in c.shared:
        return c.pick((0, 1, 2, 3, 7, 64, *(-1, -2, -5) * (c.shared != "uint8")))
    return c.pick((0, 1, 2, 3, -1, -2, 0.0, 1.0, 0.5, -0.5, 0.1, 2.5, -3.3, *[1.5 - 2j] * 3 * (c.shared in COMPLEX)))


# One that the shared dtype holds.
number = Argument(_number)
real = of((0.0, 1.0, -1.0, 0.5, 2.0, 2, 0.1, -0.7, 3.5, -2.5, 1e-3, 20.0))
positive = Argument(lambda c: c.pick((0.5, 1.0, 2.0, 0.1, 0.25, 1.5, 3.0, 10.0)), lambda c, _: [0.0, -1.0])
fraction = Argument(lambda c: c.pick((0.0, 1.0, 0.5, 0.1, 0.25, 0.3, 0.75, 0.9)), lambda c, _: [-0.5, 1.5, math.nan])
proper_fraction = replace(fraction, make=lambda c: c.pick((0.5, 0.1, 0.25, 0.3, 0.75, 0.9)))
norm_order = of((2.0, 1.0, 2, 1, 0.0, 0.5, 1.5, 3.0, 4, math.inf))
any_norm_order = either(norm_order, (-math.inf, -1.0, -2.0))
index_dtype = of(INTS)
any_dtype = of(DTYPES)


def parts(c: Choices, total: int) -> list[int]:
    """Sizes that add up to the total. Some may be 0."""
    cuts = sorted(c.whole(1, total - 1) if total > 1 and c.chance(0.9) else total for _ in range(c.whole(0, 3)))
    return [end - start for start, end in pairwise([0, *cuts, total])]
