"""Elementwise functions of one tensor."""

from __future__ import annotations

from apitest.catalog.kit import (
    Draw,
    Tensor,
    TensorSpec,
    above,
    between,
    nonzero,
    positive,
    same,
    torch,
)

_INSIDE_ONE = between(-0.99, 0.99)


def _with_halves(draw: Draw, spec: TensorSpec) -> Tensor:
    """Rounding goes wrong at whole numbers and at halves, which random floats never are."""
    values = draw.anything(spec)
    if not values.is_floating_point():
        return values
    return torch.where(draw.chance(spec, 0.3), (values * 2).round() / 2, values)


same("sin", "cos", "tan", "sinh", "cosh", "tanh", "atan", "asinh", elementwise=True)
same("exp", "expm1", "erf", "sinc", "deg2rad", "rad2deg", elementwise=True)
same("log", "log2", "log10", "sqrt", "rsqrt", x=positive, elementwise=True)
same("log1p", x=above(-1), elementwise=True)
same("acosh", x=above(1), elementwise=True)
same("asin", "acos", "atanh", "erfinv", x=_INSIDE_ONE, elementwise=True)
same("reciprocal", x=nonzero, elementwise=True)
same("abs", "square", "sgn", "angle", elementwise=True)
same("Tensor.__abs__", twin="abs", elementwise=True)
same("neg", "negative", "Tensor.__neg__", twin="neg", elementwise=True, exact=True)
same("positive", "Tensor.__pos__", twin="positive", elementwise=True, exact=True)
same("floor", "ceil", x=_with_halves, elementwise=True, exact=True)
same("isnan", "isinf", "isfinite", "isneginf", "isposinf", "isreal", "signbit", elementwise=True, exact=True)
