"""Pooling to a given output size."""

from __future__ import annotations

import math
from typing import Any

from apitest.catalog.kit import (
    Args,
    F,
    Tensor,
    Trial,
    Unjudged,
    arg,
    describe,
    numel,
    reference,
    refuse_if,
    torch,
)
from apitest.catalog.kit.rules import (
    extents,
    floats,
    requiring,
)
from apitest.catalog.nn.windows import (
    AXES,
    LAYOUTS,
    batch_of,
    extent,
    from_channels_first,
    per_axis,
    planes,
    require_rank,
    spatial,
    to_channels_first,
    uniform_or_each,
)

# Along one axis, where each window starts and where it ends.
_Bounds = tuple[list[int], list[int]]
_TRIED = 200


_POOLED = requiring(x=floats(), output_size=extents("output_size"))


def _sizes(x: Any, output_size: Any, data_format: str | None = None) -> list[int]:
    given = extent(x, data_format)
    wanted = per_axis(output_size, len(given))
    refuse_if(any(each is not None and each < 0 for each in wanted), "an output size must not be negative")
    return [size if each is None else each for size, each in zip(given, wanted, strict=True)]


def _size(a: Args) -> int:
    data_format = getattr(a, "data_format", None)
    return planes(a.x, data_format) * math.prod(_sizes(a.x, a.output_size, data_format))


def _no_windows(x: Tensor, sizes: list[int]) -> Tensor:
    out = x.new_zeros(*x.shape[:2], *sizes)
    refuse_if(out.numel() > 0, "there is nothing to pool")
    return out


def adaptive_average(x: Tensor, output_size: Any, data_format: str | None) -> Tensor:
    x, sizes = to_channels_first(x, data_format), _sizes(x, output_size, data_format)
    pool: Any = (F.adaptive_avg_pool1d, F.adaptive_avg_pool2d, F.adaptive_avg_pool3d)[len(sizes) - 1]
    return from_channels_first(pool(x, sizes) if x.numel() and all(sizes) else _no_windows(x, sizes), data_format)


def _enter_adaptive(rank: int, layout: str) -> None:
    @reference(
        f"nn.functional.adaptive_avg_pool{rank}d", *["adaptive_avg_pool1d"] * (rank == 1), size=_size, together=_POOLED
    )
    def adaptive_avg_pool(x: Tensor, output_size: int | list[int | None], data_format: str = layout) -> Tensor:
        require_rank(x, rank)
        return adaptive_average(x, output_size, data_format if rank > 1 else None)

    @reference(f"nn.functional.adaptive_max_pool{rank}d", exact=True, size=_size, overruns=True, together=_POOLED)
    def adaptive_max_pool(
        x: Tensor, output_size: int | list[int | None], return_mask: bool = False
    ) -> Tensor | tuple[Tensor, Tensor]:
        require_rank(x, rank)
        sizes = _sizes(x, output_size)
        pool = (F.adaptive_max_pool1d, F.adaptive_max_pool2d, F.adaptive_max_pool3d)[rank - 1]
        out, places = pool(x, sizes, True) if x.numel() and all(sizes) else (_no_windows(x, sizes),) * 2
        return (out, places.int()) if return_mask else out


def _overlapping_starts(size: int, count: int, kernel: int, u: float, slack: float = 0) -> list[int]:
    """They are documented only by the paper, whose sequence this is. `slack` moves what lies on a whole number."""
    alpha = (size - kernel) / max(count - 1, 1)
    return [min(int((at + u) * alpha + slack) - int(u * alpha - slack), size - kernel) for at in range(count)]


def _fractional_bounds(size: int, count: int, kernel: int | None, u: float) -> _Bounds:
    refuse_if(not 0 < count <= size, "the output must not be empty, or larger than the input")
    if kernel:
        refuse_if(kernel < 0 or count + kernel - 1 > size, "the windows do not fit")
        starts = _overlapping_starts(size, count, kernel, u)
        return starts, [start + kernel for start in starts]
    edges = [*(int(size / count * (at + u)) - int(size / count * u) for at in range(count)), size]
    return edges[:-1], edges[1:]


def _maxima_within(x: Tensor, bounds: list[_Bounds], return_mask: bool) -> Tensor | tuple[Tensor, Tensor]:
    places = torch.arange(math.prod(x.shape[2:]), dtype=torch.int32, device=x.device).view(x.shape[2:]).expand_as(x)
    # The last axis goes first, so that of equal values the first in memory wins.
    for axis, (starts, ends) in reversed(list(enumerate(bounds, 2))):
        width = max(end - start for start, end in zip(starts, ends, strict=True))
        members = [min(start + at, end - 1) for start, end in zip(starts, ends, strict=True) for at in range(width)]
        index = torch.tensor(members, device=x.device)
        x, places = (each.index_select(axis, index).unflatten(axis, (len(starts), width)) for each in (x, places))
        x, chosen = x.max(axis + 1)
        places = places.gather(axis + 1, chosen.unsqueeze(axis + 1)).squeeze(axis + 1)
    return (x, places) if return_mask else x


def _observed_bounds(trial: Trial, axis: int, u: float) -> _Bounds:
    """The largest of a rising ramp is a window's last place, and of a falling one its first."""
    sizes = trial.args.x.shape[2:]
    exact = torch.float32 if sizes[axis] <= 2**24 else torch.float64
    ramp = torch.arange(sizes[axis], dtype=exact, device=trial.args.x.device)
    ramp = ramp.view(-1, *[1] * (len(sizes) - axis - 1)).expand(1, 1, *sizes)
    found = trial.rerun(x=torch.cat([-ramp, ramp]), random_u=u)[0].movedim(axis + 2, 1).flatten(2)[..., 0].long()
    return (-found[0]).tolist(), (found[1] + 1).tolist()


def _drawn_u(trial: Trial) -> float:
    """A `random_u` that gives what the subject returned without one. Each stretch of them gives one set of windows."""
    for step in range(1, _TRIED + 1):
        u = step * (math.sqrt(5) - 1) / 2 % 1  # spread evenly, however early the search ends
        if torch.allclose(trial.rerun(random_u=u)[0], trial.outputs[0], 0, 0, equal_nan=True):
            return u
    raise Unjudged("no random_u was found that gives the windows that the subject drew")


def _fractional_windows(trial: Trial) -> None:
    args = trial.args
    if not numel(args.x):
        return trial.compare()
    u, sizes = args.random_u or _drawn_u(trial), args.x.shape[2:]
    bounds = [_observed_bounds(trial, axis, u) for axis in range(len(sizes))]
    for size, kernel, (starts, ends) in zip(sizes, per_axis(args.kernel_size, len(sizes)), bounds, strict=True):
        lengths = [end - start for start, end in zip(starts, ends, strict=True)]
        if kernel:
            least, most = (_overlapping_starts(size, len(ends), kernel, u, way * size * 2**-21) for way in (-1, 1))
            placed = all(low <= start <= high for low, start, high in zip(least, starts, most, strict=True))
            trial.require(placed and set(lengths) == {kernel}, "a window is not where random_u puts it")
            continue
        # Convention: any tiling that the cited paper allows is right; the docstring's formula can run past the input.
        trial.require([*starts, size] == [0, *ends], "the windows do not tile the input")
        trial.require(all(abs(each - size / len(ends)) < 1 for each in lengths), "a window is too long or too short")
    trial.against(lambda a: _maxima_within(a.x, bounds, a.return_mask))


def _enter_fractional(rank: int) -> None:
    @reference(
        f"nn.functional.fractional_max_pool{rank}d",
        judge=_fractional_windows,
        exact=True,
        overruns=True,
        together=_POOLED,
    )
    def fractional_max_pool(
        x: Tensor,
        output_size: int | list[int | None],
        kernel_size: int | list[int] | None = None,
        random_u: float | None = None,
        return_mask: bool = False,
    ) -> Tensor | tuple[Tensor, Tensor]:
        require_rank(x, rank)
        random_u = 0.5 if random_u is None else random_u  # the judge finds the one that was drawn
        refuse_if(not 0 < random_u < 1, "random_u must lie between 0 and 1")
        axes = zip(x.shape[2:], _sizes(x, output_size), per_axis(kernel_size, rank), strict=True)
        return _maxima_within(x, [_fractional_bounds(*axis, random_u) for axis in axes], return_mask)


_enter_adaptive(1, "NCL")
_enter_adaptive(2, "NCHW")
_enter_adaptive(3, "NCDHW")
_enter_fractional(2)
_enter_fractional(3)


def _describe(rank: int) -> None:
    output_size = (
        arg.either(arg.at_least(1, 7), arg.each(rank, arg.either(arg.at_least(1, 7), (1, 2, None))))
        if rank > 1
        else arg.at_least(1, 9)
    )
    layouts = LAYOUTS[rank] if rank > 1 else arg.never
    describe(f"nn.functional.adaptive_avg_pool{rank}d", x=batch_of(rank), output_size=output_size, data_format=layouts)
    describe(f"nn.functional.adaptive_max_pool{rank}d", x=f"N C {AXES[rank]}", output_size=output_size)
    if rank > 1:
        describe(
            f"nn.functional.fractional_max_pool{rank}d",
            x=arg.tensor(lambda c: ("N", "C", *(size + 3 for size in spatial(c, rank)))),
            output_size=arg.Argument(
                lambda c: uniform_or_each(c, [c.whole(1, size) for size in spatial(c, rank)]),
                lambda c, _: [0, -1, 1000],
            ),
            kernel_size=arg.per_axis(rank, arg.at_least(1, 2)),
            random_u=arg.always(arg.proper_fraction),
        )


for _rank in (1, 2, 3):
    _describe(_rank)
