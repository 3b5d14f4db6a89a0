"""Random operators. Their values are judged as samples: the case's own, and a larger one from another run."""

from __future__ import annotations

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from apitest.catalog.creation import SHAPED, shape_and_dtype
from apitest.catalog.extents import listed, small
from apitest.catalog.fitting import sizes, stretched
from apitest.catalog.kit import (
    ENOUGH,
    Args,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    anything,
    arg,
    between,
    describe,
    follows,
    inexact,
    normal_cdf,
    positive,
    reference,
    refuse_if,
    torch,
    uniform_cdf,
    waive,
)

Check = Callable[[Trial, Args, Tensor], None]
# Both are exact in float32.
_CENTRE, _WIDTH = 1.25, 2**-14
_NARROW_NORMAL = {"mean": _CENTRE, "std": _WIDTH}
_NARROW_RANGE = {"min": _CENTRE, "max": _CENTRE + 4 * _WIDTH}


def thinned(values: Any, like: Tensor | None = None) -> Any:
    """A flat sample from all over a large tensor. A parameter is first broadcast to the tensor that it describes."""
    if not isinstance(values, torch.Tensor):
        return values
    if like is not None:
        values = values.reshape(like.shape) if values.numel() == like.numel() else values.expand(like.shape)
    return values.flatten()[:: values.numel() // (4 * ENOUGH) + 1]


def sampled(check: Check, *per_element: str, narrow: dict[str, float] | None = None) -> dict[str, Any]:
    """The options of a random operator whose output has the shape of one of `per_element`, or else `shape`.

    With the arguments `narrow`, the values lie so close together that a slight fault in any of them stands out.
    The check finds the whole output, of which it is given a sample, in `args.drawn`.
    """

    def judge(trial: Trial) -> None:
        args, out = trial.args, trial.outputs[0]
        if not out.numel():
            return
        names = [name for name in per_element if isinstance(getattr(args, name), torch.Tensor)]
        tensors = {name: thinned(getattr(args, name), out) for name in names}
        values = thinned(out)
        check(trial, SimpleNamespace(**vars(args) | tensors, drawn=out), values)

        def again(count: int, settings: dict[str, float]) -> None:
            times = -(-count // len(values))
            changes = {name: each.repeat(times)[:count] for name, each in tensors.items()}
            if not changes:  # an int is the first of sizes that come as separate arguments
                changes = {"shape": args.shape * times if isinstance(args.shape, int) else [count]}
            for name, value in settings.items():
                old = changes.get(name, getattr(args, name))
                if isinstance(old, torch.Tensor):
                    changes[name] = torch.full_like(old, value)
                else:
                    changes[name] = complex(value, value) if name == "mean" and out.is_complex() else value
            drawn = trial.rerun(**changes)[0].flatten()
            check(trial, SimpleNamespace(**vars(args) | changes, drawn=drawn), thinned(drawn))

        if len(values) < ENOUGH // 2:
            again(ENOUGH, {})
        if narrow:
            again(1024, narrow)

    return {"judge": judge, "random": True}


def _continuous(trial: Trial, values: Tensor, cdf: Callable[[Tensor], Tensor], what: str) -> None:
    follows(trial, values, cdf, what)
    if values.itemsize >= 4 and len(values) >= 4096 and values.min() < values.max():
        narrower = torch.float32 if values.itemsize == 8 else torch.float16
        trial.require((values.to(narrower) != values).any(), f"the values from {what} have too few digits")


def _within(trial: Trial, values: Tensor, low: float, high: float) -> None:
    """Rounding to the dtype may take a value up to a bound that is itself excluded, and a bound may be a float32."""
    given = torch.tensor([low, high], dtype=torch.float64, device=values.device)
    least, most = torch.cat([given, given.float()]).sort().values[[0, -1]].to(values.dtype)
    trial.require((values >= least) & (values <= most), "a value is out of range")


def _no_outlier(trial: Trial, values: Tensor, mean: Any, std: Any, dtype: torch.dtype) -> None:
    """One value in 1e18 lies 9 standard deviations out."""
    rounding = 4 * torch.finfo(dtype).eps * (abs(mean) + 1)
    trial.require((values - mean).abs() <= 9 * std + rounding, "a value lies too far from the mean")


def _normal(trial: Trial, args: Args, values: Tensor) -> None:
    mean, std = getattr(args, "mean", 0.0), getattr(args, "std", 1.0)
    _no_outlier(trial, values, mean, std, values.dtype)
    if not isinstance(std, torch.Tensor) and std == 0:
        return
    if values.is_complex():
        # The two parts share the variance.
        _continuous(trial, values.real, normal_cdf(mean.real, std * 0.5**0.5), "the normal distribution")
        _continuous(trial, values.imag, normal_cdf((mean + 0j).imag, std * 0.5**0.5), "the normal distribution")
    else:
        _continuous(trial, values, normal_cdf(mean, std), "the normal distribution")


def _shifted_and_scaled(check: Check, exponentiated: bool = False) -> dict[str, Any]:
    """The options of an API that gives `mean + std * noise`, or its exponential, with the gradients of that."""
    options = sampled(check, "mean", "std", narrow=_NARROW_NORMAL)

    def judge(trial: Trial) -> None:
        options["judge"](trial)
        args, out = trial.args, trial.outputs[0]
        of_mean, of_std = (
            trial.gradient(name) if isinstance(getattr(args, name), torch.Tensor) else None for name in ("mean", "std")
        )
        if not out.numel() or (of_mean is None and of_std is None):
            return
        fed, drawn = (trial.output_gradient() * out, out.log()) if exponentiated else (trial.output_gradient(), out)
        if of_mean is not None:
            trial.close(of_mean, fed, "gradient of mean", terms=2)
        if of_std is not None:
            # The noise is known only as well as the sum that holds it, and std may have fewer digits.
            scale = float((fed.abs() * (drawn.abs() + abs(args.mean) + 1)).max())
            scale *= max(1, torch.finfo(of_std.dtype).eps / torch.finfo(out.dtype).eps)
            expected = (fed.conj() * (drawn - args.mean)).real
            trial.close(
                (of_std * args.std).reshape(out.shape).to(expected.dtype), expected, "gradient of std", 2, scale
            )

    return options | {"judge": judge, "shape": _unless_ignored, "size": SHAPED["size"]}


def _unless_ignored(draw: Draw, spec: TensorSpec) -> Tensor:
    ignored = any(isinstance(each, TensorSpec) for each in (draw.specs.mean, draw.specs.std))
    return (between(1, 4) if ignored else small)(draw, spec)


def _check_normal(mean: Any, std: Any, is_complex: bool = False) -> None:
    refuse_if(not isinstance(std, torch.Tensor) and std < 0, "a standard deviation must not be negative")
    if is_complex and not isinstance(mean, torch.Tensor):
        refuse_if(mean.real != mean.imag, "the two parts of a complex mean must be equal")


@reference("standard_normal", "randn", **sampled(_normal), **SHAPED)
def randn(shape: int | list[int], dtype: torch.dtype | None = None, *more: int) -> Tensor:
    shape, dtype = shape_and_dtype(shape, dtype, more)
    return torch.randn(shape, dtype=dtype)


@reference("randn_like", **sampled(_normal, "x"))
def randn_like(x: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    return torch.randn(x.shape, dtype=dtype or x.dtype)


@reference("normal", mean=anything, std=positive, **_shifted_and_scaled(_normal))
def normal(mean: Any = 0.0, std: Any = 1.0, shape: list[int] | None = None) -> Tensor:
    like = next((each for each in (mean, std) if isinstance(each, torch.Tensor)), None)
    refuse_if(like is None and shape is None, "a shape is needed where mean and std are numbers")
    _check_normal(mean, std, isinstance(mean, complex))
    if like is None:
        like = torch.empty(sizes(listed(shape)))
    refuse_if(not inexact(like.dtype), "mean must hold floats")
    if isinstance(std, torch.Tensor):
        refuse_if(not std.is_floating_point(), "std must hold floats")
        refuse_if(std.numel() != like.numel(), "mean and std must have the same number of elements")
        std = std.reshape(like.shape).to(like.dtype)
    dtype = torch.complex64 if isinstance(mean, complex) else like.dtype
    return torch.randn(like.shape, dtype=dtype) * std + mean


@reference("normal_", "Tensor.normal_", **sampled(_normal, "x", narrow=_NARROW_NORMAL))
def normal_(x: Tensor, mean: complex = 0.0, std: float = 1.0) -> Tensor:
    refuse_if(isinstance(mean, complex) and not x.is_complex(), "a complex mean needs a complex x")
    _check_normal(mean, std, x.is_complex())
    return torch.randn(x.shape, dtype=x.dtype) * std + mean


@reference("_C_ops.gaussian", **sampled(_normal, narrow=_NARROW_NORMAL), **SHAPED)
def gaussian(shape: list[int], mean: float, std: float, seed: int, dtype: torch.dtype, place: Any = None) -> Tensor:
    _check_normal(mean, std)
    if dtype.is_complex and mean:
        raise Unjudged("whether a real mean moves the imaginary part too is not documented")
    return torch.randn(sizes(shape), dtype=dtype) * std + mean


def _truncated_normal(trial: Trial, args: Args, values: Tensor) -> None:
    cdf = normal_cdf(args.mean, args.std)
    low, high = cdf(torch.tensor([args.a, args.b], dtype=torch.float64)).tolist()
    _within(trial, args.drawn, args.a, args.b)
    follows(trial, values, lambda each: uniform_cdf(low, high)(cdf(each)), "the truncated normal distribution")


@reference("_C_ops.truncated_gaussian_random", **sampled(_truncated_normal), **SHAPED)
def truncated_gaussian_random(
    shape: list[int], mean: float, std: float, seed: int, a: float, b: float, dtype: torch.dtype, place: Any = None
) -> Tensor:
    refuse_if(std <= 0 or a >= b, "std and the range must be positive")
    return torch.nn.init.trunc_normal_(torch.empty(sizes(shape), dtype=dtype), mean, std, a, b)


def _log_normal(trial: Trial, args: Args, values: Tensor) -> None:
    cdf = normal_cdf(args.mean, args.std)
    trial.require(values >= 0, "a value is negative")
    held = (values > 0) & values.isfinite()  # a wide distribution may leave the range of the dtype
    _no_outlier(trial, torch.where(held, values.double().log(), args.mean), args.mean, args.std, values.dtype)
    if isinstance(args.std, torch.Tensor) or args.std:
        _continuous(trial, values, lambda each: cdf(each.clamp(min=0).log()), "the log-normal distribution")


@reference("log_normal", mean=between(-2, 2), std=between(0.1, 1.5), **_shifted_and_scaled(_log_normal, True))
def log_normal(mean: Any = 1.0, std: Any = 2.0, shape: list[int] | None = None) -> Tensor:
    return normal(mean, std, shape).exp()


@reference("log_normal_", "Tensor.log_normal_", **sampled(_log_normal, "x", narrow=_NARROW_NORMAL))
def log_normal_(x: Tensor, mean: float = 1.0, std: float = 2.0) -> Tensor:
    return normal_(x, mean, std).exp()


def _uniform(trial: Trial, args: Args, values: Tensor) -> None:
    low, high = getattr(args, "min", 0.0), getattr(args, "max", 1.0)
    _within(trial, torch.view_as_real(args.drawn) if values.is_complex() else args.drawn, low, high)
    for part in (values.real, values.imag) if values.is_complex() else (values,):
        if low < high:
            _continuous(trial, part, uniform_cdf(low, high), "the uniform distribution")


def _between(shape: Any, dtype: torch.dtype | None, low: float, high: float) -> Tensor:
    refuse_if(low > high, "min must not exceed max")
    return torch.empty(sizes(shape), dtype=dtype).uniform_(low, high)


_BOUNDED: dict[str, Any] = {"min": between(-3, -1), "max": between(1, 3), "aliases": {"from": "min", "to": "max"}}


@reference("uniform", **_BOUNDED, **sampled(_uniform, narrow=_NARROW_RANGE), **SHAPED)
def uniform(
    shape: list[int], dtype: torch.dtype | None = None, min: float = 0, max: float = 1.0, seed: int = 0
) -> Tensor:
    refuse_if(isinstance(shape, int), "the shape must be a list")
    return _between(shape, dtype, min, max)


@reference("_C_ops.uniform", **_BOUNDED, **sampled(_uniform, narrow=_NARROW_RANGE), **SHAPED)
def uniform_op(shape: list[int], dtype: torch.dtype, min: float, max: float, seed: int, place: Any = None) -> Tensor:
    return _between(shape, dtype, min, max)


@reference("Tensor.uniform_", **_BOUNDED, **sampled(_uniform, "x", narrow=_NARROW_RANGE))
def uniform_(x: Tensor, min: float = 0, max: float = 1.0, seed: int = 0) -> Tensor:
    return _between(x.shape, x.dtype, min, max)


@reference("rand", **sampled(_uniform), **SHAPED)
def rand(shape: int | list[int], dtype: torch.dtype | None = None, *more: int) -> Tensor:
    return _between(*shape_and_dtype(shape, dtype, more), 0, 1)


@reference("rand_like", **sampled(_uniform, "x"))
def rand_like(x: Tensor, *, dtype: torch.dtype | None = None) -> Tensor:
    return _between(x.shape, dtype or x.dtype, 0, 1)


def _exponential(trial: Trial, args: Args, values: Tensor) -> None:
    trial.require(values >= 0, "a value is negative")
    _continuous(trial, values, lambda each: -torch.expm1(-args.lam * each.clamp(min=0)), "the exponential distribution")


@reference("Tensor.exponential_", **sampled(_exponential, "x"))
def exponential_(x: Tensor, lam: float = 1.0) -> Tensor:
    refuse_if(lam <= 0, "the rate must be positive")
    return torch.empty(x.shape, dtype=x.dtype).exponential_(lam)


def _cauchy(trial: Trial, args: Args, values: Tensor) -> None:
    _continuous(
        trial, values, lambda each: ((each - args.loc) / args.scale).atan() / math.pi + 0.5, "Cauchy's distribution"
    )


@reference(
    "cauchy_",
    "Tensor.cauchy_",
    loc=anything,
    scale=positive,
    **sampled(_cauchy, "x", "loc", "scale", narrow={"loc": _CENTRE, "scale": _WIDTH}),
)
def cauchy_(x: Tensor, loc: Any = 0, scale: Any = 1) -> Tensor:
    refuse_if(not isinstance(scale, torch.Tensor) and scale <= 0, "the scale must be positive")
    loc, scale = (stretched(each, x.shape) if isinstance(each, torch.Tensor) else each for each in (loc, scale))
    return (torch.empty(x.shape, dtype=x.dtype).cauchy_() * scale + loc).to(x.dtype)


def _gamma(trial: Trial, args: Args, values: Tensor) -> None:
    trial.require(values >= 0, "a value is negative")
    _continuous(
        trial, values, lambda each: torch.special.gammainc(args.x.double(), each.clamp(min=0)), "the gamma distribution"
    )


@reference(
    "standard_gamma",
    x=between(0.5, 12),
    no_grad=waive(because="Paddle does not differentiate a draw by x"),
    **sampled(_gamma, "x"),
)
def standard_gamma(x: Tensor) -> Tensor:
    return torch._standard_gamma(x)


_PLACED = {"seed": (0,), "dtype": arg.always(lambda c: c.shared)}
_RANGE = {"min": (-1.0, 0.0, -5.0, 0.25), "max": (1.0, 0.5, 3.0, 100.0)}
describe("normal", "log_normal", mean=(0.0, 1.0, -2.0), std=(1.0, 0.5, 0.1), shape=arg.always(arg.sizes("*")))
describe("normal", "log_normal", mean=arg.always("*S"), std=arg.either("*S", (1.0, 0.5)), shape=arg.never)
describe("normal_", "log_normal_", mean=(0.0, 1.0, -2.0), std=(1.0, 0.5, 0.1))
describe("_C_ops.gaussian", **_PLACED)
describe("_C_ops.truncated_gaussian_random", mean=(0.0, 0.5), a=(-2.0, -0.5), b=(2.0, 1.0), **_PLACED)
describe("uniform", "_C_ops.uniform", "Tensor.uniform_", **_RANGE, **_PLACED)
describe("randn_like", "rand_like", dtype=("float32", "float64"))
describe("cauchy_", loc=arg.real, scale=arg.positive)
