"""Running sums, products and extremes; differences and integrals."""

from __future__ import annotations

from apitest.catalog.along import cast, length, reduced, require_axis
from apitest.catalog.kit import (
    Args,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    arg,
    describe,
    float_attributes,
    floating,
    numel,
    reference,
    refuse_if,
    torch,
    usually,
    waive,
)
from apitest.catalog.operands import Holds, require_alike, require_index_dtype, require_kind
from apitest.catalog.reductions import near_one

_NUMBER = waive("dx", because="dx is documented as a number, so a tensor is only read")


def _along(x: Tensor, axis: int | None) -> tuple[Tensor, int]:
    reduced(x, axis)
    return (x.flatten(), 0) if axis is None else (x, axis)


@reference("cumsum", terms=length)
def cumsum(x: Tensor, axis: int | None = None, dtype: torch.dtype | None = None) -> Tensor:
    return torch.cumsum(*_along(x, axis), dtype=dtype)


@reference("cumsum_", "Tensor.cumsum_", terms=length)
def cumsum_(x: Tensor, axis: int | None = None, dtype: torch.dtype | None = None) -> Tensor:
    # Convention: in place, integers are not widened, as in Torch.
    return cumsum(x, axis, dtype or x.dtype)


@reference("_C_ops.cumsum", terms=lambda a: a.x.numel() if a.flatten else length(a))
def cumsum_op(
    x: Tensor, axis: int = -1, flatten: bool = False, exclusive: bool = False, reverse: bool = False
) -> Tensor:
    refuse_if(flatten and axis not in (0, -1), "the axis is one of the flattened tensor")
    x, axis = _along(x, None if flatten else axis)
    x = x.flip(axis) if reverse else x
    if exclusive and x.numel():
        x = x.roll(1, axis).index_fill(axis, x.new_zeros(1, dtype=torch.int64), 0)
    sums = x.cumsum(axis, dtype=x.dtype)
    return sums.flip(axis) if reverse else sums


def _factor_count(x: Tensor | TensorSpec, dim: int | None) -> int:
    return x.shape[dim] if dim is not None and -len(x.shape) <= dim < len(x.shape) else numel(x)


def _factors(draw: Draw, spec: TensorSpec) -> Tensor:
    return near_one(draw, spec, _factor_count(spec, draw.args.dim))


@reference("cumprod", x=usually(_factors), terms=lambda a: _factor_count(a.x, a.dim), scratch=52)
def cumprod(x: Tensor, dim: int | None = None, *, dtype: torch.dtype | None = None) -> Tensor:
    refuse_if(not x.ndim and dim, "a 0-D tensor has no axis to count from the end")
    return torch.cumprod(*_along(x, dim), dtype=dtype or x.dtype)


# The gradient is the exponential of a second scan. Rounding a logarithm of about 4 moves it by as many ulps each step.
@reference("logcumsumexp", takes_extremes=True, terms=length, gradient_terms=lambda a: 4**2 * length(a), scratch=12)
def logcumsumexp(x: Tensor, axis: int | None = None, dtype: torch.dtype | None = None) -> Tensor:
    require_kind(Holds.REAL, x)
    return torch.logcumsumexp(*_along(floating(cast(x, dtype)), axis))


def _any_tie_so_far(trial: Trial) -> None:
    index = trial.outputs[1]
    trial.compare(0)
    if not index.ndim:
        return trial.compare(1)
    axis = trial.args.axis or 0
    places = torch.arange(1, index.shape[axis] + 1, device=index.device)
    trial.require(
        (index >= 0) & (index.movedim(axis, -1) < places).movedim(-1, axis), "an index lies ahead of its place"
    )
    trial.against(lambda args: (_along(args.x, args.axis)[0].gather(axis, index.long()), index))


@reference("cummax", judge=_any_tie_so_far, exact=True, terms=length, scratch=20)
def cummax(x: Tensor, axis: int | None = None, dtype: torch.dtype | None = None) -> tuple[Tensor, Tensor]:
    require_index_dtype(dtype)
    values, index = torch.cummax(*_along(x, axis))
    return values, cast(index, dtype)


@reference("cummin", judge=_any_tie_so_far, exact=True, terms=length, scratch=20)
def cummin(x: Tensor, axis: int | None = None, dtype: torch.dtype | None = None) -> tuple[Tensor, Tensor]:
    require_index_dtype(dtype)
    values, index = torch.cummin(*_along(x, axis))
    return values, cast(index, dtype)


@reference("diff", terms=lambda a: a.n)
def diff(x: Tensor, n: int = 1, axis: int = -1, prepend: Tensor | None = None, append: Tensor | None = None) -> Tensor:
    refuse_if(n < 1, "n must be at least 1")
    require_axis(x, axis)
    require_alike(Holds.ANY, x, prepend, append)
    for end in prepend, append:
        if end is not None:
            fits = end.ndim == x.ndim and end.movedim(axis, 0).shape[1:] == x.movedim(axis, 0).shape[1:]
            refuse_if(not fits, "prepend and append must have the shape of x, but for the axis")
    return torch.diff(x, n, axis, prepend, append)


def _spacing(args: Args) -> int:
    return args.y.shape[args.axis]


def _areas(y: Tensor, x: Tensor | None, dx: Tensor | float | None, axis: int) -> Tensor:
    refuse_if(x is not None and dx is not None, "x and dx cannot both be given")
    require_alike(Holds.FLOAT, y, x)
    refuse_if(y.dtype == torch.bfloat16, "y must be float16, float32 or float64")
    require_axis(y, axis)
    refuse_if(x is not None and x.shape not in (y.shape, (y.shape[axis],)), "x must have the shape of y or of its axis")
    refuse_if(isinstance(dx, Tensor) and dx.ndim, "dx must be a number")
    y = y.movedim(axis, -1)
    if x is not None:
        dx = x.diff() if x.ndim == 1 else x.movedim(axis, -1).diff()
    return (y[..., 1:] + y[..., :-1]) * (1 if dx is None else dx) / 2


@reference("trapezoid", terms=_spacing, held_as_float32=float_attributes("dx"), no_grad=_NUMBER)
def trapezoid(y: Tensor, x: Tensor | None = None, dx: Tensor | float | None = None, axis: int = -1) -> Tensor:
    return _areas(y, x, dx, axis).sum(-1)


@reference("cumulative_trapezoid", terms=_spacing, held_as_float32=float_attributes("dx"), no_grad=_NUMBER)
def cumulative_trapezoid(
    y: Tensor, x: Tensor | None = None, dx: Tensor | float | None = None, axis: int = -1
) -> Tensor:
    return _areas(y, x, dx, axis).cumsum(-1).movedim(-1, axis)


describe("_C_ops.cumsum", axis=arg.always(arg.axis()), flatten=lambda c: c.axis in (0, -1) and c.chance(0.4))
describe("cummax", "cummin", dtype=arg.index_dtype)
describe("logcumsumexp", dtype=("float32", "float64"))
describe("cumprod", dim=arg.axis())
describe("diff", x="*A N *B", n=arg.at_least(1, 4), axis=arg.axis_after(), prepend="*A _ *B", append="*A _ *B")
_SAMPLED = {"y": "*A N *B", "axis": arg.axis_after(of="y")}
describe("trapezoid", "cumulative_trapezoid", **_SAMPLED, x="*A N *B|N", dx=arg.never)
describe("trapezoid", "cumulative_trapezoid", **_SAMPLED, x=arg.never, dx=arg.real)
