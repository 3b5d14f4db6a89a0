"""Boxes relative to anchors: priors, their coding, and YOLO."""

from __future__ import annotations

import math

from apitest.catalog.kit import (
    Draw,
    F,
    Tensor,
    TensorSpec,
    arg,
    below,
    between,
    describe,
    float_attributes,
    numel,
    probabilities,
    reference,
    refuse_if,
    torch,
    waive,
)
from apitest.catalog.kit.rules import (
    floats,
    promoted,
    requiring,
    typed,
)
from apitest.catalog.vision.boxes import FORWARD_ONLY, check_boxes, corners, crowded, overlaps


def _listed(value: float | list[float] | None) -> list[float]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _cells(height: int, width: int, like: Tensor) -> Tensor:
    """The x and y of each cell of a grid, as [H, W, 2]."""
    down, across = (torch.arange(size, dtype=like.dtype, device=like.device) for size in (height, width))
    return torch.stack(torch.meshgrid(across, down, indexing="xy"), -1)


@reference(
    "vision.ops.prior_box",
    computes_in="float32",  # all that it computes with are attributes, which are float32
    terms=1,
    size=lambda a: 16 * math.prod(a.input.shape[2:]) * len(_listed(a.min_sizes)) * (len(_listed(a.aspect_ratios)) + 1),
    together=requiring(input=floats("_ _ _ _"), image=promoted("_ _ _ _")),
)
def prior_box(
    input: Tensor,
    image: Tensor,
    min_sizes: float | list[float],
    max_sizes: float | list[float] | None = None,
    aspect_ratios: float | list[float] = 1.0,
    variance: tuple[float, ...] = (0.1, 0.1, 0.2, 0.2),
    flip: bool = False,
    clip: bool = False,
    steps: tuple[float, ...] = (0.0, 0.0),
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
) -> tuple[Tensor, Tensor]:
    smallest, largest = _listed(min_sizes), _listed(max_sizes)
    refuse_if(len(largest) not in (0, len(smallest)), "there must be as many max_sizes as min_sizes")
    refuse_if(min(*smallest, *_listed(aspect_ratios), *variance) <= 0, "sizes, ratios and variances must be positive")
    refuse_if(
        any(small >= large for small, large in zip(smallest, largest, strict=False)),
        "a max_size must be over its min_size",
    )
    refuse_if(len(steps) != 2 or len(variance) != 4, "there must be two steps and four variances")
    refuse_if(min(steps) < 0, "a step must not be negative")
    refuse_if(
        0 in image.shape[2:] and 0 not in input.shape[2:], "the boxes are shares of the image, which must have a size"
    )
    ratios = [1.0]
    for ratio in _listed(aspect_ratios):
        if all(abs(ratio - known) >= 1e-6 for known in ratios):
            ratios += [ratio, 1 / ratio] if flip else [ratio]
    sizes = []
    for at, small in enumerate(smallest):
        shapes = [(small * ratio**0.5, small / ratio**0.5) for ratio in ratios]
        if largest:
            side = math.sqrt(small * largest[at])
            shapes.insert(1 if min_max_aspect_ratios_order else len(shapes), (side, side))
        sizes += shapes
    extent = input.new_tensor(image.shape[:1:-1])
    step = input.new_tensor(steps) if all(steps) else extent / input.new_tensor(input.shape[:1:-1])
    centres = (_cells(input.shape[2], input.shape[3], input) + offset) * step
    boxes = corners(centres[:, :, None], input.new_tensor(sizes)) / extent.repeat(2)
    return boxes.clamp(0, 1) if clip else boxes, input.new_tensor(variance).expand_as(boxes)


def _coded_boxes(draw: Draw, spec: TensorSpec) -> Tensor:
    return crowded(1 if draw.args.box_normalized else 30)(draw, spec)


def _targets(draw: Draw, spec: TensorSpec) -> Tensor:
    return _coded_boxes(draw, spec) if draw.args.code_type == "encode_center_size" else draw.uniform(spec, -1, 1)


@reference(
    "vision.ops.box_coder",
    prior_box=_coded_boxes,
    prior_box_var=between(0.1, 1),
    target_box=_targets,
    no_grad=FORWARD_ONLY,
    size=lambda a: 2 * numel(a.target_box) * (a.prior_box.shape[0] if a.code_type == "encode_center_size" else 1),
    together=requiring(prior_box=floats("M 4"), prior_box_var=floats("M 4"), target_box=floats("_ 4|_ _ 4")),
)
def box_coder(
    prior_box: Tensor,
    prior_box_var: Tensor | list[float] | None,
    target_box: Tensor,
    code_type: str = "encode_center_size",
    box_normalized: bool = True,
    axis: int = 0,
) -> Tensor:
    if not isinstance(prior_box_var, torch.Tensor):
        refuse_if(prior_box_var is not None and len(prior_box_var) != 4, "there must be four variances")
        # A list is an attribute, which Paddle holds as float32.
        shared = prior_box.new_tensor(prior_box_var or [1.0] * 4, dtype=torch.float32)
        prior_box_var = shared.to(prior_box.dtype).expand_as(prior_box)
    offset = int(not box_normalized)
    size = prior_box[:, 2:] - prior_box[:, :2] + offset
    centre = prior_box[:, :2] + size / 2
    if code_type == "encode_center_size":
        check_boxes(target_box)
        low, high = target_box[:, None].chunk(2, -1)
        # Convention: as in Paddle's kernel, the extra pixel moves a prior's centre but not a target's.
        moves = [((low + high) / 2 - centre) / size, ((high - low + offset) / size).abs().log()]
        return torch.cat(moves, -1) / prior_box_var
    refuse_if(code_type != "decode_center_size" or axis not in (0, 1), "code_type or axis is unknown")
    refuse_if(target_box.shape[2:] != (4,) or target_box.shape[1 - axis] != len(size), "target_box does not fit")
    # Convention: decoding undoes the encoding, as in SSD; the docstring's formulas for it are garbled.
    shift, stretch = (target_box * prior_box_var.unsqueeze(axis)).chunk(2, -1)
    boxes = corners(shift * size.unsqueeze(axis) + centre.unsqueeze(axis), stretch.exp() * size.unsqueeze(axis))
    boxes[..., 2:] -= offset
    return boxes


def _predictions(x: Tensor, anchors: int, classes: int) -> Tensor:
    """As [N, anchor, H, W, 5 + classes]."""
    refuse_if(classes < 1 or x.shape[1] != anchors * (5 + classes), "the channels do not fit anchors and class_num")
    return x.unflatten(1, (anchors, 5 + classes)).permute(0, 1, 3, 4, 2)


def _anchor_sizes(x: Tensor, anchors: list[int], downsample: int) -> Tensor:
    refuse_if(len(anchors) % 2 or min(*anchors, downsample) < 1, "anchors are pairs, positive like downsample_ratio")
    return x.new_tensor(anchors).view(-1, 2)


def _decoded(predictions: Tensor, anchors: Tensor, downsample: int, scale: float) -> Tensor:
    """The predicted boxes, as shares of the image."""
    height, width = predictions.shape[2:4]
    grid = predictions.new_tensor([width, height])
    centre = _cells(height, width, predictions) + predictions[..., :2].sigmoid() * scale - (scale - 1) / 2
    return corners(centre / grid, predictions[..., 2:4].exp() * anchors[:, None, None] / (grid * downsample))


@reference(
    "vision.ops.yolo_box",
    x=between(-5, 2.5),
    img_size=between(32, 640),
    held_as_float32=float_attributes("scale_x_y", "iou_aware_factor"),
    terms=1,
    no_grad=FORWARD_ONLY,
    together=requiring(x=floats("N C H W"), img_size=typed("N 2", "int32")),
)
def yolo_box(
    x: Tensor,
    img_size: Tensor,
    anchors: list[int],
    class_num: int,
    conf_thresh: float,
    downsample_ratio: int,
    clip_bbox: bool = True,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
) -> tuple[Tensor, Tensor]:
    refuse_if(math.isnan(conf_thresh), "a threshold must be a number")
    sizes = _anchor_sizes(x, anchors, downsample_ratio)
    predictions = _predictions(x[:, len(sizes) :] if iou_aware else x, len(sizes), class_num)
    confidence = predictions[..., 4:5].sigmoid()
    if iou_aware:
        refuse_if(not 0 <= iou_aware_factor <= 1, "iou_aware_factor is a share, from 0 to 1")
        confidence = confidence ** (1 - iou_aware_factor) * x[:, : len(sizes), ..., None].sigmoid() ** iou_aware_factor
    extent = img_size.flip(1).to(x.dtype)[:, None, None, None]
    low, high = (half * extent for half in _decoded(predictions, sizes, downsample_ratio, scale_x_y).chunk(2, -1))
    boxes = torch.cat([low.clamp(min=0), torch.minimum(high, extent - 1)] if clip_bbox else [low, high], -1)
    kept = confidence >= conf_thresh
    return (boxes * kept).flatten(1, 3), (predictions[..., 5:].sigmoid() * confidence * kept).flatten(1, 3)


def _masked_anchors(draw: Draw) -> dict[str, Tensor]:
    mask, known = draw.specs.anchor_mask, range(len(draw.specs.anchors) // 2)
    refuse_if(len({*mask} & {*known}) < len(mask), "anchor_mask must hold different indices of anchors")
    return {}


def _truths(draw: Draw, spec: TensorSpec) -> Tensor:
    """About the size of some anchor, and each in a cell of its own: two boxes cannot both own one prediction."""
    args, shape = draw.args, draw.specs.x.shape
    if 0 in shape[2:]:
        return draw.uniform(spec)
    (batch, count), (height, width) = spec.shape[:2], shape[2:]
    order = torch.arange(count, device=draw.device)
    cell = draw.permutation(height * width)[(order + draw.integers((batch, 1), 0, height * width)) % (height * width)]
    centre = torch.stack([cell % width, cell // width], -1) + draw.uniform((batch, count, 2), 0.05, 0.95)
    anchors = draw.tensor(args.anchors).view(-1, 2)
    likely = draw.tensor([*args.anchor_mask] * 3 + [*range(len(anchors))])
    size = anchors[likely[draw.integers((batch, count), 0, len(likely))]] * draw.uniform((batch, count, 2), 0.7, 1.4)
    boxes = torch.cat([centre / draw.tensor([width, height]), (size / (height * args.downsample_ratio)).tanh()], -1)
    # Boxes of no size pad a batch.
    return boxes * ((order < height * width) & (draw.chance((batch, count), 0.8) | (order == 0)))[..., None]


def _entropy(logits: Tensor, target: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, target, reduction="none")


@reference(
    "vision.ops.yolo_loss",
    x=between(-1.5, 1.5),
    gt_box=_truths,
    gt_label=below("class_num"),
    gt_score=probabilities,
    no_grad=waive("gt_box", "gt_score", because="the backward kernel takes the ground truth as constant"),
    size=lambda a: 6 * numel(a.x) // (5 + a.class_num) * a.gt_box.shape[1],
    together=requiring(
        _masked_anchors,
        x=floats("N C H H"),
        gt_box=floats("N B 4"),
        gt_label=typed("N B", "int32"),
        gt_score=floats("N B"),
    ),
)
def yolo_loss(
    x: Tensor,
    gt_box: Tensor,
    gt_label: Tensor,
    anchors: list[int],
    anchor_mask: list[int],
    class_num: int,
    ignore_thresh: float,
    downsample_ratio: int,
    gt_score: Tensor | None = None,
    use_label_smooth: bool = True,
    name: str | None = None,
    scale_x_y: float = 1.0,
) -> Tensor:
    predictions = _predictions(x, len(anchor_mask), class_num)
    refuse_if(((gt_box < 0) | (gt_box > 1)).any() and x.shape[2], "the true boxes are shares of the image, from 0 to 1")
    refuse_if(math.isnan(ignore_thresh), "a threshold must be a number")
    grid = x.shape[2]
    sizes, used = _anchor_sizes(x, anchors, downsample_ratio), torch.tensor(anchor_mask, device=x.device)
    boxes = _decoded(predictions.detach(), sizes[used], downsample_ratio, scale_x_y).flatten(1, 3)
    ignored = (overlaps(boxes, corners(*gt_box.chunk(2, -1))) > ignore_thresh).any(2).view(predictions.shape[:4])

    sizes = sizes / (grid * downsample_ratio)
    origin = x.new_zeros(2)
    best = overlaps(corners(origin, gt_box[..., 2:]), corners(origin, sizes)).argmax(2)
    image, box, anchor = ((best[..., None] == used) & (gt_box[..., 2:] > 0).all(2, keepdim=True)).nonzero().unbind(1)
    centre, size = gt_box[image, box].chunk(2, -1)
    cell = (centre * grid).long()
    owners = (image, anchor, cell[:, 1], cell[:, 0])
    owner = predictions[owners]
    place = _entropy(owner[:, :2], centre * grid - cell) + (owner[:, 2:4] - (size / sizes[used[anchor]]).log()).abs()
    classes = F.one_hot(gt_label[image, box].long(), class_num).to(x.dtype)
    if use_label_smooth:
        # Convention: at most 1/40, as in GluonCV's YOLOv3; the docstring's 1/class_num would erase two classes.
        classes = classes + (1 - 2 * classes) / max(class_num, 40)
    matched = place.sum(1) * (2 - size.prod(1)) + F.softplus(-owner[:, 4]) + _entropy(owner[:, 5:], classes).sum(1)
    ignored[owners] = True
    background = (F.softplus(predictions[..., 4]) * ~ignored).sum((1, 2, 3))
    return background.index_add(0, image, matched if gt_score is None else matched * gt_score[image, box])


_ANCHORS = ([10, 13, 16, 30], [12, 14, 18, 33, 35, 25])
describe(
    "vision.ops.prior_box",
    input="n c H W",
    image="n 3 8*H 8*W",
    min_sizes=([4.0], [6.0, 11.0]),
    max_sizes=lambda c: [size * 1.5 for size in c.min_sizes],
    aspect_ratios=([1.0], [2.0], [1.0, 2.0, 3.0], [0.5, 2.0]),
    steps=([0.0, 0.0], [8.0, 6.0]),
)
_VARIANCES = arg.either("M 4", (None, [0.1, 0.1, 0.2, 0.2]))
describe("vision.ops.box_coder", prior_box_var=_VARIANCES, target_box="N 4", axis=arg.never)
describe(
    "vision.ops.box_coder",
    prior_box_var=_VARIANCES,
    target_box=arg.tensor(lambda a: "M N 4" if a.axis else "N M 4"),
    code_type=arg.exactly("decode_center_size"),
    axis=(0, 1),
)
_YOLO = {
    "anchors": _ANCHORS,
    "class_num": arg.at_least(1, 5),
    "downsample_ratio": (8, 16, 32),
    "scale_x_y": (1.0, 1.1, 1.2),
}
describe(
    "vision.ops.yolo_box",
    x=arg.tensor(lambda a: ("N", len(a.anchors) // 2 * (5 + a.class_num + a.iou_aware), "H", "W")),
    conf_thresh=arg.proper_fraction,
    **_YOLO,
)
describe(
    "vision.ops.yolo_loss",
    x=arg.tensor(lambda a: ("N", len(a.anchor_mask) * (5 + a.class_num), "H", "H")),
    anchor_mask=([0], [1], [0, 1]),
    ignore_thresh=arg.proper_fraction,
    **_YOLO,
)
