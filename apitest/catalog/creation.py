"""Tensors made from a shape, a range or given values."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from apitest.catalog.extents import count, integral, listed, small
from apitest.catalog.fitting import sizes
from apitest.catalog.kit import (
    Args,
    Domain,
    Draw,
    Refused,
    Tensor,
    TensorSpec,
    Unjudged,
    arg,
    between,
    describe,
    inexact,
    numel,
    reference,
    refuse_if,
    torch,
    waive,
)

SHAPED: dict[str, Any] = {"shape": small, "size": lambda args: count(args.shape), "stated": True}
_LIKE: dict[str, Any] = {"size": lambda args: numel(args.x)}
# Fits every dtype.
_FILL = between(0, 100)


def scalar(value: Any, dtype: torch.dtype) -> Tensor:
    """A number or a tensor in a dtype. A float that is too large becomes infinite, where Torch would refuse it."""
    if isinstance(value, torch.Tensor):
        return value.to(dtype)
    if isinstance(value, str):
        value = float(value)
    if isinstance(value, complex):
        refuse_if(not dtype.is_complex, "a complex number does not fit a real dtype")
        return torch.full((), value, dtype=torch.complex128).to(dtype)
    if inexact(dtype) or dtype == torch.bool:
        return torch.full((), float(value), dtype=torch.float64).to(dtype)
    limits = torch.iinfo(dtype)
    refuse_if(not limits.min - 1 < value < limits.max + 1, "the value does not fit the integer dtype")
    return torch.full((), int(value), dtype=dtype)


def shape_and_dtype(shape: Any, dtype: Any, more: tuple[Any, ...]) -> tuple[list[int], torch.dtype]:
    """The sizes may come as separate arguments, and the second of them then stands where the dtype would."""
    return sizes(listed(shape, dtype, *more)), dtype if isinstance(dtype, torch.dtype) else torch.get_default_dtype()


@reference("zeros", exact=True, **SHAPED)
def zeros(shape: int | list[int], dtype: torch.dtype | None = None, *more: int) -> Tensor:
    shape, dtype = shape_and_dtype(shape, dtype, more)
    return torch.zeros(shape, dtype=dtype)


@reference("ones", exact=True, **SHAPED)
def ones(shape: int | list[int], dtype: torch.dtype | None = None, *more: int) -> Tensor:
    shape, dtype = shape_and_dtype(shape, dtype, more)
    return torch.ones(shape, dtype=dtype)


# Memory that is never written need not be there, so the size is not `stated`.
reference("empty", shape_only=True, shape=small, size=SHAPED["size"])(zeros)


@reference("full", fill_value=_FILL, exact=True, **SHAPED)
def full(shape: int | list[int], fill_value: complex, dtype: torch.dtype | None = None) -> Tensor:
    if dtype is None:
        # Convention: a bool or a complex number keeps its kind, as in Torch's full, though the docstring says float32.
        kinds = {bool: torch.bool, complex: torch.complex128}
        dtype = kinds.get(type(fill_value), torch.get_default_dtype())
    return torch.empty(sizes(listed(shape)), dtype=dtype).copy_(scalar(fill_value, dtype))


def _overwritten(output: Tensor, value: Tensor) -> Tensor:
    output.data = torch.empty_like(value)
    return output.copy_(value)


_WRITING: dict[str, Any] = {
    "writes": "output",
    "no_grad": waive(
        "output", because="given numbers are written outside the graph, as when a parameter is initialized"
    ),
    "exact": True,
}


@reference("_C_ops.full_", value=_FILL, **_WRITING, **SHAPED)
def full_(output: Tensor, shape: list[int], value: complex, dtype: torch.dtype, place: Any = None) -> Tensor:
    return _overwritten(output, full(shape, value, dtype))


@reference("zeros_like", exact=True, **_LIKE)
def zeros_like(x: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    return torch.zeros(x.shape, dtype=dtype or x.dtype)


reference("empty_like", shape_only=True, **_LIKE)(zeros_like)


@reference("ones_like", exact=True, **_LIKE)
def ones_like(x: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    return torch.ones(x.shape, dtype=dtype or x.dtype)


@reference("full_like", fill_value=_FILL, exact=True, **_LIKE)
def full_like(x: Tensor, fill_value: complex, dtype: torch.dtype | None = None) -> Tensor:
    return full(list(x.shape), fill_value, dtype or x.dtype)


@reference("Tensor.new_full", fill_value=_FILL, exact=True, **SHAPED)
def new_full(x: Tensor, shape: list[int], fill_value: complex, *, dtype: torch.dtype | None = None) -> Tensor:
    return full(shape, fill_value, dtype or x.dtype)


@reference("Tensor.new_empty", shape_only=True, shape=small, size=SHAPED["size"])
@reference("Tensor.new_zeros", exact=True, **SHAPED)
def new_zeros(x: Tensor, shape: int | list[int], *more: int, dtype: torch.dtype | None = None) -> Tensor:
    return full(listed(shape, *more), 0, dtype or x.dtype)


@reference("Tensor.new_ones", exact=True, **SHAPED)
def new_ones(x: Tensor, shape: int | list[int], *more: int, dtype: torch.dtype | None = None) -> Tensor:
    return full(listed(shape, *more), 1, dtype or x.dtype)


@reference("Tensor.fill_", value=_FILL, exact=True)
def fill_(x: Tensor, value: complex) -> Tensor:
    # Convention: Paddle's source demands an int or a float by name; the docstring only says a scalar.
    refuse_if(isinstance(value, complex), "the value must be real")
    return full_like(x, value)


@reference("Tensor.zero_", exact=True)
def zero_(x: Tensor) -> Tensor:
    return zeros_like(x)


# Convention: the docstring of eye names no dtype for these tensors, so floats serve as well.
_SIDE = integral(between(1, 4), also=("float32", "float64"))


@reference(
    "eye",
    num_rows=_SIDE,
    num_columns=_SIDE,
    aliases={"n": "num_rows", "m": "num_columns"},
    size=lambda args: args.num_rows * (args.num_rows if args.num_columns is None else args.num_columns),
    stated=True,
    exact=True,
)
def eye(num_rows: int, num_columns: int | None = None, dtype: torch.dtype | None = None) -> Tensor:
    shape = [num_rows, num_rows if num_columns is None else num_columns]
    return torch.eye(*sizes([int(each) for each in shape]), dtype=dtype)


def _bound(domain: Domain) -> Domain:
    return integral(domain, also=("float16", "bfloat16", "float32", "float64"))


def _end_of_range(sign: int) -> Domain:
    """Whole numbers on the side of zero that the step leads from (-1) or to (1), past any end that is given."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        other = draw.specs.start if sign > 0 else draw.specs.end
        direction = 1 if other is None else sign * (-1 if draw.args.step < 0 else 1)
        return draw.integers(spec, 3, 20) * direction + (int(other) if isinstance(other, int | float) else 0)

    return _bound(domain)


def _steps(args: Args) -> float:
    start, end = (0, args.start) if args.end is None else (args.start, args.end)
    return (end - start) / args.step


def _range(start: float, end: float | None, step: float, dtype: torch.dtype, closed: bool) -> Tensor:
    if end is None:
        start, end = 0, start
    refuse_if(any(isinstance(each, complex) for each in (start, end, step)), "the bounds and the step must be real")
    refuse_if(step == 0, "the step must not be 0")
    refuse_if(not all(map(math.isfinite, (start, end, step))), "the bounds and the step must be finite")
    refuse_if(closed and (end - start) / step < -1, "the documented length is negative")
    if not inexact(dtype) and (start != int(start) or step != int(step)):
        raise Refused("a range of integers has no fractional start or step")

    def elements(start: float, end: float, step: float) -> int:
        whole = all(isinstance(each, int) for each in (start, end, step))
        steps = Fraction(int(end - start), int(step)) if whole else (end - start) / step
        return max(0, math.floor(steps) + 1 if closed else math.ceil(steps))

    size = elements(start, end, step)
    if not inexact(dtype):
        return torch.arange(size).mul_(int(step)).add_(int(start)).to(dtype)
    held = torch.tensor([start, end, step], dtype=dtype, device="cpu")
    readings = [held.tolist()]
    if dtype.itemsize <= 4 and size < 2**24:
        # A kernel may also count the steps in float32.
        first, last, stride = held.float()
        readings.append([0.0, float((last - first) / stride), 1.0])
    if not held[2] or any(not all(map(math.isfinite, each)) or elements(*each) != size for each in readings):
        raise Unjudged("the length depends on how the bounds are rounded, as Paddle's documentation warns")
    return torch.arange(size, dtype=torch.float64).mul_(step).add_(start).to(dtype)


_RANGE: dict[str, Any] = {
    "start": _end_of_range(-1),
    "end": _end_of_range(1),
    "step": _bound(lambda draw, spec: draw.integers(spec, 1, 4)),
    "terms": _steps,
    "size": lambda args: _steps(args) * 3,
}


@reference("arange", **_RANGE)
def arange(start: float = 0, end: float | None = None, step: float = 1, dtype: torch.dtype | None = None) -> Tensor:
    # Convention: whole numbers give int64, as in the docstring's examples, though its text says float32.
    whole = not any(isinstance(each, float) for each in (start, end, step))
    return _range(start, end, step, dtype or (torch.int64 if whole else torch.get_default_dtype()), closed=False)


# It defines an element as the one before it plus the step. Those roundings lean one way, so they grow with the steps.
@reference("range", **_RANGE | {"terms": lambda args: max(_steps(args), _steps(args) ** 2 / 16)})
def closed_range(
    start: float = 0, end: float | None = None, step: float = 1, dtype: torch.dtype | None = None
) -> Tensor:
    return _range(start, end, step, dtype or torch.get_default_dtype(), closed=True)


_SPACED: dict[str, Any] = {"num": integral(between(2, 40)), "size": lambda args: args.num * 3}


def _spaced(start: float, stop: float, num: int) -> Tensor:
    refuse_if(any(isinstance(each, complex) for each in (start, stop)), "the bounds must be real")
    refuse_if(num < 0, "num must not be negative")
    return torch.linspace(start, stop, int(num), dtype=torch.float64)


@reference(
    "linspace",
    start=_bound(between(-9, 9)),
    stop=_bound(between(-9, 9)),
    aliases={"end": "stop", "steps": "num"},
    terms=2,
    **_SPACED,
)
def linspace(start: float, stop: float, num: int, dtype: torch.dtype | None = None) -> Tensor:
    if dtype and not inexact(dtype):
        # Convention: the ends are elements of the result, so they are cut to integers first, as in Torch's linspace.
        start, stop = int(start.real), int(stop.real)
        # The step's denominator, which is also the distance between the points that are whole.
        period = Fraction(stop - start, max(int(num) - 1, 1)).denominator
        if period < num - 1 and period.bit_count() > 1:
            raise Unjudged("a point is whole, and a rounded step decides which integer it is cut to")
    return _spaced(start, stop, num).to(dtype or torch.get_default_dtype())


def _int32_count(draw: Draw, spec: TensorSpec) -> Tensor:
    refuse_if(spec.dtype != "int32", "a tensor for num must be int32")
    return _SPACED["num"](draw, spec)


def _exponent_terms(args: Args) -> float:
    """A rounding of the exponent grows by the logarithm of the result."""
    return (1 + max(abs(args.start), abs(args.stop)) * abs(math.log(abs(args.base) or 1))) ** 2


@reference(
    "logspace",
    start=_bound(between(-3, 3)),
    stop=_bound(between(-3, 3)),
    base=_bound(between(2, 4)),
    terms=_exponent_terms,
    **_SPACED | {"num": _int32_count},
)
def logspace(start: float, stop: float, num: int, base: float = 10.0, dtype: torch.dtype | None = None) -> Tensor:
    return (float(base) ** _spaced(start, stop, num)).to(dtype or torch.get_default_dtype())


@reference("clone", exact=True)
def clone(x: Tensor) -> Tensor:
    return x.clone()


@reference("Tensor.contiguous", exact=True, view=True)
def contiguous(x: Tensor) -> Tensor:
    return x.contiguous()


def from_data(data: Any, dtype: torch.dtype | None = None) -> Tensor:
    """Tensors within a list are only data, and get no gradient."""
    if isinstance(data, torch.Tensor):
        return data.to(dtype or data.dtype, copy=True)
    if isinstance(data, list | tuple) and any(isinstance(each, torch.Tensor | list | tuple) for each in data):
        rows = [from_data(each, dtype) for each in data]
        refuse_if(len({row.shape for row in rows}) > 1, "the elements of a list must have one shape")
        return torch.stack(rows).detach()
    return torch.tensor(data, dtype=dtype)


def _holds_tensor(data: Any) -> bool:
    return any(map(_holds_tensor, data)) if isinstance(data, list | tuple) else isinstance(data, torch.Tensor)


@reference("assign", **_WRITING)
def assign(x: Any, output: Tensor | None = None) -> Tensor:
    # Convention: a number gives shape [1] and floats give float64, as through NumPy in the source of paddle.assign.
    value = from_data([x] if isinstance(x, int | float) else x)
    if value.is_floating_point() and not _holds_tensor(x):
        value = from_data(x, torch.float64).reshape(value.shape)
    return value.clone() if output is None else _overwritten(output, value)


@reference("_C_ops.assign_value_", **_WRITING)
def assign_value_(
    output: Tensor, shape: list[int], dtype: torch.dtype, values: list[float], place: Any = None
) -> Tensor:
    refuse_if(math.prod(sizes(shape)) != len(values), "there must be a value for each element")
    refuse_if(any(isinstance(each, complex) for each in values), "the values are real, whatever the dtype")
    return _overwritten(output, torch.tensor(values, dtype=dtype).reshape(shape))


NEW_LEAF = waive(because="the result is a new leaf, which holds a copy of the data")


@reference("to_tensor", exact=True, no_grad=NEW_LEAF)
def to_tensor(data: Any, dtype: torch.dtype | None = None, place: Any = None, stop_gradient: bool = True) -> Tensor:
    return from_data(data, dtype)


@reference("as_tensor", exact=True, no_grad=NEW_LEAF)
def as_tensor(data: Any, dtype: torch.dtype | None = None, device: Any = None) -> Tensor:
    return from_data(data, dtype)


@reference("asarray", aliases={"obj": "data"}, exact=True, no_grad=NEW_LEAF)
def asarray(data: Any, dtype: torch.dtype | None = None, device: Any = None, *, copy: bool | None = None) -> Tensor:
    return from_data(data, dtype)


@reference("Tensor.copy_", aliases={"other": "source", "src": "source"}, exact=True)
def copy_(x: Tensor, source: Tensor, blocking: bool = True) -> Tensor:
    refuse_if(x.dtype != source.dtype or x.shape != source.shape, "both tensors must have one dtype and shape")
    return source.clone()


def _bound_of_range(c: arg.Choices) -> float:
    return c.pick((0, 1, -3, 5, 10, 17, 100) if "int" in c.shared else (0, 1, -3, 5, 17, 0.5, -2.5, 1.1, 100.0))


def _step(c: arg.Choices) -> float:
    size = c.pick((1, 2, 3, 7) if "int" in c.shared else (1, 2, 0.5, 0.25, 0.1, 0.3, 1.5))
    return -size if (c.end < c.start) != c.chance(0.1) else size


def _real_number(c: arg.Choices) -> Any:
    number = arg.number.make(c)
    return number.real if isinstance(number, complex) else number


def _data(c: arg.Choices) -> Any:
    def nested(shape: tuple[int, ...]) -> Any:
        return [nested(shape[1:]) for _ in range(shape[0])] if shape else arg.number.make(c)

    return nested(c.shape_of("|a|a b|a b 2"))


describe("_C_ops.full_", output="*S", shape=arg.sizes("*S"), value=arg.number, dtype=lambda c: c.shared)
describe("Tensor.fill_", value=_real_number)
describe("eye", num_rows=arg.size("M"), num_columns=arg.either(lambda c: c.N, arg.at_least(0, 3)))
describe(
    "arange",
    "range",
    **dict.fromkeys(("start", "end"), arg.always(_bound_of_range)),
    step=arg.Argument(_step, lambda c, _: [0], given=True),
)
describe("linspace", start=arg.number, stop=arg.number, num=arg.size("N", 1))
describe("logspace", start=arg.number, stop=(0, 1, 2, 3, -1), num=arg.size("N", 1), base=(2.0, 10.0, 0.5, 3))
describe("assign", x="*S", output="*S")
describe(
    "_C_ops.assign_value_",
    output="m n",
    shape=arg.sizes("m n"),
    dtype=lambda c: c.shared,
    values=arg.each(lambda c: c.m * c.n, _real_number),
)
describe("to_tensor", "as_tensor", "asarray", data=arg.either("*", _data), stop_gradient=arg.never)
