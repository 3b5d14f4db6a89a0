"""Elementwise functions of one tensor."""

from __future__ import annotations

from typing import Any

from apitest.catalog.kit import (
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    above,
    arg,
    between,
    describe,
    each_element,
    float_attributes,
    floating,
    inexact,
    nonzero,
    positive,
    reference,
    refuse_if,
    same,
    torch,
    usually,
)
from apitest.catalog.operands import Holds, require_kind

_EXACT: dict[str, Any] = {"elementwise": True, "exact": True}


@each_element
def _with_halves(draw: Draw, spec: TensorSpec) -> Tensor:
    """Rounding and signs go wrong at zero, whole numbers and halves, which random floats never are."""
    values = draw.anything(spec)
    if not values.is_floating_point():
        return values
    return torch.where(draw.chance(spec, 0.3), (values * 2).round() / 2, values)


@each_element
def _not_always_finite(draw: Draw, spec: TensorSpec) -> Tensor:
    """Without these, a kernel that gives one answer everywhere would pass."""
    values = draw.anything(spec)
    if inexact(values.dtype):
        parts = torch.view_as_real(values) if values.is_complex() else values
        for value in (torch.nan, torch.inf, -torch.inf):
            parts.masked_fill_(draw.chance(parts.shape, 0.12), value)
    return values


def _sometimes_real(draw: Draw, spec: TensorSpec) -> Tensor:
    values = draw.anything(spec)
    if values.is_complex():
        values.imag.masked_fill_(draw.chance(spec, 0.5), 0)
    return values


def _modest(draw: Draw, spec: TensorSpec) -> Tensor:
    """The exponential of most integers overflows."""
    return draw.anything(spec) if spec.dtype[0] in "fbc" else between(-10, 10)(draw, spec)


def _standard(*names: str, **options: Any) -> None:
    """Functions of C's math library. mpmath has them by the same names, and C99's Annex F defines their zeros."""
    for name in names:
        same(name, elementwise=True, signed_zero=True, formula=lambda mp, x, of=name: getattr(mp, of)(x), **options)


_standard("sin", "cos", "tanh", "atan", "asinh", "erf")
_standard("exp", "expm1", "sinh", "cosh", x=_modest)
_standard("log", "log10", "sqrt", x=positive)
_standard("log1p", x=above(-1))
_standard("acosh", x=above(1))
_standard("asin", "acos", "atanh", x=between(-0.99, 0.99))
same("angle", elementwise=True)
same("sigmoid", elementwise=True, formula=lambda mp, x: mp.sigmoid(x))
same("square", elementwise=True, signed_zero=True, formula=lambda mp, x: x * x)
same("log2", x=positive, elementwise=True, signed_zero=True, formula=lambda mp, x: mp.log(x, 2))
same("rsqrt", x=positive, elementwise=True, signed_zero=True, formula=lambda mp, x: 1 / mp.sqrt(x))
same("erfinv", x=between(-0.99, 0.99), elementwise=True, formula=lambda mp, x: mp.erfinv(x))
same("reciprocal", x=nonzero, elementwise=True, signed_zero=True, formula=lambda mp, x: 1 / x)
same("abs", "Tensor.__abs__", twin="abs", elementwise=True, signed_zero=True)
same("positive", "Tensor.__pos__", twin="positive", **_EXACT)
same("isnan", "isinf", "isfinite", "isneginf", "isposinf", x=_not_always_finite, **_EXACT)
same("isreal", x=_sometimes_real, **_EXACT)
same("signbit", x=_with_halves, **_EXACT)
# Convention: integers keep their dtype, as in Torch and the array API standard; the docstrings say float32.
same("floor", "ceil", "trunc", x=_with_halves, signed_zero=True, **_EXACT)


def _real(x: Tensor) -> Tensor:
    require_kind(Holds.LONG | Holds.FLOAT, x)
    return x


def _floats(x: Tensor) -> Tensor:
    require_kind(Holds.FLOAT, x)
    return x


reference("deg2rad", elementwise=True, formula=lambda mp, x: mp.radians(x))(lambda x: _real(x).deg2rad())
reference("rad2deg", elementwise=True, formula=lambda mp, x: mp.degrees(x))(lambda x: _real(x).rad2deg())
# Near zero, the usual formula for the gradient cancels in any framework.
reference("sinc", x=nonzero, elementwise=True, scratch=20)(lambda x: _floats(x).sinc())


@reference("neg", "negative", "Tensor.__neg__", signed_zero=True, **_EXACT)
def negative(x: Tensor) -> Tensor:
    require_kind(Holds.NUMBER, x)
    return -x


@reference("sign", "sgn", x=_with_halves, elementwise=True)
def sign(x: Tensor) -> Tensor:
    # Torch's sign of NaN is 0; IEEE 754, NumPy and Paddle keep the NaN.
    return torch.where(x.isnan(), x, x.sgn()) if x.is_floating_point() else x.sgn()


@reference("round", x=_with_halves, elementwise=True, signed_zero=True, exact=lambda args: not args.decimals)
def round_(x: Tensor, decimals: int = 0) -> Tensor:
    if x.is_complex():
        return torch.complex(round_(x.real, decimals), round_(x.imag, decimals))
    if x.is_floating_point():
        return torch.round(x, decimals=decimals)
    return x if decimals >= 0 else torch.round(x.double(), decimals=decimals).to(x.dtype)


reference("_C_ops.rint", x=_with_halves, signed_zero=True, **_EXACT)(lambda x: round_(x))


@reference("frac", x=_with_halves, **_EXACT)
def frac(x: Tensor) -> Tensor:
    return _real(x) - x.trunc()


def _with_slope(value: Tensor, x: Tensor, slope: Tensor) -> Tensor:
    return value + (x - x.detach()).where(x.isfinite(), 0) * slope.nan_to_num()


@reference("tan", elementwise=True, signed_zero=True, formula=lambda mp, x: mp.tan(x))
def tan(x: Tensor) -> Tensor:
    # Far from the real axis, Torch's own gradient 1 + tan² cancels in float64 too.
    return _with_slope(x.detach().tan(), x, x.detach().cos() ** -2) if x.is_complex() else torch.tan(x)


def _any_exponent_unless_finite(trial: Trial) -> None:
    trial.compare(0)
    trial.compare_by(lambda outputs: outputs[1].masked_fill(~trial.args.x.isfinite(), 0), "output 1")


@reference("frexp", x=nonzero, judge=_any_exponent_unless_finite, elementwise=True)
def frexp(x: Tensor) -> tuple[Tensor, Tensor]:
    mantissa, exponent = torch.frexp(_floats(x).detach())
    exponent = exponent.to(x.dtype)
    # Torch's own gradient is wrong for a negative exponent.
    return _with_slope(mantissa, x, torch.exp2(-exponent)), exponent


@reference("nan_to_num", x=_not_always_finite, **_EXACT)
def nan_to_num(x: Tensor, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Tensor:
    refuse_if(x.dtype not in (torch.float32, torch.float64), "x must be float32 or float64")
    return torch.nan_to_num(x, nan, posinf, neginf)


@reference("logit", x=between(0.01, 0.99), elementwise=True)
def logit(x: Tensor, eps: float | None = None) -> Tensor:
    refuse_if(eps is not None and eps > 0.5, "nothing lies between eps and 1 - eps")
    return torch.logit(x, eps or None)


@each_element
def _unsaturated(draw: Draw, spec: TensorSpec) -> Tensor:
    """A steep curve is flat nearly everywhere, and there the gradient is only what rounding leaves of 1 - tanh²."""
    values, steepness = draw.anything(spec), abs(draw.args.scale_a) / 0.67
    return values / steepness if steepness > 1 and inexact(values.dtype) else values


@reference("stanh", x=usually(_unsaturated), held_as_float32=float_attributes("scale_a", "scale_b"), elementwise=True)
def stanh(x: Tensor, scale_a: float = 0.67, scale_b: float = 1.7159) -> Tensor:
    return scale_b * torch.tanh(scale_a * x)


@each_element
def _off_the_poles(draw: Draw, spec: TensorSpec) -> Tensor:
    """The gamma function has a pole at each whole number from zero down."""
    values = positive(draw, spec)
    if not values.is_floating_point():
        return values
    return torch.where(draw.chance(spec, 0.25), draw.uniform(spec, 0.1, 0.9) - draw.integers(spec, 1, 6), values)


same("lgamma", "gammaln", twin="lgamma", x=_off_the_poles, elementwise=True, formula=lambda mp, x: mp.loggamma(x).real)
same("i0", x=_modest, elementwise=True, formula=lambda mp, x: mp.besseli(0, x))
same("i1", twin="special.i1", x=_modest, elementwise=True, formula=lambda mp, x: mp.besseli(1, x))
same("i0e", twin="special.i0e", x=_modest, elementwise=True, formula=lambda mp, x: mp.besseli(0, x) / mp.exp(abs(x)))
same("i1e", twin="special.i1e", x=_modest, elementwise=True, formula=lambda mp, x: mp.besseli(1, x) / mp.exp(abs(x)))


@reference("polygamma", x=positive, elementwise=True)
def polygamma(x: Tensor, n: int) -> Tensor:
    refuse_if(n < 0, "n must not be negative")
    # Torch's own first derivative of digamma has only ten digits.
    x = floating(x)
    # Convention: n counts the derivatives of digamma, as in SciPy and the docstring's example, not of log-gamma.
    if n:
        return torch.special.zeta(2, x) if n == 1 else torch.polygamma(n, x)
    return _with_slope(x.detach().digamma(), x, torch.special.zeta(2, x.detach()))


@reference("digamma", x=_off_the_poles, elementwise=True, formula=lambda mp, x: mp.digamma(x), scratch=16)
def digamma(x: Tensor) -> Tensor:
    return polygamma(x, 0)


@reference("multigammaln", x=lambda draw, spec: above((draw.args.p - 1) / 2)(draw, spec), terms=lambda a: a.p)
def multigammaln(x: Tensor, p: int) -> Tensor:
    refuse_if(p < 1, "p must be at least 1")
    return torch.special.multigammaln(_floats(x), p)


describe("round", decimals=(0, 1, 2, 3, -1, -2))
describe("nan_to_num", nan=arg.real, posinf=arg.real, neginf=arg.real)
describe("logit", eps=(1e-6, 1e-3, 0.1, 0.3, 0.0))
describe("polygamma", n=arg.at_least(0, 5))
describe("multigammaln", p=arg.at_least(1, 5))
