"""Elementwise arithmetic on several operands, as functions and as Python's operators."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from apitest.catalog.kit import (
    Domain,
    Draw,
    F,
    Tensor,
    TensorSpec,
    Unjudged,
    anything,
    arg,
    between,
    broadcast,
    describe,
    dtype_named,
    each_element,
    float_attributes,
    floating,
    inexact,
    nonzero,
    numel,
    positive,
    promote,
    reference,
    refuse_if,
    torch,
    usually,
    waive,
)
from apitest.catalog.operands import Holds, common_shape, paired, promote_tensors, require_alike, require_kind

BINARY: dict[str, Any] = {"elementwise": True, "size": broadcast("x", "y")}


def _operator(name: str, function: Callable[[Any, Any], Tensor], **options: Any) -> None:
    """Enters `x.__name__(y)`, and `x.__rname__(y)`, in which the operands and their domains change places."""
    swapped = {{"x": "y", "y": "x"}.get(key, key): value for key, value in options.items()}
    reference(f"Tensor.__{name}__", **BINARY, **options)(lambda x, y: function(x, y))
    reference(f"Tensor.__r{name}__", **BINARY, **swapped)(lambda x, y: function(y, x))


def tied(draw: Draw, spec: TensorSpec) -> Tensor:
    """A domain for `y`: where it can be, a third of it equals `x`. Random values would never tie."""

    def make(part: TensorSpec, *beside: Tensor) -> Tensor:
        values, x = draw.anything(part), draw.args.x
        if not (isinstance(x, Tensor) and x.numel()):
            return values
        x = beside[0] if beside else x.reshape(-1)[draw.integers(part, 0, x.numel())]
        if x.is_complex() and not values.is_complex():
            return values
        return torch.where(draw.chance(part, 1 / 3), x.to(values.dtype), values)

    alike = getattr(draw.specs.x, "shape", None) == spec.shape
    return draw.in_chunks(spec, make, *[draw.args.x] if alike else [])


def _times(y: Tensor, alpha: float) -> Tensor:
    refuse_if(alpha != 1 and y.dtype == torch.bool, "booleans have no multiples")
    return y if alpha == 1 else y * alpha


@reference("add", **BINARY)
def add(x: Tensor, y: Tensor, *, alpha: float = 1) -> Tensor:
    x, y = paired(x, y)
    return x + _times(y, alpha)


@reference("subtract", "sub", **BINARY)
def subtract(x: Tensor, y: Tensor, *, alpha: float = 1) -> Tensor:
    x, y = paired(x, y)
    return x - _times(y, alpha)


@reference("multiply", "mul", signed_zero=True, formula=lambda mp, x, y: x * y, **BINARY)
def multiply(x: Tensor, y: Tensor) -> Tensor:
    return torch.mul(*paired(x, y))


@reference("divide", "div", y=nonzero, signed_zero=True, **BINARY)
def divide(x: Tensor, y: Tensor, *, rounding_mode: str | None = None) -> Tensor:
    refuse_if(rounding_mode not in (None, "trunc", "floor"), "unknown rounding_mode")
    if all(each.dtype == torch.bool if isinstance(each, Tensor) else isinstance(each, bool) for each in (x, y)):
        raise Unjudged("the dtype of a quotient of booleans is not documented")
    if rounding_mode is None and isinstance(x, Tensor) != isinstance(y, Tensor):  # the number need not fit an integer
        x, y = (floating(each) if isinstance(each, Tensor) else each for each in (x, y))
    x, y = paired(x, y)
    if rounding_mode:
        require_kind(Holds.ORDERED, x)
    return torch.div(x, y, rounding_mode=rounding_mode)


reference("true_divide", y=nonzero, signed_zero=True, **BINARY)(lambda x, y: divide(x, y))


@reference("floor_divide", y=nonzero, **BINARY)
def floor_divide(x: Tensor, y: Tensor) -> Tensor:
    x, y = paired(x, y)
    require_kind(Holds.REAL, x)
    # It is flat between its steps. Torch has no gradient for it, and a missing one counts as zero.
    return torch.floor_divide(x.detach(), y.detach())


@reference("remainder", "mod", "floor_mod", y=nonzero, **BINARY)
def remainder(x: Tensor, y: Tensor) -> Tensor:
    x, y = paired(x, y)
    require_kind(Holds.REAL, x)
    out = torch.remainder(x, y)
    if x.dtype == torch.float64 and out.isnan().any():
        # Torch gives NaN where the quotient overflows, so multiples of y are taken off first.
        multiple = y.detach() * 2.0**800
        return torch.remainder(x.fmod(multiple * 2.0**800).fmod(multiple), y)
    return out


def _base(exponent: str) -> Domain:
    """A negative base has a real power only for a whole exponent, which a float tensor does not hold."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        power = getattr(draw.specs, exponent)
        if not inexact(dtype_named(spec.dtype)):
            return between(-5, 5)(draw, spec) if isinstance(power, int) and power >= 0 else between(1, 5)(draw, spec)
        whole = isinstance(power, int | float) and float(power).is_integer()
        return nonzero(draw, spec) if whole else draw.uniform(spec, -2, 2).exp_()

    return domain


def _exponent(draw: Draw, spec: TensorSpec) -> Tensor:
    return between(-3 if inexact(dtype_named(spec.dtype)) else 0, 3)(draw, spec)


def _require_whole_power(base: Tensor, exponent: Tensor | float) -> None:
    negative = isinstance(exponent, int) and exponent < 0
    refuse_if(negative and not inexact(base.dtype), "a negative power of an integer is no integer")


def _raised(base: Tensor, exponent: Tensor | float) -> Tensor:
    _require_whole_power(base, exponent)
    whole = not inexact(base.dtype) and base.dtype != torch.bool
    if whole and (base.double() ** exponent).abs().gt(torch.iinfo(base.dtype).max).any():
        raise Unjudged("whether a power that overflows wraps round is not documented")
    if base.is_floating_point() and not isinstance(exponent, Tensor) and exponent in (0.5, -0.5):
        # For a number, Torch takes a root, which differs from C's pow at -0 and at minus infinity.
        exponent = torch.full_like(base, exponent)
    return torch.pow(base, exponent)


@reference("pow", x=_base("y"), y=_exponent, held_as_float32=float_attributes("y"), **BINARY)
def power(x: Tensor, y: Tensor | float) -> Tensor:
    require_kind(Holds.NUMBER, x)
    if isinstance(y, Tensor):
        return _raised(*paired(x, y))
    if isinstance(y, complex):
        raise Unjudged("a complex number is not documented as an exponent")
    # Unlike the operator, the function keeps the dtype of x.
    return _raised(x, y).to(x.dtype)


@reference("_C_ops.elementwise_pow", x=_base("y"), y=_exponent, **BINARY)
def elementwise_pow(x: Tensor, y: Tensor) -> Tensor:
    refuse_if(not isinstance(y, Tensor), "y must be a tensor")
    return power(x, y)


@reference("Tensor.__pow__", x=_base("y"), y=_exponent, held_as_float32=float_attributes("y"), **BINARY)
def power_operator(x: Tensor, y: Tensor | float) -> Tensor:
    _require_whole_power(x, y)
    return _raised(*paired(x, y))


@reference("Tensor.__rpow__", x=_exponent, y=_base("x"), **BINARY)
def reflected_power(x: Tensor, y: Tensor | float) -> Tensor:
    if isinstance(y, Tensor) and y.dtype != x.dtype:
        raise Unjudged("Python never calls it with two tensors, and how they promote is not documented")
    return _raised(*paired(y, x))


_operator("add", add)
_operator("sub", subtract)
_operator("mul", multiply, signed_zero=True)
_operator("truediv", divide, y=nonzero, signed_zero=True)
_operator("div", divide, y=nonzero)
_operator("floordiv", floor_divide, y=nonzero)
_operator("mod", remainder, y=nonzero)


def _of_kind(kinds: Holds, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    require_kind(kinds, x, y)
    return paired(*promote_tensors(x, y))


def _promoting(name: str, kinds: Holds = Holds.REAL, **options: Any) -> None:
    def function(x: Tensor, y: Tensor) -> Tensor:
        return getattr(torch, name)(*_of_kind(kinds, x, y))

    reference(name, **BINARY, **options)(function)


# Which operand takes the gradient at a tie is not documented, so no ties are planted.
for _name in ("maximum", "minimum", "fmax", "fmin"):
    _promoting(_name, exact=True)


# The least integer has no magnitude in its dtype, so it is never planted.
@reference("gcd", **BINARY, x=anything, y=anything)
def gcd(x: Tensor, y: Tensor) -> Tensor:
    # Torch's result can be negative if an operand is the least integer.
    return torch.gcd(*_of_kind(Holds.INTEGER, x, y)).abs()


@reference("lcm", **BINARY, x=anything, y=anything)
def lcm(x: Tensor, y: Tensor) -> Tensor:
    x, y = _of_kind(Holds.INTEGER, x, y)
    size = (x.double() / gcd(x, y).clamp(min=1) * y).abs()
    if x.itemsize >= 4 and bool((size > torch.iinfo(x.dtype).max).any()):
        raise Unjudged("the least common multiple does not fit the dtype")
    return torch.lcm(x, y)


_promoting(
    "nextafter",
    Holds.FLOAT,
    y=usually(tied),
    exact=True,
    no_grad=waive(because="a step from float to float has no backward kernel"),
)


@reference("hypot", formula=lambda mp, x, y: mp.hypot(x, y), **BINARY)
def hypot(x: Tensor, y: Tensor) -> Tensor:
    require_kind(Holds.REAL, x, y)
    return torch.hypot(*map(floating, paired(x, y)))


@reference("logaddexp", formula=lambda mp, x, y: mp.log(mp.exp(x) + mp.exp(y)), **BINARY)
def logaddexp(x: Tensor, y: Tensor) -> Tensor:
    return torch.logaddexp(*map(floating, _of_kind(Holds.REAL, x, y)))


@reference("atan2", signed_zero=True, formula=lambda mp, x, y: mp.atan2(x, y), **BINARY)
def atan2(x: Tensor, y: Tensor) -> Tensor:
    x, y = _of_kind(Holds.REAL, x, y)
    return torch.atan2(x, y) if inexact(x.dtype) else torch.atan2(x.double(), y.double())


@reference("copysign", exact=True, signed_zero=True, **BINARY)
def copysign(x: Tensor, y: Tensor | float) -> Tensor:
    require_kind(Holds.ORDERED, x, y)
    if isinstance(y, Tensor) or x.is_floating_point():
        x, y = paired(x, y)
    if x.is_floating_point():
        return torch.copysign(x, y)
    negative, size = torch.as_tensor(y).signbit(), x if x.dtype == torch.bool else x.abs()
    return torch.where(negative, size if x.dtype == torch.bool else -size, size)


def _sometimes_zero(draw: Draw, spec: TensorSpec) -> Tensor:
    return draw.anything(spec).masked_fill_(draw.chance(spec, 0.25), 0)


@reference("heaviside", x=usually(_sometimes_zero), exact=True, **BINARY)
def heaviside(x: Tensor, y: Tensor) -> Tensor:
    require_alike(Holds.REAL, x, y)
    x, y = paired(x, y)
    return torch.where(x == 0, y, (x > 0).to(x.dtype))


@reference("ldexp", y=between(-10, 10), **BINARY)
def ldexp(x: Tensor, y: Tensor) -> Tensor:
    require_kind(Holds.ORDERED, x, y)
    common_shape(x.shape, y.shape)
    dtype = torch.float64 if torch.float64 in (x.dtype, y.dtype) else torch.get_default_dtype()
    return x.to(dtype) * torch.exp2(y.to(dtype))


@each_element
def _gamma_shapes(draw: Draw, spec: TensorSpec) -> Tensor:
    """Past 20 Torch changes to a series that is off by up to 4e-10 in float64, which makes it no reference."""
    values = positive(draw, spec)
    return values if values.is_complex() else values.clamp_(max=20)


def _incomplete_gamma(name: str) -> None:
    @reference(
        name,
        x=_gamma_shapes,
        y=positive,
        no_grad=waive("x", because="neither framework has the derivative by the first operand"),
        size=BINARY["size"],
    )
    def function(x: Tensor, y: Tensor) -> Tensor:
        require_alike(Holds.FLOAT, x, y)
        return getattr(torch.special, name)(*paired(x, y))


_incomplete_gamma("gammainc")
_incomplete_gamma("gammaincc")


@reference(
    "lerp",
    weight=between(-0.5, 1.5),
    elementwise=True,
    size=broadcast("x", "y", "weight"),
    no_grad=waive("weight", because="the backward kernel serves only x and y"),
)
def lerp(x: Tensor, y: Tensor, weight: Tensor | float) -> Tensor:
    require_alike(Holds.FLOAT, x, y, weight)
    common_shape(x.shape, y.shape, getattr(weight, "shape", ()))
    return x + weight * (y - x)


@reference(
    "clip",
    "clamp",
    min=between(-3, -1),
    max=between(1, 3),
    elementwise=True,
    exact=True,
)
def clip(x: Tensor, min: float | None = None, max: float | None = None) -> Tensor:
    require_kind(Holds.REAL, x)
    refuse_if(min is not None and max is not None and min > max, "min is above max")
    # Convention: a float bound makes only integers float32, as in Torch; the docstring says so of any x.
    if isinstance(min, float) or isinstance(max, float):
        x = floating(x)
    if min is not None:
        x = torch.where(x < min, promote(x, min)[1], x)
    return x.clone() if max is None else torch.where(x > max, promote(x, max)[1], x)


@reference("Tensor.clip_", "Tensor.clamp_", min=between(-3, -1), max=between(1, 3), elementwise=True, exact=True)
def clip_(x: Tensor, min: float | None = None, max: float | None = None) -> Tensor:
    out = clip(x, min, max)
    if out.dtype != x.dtype:
        raise Unjudged("whether a float bound changes the dtype of integers in place is not documented")
    return out


@reference("scale", elementwise=True, domains={"scale": between(-3, 3)})
def scale(
    x: Tensor, scale: float = 1.0, bias: float = 0.0, bias_after_scale: bool = True, act: str | None = None
) -> Tensor:
    require_kind(Holds.NUMBER, x)
    if not inexact(x.dtype) and not (float(scale).is_integer() and float(bias).is_integer()):
        raise Unjudged("how integers are scaled by a fraction is not documented")
    if not inexact(x.dtype):
        scale, bias = int(scale), int(bias)
    out = (x * scale + bias if bias_after_scale else (x + bias) * scale).to(x.dtype)
    return getattr(F, act)(out) if act in ("relu", "tanh", "sigmoid") else out if act is None else out.softmax(-1)


@reference("increment", writes="x", held_as_float32=float_attributes("value"), elementwise=True)
def increment(x: Tensor, value: float = 1.0) -> Tensor:
    refuse_if(numel(x) != 1, "x must have one element")
    return x.add_(value if inexact(x.dtype) else int(value))


describe("add", "subtract", alpha=(1, 2, -1, 0, 3))
describe("divide", rounding_mode=("trunc", "floor"))
describe("gcd", "lcm", dtypes=arg.INTS)
describe("lerp", weight=arg.either("~S", arg.real))
describe("clip", "Tensor.clip_", min=(-1.0, 0.0, 0, -2, 0.5, -0.25, -100.0), max=(1.0, 0.5, 2, 6.0, 100.0))
describe("scale", scale=arg.real, bias=arg.real, act=arg.either((None,), ("relu", "tanh", "sigmoid")))
describe("increment", x="1|1 1|", value=arg.real)
