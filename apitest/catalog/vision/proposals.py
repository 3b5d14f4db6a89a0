"""Operators that choose among boxes. Their inputs are kept clear of ties and thresholds, where rounding decides."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from inspect import signature
from typing import Any

from apitest.catalog.kit import (
    Domain,
    Draw,
    Tensor,
    TensorSpec,
    Unjudged,
    arg,
    between,
    describe,
    dtype_named,
    float_attributes,
    numel,
    reference,
    refuse_if,
    torch,
)
from apitest.catalog.kit.rules import (
    floats,
    integers,
    promoted,
    requiring,
)
from apitest.catalog.vision.boxes import FORWARD_ONLY, check_boxes, corners, crowded, overlaps, shares_of

_BLOCK = 256
_DRAWS = 8
# What one ulp in a coordinate can do to the overlap of two small boxes.
_ULPS = 64


def _decide(values: Tensor, threshold: Tensor | float, ulps: int = _ULPS) -> Tensor:
    """Whether the values are over the threshold, if rounding has no say in that."""
    if ((values - threshold).abs() < ulps * torch.finfo(values.dtype).eps * threshold).any():
        raise Unjudged("a box lies so near a threshold that rounding decides whether it is kept")
    return values > threshold


def _decisive(parameter: str, domain: Domain, operator: Callable[..., Any]) -> Domain:
    """Draws again while the operator meets a close call."""

    def redrawn(draw: Draw, spec: TensorSpec) -> Tensor:
        others = {name: getattr(draw.args, name) for name in signature(operator).parameters if name != parameter}
        for _ in range(_DRAWS):
            values = domain(draw, spec).to(dtype_named(spec.dtype)).reshape(spec.shape)
            # An invalid call is refused again when the reference is run.
            with contextlib.suppress(Unjudged):
                with contextlib.suppress(RuntimeError, IndexError):
                    operator(**others, **{parameter: values})
                break
        return values

    return redrawn


def _scores(draw: Draw, spec: TensorSpec) -> Tensor:
    return (draw.permutation(spec.numel) + draw.uniform((spec.numel,), 0.25, 0.75)) / max(spec.numel, 1)


def _survivors(boxes: Tensor, threshold: float, most: int, offset: int = 0, eta: float = 1.0) -> Tensor:
    """Greedy suppression: the first `most` boxes that overlap no earlier survivor by more than the threshold."""
    kept, start = torch.zeros(0, dtype=torch.int64, device=boxes.device), 0
    while start < len(boxes) and len(kept) < most:
        adapting = eta < 1 and threshold > 0.5
        block = boxes[start : start + (1 if adapting else _BLOCK)]
        earlier = overlaps(boxes[kept], block, offset).amax(0) if len(kept) else block.new_zeros(len(block))
        within = overlaps(block, block, offset).triu_(1)
        alive = earlier <= threshold
        # Each round settles at least one more box, and usually nearly all.
        while True:
            worst = torch.maximum(earlier, (within * alive[:, None]).amax(0))
            alive, before = worst <= threshold, alive
            if torch.equal(alive, before):
                break
        kept = torch.cat([kept, (~_decide(worst, threshold)).nonzero()[:, 0] + start])
        start += len(block)
        if adapting and alive.any():
            threshold *= eta
    return kept[:most]


def _categories(draw: Draw, spec: TensorSpec) -> Tensor:
    known = draw.tensor(draw.args.categories or [0])
    return known[draw.integers(spec, 0, len(known))]


def nms(
    boxes: Tensor,
    iou_threshold: float = 0.3,
    scores: Tensor | None = None,
    category_idxs: Tensor | None = None,
    categories: list[int] | None = None,
    top_k: int | None = None,
) -> Tensor:
    refuse_if(top_k is not None and not 0 <= top_k <= len(boxes), "top_k must be from 0 to the number of boxes")
    refuse_if(not 0 <= iou_threshold <= 1, "an overlap lies between 0 and 1")
    if scores is None:
        return _survivors(boxes, iou_threshold, len(boxes))[:top_k]
    refuse_if(category_idxs is not None and not categories, "category_idxs needs categories")
    refuse_if(categories and len({*categories}) < len(categories), "the categories must be unique")
    order = scores.argsort(descending=True)
    groups = [order] if category_idxs is None else [order[category_idxs[order] == each] for each in categories or ()]
    kept = torch.cat([group[_survivors(boxes[group], iou_threshold, len(group))] for group in groups])
    return kept[scores[kept].argsort(descending=True)][:top_k]


reference(
    "vision.ops.nms",
    together=requiring(boxes=floats("N 4"), scores=promoted("N"), category_idxs=integers("N")),
    boxes=_decisive("boxes", crowded(100), nms),
    scores=_scores,
    category_idxs=_categories,
)(nms)


def _anchors(draw: Draw, spec: TensorSpec) -> Tensor:
    """Centred within the smallest image. Some are under a pixel, for `min_size` to decide on."""
    halves, each = (*spec.shape[:-1], 2), (*spec.shape[:-1], 1)
    sizes = 3 + 80 * draw.uniform(halves).sqrt() * draw.uniform(each)
    return corners(draw.uniform(halves, 4, 96), sizes.where(draw.chance(each, 0.9), draw.uniform(halves, 0.3, 0.9)))


def generate_proposals(
    scores: Tensor,
    bbox_deltas: Tensor,
    img_size: Tensor,
    anchors: Tensor,
    variances: Tensor,
    pre_nms_top_n: int = 6000,
    post_nms_top_n: int = 1000,
    nms_thresh: float = 0.5,
    min_size: float = 0.1,
    eta: float = 1.0,
    pixel_offset: bool = False,
    return_rois_num: bool = False,
) -> tuple[Tensor, Tensor, Tensor | None]:
    refuse_if(nms_thresh < 0, "an overlap is not negative")
    batch, kinds, height, width = scores.shape
    total, offset = kinds * height * width, int(pixel_offset)
    refuse_if(bbox_deltas.shape != (batch, 4 * kinds, height, width), "bbox_deltas does not fit scores")
    refuse_if(anchors.numel() != 4 * total or variances.numel() != 4 * total, "the anchors do not fit scores")
    anchors, variances = anchors.reshape(total, 4), variances.reshape(total, 4)
    rois, chances = [anchors[:0]], [scores.new_zeros(0)]
    for score, delta, image in zip(scores, bbox_deltas, img_size.to(scores.dtype), strict=True):
        best, order = score.permute(1, 2, 0).flatten().topk(pre_nms_top_n if 0 < pre_nms_top_n < total else total)
        low, moves = anchors[order, :2], delta.permute(1, 2, 0).reshape(total, 4)[order] * variances[order]
        size = anchors[order, 2:] - low + offset
        boxes = corners(moves[:, :2] * size + (low + size / 2), moves[:, 2:].exp() * size)
        boxes[:, 2:] -= offset
        boxes = torch.minimum(boxes, image[[1, 0, 1, 0]] - offset).clamp_(min=0)
        large = _decide(boxes[:, 2:] - boxes[:, :2] + offset, min_size).all(1)
        if nms_thresh <= 0 or not large.any():
            raise Unjudged("the result without suppression, or without any proposal, is not documented")
        boxes, best = boxes[large], best[large]
        kept = _survivors(boxes, nms_thresh, post_nms_top_n if post_nms_top_n > 0 else total, offset, eta)
        rois.append(boxes[kept])
        chances.append(best[kept])
    return torch.cat(rois), torch.cat(chances)[:, None], _lengths(rois[1:], scores) if return_rois_num else None


reference(
    "vision.ops.generate_proposals",
    together=requiring(
        scores=floats("N A H W"),
        bbox_deltas=floats("N _ H W"),
        img_size=floats("N 2|N 3"),
        anchors=floats("*S 4"),
        variances=floats("*S 4"),
    ),
    scores=_scores,
    bbox_deltas=_decisive("bbox_deltas", between(-0.25, 0.25), generate_proposals),
    img_size=between(100, 130),
    anchors=_anchors,
    variances=between(0.2, 1.2),
    overruns=lambda a: not all(map(numel, (a.scores, a.bbox_deltas, a.img_size, a.anchors, a.variances))),
    no_grad=FORWARD_ONLY,
)(generate_proposals)


def _lengths(parts: list[Tensor], like: Tensor) -> Tensor:
    return like.new_tensor([len(part) for part in parts], dtype=torch.int32)


def matrix_nms(
    bboxes: Tensor,
    scores: Tensor,
    score_threshold: float,
    post_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    use_gaussian: bool = False,
    gaussian_sigma: float = 2.0,
    background_label: int = 0,
    normalized: bool = True,
    return_index: bool = False,
    return_rois_num: bool = True,
) -> tuple[Tensor, Tensor | None, Tensor | None]:
    count = scores.shape[2]
    labels = torch.arange(scores.shape[1], device=scores.device)[:, None]
    found, places = [scores.new_zeros(0, 6)], [labels[:0]]
    for image, (boxes, score) in enumerate(zip(bboxes, scores, strict=True)):
        best, order = score.topk(_candidates(count, nms_top_k))
        wanted = (best > score_threshold) & (labels != background_label)
        if wanted.any():
            iou = overlaps(boxes[order], boxes[order], int(not normalized)).triu_(1)
            own = iou.amax(1).unsqueeze(2)
            # Convention: sigma multiplies, as in the code of SOLOv2; the docstring gives no formula.
            decay = ((own**2 - iou**2) * gaussian_sigma).exp() if use_gaussian else (1 - iou) / (1 - own)
            best = best * decay.amin(1)
        label, index, best = labels.expand_as(order)[wanted], order[wanted], best[wanted]
        ranked = best.argsort(descending=True)[: int(_decide(best, post_threshold).sum())]
        contested = best[ranked[: _candidates(len(ranked), keep_top_k) + 1]]
        _decide(contested[:-1], contested[1:], ulps=8)
        ranked = ranked[: _candidates(len(ranked), keep_top_k)]
        found.append(torch.cat([label[ranked, None], best[ranked, None], boxes[index[ranked]]], 1))
        places.append(index[ranked, None] + image * count)
    counts = _lengths(found[1:], scores) if return_rois_num else None
    # Convention: always three results with the index last, as the source annotates; the docstring puts it second.
    return torch.cat(found), counts, torch.cat(places).int() if return_index else None


reference(
    "vision.ops.matrix_nms",
    together=requiring(bboxes=floats("N M 4"), scores=floats("N C M")),
    bboxes=lambda draw, spec: crowded(1 if draw.args.normalized else 30)(draw, spec),
    scores=_decisive("scores", _scores, matrix_nms),
    held_as_float32=float_attributes("gaussian_sigma"),
    no_grad=FORWARD_ONLY,
    size=lambda args: 8 * args.scores.shape[1] * _candidates(args.scores.shape[2], args.nms_top_k) ** 2,
)(matrix_nms)


def _candidates(count: int, top_k: int) -> int:
    return min(count, top_k) if top_k > -1 else count


def _of_every_level(draw: Draw, spec: TensorSpec) -> Tensor:
    args, column = draw.args, (spec.shape[0], 1)
    level = draw.integers(column, args.min_level - 1, args.max_level + 2) + draw.uniform(column, 0.001, 0.999)
    side, stretch = args.refer_scale * 2 ** (level - args.refer_level), draw.uniform(column, 0.6, 1.6)
    low = side * draw.uniform((spec.shape[0], 2), 0, 3)
    return torch.cat([low, low + torch.cat([side * stretch, side / stretch], 1) - int(args.pixel_offset)], 1)


@reference(
    "vision.ops.distribute_fpn_proposals",
    fpn_rois=_of_every_level,
    rois_num=shares_of("fpn_rois"),
    exact=True,
    no_grad=FORWARD_ONLY,
    scratch=24,
    together=requiring(fpn_rois=floats("_ 4"), rois_num=integers("_")),
)
def distribute_fpn_proposals(
    fpn_rois: Tensor,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool = False,
    rois_num: Tensor | None = None,
) -> tuple[list[Tensor], Tensor, list[Tensor] | None]:
    check_boxes(fpn_rois, rois_num)
    # Convention: a pyramid has two levels or more, counted from 1, as Paddle's source asserts.
    refuse_if(not 0 < min_level < max_level, "the levels must be positive and rise")
    refuse_if(refer_scale < 1, "refer_scale must be positive")
    images = fpn_rois.new_tensor([len(fpn_rois)], dtype=torch.int64) if rois_num is None else rois_num.long()
    scale = (fpn_rois[:, 2:] - fpn_rois[:, :2] + int(pixel_offset)).clamp(min=0).prod(1).sqrt()
    # Convention: the logarithm has the base 2, as in the FPN paper; the docstring names none.
    level = ((scale / refer_scale).log2() + refer_level).floor().clamp(min_level, max_level).long() - min_level
    grid = (max_level - min_level + 1, len(images))
    cell = level * grid[1] + torch.repeat_interleave(images)
    counts, order = cell.bincount(minlength=math.prod(grid)).view(grid), cell.argsort(stable=True)
    levels = list(fpn_rois[order].split(counts.sum(1).tolist()))
    return levels, order.argsort().int()[:, None], None if rois_num is None else list(counts.int())


_SCORED = {"iou_threshold": arg.fraction, "scores": arg.always("N"), "top_k": arg.within(1, lambda c: c.N)}
describe(
    "vision.ops.nms",
    iou_threshold=arg.fraction,
    **dict.fromkeys(("scores", "category_idxs", "categories", "top_k"), arg.never),
)
describe("vision.ops.nms", **_SCORED, category_idxs=arg.never, categories=arg.never)
describe(
    "vision.ops.nms",
    **_SCORED,
    category_idxs=arg.always(arg.typed("N", "int64")),
    categories=arg.always(([0, 1], [0, 1, 2, 3])),
)
describe(
    "vision.ops.generate_proposals",
    bbox_deltas="N 4*A H W",
    img_size="N 2",
    anchors="H W A 4",
    variances="H W A 4",
    pre_nms_top_n=(3, 20, 6000),
    post_nms_top_n=(1, 5, 1000),
    min_size=(0.1, 1.0, 12.0),
    nms_thresh=(0.3, 0.5, 0.8),
    eta=(1.0, 0.9),
    return_rois_num=arg.always((True, True, True, False)),
)
describe(
    "vision.ops.matrix_nms",
    score_threshold=(0.0, 0.2, 0.5),
    post_threshold=(0.0, 0.15),
    nms_top_k=(-1, 2, 25),
    keep_top_k=(-1, 3, 30),
    background_label=(-1, 0, 1),
)
describe(
    "vision.ops.distribute_fpn_proposals",
    fpn_rois="R 4",
    min_level=(2, 3),
    max_level=(5, 6),
    refer_level=(4,),
    refer_scale=(112, 224),
    rois_num=arg.always(arg.either(arg.typed("n", "int32"), arg.typed("n", "int32"), (None,))),
)
