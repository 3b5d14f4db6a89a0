"""Comparisons, and operators on truth values and on bits."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from apitest.cases.model import ITEM_BYTES
from apitest.catalog.arithmetic import BINARY, tied
from apitest.catalog.kit import (
    Draw,
    Tensor,
    TensorSpec,
    Unjudged,
    arg,
    describe,
    each_element,
    inexact,
    reference,
    refuse_if,
    torch,
    usually,
)
from apitest.catalog.kit.draw import CHUNK
from apitest.catalog.operands import Holds, paired, promote_tensors, require_alike, require_kind

_BITS = Holds.BOOL | Holds.INTEGER


@each_element
def _near_the_number(draw: Draw, spec: TensorSpec) -> Tensor:
    """A domain for `x`: against a number, it lies on both sides of it, and on it."""
    values, number = draw.anything(spec), draw.specs.y
    if type(number) not in (int, float) or values.dtype == torch.bool or not abs(number) < 2**31:
        return values
    near = draw.integers(spec, -1, 2).double() + number
    return torch.where(draw.chance(spec, 0.5), near.to(values.dtype), values)


def _comparison(twin: str, *names: str) -> None:
    def function(x: Tensor, y: Tensor) -> Tensor:
        x, y = paired(x, y)
        # Convention: complex numbers are ordered as in NumPy, by the real part and then the imaginary one.
        if x.is_complex() and twin not in ("eq", "ne"):
            ordered = torch.where(x.real == y.real, function(x.imag, y.imag), function(x.real, y.real))
            return ordered & ~(x.isnan() | y.isnan())
        return getattr(torch, twin)(x, y)

    domains: dict[str, Any] = {"x": usually(_near_the_number), "y": usually(tied)}
    reference(twin, f"Tensor.__{twin}__", *names, **domains, exact=True, **BINARY)(function)


_comparison("eq", "equal")
_comparison("ne", "not_equal")
_comparison("lt", "less_than", "less")
_comparison("le", "less_equal")
_comparison("gt", "greater_than", "greater")
_comparison("ge", "greater_equal")


def _partly_false(draw: Draw, spec: TensorSpec) -> Tensor:
    values = draw.anything(spec)
    return values if spec.dtype == "bool" else values.masked_fill_(draw.chance(spec, 0.5), 0)


def _logical(name: str) -> None:
    reference(name, x=usually(_partly_false), y=usually(_partly_false), exact=True, **BINARY)(
        lambda x, y: getattr(torch, name)(*paired(*promote_tensors(x, y)))
    )


for _name in ("logical_and", "logical_or", "logical_xor"):
    _logical(_name)


@reference("logical_not", x=usually(_partly_false), elementwise=True, exact=True)
def logical_not(x: Tensor, name: object = None) -> Tensor:
    """Old traces give `out` in the place where the name now stands, and has no effect."""
    return x.logical_not()


def _like_x(everywhere: bool, spread: Callable[[Draw, Tensor], Tensor | float]) -> usually:
    """A domain for `y`: inside the `spread` around `x`, or well outside it. Each answer is then likely.

    Where one answer stands for `everywhere`, half the cases have one element outside, and the others none.
    """

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        x = draw.args.x
        if x.shape != spec.shape or not x.numel():
            return draw.anything(spec)
        outside = draw.in_chunks(
            TensorSpec(spec.shape, "bool"), lambda part: draw.chance(part, 0 if everywhere else 0.5)
        )
        if everywhere:
            outside.view(-1)[draw.integer(0, x.numel())] = bool(draw.integer(0, 2))

        def moved(part: TensorSpec, x: Tensor, outside: Tensor) -> Tensor:
            if not inexact(x.dtype):
                return torch.where(outside, ~x, x)
            reach = spread(draw, x) * torch.where(draw.chance(part, 0.5), 1, -1)
            far = x + 3 * reach
            return torch.where(outside, torch.where(far.to(x.dtype) == x, x + 1, far), x + 0.3 * reach)

        return draw.in_chunks(spec, moved, x, outside)

    return usually(domain)


def _tolerance(draw: Draw, x: Tensor) -> Tensor:
    return draw.args.atol + draw.args.rtol * x.abs().double()


@reference("isclose", y=_like_x(False, _tolerance), **BINARY)
def isclose(x: Tensor, y: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tensor:
    require_alike(Holds.ANY, x, y)
    refuse_if(x.shape != y.shape, "x and y are not documented to broadcast")
    if x.numel() > CHUNK:  # float64 of the whole would not fit beside a huge tensor
        pairs = zip(x.reshape(-1).split(CHUNK), y.reshape(-1).split(CHUNK), strict=True)
        return torch.cat([isclose(*pair, rtol, atol, equal_nan) for pair in pairs]).view(x.shape)
    # Torch refuses negative tolerances, for which the documented formula holds all the same.
    ours, theirs = (x, y) if x.is_complex() else (x.double(), y.double())
    close = ((ours - theirs).abs() <= atol + rtol * theirs.abs()) & x.isfinite() & y.isfinite()
    return close | (x == y) | (x.isnan() & y.isnan() & equal_nan)


@reference("allclose", y=_like_x(True, _tolerance))
def allclose(x: Tensor, y: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tensor:
    return isclose(x, y, rtol, atol, equal_nan).all()


@reference("equal_all", y=_like_x(True, lambda draw, x: 0.0), exact=True)
def equal_all(x: Tensor, y: Tensor) -> Tensor:
    require_alike(Holds.ANY, x, y)
    return torch.tensor(torch.equal(x, y))


def _all_bits(draw: Draw, spec: TensorSpec) -> Tensor:
    values = draw.anything(spec)
    if inexact(values.dtype) or spec.dtype == "bool":
        return values
    return values.random_(torch.iinfo(values.dtype).min, None, generator=draw.generator)


def _bitwise(name: str) -> None:
    def function(x: Tensor, y: Tensor) -> Tensor:
        require_alike(_BITS, x, y)
        return getattr(torch, f"bitwise_{name}")(*paired(x, y))

    options: dict[str, Any] = {"x": usually(_all_bits), "y": usually(_all_bits), "exact": True}

    @reference(f"bitwise_{name}", f"Tensor.__{name}__", **options, **BINARY)
    def of_tensors(x: Tensor, y: Tensor) -> Tensor:
        refuse_if(not isinstance(y, Tensor), "y must be a tensor")
        return function(x, y)

    @reference(f"Tensor.__r{name}__", **options, **BINARY)
    def reflected(x: Tensor, y: Tensor | int) -> Tensor:
        refuse_if(not isinstance(y, int), "the left operand must be an integer")
        return function(x, torch.tensor(y).to(x.dtype))


for _name in ("and", "or", "xor"):
    _bitwise(_name)


@reference("bitwise_not", "bitwise_invert", "Tensor.__invert__", x=usually(_all_bits), elementwise=True, exact=True)
def bitwise_not(x: Tensor) -> Tensor:
    require_kind(_BITS, x)
    return ~x


@each_element
def _shifts(draw: Draw, spec: TensorSpec) -> Tensor:
    """A shift by a negative number, or by the whole width, is not defined."""
    return draw.integers(spec, 0, 8 * ITEM_BYTES[spec.dtype])


def _shift_operands(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    require_alike(Holds.INTEGER, x, y)
    x, y = paired(x, y)
    require_kind(Holds.INTEGER, x)
    if ((y < 0) | (y >= 8 * x.dtype.itemsize)).any():
        raise Unjudged("a shift by a negative number, or by the whole width, is not documented")
    return x, y


def left_shift(x: Tensor, y: Tensor, is_arithmetic: bool = True) -> Tensor:
    return torch.bitwise_left_shift(*_shift_operands(x, y))


def right_shift(x: Tensor, y: Tensor, is_arithmetic: bool = True) -> Tensor:
    x, y = _shift_operands(x, y)
    if is_arithmetic or not x.dtype.is_signed:
        return x >> y
    kept = ~(torch.full_like(y, -1) << (8 * x.dtype.itemsize - y))
    return (x >> y) & torch.where(y == 0, -1, kept)


def _shift(side: str, function: Callable[[Tensor, Tensor, bool], Tensor]) -> None:
    bits, letter = usually(_all_bits), side[0]
    reference(f"bitwise_{side}_shift", f"Tensor.__{letter}shift__", x=bits, y=_shifts, exact=True, **BINARY)(function)
    reference(f"Tensor.__r{letter}shift__", x=_shifts, y=bits, exact=True, **BINARY)(
        lambda x, y, is_arithmetic=True: function(y, x, is_arithmetic)
    )


_shift("left", left_shift)
_shift("right", right_shift)


describe("bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_not", dtypes=arg.INTS)
describe("bitwise_left_shift", "bitwise_right_shift", dtypes=arg.INTS)
describe("Tensor.__rand__", "Tensor.__ror__", "Tensor.__rxor__", y=(0, 1, 5, 64, 127), dtypes=arg.INTS)
describe("Tensor.__rlshift__", "Tensor.__rrshift__", y=(0, 1, 5, 64), is_arithmetic=arg.never, dtypes=arg.INTS)
describe("isclose", "allclose", x="*S", y="*S", rtol=(0.0, 1e-5, 1e-2, 0.5), atol=(0.0, 1e-8, 1e-2, 1.0))
