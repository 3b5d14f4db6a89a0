"""What the detection operators share: boxes as [x1, y1, x2, y2], their overlaps, and their counts per image."""

from __future__ import annotations

from collections.abc import Sequence

from apitest.catalog.kit import Domain, Draw, Tensor, TensorSpec, refuse_if, torch, waive

FORWARD_ONLY = waive(because="it decodes or chooses boxes outside the trained part, and has no backward kernel")


def pair(value: int | Sequence[int]) -> tuple[int, int]:
    first, second = (value, value) if isinstance(value, int) else value
    return first, second


def corners(centre: Tensor, size: Tensor) -> Tensor:
    return torch.cat([centre - size / 2, centre + size / 2], -1)


def overlaps(first: Tensor, second: Tensor, offset: int = 0) -> Tensor:
    """The intersection over union of each first box with each second one. `offset` is 1 for whole pixels."""
    a, b = first.unsqueeze(-2).unbind(-1), second.unsqueeze(-3).unbind(-1)

    def side(axis: int) -> Tensor:
        length = torch.minimum(a[axis + 2], b[axis + 2]) - torch.maximum(a[axis], b[axis])
        return length.add_(offset).masked_fill_(length < offset, 0) if offset else length.clamp_(min=0)

    shared = side(0) * side(1)
    areas = [(x2 - x1 + offset) * (y2 - y1 + offset) for x1, y1, x2, y2 in (a, b)]
    return shared / (areas[0] + areas[1] - shared)


def crowded(extent: float) -> Domain:
    """Boxes within `extent` that overlap much, little or not at all."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        refuse_if(spec.shape[-1:] != (4,), "a box has four coordinates")
        halves = (*spec.shape[:-1], 2)
        return corners(draw.uniform(halves, 0.25, 0.75), draw.uniform(halves, 0.1, 0.5)) * extent

    return domain


def shares_of(parameter: str) -> Domain:
    """Uneven counts, some of them 0, that add up to the length of `parameter`."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        whole = getattr(draw.specs, parameter)
        total = (whole[draw.position] if isinstance(whole, list | tuple) else whole).shape[0]
        cuts = draw.integers((max(spec.numel - 1, 0),), 0, total + 1).sort().values
        return cuts.diff(prepend=cuts.new_zeros(1), append=cuts.new_full((1,), total))[: spec.numel]

    return domain


def check_boxes(boxes: Tensor, counts: Tensor | None = None) -> None:
    refuse_if(boxes.ndim != 2 or boxes.shape[1] != 4, "the boxes must have the shape [count, 4]")
    refuse_if(counts is not None and (counts < 0).any(), "a count must not be negative")
    refuse_if(counts is not None and int(counts.sum()) != len(boxes), "the counts must add up to the boxes")
