"""The values that an input may take. Where a bound is a function, it is given the call's arguments."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from apitest.cases.model import TensorSpec
from apitest.catalog.kit.draw import Domain, Draw
from apitest.catalog.kit.dtypes import dtype_named, inexact
from apitest.catalog.kit.entry import Args
from apitest.catalog.kit.lazy import Tensor, torch
from apitest.catalog.kit.signals import refuse_if

Bound = float | Callable[[Args], float]
# A GPU factors a batch one matrix at a time, so a larger batch than the first draws its bases from the second.
_MOST_BASES, _SHARED_BASES = 4096, 256
_LONGEST_FACTORED = 1 << 21
# Primes just under the number of floats of either sign from 0.5 to 128.
_PERIODS = {"bfloat16": 2039, "float16": 16381, "float32": 134217689}


@dataclass(frozen=True)
class Admitting:
    """A domain that can tell whether values that a line states are ones that the API is defined for."""

    domain: Domain
    admits: Callable[[Draw, Tensor], Any]

    def __call__(self, draw: Draw, spec: TensorSpec) -> Tensor:
        return self.domain(draw, spec)


def admits(test: Callable[[Draw, Tensor], Any]) -> Callable[[Domain], Domain]:
    """Marks a domain with a test of stated values, which gives a bool or a tensor of them."""
    return lambda domain: Admitting(domain, test)


any_finite = admits(lambda draw, values: values.isfinite())


def _no_ties(values: Tensor) -> bool:
    return not values.is_complex() and len(values.unique()) == values.numel()


@any_finite
def anything(draw: Draw, spec: TensorSpec) -> Tensor:
    return draw.anything(spec)


def each_element(domain: Domain) -> Domain:
    """Marks a domain that draws its elements apart from each other, so that a huge tensor needs little workspace."""
    return lambda draw, spec: draw.in_chunks(spec, partial(domain, draw))


def each_matrix(domain: Domain) -> Domain:
    """The same for one that draws the matrices of a batch apart."""
    return lambda draw, spec: draw.in_chunks(spec, partial(domain, draw), whole=2)


@dataclass(frozen=True)
class usually:
    """A domain that only keeps the results telling: `--inputs special` may go outside it."""

    domain: Domain

    def __call__(self, draw: Draw, spec: TensorSpec) -> Tensor:
        return self.domain(draw, spec)


@dataclass(frozen=True)
class sparse:
    """A tensor that Paddle gets in the layout "coo" or "csr", holding its elements that are not zero.

    The reference gets it dense, and sparse results are compared dense. The last `dense_dims` dimensions are
    kept or left out as a whole. `layout` may be a function of the arguments, and may give None for dense.
    """

    values: Domain = anything
    layout: str | Callable[[Args], str | None] = "coo"
    dense_dims: int = 0
    density: float = 0.5
    # Whether a COO tensor stores each element as two that sum to it, out of order.
    repeated: bool = False

    def __call__(self, draw: Draw, spec: TensorSpec) -> Tensor:
        kept = draw.chance(spec.shape[: len(spec.shape) - self.dense_dims], self.density)
        kept.view(-1)[:1] = True
        values = self.values(draw, spec)
        values = values.reshape(spec.shape) if values.numel() == spec.numel else values
        return values * kept.reshape(kept.shape + (1,) * self.dense_dims)


def _bound(bound: Any, draw: Draw) -> Any:
    return bound(draw.args) if callable(bound) else bound


def between(low: Bound, high: Bound) -> Domain:
    """Uniform from `low` to `high`, both included for integers."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        least, most, dtype = _bound(low, draw), _bound(high, draw), dtype_named(spec.dtype)
        if inexact(dtype):
            return draw.varied(draw.uniform(spec, least, most), spec, least, most)
        return draw.integers(spec, math.ceil(least if dtype.is_signed else max(least, 0)), math.floor(most) + 1)

    def within(draw: Draw, values: Tensor) -> Tensor:
        return (values.real.double() >= _bound(low, draw)) & (values.real.double() <= _bound(high, draw))

    return Admitting(each_element(domain), within)


def above(low: float) -> Domain:
    """Over `low` by 0.02 to 20, evenly over those magnitudes. Complex numbers have no such limit."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        dtype = dtype_named(spec.dtype)
        if dtype.is_complex:
            return draw.anything(spec)
        if dtype.is_floating_point:
            return draw.varied(draw.uniform(spec, -4, 3).exp_().add_(low), spec, low)
        return draw.integers(spec, math.floor(low) + 1, math.floor(low) + 21)

    return Admitting(each_element(domain), lambda draw, values: values.isfinite() & (values.real.double() > low))


positive = above(0)
probabilities = between(0.02, 0.98)


@admits(lambda draw, values: values.isfinite() & (values != 0))
def nonzero(draw: Draw, spec: TensorSpec) -> Tensor:
    """Of either sign, and fit to divide by."""
    values = draw.ordinary(spec.shape, dtype_named(spec.dtype))
    if inexact(values.dtype):
        return draw.varied(values.add_(values.sgn(), alpha=0.1).masked_fill_(values == 0, 1), spec)
    return values.masked_fill_(values == 0, 1)


def normal(std: float = 1.0, mean: float = 0.0) -> Domain:
    """For inputs, such as weights, whose usual spread would saturate what follows."""
    return usually(lambda draw, spec: draw.normal(spec, mean, std))


def constant(value: Any) -> Domain:
    """A number or a list of them, or a function of the arguments that gives one."""
    return lambda draw, spec: torch.as_tensor(_bound(value, draw), dtype=dtype_named(spec.dtype), device=draw.device)


def one_of(*choices: float) -> Domain:
    domain = each_element(lambda draw, spec: draw.tensor(choices)[draw.integers(spec, 0, len(choices))])
    return Admitting(domain, lambda draw, values: torch.isin(values.real.double(), draw.tensor(choices)))


def all_different(draw: Draw, count: int, dtype: torch.dtype) -> Tensor:
    """`count` values, or all that the dtype has if those are fewer."""
    if not dtype.is_floating_point:
        return draw.permutation(min(count, 2 ** (8 * dtype.itemsize))).sub_(count // 2).to(dtype)
    # By their bits, as rounding would merge values. Sizes lie between 0.5 and 10 while there are enough of those.
    info, bits = torch.finfo(dtype), dtype_named(f"int{8 * dtype.itemsize}")
    least, low, high, most = torch.tensor([info.tiny, 0.5, 10, info.max], dtype=dtype).view(bits).tolist()
    order = draw.permutation(min(count, 2 * (most - least + 1)))
    steps = max(len(order) - 1, 0) // 2
    sizes = (order // 2 * max((high - low) // (steps + 1), 1) + min(low, most - steps)).to(bits).view(dtype)
    return sizes.where(order % 2 == 0, -sizes)


@admits(lambda draw, values: values.isfinite() & _no_ties(values))
def distinct(draw: Draw, spec: TensorSpec) -> Tensor:
    """Without ties, as far as the dtype has values enough. Past that, floats repeat with a long prime period."""
    dtype = dtype_named(spec.dtype)
    if spec.dtype in _PERIODS and spec.numel * torch.finfo(dtype).eps > 2:
        values = all_different(draw, min(spec.numel, _PERIODS[spec.dtype]), dtype)
        return values.repeat(-(-spec.numel // len(values)))[: spec.numel]
    order = draw.permutation(spec.numel)
    if not inexact(dtype):
        return order - spec.numel // 2 if dtype.is_signed else order
    return ((order + draw.uniform((spec.numel,), 0.25, 0.75)) * (6 / max(spec.numel, 1)) - 3).sinh_()


def distributions(axis: int | str = -1) -> Domain:
    """Probabilities that sum to 1 along an axis, which may be the name of the parameter that holds it."""
    return lambda draw, spec: draw.uniform(spec, -2, 2).softmax(_argument(axis, draw))


def _argument(value: Any, draw: Draw) -> Any:
    return getattr(draw.args, value) if isinstance(value, str) else _bound(value, draw)


def below(count: Bound | str, negative: bool = False, unique: bool = False) -> Domain:
    """Labels or indices in `range(count)`; `count` may be the name of a parameter.

    With `negative`, some count from the end. With `unique`, no place comes twice while there are enough.
    """

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        size = int(_argument(count, draw))
        if unique and size > 0:
            values = draw.permutation(size)[torch.arange(spec.numel, device=draw.device) % size]
            return values - size * draw.chance(values.shape, 0.3) if negative else values
        return draw.in_chunks(spec, lambda part: draw.integers(part, -size if negative else 0, size))

    def within(draw: Draw, values: Tensor) -> Tensor:
        size, values = int(_argument(count, draw)), values.real.long()
        refuse_if(bool(((values < -size) | (values >= size)).any()), "an index or a label is out of range")
        return (values >= -size * negative) & (values < size) & (not unique or _no_ties(values % max(size, 1)))

    return Admitting(domain, within)


def indices(into: str, along: int | str | None = 0, negative: bool = False, unique: bool = False) -> Domain:
    """Indices into the parameter `into`, along an axis or the parameter that holds it; None is flat."""

    def count(args: Args) -> int:
        shape = getattr(args, into).shape
        axis = getattr(args, along) if isinstance(along, str) else along
        if axis is None or not shape:
            return math.prod(shape)
        # An axis out of range is for both sides to refuse.
        return shape[axis] if -len(shape) <= axis < len(shape) else 1

    return below(count, negative, unique)


def axes(of: str = "x", extra: int = 0) -> Domain:
    """Different axes of the parameter `of`, to which the call adds `extra`."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        tensor = getattr(draw.specs, of)
        rank = max(1, len((tensor[0] if isinstance(tensor, list | tuple) else tensor).shape) + extra)
        listed = getattr(draw.specs, draw.parameter)
        taken = {each % rank for each in listed if type(each) is int} if isinstance(listed, list | tuple) else ()
        free = [axis for axis in range(rank) if axis not in taken] or [0]
        # The tensors of one list must agree on the order, so it comes from the seed, not the stream.
        first = draw.generator.initial_seed() + draw.position
        values = draw.tensor([free[(first + step) % len(free)] for step in range(spec.numel)])
        return values - rank * draw.chance(values.shape, 0.3)

    return domain


def well_conditioned(draw: Draw, spec: TensorSpec) -> Tensor:
    """Matrices of full rank, with singular values that lie apart between 0.5 and 2.5."""
    *batch, rows, columns = spec.shape
    rank = min(rows, columns)
    if max(rows, columns) > _LONGEST_FACTORED * max(1, rank // 1024) and draw.judge > 1:
        return _long_matrices(draw, spec)
    left, right = _orthonormal(draw, spec, rows, rank), _orthonormal(draw, spec, columns, rank)
    return (left * _spectrum(draw, batch, rank)) @ right.mH


def _long_matrices(draw: Draw, spec: TensorSpec) -> Tensor:
    """A few random vectors of this length are nearly orthogonal, so nothing large need be factored."""
    *batch, rows, columns = spec.shape
    rank, length = sorted((rows, columns))
    values = draw.normal(spec, std=length**-0.5)
    mix = (_orthonormal(draw, spec, rank, rank) * _spectrum(draw, batch, rank)).mH.to(values.dtype)
    for part in (values if rows > columns else values.mT).split(_LONGEST_FACTORED, -2):
        part.copy_(part @ mix)
    return values


def positive_definite(draw: Draw, spec: TensorSpec) -> Tensor:
    """Hermitian matrices, with eigenvalues that lie apart between 0.5 and 2.5."""
    *batch, rows, columns = spec.shape
    if rows != columns:
        return draw.anything(spec)
    basis = _orthonormal(draw, spec, rows, rows)
    matrix = (basis * _spectrum(draw, batch, rows)) @ basis.mH
    return (matrix + matrix.mH) / 2


def _orthonormal(draw: Draw, spec: TensorSpec, rows: int, columns: int) -> Tensor:
    dtype = "complex128" if spec.dtype.startswith("complex") else "float64"
    batch = spec.shape[:-2]
    if (count := math.prod(batch)) > _MOST_BASES:
        few = _orthonormal(draw, TensorSpec((_SHARED_BASES, rows, columns), spec.dtype), rows, columns)
        return few[draw.integers((count,), 0, _SHARED_BASES)].view(*batch, rows, columns)
    basis, triangle = torch.linalg.qr(draw.normal(TensorSpec((*batch, rows, columns), dtype)))
    # Without these signs every determinant would have the same one.
    return basis * triangle.diagonal(dim1=-2, dim2=-1).sgn().unsqueeze(-2)


def _spectrum(draw: Draw, batch: list[int], count: int) -> Tensor:
    steps = torch.arange(count, device=draw.device) + draw.uniform((*batch, 1, count), 0.25, 0.75)
    return 0.5 + 2 * steps / max(count, 1)
