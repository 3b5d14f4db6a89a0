"""Resizing, sampling at coordinates, and padding."""

from __future__ import annotations

import math
from typing import Any

from apitest.catalog.kit import (
    Args,
    Draw,
    F,
    Tensor,
    TensorSpec,
    Unjudged,
    anything,
    arg,
    between,
    describe,
    dtype_named,
    numel,
    one_of,
    reference,
    refuse_if,
    torch,
)
from apitest.catalog.kit.rules import (
    FLOATS,
    INTEGERS,
    WIDE,
    castable,
    extents,
    floats,
    require_cast,
    requiring,
    typed,
)
from apitest.catalog.nn.adaptive_pooling import adaptive_average
from apitest.catalog.nn.windows import (
    LAYOUTS,
    batch_of,
    extent,
    from_channels_first,
    per_axis,
    planes,
    require_rank,
    spatial,
    to_channels_first,
)

_RANKS = {"linear": (1,), "bilinear": (2,), "bicubic": (2,), "trilinear": (3,), "nearest": (2, 3), "area": (1, 2, 3)}


def _resized(given: tuple[int, ...], size: Any, scale_factor: Any) -> list[int]:
    if size is not None:
        return [int(each) for each in per_axis(size, len(given))]
    refuse_if(scale_factor is None, "one of size and scale_factor must be given")
    return [int(each * factor) for each, factor in zip(given, per_axis(scale_factor, len(given)), strict=True)]


def _resized_elements(a: Args) -> int:
    return planes(a.x, a.data_format) * math.prod(_resized(extent(a.x, a.data_format), a.size, a.scale_factor))


def _resizing_terms(a: Args) -> float:
    """A coordinate is rounded at the size of its axis, and its fraction is the weight."""
    if a.mode.lower() == "nearest":
        return 1
    if a.mode.lower() == "area":
        return numel(a.x) / max(_resized_elements(a), 1)
    return (4 if a.mode.lower() == "bicubic" else 2) ** (a.x.ndim - 2) + max(extent(a.x, a.data_format))


def _factors(draw: Draw, spec: TensorSpec) -> Tensor:
    """Each makes its axis longer, since one that does not has no single meaning."""
    form = draw.specs.data_format
    least = min(extent(draw.specs.x, form if isinstance(form, str) else None), default=4) if draw.judge > 1 else 4
    factors = [each for each in (1.25, 1.5, 2, 2.5) if each >= 2 or int(least * each) > least]
    return (one_of(*factors) if dtype_named(spec.dtype).is_floating_point else between(1, 3))(draw, spec)


def _narrowed(out: Tensor, dtype: torch.dtype) -> Tensor:
    """Convention: an integer result is cut off. A whole value must not lose 1 to the rounding of its weights."""
    if not dtype.is_floating_point:
        out = torch.where((out - out.round()).abs() < 1e-9, out.round(), out)
    return out.to(dtype)


def _linear_from_the_corner(x: Tensor, sizes: list[int], steps: list[float]) -> Tensor:
    """`align_mode=1`, which Torch lacks: output `i` is read at `i * step`."""
    wide = x.to(torch.promote_types(x.dtype, torch.float32)) if x.is_floating_point() else x.double()
    for axis, (size, step) in enumerate(zip(sizes, steps, strict=True), 2):
        at = torch.arange(size, dtype=wide.dtype, device=x.device) * step
        low = at.long().clamp(max=x.shape[axis] - 1)
        high = (low + 1).clamp(max=x.shape[axis] - 1)
        weight = (at - low).view(-1, *[1] * (x.ndim - axis - 1))
        wide = wide.index_select(axis, low) * (1 - weight) + wide.index_select(axis, high) * weight
    return _narrowed(wide, x.dtype)


_RESIZING: dict[str, Any] = {
    "x": anything,  # whether a neighbour of weight 0 spreads its NaN is not defined
    "domains": {"size": between(2, 12)},
    "scale_factor": _factors,
    "terms": _resizing_terms,
    "exact": lambda a: a.mode.lower() == "nearest",
    "size": _resized_elements,
    "together": requiring(
        x=floats("N _ _ *", "uint8", *INTEGERS),
        size=extents("size", *WIDE),
        scale_factor=typed("|_", *INTEGERS, *FLOATS),
    ),
}


@reference("nn.functional.interpolate", **_RESIZING)
def interpolate(
    x: Tensor,
    size: int | list[int] | None = None,
    scale_factor: float | list[float] | None = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int | None = 0,
    data_format: str | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    if type(align_mode) is not int:  # Torch's order of arguments
        recompute_scale_factor, antialias, align_mode, data_format = bool(align_mode), bool(data_format), 0, None
    mode, given = mode.lower(), extent(x, data_format)
    refuse_if(len(given) not in _RANKS.get(mode, ()), "the mode is not for inputs of this rank")
    refuse_if(align_mode not in (0, 1), "align_mode must be 0 or 1")
    # Convention: only the interpolating modes align corners, as in Torch; the docstring keeps an older formula.
    refuse_if(align_corners and mode == "nearest", "nearest does not align corners")
    refuse_if(antialias and mode not in ("bilinear", "bicubic"), "only bilinear and bicubic are anti-aliased")
    sizes = _resized(given, size, scale_factor)
    if mode == "area":
        return adaptive_average(x, sizes, data_format)
    refuse_if(min(sizes) < 0, "a size must not be negative")
    x = to_channels_first(x, data_format)
    if not x.numel():
        refuse_if(0 in given, "there is nothing to interpolate")
        return from_channels_first(x.new_zeros(*x.shape[:2], *sizes), data_format)
    refuse_if(min(sizes) < 1, "the output would be empty")
    factors = None if size is not None or recompute_scale_factor else per_axis(scale_factor, len(given))
    if tuple(sizes) == given:
        return from_channels_first(x.clone(), data_format)
    if factors and any(old == new and each != 1 for old, new, each in zip(given, sizes, factors, strict=True)):
        raise Unjudged("a factor that leaves its axis as long as it was is documented both to apply and not to")
    if antialias and (align_corners or align_mode):
        raise Unjudged("anti-aliasing is documented only for the pixels' centres, as Pillow has it")
    if align_mode == 1 and mode.endswith("linear") and not align_corners:
        steps = [1 / each for each in factors] if factors else [a / b for a, b in zip(given, sizes, strict=True)]
        return from_channels_first(_linear_from_the_corner(x, sizes, steps), data_format)
    wide = x if x.is_floating_point() else x.double()
    corners = None if mode == "nearest" else align_corners
    out = F.interpolate(wide, None if factors else sizes, factors, mode, corners, antialias=antialias)
    return from_channels_first(_narrowed(out, x.dtype), data_format)


@reference("nn.functional.upsample", **_RESIZING)
def upsample(
    x: Tensor,
    size: int | list[int] | None = None,
    scale_factor: float | list[float] | None = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
) -> Tensor:
    return interpolate(x, size, scale_factor, mode, align_corners, align_mode, data_format)


def _coordinates(draw: Draw, spec: TensorSpec) -> Tensor:
    """Some lie outside the image. None is near a pixel's centre or edge, where the result or its gradient jumps."""
    sizes = draw.tensor(draw.specs.x.shape[:1:-1])
    halves = (2 * (sizes - int(draw.args.align_corners))).clamp(min=1)
    return ((draw.uniform(spec, -0.2, 1.2) * halves).floor() + draw.uniform(spec, 0.05, 0.95)) * 2 / halves - 1


@reference(
    "nn.functional.grid_sample",
    grid=_coordinates,
    terms=lambda a: 2 ** (a.x.ndim - 2) + max(a.x.shape[2:]),
    size=lambda a: numel(a.grid) * a.x.shape[1],
    together=requiring(
        x=floats("N C _ _|N C _ _ _"), grid=castable(lambda a: "N _ _ 2" if len(a.x.shape) == 4 else "N _ _ _ 3")
    ),
)
def grid_sample(
    x: Tensor, grid: Tensor, mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool = True
) -> Tensor:
    refuse_if(mode not in ("bilinear", "nearest"), "the mode is bilinear or nearest")
    refuse_if(0 in x.shape[2:], "there is nothing to sample")
    require_cast(x, grid)
    return F.grid_sample(x, grid, mode, padding_mode, align_corners)


def _grid_shape(draw: Draw, spec: TensorSpec) -> Tensor:
    shape = draw.integers(spec, 2, 9)
    if isinstance(draw.specs.out_shape, TensorSpec):
        shape[:1] = draw.specs.theta.shape[0]
    return shape


@reference(
    "nn.functional.affine_grid",
    theta=anything,  # a middle coordinate may round to either side of 0, which an infinity would show
    out_shape=_grid_shape,
    terms=4,
    size=lambda a: a.theta.shape[0] * math.prod(a.out_shape[2:]) * 4,
    together=requiring(
        theta=floats("N 2 3|N 3 4"),
        out_shape=extents("out_shape"),
    ),
)
def affine_grid(theta: Tensor, out_shape: list[int], align_corners: bool = True) -> Tensor:
    rank = len(out_shape) - 2
    refuse_if(rank not in (2, 3) or theta.shape[1:] != (rank, rank + 1), "theta does not fit out_shape")
    refuse_if(len(theta) != out_shape[0], "theta and out_shape must have one batch size")
    refuse_if(min(out_shape) < 0, "a size must not be negative")
    lines = []
    for size in out_shape[2:]:
        end = 1 if align_corners else 1 - 1 / max(size, 1)
        lines.append(torch.linspace(-end, end, size, dtype=theta.dtype, device=theta.device))
    points = torch.stack(torch.meshgrid(*lines, indexing="ij")[::-1], -1)
    return (F.pad(points, (0, 1), value=1).flatten(0, -2) @ theta.mT).unflatten(1, out_shape[2:])


def pad_sizes(draw: Draw, spec: TensorSpec) -> Tensor:
    least = min(extent(draw.specs.x, draw.specs.data_format), default=1)
    constant = getattr(draw.specs, "mode", "constant") == "constant"
    return draw.integers(spec, 0, 4 if constant else min(4, least))


def padded_elements(x: Any, pad: list[int]) -> float:
    """At most: whichever axes are padded, none grows by a larger factor than the shortest would."""
    axes = sorted(x.shape) if len(pad) == 2 * len(x.shape) else sorted(x.shape[-len(pad) // 2 - 1 :])
    growth = sorted((before + after for before, after in zip(pad[::2], pad[1::2], strict=True)), reverse=True)
    return numel(x) * math.prod(1 + more / max(size, 1) for size, more in zip(axes, growth, strict=False))


@reference(
    "nn.functional.pad",
    pad=pad_sizes,
    exact=True,
    size=lambda a: padded_elements(a.x, a.pad),
    together=requiring(pad=extents("pad")),
)
def pad(
    x: Tensor,
    pad: list[int],
    mode: str = "constant",
    value: float = 0.0,
    data_format: str | None = None,
    pad_from_left_axis: bool = True,
) -> Tensor:
    refuse_if(min(pad, default=0) < 0, "a padding is a size, so it must not be negative")
    if not pad:
        return x.clone()
    if mode == "constant" and len(pad) != 2 * (x.ndim - 2):
        refuse_if(len(pad) % 2 or len(pad) > 2 * x.ndim, "pad must have two values for each of some axes")
        if len(pad) == 2 * x.ndim and pad_from_left_axis:
            pad = [side for at in range(len(pad), 0, -2) for side in pad[at - 2 : at]]
        return F.pad(x, pad, value=value)
    refuse_if(not 3 <= x.ndim <= 5 or len(pad) != 2 * (x.ndim - 2), "pad must have two values for each spatial axis")
    refuse_if(data_format is not None and len(data_format) != x.ndim, "data_format does not fit x")
    x = to_channels_first(x, data_format)
    if mode == "constant":
        return from_channels_first(F.pad(x, pad, value=value), data_format)
    for axis, before, after in zip(range(x.ndim - 1, 1, -1), pad[::2], pad[1::2], strict=True):
        x = x.index_select(axis, _sources(x, x.shape[axis], before, after, mode))
    return from_channels_first(x, data_format)


def _sources(x: Tensor, size: int, before: int, after: int, mode: str) -> Tensor:
    """Which place of an axis each place of the padded axis repeats."""
    refuse_if(not size, "an empty axis has nothing to repeat")
    at = torch.arange(-before, size + after, device=x.device)
    if mode == "reflect":
        refuse_if(max(before, after) >= size, "a reflection must be shorter than its axis")
        return size - 1 - (size - 1 - at.abs()).abs()
    refuse_if(mode not in ("replicate", "circular"), f"there is no mode {mode}")
    return at % size if mode == "circular" else at.clamp(0, size - 1)


@reference(
    "nn.functional.zeropad2d",
    padding=pad_sizes,
    exact=True,
    size=lambda a: padded_elements(a.x, per_axis(a.padding, 4)),
    together=requiring(padding=extents("padding")),
)
def zeropad2d(x: Tensor, padding: int | list[int], data_format: str = "NCHW") -> Tensor:
    require_rank(x, 2)
    return pad(x, per_axis(padding, 4), data_format=data_format)


def _describe(rank: int, modes: tuple[str, ...]) -> None:
    layouts = LAYOUTS[rank] if rank > 1 else ("NCW", "NWC")
    common = {
        "x": batch_of(rank),
        "mode": arg.always(modes),
        "align_corners": lambda c: c.mode not in ("nearest", "area") and c.chance(0.6),
        "align_mode": (0, 1),
        "data_format": layouts,
    }
    smoothed = {
        "antialias": lambda c: c.mode in ("bilinear", "bicubic") and not (c.align_corners or c.align_mode),
    }
    sizes = arg.always(arg.each(rank, arg.either(arg.at_least(1, 12), (1, 2, 17, 32))))
    sized = {**common, "size": sizes, "scale_factor": arg.never}
    describe("nn.functional.interpolate", **sized, **smoothed, recompute_scale_factor=arg.never)
    describe("nn.functional.upsample", **sized)
    factors = arg.per_axis(
        rank,
        arg.Argument(
            lambda c: c.pick((1.0, 2.0, 2, 3.0, 1.5, 2.5, 1.3, *[0.5, 0.7] * (min(spatial(c, rank)) > 1))),
            lambda c, _: [0.0, -1.0],
        ),
    )
    scaled = {**common, "size": arg.never, "scale_factor": arg.always(factors)}
    describe("nn.functional.interpolate", **scaled, **smoothed)
    describe("nn.functional.upsample", **scaled)

    def margins(c: arg.Choices) -> list[int]:
        return [
            c.whole(0, 3 if c.mode == "constant" else min(size - 1, 4)) for size in spatial(c, rank)[::-1] for _ in "ab"
        ]

    padded = {
        "mode": ("constant", "reflect", "replicate", "circular"),
        "value": arg.real,
        "pad_from_left_axis": arg.never,
    }
    pad = arg.Argument(margins, lambda c, now: [now[:-1], [*now[:-1], 100], [*now[:-1], -100]])
    describe("nn.functional.pad", x=batch_of(rank), pad=pad, data_format=arg.always(LAYOUTS[rank]), **padded)


_describe(1, ("linear", "linear", "linear", "area"))
_describe(2, ("nearest", "bilinear", "bilinear", "bicubic", "area"))
_describe(3, ("nearest", "nearest", "trilinear", "trilinear", "area"))
describe("nn.functional.pad", x="* N", pad=arg.each(lambda c: 2 * len(c.x.shape), range(3)), value=arg.real)
describe("nn.functional.zeropad2d", x=batch_of(2), padding=arg.each(4, range(4)), data_format=LAYOUTS[2])
_SAMPLING = {"mode": ("bilinear", "nearest"), "padding_mode": ("zeros", "border", "reflection")}
describe("nn.functional.grid_sample", x="N C H W", grid="N P Q 2", **_SAMPLING)
describe("nn.functional.grid_sample", x="N C D H W", grid="N p q r 3", **_SAMPLING)
describe("nn.functional.affine_grid", theta="N 2 3", out_shape=arg.sizes("N c H W"))
describe("nn.functional.affine_grid", theta="N 3 4", out_shape=arg.sizes("N c D H W"))
