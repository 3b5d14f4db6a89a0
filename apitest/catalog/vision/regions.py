"""Operators that sample a feature map: pooling over regions, and deformable convolution."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from apitest.catalog.kit import (
    Args,
    Draw,
    F,
    Tensor,
    TensorSpec,
    anything,
    arg,
    describe,
    distinct,
    float_attributes,
    numel,
    probabilities,
    reference,
    refuse_if,
    torch,
    waive,
)
from apitest.catalog.kit.draw import CHUNK
from apitest.catalog.kit.rules import (
    castable,
    floats,
    parameters,
    require_cast,
    requiring,
    typed,
)
from apitest.catalog.nn.windows import Windows
from apitest.catalog.vision.boxes import check_boxes, corners, pair, shares_of


def _regions(draw: Draw, spec: TensorSpec) -> Tensor:
    """Up to most of the map; some reach over its edge. The first may be under a pixel, a kernel's special case."""
    extent = draw.tensor(draw.specs.x.shape[:1:-1])
    halves = (spec.shape[0], 2)
    size = draw.uniform(halves, 0.1, 0.9).square() * extent + 2.1
    if len(size) > 1 or draw.chance((), 0.5):
        size[:1] = 0.5
    return corners(draw.uniform(halves, 0.1, 0.9) * extent, size).clamp(min=0) / (
        float(torch.tensor(draw.args.spatial_scale)) or 1
    )


def _pooled_size(args: Args) -> int:
    return args.boxes.shape[0] * args.x.shape[1] * math.prod(pair(args.output_size)) + 3 * min(
        args.boxes.shape[0] * numel(args.x), max(CHUNK, numel(args.x))
    )


_POOLING: dict[str, Any] = {
    "together": requiring(x=floats("N C H W"), boxes=parameters("R 4"), boxes_num=typed("N", "int32")),
    "boxes": _regions,
    "boxes_num": shares_of("boxes"),
    "size": _pooled_size,
}


def _check_pooling(boxes: Tensor, counts: Tensor, bins: tuple[int, int], scale: float) -> None:
    check_boxes(boxes, counts)
    refuse_if(min(bins) <= 0 or scale <= 0, "output_size and spatial_scale must be positive")


def _by_image(
    pool: Callable[[Tensor, Tensor, Tensor], Tensor], x: Tensor, counts: Tensor, rows: Tensor, columns: Tensor
) -> Tensor:
    """Pools each image with its regions' `rows` [R, bins, H] and `columns` [R, bins, W], a few regions at a time."""
    if not (x.numel() and len(rows)):
        return x.new_zeros(len(rows), x.shape[1], rows.shape[1], columns.shape[1]) + x.sum()
    step = max(1, CHUNK // (x.shape[1] * x.shape[3] * max(rows.shape[1:])))
    sizes = counts.tolist()
    return torch.cat(
        [
            pool(image, *part)
            for image, down, across in zip(x, rows.split(sizes), columns.split(sizes), strict=True)
            if len(down)
            for part in zip(down.split(step), across.split(step), strict=True)
        ]
    )


def _weighted(image: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    return torch.einsum("rpcw,rqw->rcpq", torch.einsum("rph,chw->rpcw", rows, image), columns)


def _bilinear_weights(start: Tensor, length: Tensor, bins: int, ratio: int, size: int) -> Tensor:
    """Along one axis, each pixel's share in the mean of each bin's samples."""
    weights = start.new_zeros(len(start), bins, size)
    if not weights.numel():
        return weights
    step = (length / bins).view(-1, 1, 1)
    count = torch.full_like(step, ratio) if ratio > 0 else step.ceil().clamp(min=1)
    sample = torch.arange(int(count.max()), device=start.device)
    at = start.view(-1, 1, 1) + step * (torch.arange(bins, device=start.device)[:, None] + (sample + 0.5) / count)
    share = ((sample < count) & (at >= -1) & (at <= size)) / count
    at = at.clamp(0, size - 1)
    low = at.long()
    weights.scatter_add_(2, low, (1 - (at - low)) * share)
    return weights.scatter_add_(2, (low + 1).clamp(max=size - 1), (at - low) * share)


# A sample's place is rounded at the size of the map, which moves its weights by that many ulps.
@reference(
    "vision.ops.roi_align",
    x=anything,
    terms=lambda args: math.prod(args.x.shape[2:]),
    **_POOLING,
    no_grad=waive("boxes", because="the backward kernel has a gradient only for the feature map"),
    held_as_float32=float_attributes("spatial_scale"),
)
def roi_align(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor,
    output_size: int | tuple[int, int],
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = True,
) -> Tensor:
    bins = pair(output_size)
    _check_pooling(boxes, boxes_num, bins, spatial_scale)
    places = boxes.to(torch.promote_types(x.dtype, torch.float32)) * spatial_scale - (0.5 if aligned else 0)
    lengths = places[:, 2:] - places[:, :2]
    if not aligned:
        lengths = lengths.clamp(min=1)
    rows = _bilinear_weights(places[:, 1], lengths[:, 1], bins[0], sampling_ratio, x.shape[2])
    columns = _bilinear_weights(places[:, 0], lengths[:, 0], bins[1], sampling_ratio, x.shape[3])
    return _by_image(_weighted, x.to(rows.dtype), boxes_num, rows, columns).to(x.dtype)


def _edges(length: Tensor, bins: int) -> Tensor:
    return torch.arange(bins + 1, device=length.device) * (length / bins)[:, None]


def _covered(edges: Tensor, size: int, shift: Tensor | int = 0) -> Tensor:
    """Along one axis, the pixels that each bin touches."""
    pixel = torch.arange(size, device=edges.device)
    return (pixel >= (edges[:, :-1].floor() + shift)[..., None]) & (pixel < (edges[:, 1:].ceil() + shift)[..., None])


def _largest(image: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    strips = [image.where(row[:, None, :, None], -math.inf).max(2).values for row in rows.unbind(1)]
    stacked = torch.stack(strips, 2)
    cells = [stacked.where(column[:, None, None], -math.inf).max(3).values for column in columns.unbind(1)]
    return torch.stack(cells, 3).nan_to_num(neginf=0)


@reference("vision.ops.roi_pool", x=distinct, exact=True, **_POOLING)
def roi_pool(
    x: Tensor, boxes: Tensor, boxes_num: Tensor, output_size: int | tuple[int, int], spatial_scale: float = 1.0
) -> Tensor:
    bins = pair(output_size)
    _check_pooling(boxes, boxes_num, bins, spatial_scale)
    # Convention: corners are rounded to whole pixels that both belong to the region, as in Fast R-CNN.
    x1, y1, x2, y2 = (boxes * spatial_scale + 0.5).floor().unbind(1)
    rows = _covered(_edges((y2 - y1 + 1).clamp(min=1), bins[0]), x.shape[2], y1[:, None])
    columns = _covered(_edges((x2 - x1 + 1).clamp(min=1), bins[1]), x.shape[3], x1[:, None])
    return _by_image(_largest, x, boxes_num, rows, columns)


def _own_channels(image: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    maps = image.unflatten(0, (-1, rows.shape[1], columns.shape[1]))
    return torch.einsum("rcpqw,rqw->rcpq", torch.einsum("rph,cpqhw->rcpqw", rows, maps), columns)


@reference(
    "vision.ops.psroi_pool",
    x=anything,
    terms=lambda args: math.prod(args.x.shape[2:]),
    **_POOLING,
    held_as_float32=float_attributes("spatial_scale"),
)
def psroi_pool(
    x: Tensor, boxes: Tensor, boxes_num: Tensor, output_size: int | tuple[int, int], spatial_scale: float = 1.0
) -> Tensor:
    bins = pair(output_size)
    _check_pooling(boxes, boxes_num, bins, spatial_scale)
    refuse_if(x.shape[1] % math.prod(bins) != 0, "the channels must be a multiple of the bins")
    whole = (boxes + 0.5).floor()
    start = whole[:, :2] * spatial_scale
    lengths = ((whole[:, 2:] + 1) * spatial_scale - start).clamp(min=0.1)

    def weights(axis: int) -> Tensor:
        edges = _edges(lengths[:, 1 - axis], bins[axis]) + start[:, 1 - axis, None]
        covered = _covered(edges, x.shape[2 + axis]).to(x.dtype)
        return covered / covered.sum(2, keepdim=True).clamp(min=1)

    return _by_image(_own_channels, x, boxes_num, weights(0), weights(1))[:, : x.shape[1] // math.prod(bins)]


def _offsets(draw: Draw, spec: TensorSpec) -> Tensor:
    """Never whole pixels, where interpolation has a kink."""
    return draw.uniform(spec, 0.02, 0.98) + draw.integers(spec, -2, 2)


@reference(
    "vision.ops.deform_conv2d",
    x=anything,
    offset=_offsets,
    weight=anything,
    mask=probabilities,
    terms=lambda args: 4 * math.prod(args.weight.shape[1:]),
    size=lambda args: numel(args.offset) * (4 * args.x.shape[1] // args.deformable_groups + 16),
    together=requiring(
        x=floats("N C H W"),
        offset=castable("N _ _ _"),
        weight=castable("M _ _ _"),
        bias=castable("M"),
        mask=castable("N _ _ _"),
    ),
)
def deform_conv2d(
    x: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: int | list[int] = 1,
    padding: int | list[int] = 0,
    dilation: int | list[int] = 1,
    deformable_groups: int = 1,
    groups: int = 1,
    mask: Tensor | None = None,
) -> Tensor:
    require_cast(x, offset, weight, bias, mask)
    batch, channels, height, width = x.shape
    refuse_if(groups < 1 or deformable_groups < 1, "the numbers of groups must be positive")
    refuse_if(weight.shape[1] * groups != channels, "weight does not fit the channels of x")
    refuse_if(channels % deformable_groups or len(weight) % groups, "the groups must divide the channels")
    refuse_if(
        min(*weight.shape[2:], *pair(stride), *pair(dilation)) < 1, "sizes, strides and dilations must be positive"
    )
    axes = zip(x.shape[2:], weight.shape[2:], pair(stride), pair(padding), pair(dilation), strict=True)
    down, across = (
        torch.arange(taps, device=x.device)[:, None] * gap
        + torch.arange(-pad, size + pad - gap * (taps - 1), step, device=x.device)
        for size, taps, step, pad, gap in axes
    )
    taps, plane = len(down) * len(across), (down.shape[1], across.shape[1])
    refuse_if(0 in plane, "the kernel must fit the padded input")
    refuse_if(offset.shape != (batch, 2 * deformable_groups * taps, *plane), "offset does not fit the output")
    refuse_if(mask is not None and mask.shape != (batch, deformable_groups * taps, *plane), "mask does not fit")
    moves = offset.to(torch.promote_types(x.dtype, torch.float32))
    moves = moves.reshape(batch, deformable_groups, len(down), len(across), 2, *plane)
    rows = (moves[:, :, :, :, 0] + down[:, None, :, None]).flatten(2).unsqueeze(2)
    columns = (moves[:, :, :, :, 1] + across[:, None]).flatten(2).unsqueeze(2)
    maps = F.pad(x, (1, 1, 1, 1)).flatten(2).unflatten(1, (deformable_groups, channels // deformable_groups))
    top, left = rows.detach().floor(), columns.detach().floor()

    def pixel(below: int, right: int) -> Tensor:
        row, column = (top.long() + below + 1).clamp(0, height + 1), (left.long() + right + 1).clamp(0, width + 1)
        return maps.gather(3, (row * (width + 2) + column).expand(-1, -1, maps.shape[2], -1))

    high, wide = (rows - top).to(x.dtype), (columns - left).to(x.dtype)
    sampled = pixel(0, 0).lerp(pixel(0, 1), wide).lerp(pixel(1, 0).lerp(pixel(1, 1), wide), high)
    if mask is not None:
        sampled = sampled * mask.reshape(rows.shape)
    kernels = weight.flatten(1).unflatten(0, (groups, len(weight) // groups))
    out = kernels @ sampled.reshape(batch, groups, kernels.shape[2], math.prod(plane))
    out = out.reshape(batch, len(weight), *plane)
    return out if bias is None else out + bias.view(-1, 1, 1)


def _shifts(times: int) -> Any:
    """So many channels for each tap of each group, at each place of the output."""

    def shape(c: arg.Choices) -> tuple[Any, ...]:
        taps = c.weight.shape[2:]
        windows = Windows.over(c.x, taps, c.stride, c.padding, None, c.dilation)
        return "N", times * c.deformable_groups * math.prod(taps), *windows.counts()

    return arg.tensor(shape)


def _spanned(c: arg.Choices) -> tuple[Any, ...]:
    """A map that the dilated kernel fits."""
    down, across = pair(c.dilation)
    return "N", "groups*deformable_groups*c", down * (c.h - 1) + c.i, across * (c.w - 1) + c.j


_POOLED = {"output_size": arg.either(arg.at_least(1, 4), ((1, 2), (3, 2))), "spatial_scale": (1.0, 0.5, 0.25, 0.3)}
describe("vision.ops.roi_align", "vision.ops.roi_pool", **_POOLED, sampling_ratio=(-1, 1, 2, 3))
describe(
    "vision.ops.psroi_pool",
    **_POOLED | {"output_size": arg.at_least(1, 3)},
    x="N output_size*output_size*C H W|N output_size*output_size*2*C H W",
)
describe(
    "vision.ops.deform_conv2d",
    x=arg.tensor(_spanned),
    offset=_shifts(2),
    weight="groups*deformable_groups*m deformable_groups*c h w|groups*m deformable_groups*c h w",
    bias=arg.tensor(lambda c: c.weight.shape[:1]),
    stride=arg.per_axis(2, arg.at_least(1, 2)),
    padding=arg.per_axis(2, arg.at_least(0, 2)),
    dilation=arg.per_axis(2, arg.at_least(1, 2)),
    deformable_groups=arg.at_least(1, 2),
    groups=arg.at_least(1, 2),
    mask=_shifts(1),
)
