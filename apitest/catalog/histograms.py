"""Counting values in bins."""

from __future__ import annotations

import math
from collections.abc import Sequence

from apitest.catalog.kit import (
    Args,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    anything,
    arg,
    below,
    between,
    describe,
    dtype_named,
    float_attributes,
    numel,
    positive,
    reference,
    refuse_if,
    torch,
    waive,
)
from apitest.catalog.kit.draw import CHUNK
from apitest.catalog.operands import Holds, require_alike, require_kind, require_rank

# How many different values bincount is given.
_BINS = 12
_COUNTS = waive(because="counting has no backward kernel, not even for the weights")


def _range(values: Tensor, low: float, high: float) -> tuple[float, float]:
    require_kind(Holds.REAL, values)
    refuse_if(high < low, "max is less than min")
    if low == high == 0 and values.numel():
        low, high = float(values.detach().min()), float(values.detach().max())
    refuse_if(not math.isfinite(high - low), "the range is not finite")
    return low, high


def _off_the_edges(draw: Draw, spec: TensorSpec) -> Tensor:
    """In and around the range. On an inner edge the bin would depend on rounding, so no float lies near one."""
    args = draw.args
    low, high, bins = args.min, args.max, max(args.bins, 1)
    if not dtype_named(spec.dtype).is_floating_point:
        return draw.anything(spec) if low == high else draw.integers(spec, math.floor(low) - 1, math.ceil(high) + 2)
    spare = 0 if low == high else 1 + bins // 8
    if low == high:
        low, high = -1 - draw.integer(0, 9), 1 + draw.integer(0, 9)

    def make(part: TensorSpec) -> Tensor:
        places = draw.integers((part.numel,), -spare, bins + spare) + draw.uniform((part.numel,), 0.05, 0.95)
        return low + places * ((high - low) / bins)

    values = draw.in_chunks(spec, make).view(-1)
    values[:1], values[-1:] = low, high
    return values


@reference(
    "histogram",
    input=_off_the_edges,
    weight=positive,
    no_grad=_COUNTS,
    held_as_float32=float_attributes("min", "max"),
    size=lambda a: a.bins,
    terms=lambda a: numel(a.input),
)
def histogram(
    input: Tensor,
    bins: int = 100,
    min: float = 0.0,
    max: float = 0.0,
    weight: Tensor | None = None,
    density: bool = False,
) -> Tensor:
    refuse_if(bins < 1, "bins must be at least 1")
    refuse_if(weight is not None and weight.shape != input.shape, "weight must have the shape of input")
    low, high = _range(input, min, max)
    require_alike(Holds.REAL, input, weight)
    # Convention: a range of one point grows by 1 each way, as in torch.histc.
    if low == high:
        low, high = low - 1, high + 1

    def counted(part: slice) -> Tensor:
        values = input.flatten()[part].double()
        inside = (values >= low) & (values <= high)
        places = ((values[inside] - low) * bins / (high - low)).long().clamp_(max=bins - 1)
        return places.bincount(None if weight is None else weight.flatten()[part][inside].double(), bins)

    counts = counted(slice(CHUNK))
    for start in range(CHUNK, input.numel(), CHUNK):
        counts = counts + counted(slice(start, start + CHUNK))
    if density:
        counts = counts.double() / counts.sum() * (bins / (high - low))
    return counts if weight is None and not density else counts.to(torch.get_default_dtype())


@reference("histogram_bin_edges", input=anything, terms=1, size=lambda a: a.bins)
def histogram_bin_edges(input: Tensor, bins: int = 100, min: float = 0.0, max: float = 0.0) -> Tensor:
    low, high = _range(input, min, max)
    refuse_if(not input.numel() and min == max == 0, "without values there is no range")
    refuse_if(bins < 1, "bins must be at least 1")
    # Convention: a range of one point grows by 0.5 each way, as in NumPy, though `histogram` takes 1.
    margin = 0.5 if low == high else 0
    return torch.linspace(low - margin, high + margin, bins + 1)


def _edges(draw: Draw, spec: TensorSpec) -> Tensor:
    steps = torch.arange(spec.numel, device=draw.device) + draw.uniform((spec.numel,), 0.1, 0.9)
    return steps * (12 / max(spec.numel, 1)) - 6


def _points(draw: Draw, spec: TensorSpec) -> Tensor:
    ranges = draw.args.ranges
    if not ranges or not spec.shape or len(ranges) != 2 * spec.shape[-1]:
        return draw.anything(spec)
    low, high = draw.tensor(ranges).reshape(-1, 2).T
    return low + (high - low) * draw.uniform(spec, -0.05, 1.05)


def _counted(x: Tensor, edges: Sequence[Tensor], density: bool, weights: Tensor | None) -> Tensor:
    points = x.flatten(0, -2)
    cells = points.new_zeros(len(points), dtype=torch.int64)
    inside, volumes = torch.ones_like(cells, dtype=torch.bool), x.new_ones(())
    for column, edge in zip(points.T.contiguous(), edges, strict=True):
        inside &= (column >= edge[0]) & (column <= edge[-1])
        cells = cells * (len(edge) - 1) + torch.searchsorted(edge[1:-1], column, right=True)
        volumes = volumes.unsqueeze(-1) * edge.diff()
    counts = cells[inside].bincount(None if weights is None else weights.flatten()[inside], volumes.numel())
    counts = counts.to(x.dtype).reshape(volumes.shape)
    return counts / counts.sum() / volumes if density else counts


def _by_its_own_edges(trial: Trial) -> None:
    """A point next to an edge falls to the side that the edge was rounded to."""
    args, (counts, *edges) = trial.args, trial.outputs
    trial.compare(*range(1, len(trial.outputs)))
    right = _counted(args.x, edges, args.density, args.weights)
    trial.close(counts, right, "output 0", terms=len(edges) + numel(args.x) / max(counts.numel(), 1))


def _cells(args: Args) -> int:
    # More axes than a tensor can have would only make this slow.
    bins = [args.bins] * min(args.x.shape[-1], 64) if isinstance(args.bins, int) else args.bins
    return math.prod((each if isinstance(each, int) else numel(each)) + 2 for each in bins)


@reference(
    "histogramdd",
    x=_points,
    bins=_edges,
    weights=between(0.5, 3),
    no_grad=_COUNTS,
    judge=_by_its_own_edges,
    terms=1,
    size=_cells,
    scratch=12,
)
def histogramdd(
    x: Tensor,
    bins: int | Sequence[int | Tensor] = 10,
    ranges: list[float] | None = None,
    density: bool = False,
    weights: Tensor | None = None,
) -> tuple[Tensor, list[Tensor]]:
    refuse_if(x.ndim < 2, "x must have two dimensions or more")
    refuse_if(weights is not None and weights.shape != x.shape[:-1], "there must be one weight for each point")
    refuse_if(ranges is not None and len(ranges) != 2 * x.shape[-1], "ranges must hold two ends for each dimension")
    refuse_if(not x.numel() and not ranges, "without points there is no range")
    require_alike(Holds.FLOAT, x, weights)
    each_axis = [bins] * x.shape[-1] if isinstance(bins, int) else bins
    refuse_if(not 0 < len(each_axis) == x.shape[-1], "there must be bins for each dimension")
    edges = []
    for i, (column, given) in enumerate(zip(x.flatten(0, -2).T, each_axis, strict=True)):
        if isinstance(given, int):
            low, high = ranges[2 * i : 2 * i + 2] if ranges else _range(column, 0, 0)
            refuse_if(given < 1 or (ranges and low >= high), "there must be a bin, in a range that ascends")
            given = torch.linspace(low, high, given + 1, dtype=x.dtype)
        refuse_if(given.ndim != 1 or len(given) < 2, "the edges must be a vector, with a bin between them")
        require_alike(Holds.FLOAT, x, given)
        edges.append(given)
    return _counted(x, edges, density, weights), edges


@reference("bincount", x=below(_BINS), no_grad=_COUNTS, size=lambda a: a.minlength, terms=lambda a: numel(a.x) / _BINS)
def bincount(x: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    require_kind(Holds.LONG, x)
    require_kind(Holds.REAL, weights)
    require_rank((1,), x)
    refuse_if(minlength < 0, "minlength must not be negative")
    refuse_if(weights is not None and weights.shape != x.shape, "weights must have the shape of x")
    counts = torch.bincount(x, weights, int(minlength))
    return counts if weights is None else counts.to(torch.float32 if weights.dtype == torch.float32 else torch.float64)


_BINS_GIVEN = arg.either(arg.at_least(1, 12), (100, 256))
describe("histogram", "histogram_bin_edges", bins=_BINS_GIVEN, min=(0, -3, -1.5, -10), max=(0, 2, 4.5, 10))
describe(
    "histogramdd",
    x="N d|M N d",
    bins=arg.either(arg.at_least(1, 5), arg.each(lambda c: c.d, arg.at_least(1, 4))),
    ranges=lambda c: [-4.0, 5.0] * c.d,
    weights=arg.tensor(lambda a: a.x.shape[:-1]),
)
describe(
    "histogramdd",
    x="N d|M N d",
    bins=arg.always(lambda c: tuple(TensorSpec((c.whole(2, 6),), c.shared) for _ in range(c.d))),
    ranges=arg.never,
    weights=arg.tensor(lambda a: a.x.shape[:-1]),
)
describe(
    "bincount",
    x="N",
    weights=arg.typed("N", "float32", "float64", "int64", "int32"),
    minlength=arg.at_least(0, 40),
    dtypes=arg.INTS,
)
