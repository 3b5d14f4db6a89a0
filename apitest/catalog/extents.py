"""Sizes, bounds and offsets that a line gives as tensors, which must fit the other arguments."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

from apitest.catalog.kit import Args, Domain, Draw, Tensor, TensorSpec, between, refuse_if

# A list of numbers as the line gives it, with None where a tensor stands.
Slots = list[int | None]


def integral(domain: Domain, most_dims: int = 1, also: tuple[str, ...] = ()) -> Domain:
    """For a tensor that stands for sizes, axes or bounds: one number or a vector, of int32, int64 or `also`."""

    def checked(draw: Draw, spec: TensorSpec) -> Tensor:
        dtypes = ("int32", "int64", *also)
        refuse_if(spec.dtype not in dtypes, f"a tensor of sizes, axes or bounds must be {' or '.join(dtypes)}")
        refuse_if(len(spec.shape) > most_dims, "a tensor of sizes, axes or bounds has too many dimensions")
        return domain(draw, spec)

    return checked


def as_list(domain: Domain) -> Domain:
    """For a list of numbers: a tensor that stands for all of it, and not for one element, must be a vector."""

    def checked(draw: Draw, spec: TensorSpec) -> Tensor:
        alone = isinstance(getattr(draw.specs, draw.parameter), TensorSpec) and not getattr(draw.specs, "more", ())
        refuse_if(alone and not spec.shape, "a tensor that stands for a list must be a vector")
        return domain(draw, spec)

    return integral(checked)


small = integral(between(1, 4))


def chosen(name: str, choose: Callable[[Args, Slots, Random], Sequence[int]]) -> Domain:
    """The domain of a list of numbers, given as one tensor or with tensors among its elements."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        given = getattr(draw.specs, name)
        whole = isinstance(given, TensorSpec)
        slots = [each if isinstance(each, int) else None for each in ([spec] * spec.numel if whole else given)]
        # Seeded anew for each tensor, so that the tensors of one list agree.
        values = choose(draw.args, slots, Random(draw.generator.initial_seed()))
        open_values = [value for value, slot in zip(values, slots, strict=True) if slot is None]
        return draw.tensor(open_values if whole else open_values[draw.position])

    return as_list(domain)


def factors(total: int, slots: Slots, random: Random) -> list[int]:
    """Sizes for the open slots that make all of them multiply to `total`."""
    sizes = [1 if slot is None else slot for slot in slots]
    open_slots = [at for at, slot in enumerate(slots) if slot is None]
    rest = total // max(1, abs(math.prod(sizes)))
    if open_slots:
        for prime in (2, 3, 5, 7, 11, 13):
            while rest and rest % prime == 0:
                sizes[random.choice(open_slots)] *= prime
                rest //= prime
        sizes[random.choice(open_slots)] *= rest
    return sizes


def listed(numbers: Any, *more: Any) -> list[int]:
    """A list of numbers, which may be given as one number or as several arguments."""
    if isinstance(numbers, list | tuple):
        return list(numbers)
    return [numbers, *[each for each in more if isinstance(each, int)]]


def count(shape: Any, *more: Any) -> int:
    """The elements of a shape, for a `size` rule. A size given as a tensor is taken at its least."""
    return math.prod(1 if isinstance(size, TensorSpec) else max(size, 0) for size in listed(shape, *more))


def axis_of(x: Tensor, axis: int, extra: int = 0) -> int:
    """An axis counted from the front. A tensor without dimensions takes 0 and -1."""
    rank = max(x.ndim + extra, 1)
    refuse_if(not -rank <= axis < rank, "an axis is out of range")
    return axis % rank


def length(x: Tensor | TensorSpec, axis: int) -> int:
    """The size along an axis, for a domain. An axis out of range is for both sides to refuse."""
    return x.shape[axis] if -len(x.shape) <= axis < len(x.shape) else 1
