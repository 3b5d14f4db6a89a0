"""Pooling over windows of a fixed size, and unpooling."""

from __future__ import annotations

import math
from typing import Any

from apitest.catalog.kit import (
    Args,
    Draw,
    F,
    Tensor,
    TensorSpec,
    admits,
    arg,
    describe,
    positive,
    reference,
    refuse_if,
    torch,
)
from apitest.catalog.kit.rules import (
    extents,
    floats,
    integers,
    requiring,
)
from apitest.catalog.nn.windows import (
    AXES,
    LAYOUTS,
    Sides,
    Windows,
    batch_of,
    channels_last,
    extent,
    from_channels_first,
    padded,
    paddings,
    per_axis,
    planes,
    require_rank,
    spatial,
    to_channels_first,
    uniform_or_each,
)


class _Pool:
    """One call's windows, over `x` with its channels first."""

    def __init__(
        self,
        rank: int,
        x: Tensor,
        kernel_size: Any,
        stride: Any,
        padding: Any,
        ceil_mode: bool,
        data_format: str | None,
    ) -> None:
        require_rank(x, rank)
        # Convention: VALID means whole windows only, as Paddle's _update_padding_nd says when it refuses this.
        refuse_if(ceil_mode and str(padding).upper() == "VALID", "VALID padding excludes ceil_mode")
        self.windows = Windows.over(x, kernel_size, stride, padding, data_format)
        self.x, self.rank, self.counts = to_channels_first(x, data_format), rank, self.windows.counts(ceil_mode)
        self.shape = (*self.x.shape[:2], *self.counts)
        # What the windows reach past each end, which `ceil_mode` can make more than the padding.
        self.reach: Sides = []
        # Whether some window holds nothing but padding.
        self.hollow = False
        for count, (size, span, step, (before, _)) in zip(self.counts, self.windows.axes(), strict=True):
            last = (count - 1) * step - before
            self.hollow |= bool(math.prod(self.shape)) and (before >= span or last >= size or not size)
            self.reach.append((before, max(last + span - size, 0)))

    def sums(self, values: Tensor, divisor: int = 1) -> Tensor:
        if not (values.numel() and all(self.counts)):
            return values.new_zeros(self.shape)
        values, spans, strides = padded(values, self.reach), self.windows.spans, self.windows.strides
        if self.rank == 1:
            return F.avg_pool2d(values[..., None], (*spans, 1), (*strides, 1), divisor_override=divisor)[..., 0]
        return (F.avg_pool2d if self.rank == 2 else F.avg_pool3d)(values, spans, strides, divisor_override=divisor)

    def means(self, exclusive: bool) -> Tensor:
        """What `ceil_mode` adds beyond the padding is never counted."""
        if not (math.prod(self.shape) and any(map(any, self.reach))):
            return self.sums(self.x, math.prod(self.windows.spans))
        counted = self.x.new_ones(())
        for count, (size, span, step, (before, after)) in zip(self.counts, self.windows.axes(), strict=True):
            low, high = (0, size) if exclusive else (-before, size + after)
            starts = torch.arange(count) * step - before
            counted = counted[..., None] * ((starts + span).clamp(max=high) - starts.clamp(min=low)).clamp(min=0)
        refuse_if(not counted.all(), "a window holds nothing that counts, so it has no mean")
        return self.sums(self.x) / counted

    def maxima(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """With their flat places in the padded planes."""
        refuse_if(self.hollow, "a window holds nothing but padding, so it has no maximum")
        if not math.prod(self.shape):
            return values.new_zeros(self.shape), values.new_zeros(self.shape, dtype=torch.int64)
        pool = (F.max_pool1d, F.max_pool2d, F.max_pool3d)[self.rank - 1]
        return pool(
            padded(values, self.reach, -math.inf), self.windows.spans, self.windows.strides, return_indices=True
        )

    def unpadded(self, places: Tensor) -> Tensor:
        flat, unit = torch.zeros_like(places), 1
        for size, (before, after) in zip(reversed(self.windows.sizes), reversed(self.reach), strict=True):
            length = max(before + size + after, 1)
            # In a window of nothing but -inf, the padding ties with its first element.
            flat += (places % length - before).clamp(min=0) * unit
            places, unit = places // length, unit * size
        return flat.int()


def _window_size(a: Args) -> int:
    return math.prod(per_axis(a.kernel_size, a.x.ndim - 2))


def _average(pool: _Pool, exclusive: bool, divisor_override: float | None, data_format: str) -> Tensor:
    refuse_if(divisor_override is not None and divisor_override <= 0, "the divisor must be positive")
    out = pool.means(exclusive) if divisor_override is None else pool.sums(pool.x) / divisor_override
    return from_channels_first(out, data_format)


def _maximum(pool: _Pool, return_mask: bool, data_format: str) -> Tensor | tuple[Tensor, Tensor]:
    refuse_if(return_mask and data_format.endswith("C"), "return_mask needs the channels first")
    out, places = pool.maxima(pool.x)
    return (out, pool.unpadded(places)) if return_mask else from_channels_first(out, data_format)


def _is_even(power: float) -> bool:
    return power > 0 and power % 2 == 0


@admits(lambda draw, values: values.isfinite() & ((values.abs() if _is_even(draw.args.norm_type) else values) > 0))
def _powered(draw: Draw, spec: TensorSpec) -> Tensor:
    """The documented formula takes no magnitudes, so only an even power is defined for negative values."""
    return draw.anything(spec) if _is_even(draw.args.norm_type) else positive(draw, spec)


def _unpooling(a: Args) -> Windows:
    return Windows.over(a.x, a.kernel_size, a.stride, a.padding, None)


def _unpooled_sizes(windows: Windows, output_size: list[int] | None) -> list[int]:
    sizes = windows.sources()
    if output_size is None:
        return sizes
    wanted = per_axis(output_size[2:] if len(output_size) == len(sizes) + 2 else output_size, len(sizes))
    for size, base, step in zip(wanted, sizes, windows.strides, strict=True):
        refuse_if(abs(size - base) >= step, "output_size must be within a stride of the default")
    return wanted


def _default_output_size(draw: Draw, spec: TensorSpec) -> Tensor:
    given, x = draw.specs.output_size, draw.specs.x
    sizes = [*x.shape[:2], *_unpooling(draw.specs).sources()]
    if isinstance(given, TensorSpec):
        return draw.tensor(sizes[-spec.numel :])
    places = [at for at, each in enumerate(given) if isinstance(each, TensorSpec)]
    return draw.tensor(sizes[places[draw.position] - len(given)])


def _different_places(draw: Draw, spec: TensorSpec) -> Tensor:
    """No place comes twice in a plane, since which of two writes stays is not defined."""
    a = draw.args
    windows = Windows.over(spec, a.kernel_size, a.stride, a.padding, None)
    area = max(math.prod(_unpooled_sizes(windows, a.output_size)), 1)
    count = math.prod(extent(spec))
    refuse_if(count > area, "there are more values than places that a pooling could have taken them from")
    return (draw.permutation(area)[:count] + draw.integers((planes(spec), 1), 0, area)) % area


@reference("nn.functional.avg_pool1d", terms=_window_size)
def avg_pool1d(
    x: Tensor,
    kernel_size: int | list[int],
    stride: int | list[int] | None = None,
    padding: str | int | list[int] = 0,
    exclusive: bool = True,
    ceil_mode: bool = False,
) -> Tensor:
    return _Pool(1, x, kernel_size, stride, padding, ceil_mode, None).means(exclusive)


def _enter(rank: int, layout: str) -> None:
    @reference(f"nn.functional.max_pool{rank}d", exact=True, overruns=lambda a: a.return_mask)
    def max_pool(
        x: Tensor,
        kernel_size: int | list[int],
        stride: int | list[int] | None = None,
        padding: str | int | list[int] = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        data_format: str = layout,
    ) -> Tensor | tuple[Tensor, Tensor]:
        if rank == 1:  # it has `name` in this place
            data_format = layout
        return _maximum(_Pool(rank, x, kernel_size, stride, padding, ceil_mode, data_format), return_mask, data_format)

    @reference(
        f"nn.functional.max_unpool{rank}d",
        indices=_different_places,
        output_size=_default_output_size,
        exact=True,
        size=lambda a: planes(a.x) * math.prod(_unpooling(a).sources()),
        together=requiring(x=floats("N C *S", "int64"), indices=integers("N C *S"), output_size=extents("output_size")),
    )
    def max_unpool(
        x: Tensor,
        indices: Tensor,
        kernel_size: int | list[int],
        stride: int | list[int] | None = None,
        padding: int | list[int] = 0,
        data_format: str = layout,
        output_size: list[int] | None = None,
    ) -> Tensor:
        require_rank(x, rank)
        refuse_if(data_format != layout, f"the data format must be {layout}")
        sizes = _unpooled_sizes(Windows.over(x, kernel_size, stride, padding, None), output_size)
        refuse_if(min(sizes) < 0, "the padding is larger than the output")
        flat = x.new_zeros(*x.shape[:2], math.prod(sizes))
        return flat.scatter(2, indices.flatten(2).long(), x.flatten(2)).unflatten(2, sizes)

    if rank > 1:

        @reference(f"nn.functional.avg_pool{rank}d", terms=_window_size)
        def avg_pool(
            x: Tensor,
            kernel_size: int | list[int],
            stride: int | list[int] | None = None,
            padding: str | int | list[int] = 0,
            ceil_mode: bool = False,
            exclusive: bool = True,
            divisor_override: float | None = None,
            data_format: str = layout,
        ) -> Tensor:
            pool = _Pool(rank, x, kernel_size, stride, padding, ceil_mode, data_format)
            return _average(pool, exclusive, divisor_override, data_format)

    if rank < 3:

        @reference(
            f"nn.functional.lp_pool{rank}d",
            x=_powered,
            terms=_window_size,
        )
        def lp_pool(
            x: Tensor,
            norm_type: float,
            kernel_size: int | list[int],
            stride: int | list[int] | None = None,
            padding: str | int | list[int] = 0,
            ceil_mode: bool = False,
            data_format: str = layout,
        ) -> Tensor:
            refuse_if(norm_type == 0, "norm_type must not be 0")
            if isinstance(padding, bool):  # Torch's order of arguments
                ceil_mode = padding
                padding = 0
            pool = _Pool(rank, x, kernel_size, stride, padding, ceil_mode, data_format)
            if math.isinf(norm_type):  # in the limit, the largest or the least
                sign = math.copysign(1, norm_type)
                return from_channels_first(sign * pool.maxima(sign * pool.x)[0], data_format)
            return from_channels_first(pool.sums(pool.x**norm_type) ** (1 / norm_type), data_format)


_enter(1, "NCL")
_enter(2, "NCHW")
_enter(3, "NCDHW")


def _describe(rank: int) -> None:
    def kernels(c: arg.Choices) -> int | list[int]:
        return uniform_or_each(c, [c.whole(1, min(size, 5)) for size in spatial(c, rank)])

    def margins(c: arg.Choices) -> int | list[int]:
        return uniform_or_each(c, [c.whole(0, (taps - 1) // 2) for taps in per_axis(c.kernel_size, rank)])

    def unpooled(c: arg.Choices) -> list[int]:
        slid = Windows.over(c.x, c.kernel_size, c.stride, c.padding, None)
        sizes = [least + c.whole(0, step - 1) for least, step in zip(slid.sources(), slid.strides, strict=True)]
        return [*c.x.shape[:2], *sizes] if c.chance(0.5) else sizes

    windows = {
        "kernel_size": arg.Argument(kernels, lambda c, _: [0, -1, 1000, [2] * (rank + 1)]),
        "stride": arg.per_axis(rank, arg.at_least(1, 4)),
        "padding": paddings(rank, lambda c: [taps // 2 for taps in per_axis(c.kernel_size, rank)]),
        "ceil_mode": lambda c: not isinstance(c.padding, str) and c.chance(0.7),
        "x": batch_of(rank, laid_out=rank > 1),
        "data_format": LAYOUTS[rank] if rank > 1 else arg.never,
    }
    describe(f"nn.functional.avg_pool{rank}d", **windows, divisor_override=(1, 2, 3, 7))
    describe(
        f"nn.functional.max_pool{rank}d",
        **windows,
        return_mask=lambda c: not channels_last(c.data_format) and c.chance(0.7),
    )
    if rank < 3:
        describe(f"nn.functional.lp_pool{rank}d", **windows, norm_type=(1.0, 2.0, 3.0, 4.0, 1.5, math.inf))
    describe(
        f"nn.functional.max_unpool{rank}d",
        x=f"N C {AXES[rank]}",
        indices=f"N C {AXES[rank]}",
        kernel_size=arg.per_axis(rank, arg.at_least(2, 3)),
        stride=arg.per_axis(rank, arg.at_least(1, 3)),
        padding=arg.Argument(margins, lambda c, _: [-1, 100]),
        output_size=arg.Argument(unpooled, lambda c, now: [now[:-1], [*now[:-1], 0], [*now[:-1], now[-1] + 100]]),
    )


for _rank in (1, 2, 3):
    _describe(_rank)
