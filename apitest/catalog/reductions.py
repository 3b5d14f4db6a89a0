"""Sums, products and extremes over axes."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from apitest.catalog.along import cast, reduced, reduced_shape, require_axis, require_elements, rows, share_or_whole
from apitest.catalog.kit import (
    OTHER_C_OP,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    any_finite,
    arg,
    describe,
    dtype_named,
    each_element,
    floating,
    inexact,
    reference,
    refuse_if,
    torch,
    usually,
)
from apitest.catalog.operands import Holds, require_broadcast_to, require_kind


def near_one(draw: Draw, spec: TensorSpec, factors: int) -> Tensor:
    """Of either sign, so that a product of `factors` of them neither overflows nor vanishes; one may be 0."""
    dtype = dtype_named(spec.dtype)
    if inexact(dtype):
        spread = min(1.0, 1.5 / max(factors, 1) ** 0.5)
        values = draw.uniform(spec, -spread, spread).exp_()
    else:
        values = 1 + draw.chance(spec, min(0.7, 4 / max(factors, 1))) * draw.integers(spec, 1, 3)
    if dtype.is_signed:
        values = torch.where(draw.chance(spec, 0.3), -values, values)
    # A zero takes another path through the backward pass, but leaves little to compare in its row.
    if spec.numel >= 4 * factors > 0:
        values.view(-1)[draw.integer(0, spec.numel)] = 0
    return values


def _factors(draw: Draw, spec: TensorSpec) -> Tensor:
    return near_one(draw, spec, _count(spec, draw.args.axis))


def _count(spec: TensorSpec, axis: int | list[int] | None) -> int:
    given = [axis] if isinstance(axis, int) else axis or range(len(spec.shape))
    return math.prod(spec.shape[i] for i in given if -len(spec.shape) <= i < len(spec.shape))


def _rarely(value: bool) -> usually:
    """About half of the reduced rows hold an element of this truth, so that both answers come up."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        rare = draw.chance(spec, 0.6 / max(_count(spec, draw.args.axis), 1))
        return draw.anything(spec).masked_fill_(rare != value, 0) if spec.dtype != "bool" else rare == value

    return usually(domain)


def _some_zeros(draw: Draw, spec: TensorSpec) -> Tensor:
    return draw.anything(spec).masked_fill_(draw.chance(spec, 0.3), 0)


@each_element
def _often_tied(draw: Draw, spec: TensorSpec) -> Tensor:
    values = draw.anything(spec)
    return torch.where(draw.chance(spec, 0.3), values.roll(1), values) if draw.judge > 1 else values


@any_finite
def some_nans(draw: Draw, spec: TensorSpec) -> Tensor:
    values = draw.anything(spec)
    if not values.is_floating_point() or spec.numel < 3:
        return values
    gaps = draw.chance(spec, 0.2)
    gaps.view(-1)[-1] = False
    return values.masked_fill_(gaps, torch.nan)


@reference("sum")
def sum_(
    x: Tensor,
    axis: int | list[int] | None = None,
    dtype: torch.dtype | bool | None = None,
    keepdim: torch.dtype | bool | None = False,
) -> Tensor:
    if isinstance(dtype, bool) or isinstance(keepdim, torch.dtype):  # they may be given in either order
        dtype, keepdim = keepdim, dtype
    if not isinstance(dtype, torch.dtype):
        dtype = torch.int64 if x.dtype in (torch.bool, torch.int32) else x.dtype
    return x.sum(reduced(x, axis), bool(keepdim), dtype=dtype)


@reference("nansum", x=usually(some_nans))
def nansum(
    x: Tensor, axis: int | list[int] | None = None, dtype: torch.dtype | None = None, keepdim: bool = False
) -> Tensor:
    require_kind(Holds.REAL, x)
    # Convention: int32 is summed in int64, as the docstring of `sum` says; that of `nansum` keeps the dtype.
    return sum_(x.masked_fill(x.isnan(), 0), axis, dtype, keepdim)


@reference("mean")
def mean(
    x: Tensor, axis: int | list[int] | None = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    x = cast(x, dtype)
    if inexact(x.dtype):
        return x.mean(reduced(x, axis), keepdim)
    # Convention: the docstring keeps the dtype of integers; the fraction is cut off, as `cast` does.
    return x.double().mean(reduced(x, axis), keepdim).to(x.dtype)


@reference("nanmean", x=usually(some_nans))
def nanmean(x: Tensor, axis: int | list[int] | None = None, keepdim: bool = False) -> Tensor:
    require_kind(Holds.FLOAT, x)
    axes, gaps = reduced(x, axis), x.isnan()
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    return (wide.masked_fill(gaps, 0).sum(axes, keepdim) / (~gaps).sum(axes, keepdim)).to(x.dtype)


@reference("prod", x=usually(_factors), unshared=OTHER_C_OP)
def prod(
    x: Tensor, axis: int | list[int] | None = None, keepdim: bool = False, dtype: torch.dtype | None = None
) -> Tensor:
    refuse_if(axis == [], "no axes may mean all of them or none")
    x = cast(x, dtype)
    return rows(x, axis).prod(-1, dtype=x.dtype).reshape(reduced_shape(x, axis, keepdim))


@reference("amax", x=usually(_often_tied), exact=True)
def amax(x: Tensor, axis: int | list[int] | None = None, keepdim: bool = False) -> Tensor:
    require_kind(Holds.ORDERED, x)
    require_elements(x, axis)
    return x.amax(reduced(x, axis), keepdim)


@reference("amin", x=usually(_often_tied), exact=True)
def amin(x: Tensor, axis: int | list[int] | None = None, keepdim: bool = False) -> Tensor:
    require_kind(Holds.ORDERED, x)
    require_elements(x, axis)
    return x.amin(reduced(x, axis), keepdim)


def _enter_extreme(name: str, function: Callable[..., Tensor]) -> None:
    # Convention: tied extremes may each get a share of the gradient, as in Torch; the docstring gives each all of it.
    def judge(trial: Trial) -> None:
        trial.compare()
        share_or_whole(trial, trial.args.x, lambda args: function(**vars(args)), trial.args.axis)

    reference(name, exact=True, judge=judge)(function)


_enter_extreme("max", amax)
_enter_extreme("min", amin)


@reference("all", x=_rarely(False))
def all_(x: Tensor, axis: int | list[int] | None = None, keepdim: bool = False) -> Tensor:
    return x.bool().all(reduced(x, axis), keepdim)


@reference("any", x=_rarely(True))
def any_(x: Tensor, axis: int | list[int] | None = None, keepdim: bool = False) -> Tensor:
    return x.bool().any(reduced(x, axis), keepdim)


@reference("count_nonzero", x=usually(_some_zeros))
def count_nonzero(x: Tensor, axis: int | list[int] | None = None, keepdim: bool = False) -> Tensor:
    return (x != 0).sum(reduced(x, axis), keepdim)


# Each element of the gradient is divided by the whole sum, whose error the logarithm hides in the output.
@reference(
    "logsumexp", takes_extremes=True, gradient_terms=lambda a: math.prod(a.x.shape[i] for i in reduced(a.x, a.axis))
)
def logsumexp(x: Tensor, axis: int | list[int] | None = None, keepdim: bool = False) -> Tensor:
    require_kind(Holds.REAL, x)
    refuse_if(x.ndim > 4, "x must have at most four dimensions")
    return rows(floating(x), axis).logsumexp(-1).reshape(reduced_shape(x, axis, keepdim))


@reference("add_n", terms=lambda a: len(a.inputs) if isinstance(a.inputs, list | tuple) else 1)
def add_n(inputs: Tensor | list[Tensor]) -> Tensor:
    if isinstance(inputs, torch.Tensor):
        return inputs.clone()
    refuse_if(len({(each.shape, each.dtype) for each in inputs}) != 1, "the inputs must have one shape and dtype")
    return functools.reduce(torch.add, inputs).clone()


@reference("reduce_as")
def reduce_as(x: Tensor, target: Tensor) -> Tensor:
    require_broadcast_to(x.shape, target.shape)
    return x.sum_to_size(target.shape).to(torch.int64 if x.dtype in (torch.bool, torch.int32) else x.dtype)


@reference("trace", terms=lambda a: min(a.x.shape[a.axis1], a.x.shape[a.axis2]))
def trace(x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    require_axis(x, axis1, axis2)
    return x.diagonal(offset, axis1, axis2).sum(-1, dtype=x.dtype)


describe("sum", keepdim=(False, True))
describe("reduce_as", x="*S", target=arg.tensor(lambda c: c.narrowed(c.x.shape)))
describe("trace", x="* M N", offset=arg.either(range(-3, 4), (-9, 9)), **arg.two_axes("axis1", "axis2"))
