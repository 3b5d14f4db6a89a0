"""Moments, medians and quantiles."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from apitest.catalog.along import pool_ties, reduced, reduced_shape, require_elements, require_indices, rows
from apitest.catalog.kit import (
    Tensor,
    Trial,
    Unjudged,
    anything,
    arg,
    between,
    describe,
    floating,
    numel,
    reference,
    refuse_if,
    torch,
    usually,
)
from apitest.catalog.operands import Holds, require_kind, require_rank
from apitest.catalog.reductions import some_nans


@reference("var")
def var(
    x: Tensor,
    axis: int | list[int] | None = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float = 1,
) -> Tensor:
    require_kind(Holds.FLOAT, x)
    correction = correction if unbiased is None else int(unbiased)
    if correction > 1 and rows(x, axis).size(-1) <= correction:
        raise Unjudged("the correction leaves no degree of freedom")
    return x.var(reduced(x, axis), correction=correction, keepdim=keepdim)


@reference("std")
def std(x: Tensor, axis: int | list[int] | None = None, unbiased: bool = True, keepdim: bool = False) -> Tensor:
    require_kind(Holds.FLOAT, x)
    return x.std(reduced(x, axis), correction=int(unbiased), keepdim=keepdim)


def _ordered(x: Tensor, axis: int | list[int] | None, skip_nan: bool) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The sorted rows, their order, the place of each row's last number, and the rows whose result is NaN."""
    require_kind(Holds.REAL, x)
    lines = rows(x, axis)
    if not lines.shape[-1] and lines.is_floating_point():  # a row of no numbers
        lines = torch.cat([lines, lines.new_full((*lines.shape[:-1], 1), torch.nan)], -1)
    refuse_if(not lines.shape[-1], "a row has no elements")
    ordered, order = lines.sort(stable=True)
    count = (ordered == ordered).sum(-1, keepdim=True)
    void = count == 0 if skip_nan else count < lines.shape[-1]
    return ordered, order, (count - 1).clamp_(min=0), void


def _middle(x: Tensor, axis: int | list[int] | None, keepdim: bool, mode: str, skip_nan: bool) -> Any:
    refuse_if(mode not in ("avg", "min"), "mode must be avg or min")
    ordered, order, last, void = _ordered(x, axis, skip_nan)
    low = torch.where(void, ordered.shape[-1] - 1, last // 2)
    values, shape = ordered.gather(-1, low), reduced_shape(x, axis, keepdim)
    if mode == "avg":
        high = ordered.gather(-1, (last + 1) // 2)
        return ((values.double() / 2 + high.double() / 2).to(x.dtype)).reshape(shape)
    return (
        (values.reshape(shape), order.gather(-1, low).reshape(shape))
        if isinstance(axis, int)
        else values.reshape(shape)
    )


def _any_of_equal_elements(function: Callable[..., Any]) -> Callable[[Trial], None]:
    def values(args: Any) -> Tensor:
        result = function(**vars(args))
        return result[0] if isinstance(result, tuple) else result

    def judge(trial: Trial) -> None:
        trial.compare(0)
        args = trial.args
        name = "x" if args.x is not None else "input"
        axis = getattr(args, "dim", None) if args.axis is None else args.axis
        lines = rows(getattr(args, name), axis)
        if len(trial.outputs) > 1 and lines.numel():
            value, index = (each.reshape(*lines.shape[:-1], 1) for each in trial.outputs)
            index = index.masked_fill(value.isnan(), 0)  # no index is documented for a NaN
            require_indices(trial, index, lines.shape[-1])
            trial.require((lines.gather(-1, index) == value) | value.isnan(), "an index is not that of the median")
        pool_ties(trial, values, axis, name)

    return judge


def median(
    x: Any = None,
    axis: int | None = None,
    keepdim: bool = False,
    mode: str | None = None,
    *,
    input: Tensor | None = None,
    dim: int | None = None,
) -> Any:
    # Torch's names for the parameters bring Torch's default with them.
    mode = mode or ("avg" if input is None and dim is None else "min")
    x, axis = x if input is None else input, axis if dim is None else dim
    refuse_if(not isinstance(axis, int | None), "axis must be a number")
    require_kind(Holds.REAL, x)
    if mode == "avg" and x.dtype != torch.float64:
        x = x.to(torch.get_default_dtype())
    return _middle(x, axis, keepdim, mode, skip_nan=False)


def nanmedian(x: Tensor, axis: int | list[int] | None = None, keepdim: bool = False, mode: str = "avg") -> Any:
    refuse_if(axis in ([], ()), "a list of axes must not be empty")
    return _middle(x, axis, keepdim, mode, skip_nan=True)


def _quantile(
    x: Tensor, q: float | list[float], axis: int | list[int] | None, keepdim: bool, interpolation: str, skip_nan: bool
) -> Tensor:
    # Torch's own refuses long rows and several axes.
    given = x.new_tensor(q, dtype=torch.float64)
    refuse_if(given.ndim > 1, "q must be a number or a list of them")
    shares = given.flatten()
    refuse_if(not len(shares) or bool(((shares < 0) | (shares > 1)).any()), "q must lie in [0, 1]")
    refuse_if(not x.ndim and axis not in (None, [], ()), "a 0-D tensor has no axis")
    require_kind(Holds.REAL, x)
    require_elements(x, axis)
    ordered, _, last, void = _ordered(floating(x), axis, skip_nan)
    # A share has the precision of x, so 0.1 of 10 is a whole place in float32 too.
    places = shares.to(ordered.dtype) * last if ordered.dtype.itemsize >= 4 else shares * last
    # Convention: half way between two places, "nearest" takes the even one, as in NumPy and Torch.
    rounded = {"lower": places.floor(), "higher": places.ceil(), "nearest": places.round()}
    refuse_if(interpolation not in (*rounded, "linear", "midpoint"), "unknown interpolation")
    low, high = (
        ordered.gather(-1, rounded.get(interpolation, side).long().clamp_(max=last))
        for side in (rounded["lower"], rounded["higher"])
    )
    weight = places.frac().to(ordered.dtype) if interpolation == "linear" else 0.5
    values = (low if interpolation in rounded else torch.lerp(low, high, weight)).masked_fill(void, torch.nan)
    # Convention: an integer that is only picked stays one, as in NumPy. No dtype is documented.
    values = values.to(x.dtype) if interpolation in rounded else values
    return values.movedim(-1, 0).reshape([*given.shape, *reduced_shape(x, axis, keepdim)])


def quantile(
    x: Tensor,
    q: float | list[float],
    axis: int | list[int] | None = None,
    keepdim: bool = False,
    interpolation: str = "linear",
) -> Tensor:
    return _quantile(x, q, axis, keepdim, interpolation, skip_nan=False)


def nanquantile(
    x: Tensor,
    q: float | list[float],
    axis: int | list[int] | None = None,
    keepdim: bool = False,
    interpolation: str = "linear",
) -> Tensor:
    return _quantile(x, q, axis, keepdim, interpolation, skip_nan=True)


reference("median", judge=_any_of_equal_elements(median), terms=1, scratch=32)(median)
reference("nanmedian", x=usually(some_nans), judge=_any_of_equal_elements(nanmedian), terms=1, scratch=24)(nanmedian)
# Interpolating towards an infinity has no documented result, so these take no special values.
reference("quantile", x=anything, q=between(0, 1), judge=_any_of_equal_elements(quantile), scratch=16)(quantile)
reference("nanquantile", x=some_nans, q=between(0, 1), judge=_any_of_equal_elements(nanquantile), scratch=16)(
    nanquantile
)


def _variables(x: Tensor, rowvar: bool) -> Tensor:
    require_kind(Holds.FLOAT, x)
    require_rank((1, 2), x)
    return x if rowvar or x.ndim == 1 else x.T


def _observations(args: Any) -> int:
    return _variables(args.x, args.rowvar).shape[-1]


def _pairs(args: Any) -> int:
    return numel(args.x) + args.x.shape[0 if args.rowvar else 1] ** 2 * (len(args.x.shape) - 1)


@reference(
    "linalg.cov",
    x=anything,
    fweights=lambda draw, spec: draw.integers(spec, 1, 6),
    aweights=between(0.5, 3),
    terms=_observations,
    size=_pairs,
)
def cov(
    x: Tensor, rowvar: bool = True, ddof: bool = True, fweights: Tensor | None = None, aweights: Tensor | None = None
) -> Tensor:
    variables = torch.atleast_2d(_variables(x, rowvar))
    for given in fweights, aweights:
        refuse_if(given is not None and given.shape != variables.shape[1:], "each observation needs a weight")
        refuse_if(given is not None and not len(given), "there are no observations to weigh")
    require_kind(Holds.REAL, fweights, aweights)
    weights = variables.new_ones(variables.shape[1]) if fweights is None else fweights.to(x.dtype)
    importance = 1 if aweights is None else aweights.to(x.dtype)
    weights = weights * importance
    total = weights.sum()
    centred = variables - (variables * weights).sum(1, keepdim=True) / total
    freedom = (total - (weights * importance).sum() / total if ddof else total).clamp(min=0)
    if aweights is not None and freedom <= 1e-6 * total:
        raise Unjudged("without a degree of freedom, what rounding leaves is divided by what rounding leaves")
    # Convention: one variable gives a 0-D result, as in NumPy and Torch.
    return ((centred * weights) @ centred.T / freedom).squeeze()


def _flat_if_alone(trial: Trial) -> None:
    """One variable has a correlation of 1 with itself, so its gradient is only what rounding leaves."""
    x, void = trial.args.x, trial.expected[0].isnan()
    if void.any() and x.isfinite().all():  # a constant variable divides 0 by 0, or what its mean's rounding leaves
        trial.compare_by(lambda outputs: outputs[0].masked_fill(void, 0), "output 0, where the variables vary,")
    else:
        trial.compare()
    if void.any():  # without a spread there is no correlation to differentiate
        trial.gradient("x")
    elif trial.expected[0].numel() == 1 and (gradient := trial.gradient("x")) is not None:
        trial.close(gradient, torch.zeros_like(gradient), "gradient of x", x.numel(), scale=1 / float(x.std()))


@reference("linalg.corrcoef", judge=_flat_if_alone, x=anything, terms=_observations, size=_pairs)
def corrcoef(x: Tensor, rowvar: bool = True) -> Tensor:
    return torch.corrcoef(_variables(x, rowvar))


describe("var", correction=arg.never)
describe("var", unbiased=arg.never, correction=(0, 1, 2, 0.5))
describe("median", x=arg.always("*"), axis=arg.axis(), mode=("avg", "min"), input=arg.never, dim=arg.never)
describe("median", x=arg.never, axis=arg.never, mode=arg.never, input=arg.always("*"), dim=arg.axis("input"))
describe("nanmedian", mode=("avg", "min"))
describe(
    "quantile",
    "nanquantile",
    q=arg.either(arg.fraction, arg.several(arg.fraction, 1, 3), "2|3|"),
    interpolation=("linear", "higher", "lower", "midpoint", "nearest"),
)
_OBSERVED = arg.tensor(lambda a: "V N|V N|N" if a.rowvar else "N V")
describe("linalg.cov", "linalg.corrcoef", x=_OBSERVED, fweights=arg.integers("N"), aweights="N")
