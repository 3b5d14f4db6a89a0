"""Losses over classes."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any

from apitest.catalog.kit import (
    Args,
    Domain,
    Draw,
    F,
    Tensor,
    TensorSpec,
    Unjudged,
    admits,
    anything,
    arg,
    below,
    between,
    describe,
    distributions,
    float_attributes,
    indices,
    normal,
    numel,
    one_of,
    probabilities,
    reference,
    refuse_if,
    torch,
    waive,
)
from apitest.catalog.kit.rules import (
    FLOATS,
    INTEGERS,
    WIDE,
    Together,
    floats,
    integers,
    promoted,
    require_cast,
    requiring,
    typed,
)
from apitest.catalog.nn.losses import ONLY_SCORES, WEIGHTS, reduced


def _ignoring(draw: Draw, labels: Tensor) -> Tensor:
    """Some labels become `ignore_index`; the first stays, so that a mean has something to divide by."""
    ignored = draw.chance(labels.shape, 0.2)
    ignored.view(-1)[:1] = False
    return labels.masked_fill_(ignored, draw.args.ignore_index)


def _is_soft(scores: Any, label: Any, soft_label: bool, smoothing: float = 0) -> bool:
    return soft_label if not smoothing else tuple(label.shape) == tuple(scores.shape)


def _labels(of: str) -> Domain:
    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        specs = draw.specs
        smoothing = getattr(specs, "label_smoothing", 0)
        if not _is_soft(getattr(specs, of), spec, specs.soft_label, smoothing):
            labels = indices(into=of, along="axis")(draw, spec)
            # For cross_entropy, a negative ignore_index is documented to mean that nothing is ignored.
            plain = smoothing or (of == "input" and specs.ignore_index < 0)
            return labels if plain else _ignoring(draw, labels)
        chances = distributions("axis")(draw, spec)
        return chances if "float" in spec.dtype or not spec.numel else chances == chances.amax(specs.axis, True)

    return domain


def _rows(of: str) -> Together:
    """Hard labels are one number for each row, and soft ones are like the scores."""

    def check(draw: Draw) -> dict[str, Any]:
        specs = draw.specs
        scores, label = getattr(specs, of), specs.label
        shape = list(scores.shape)
        refuse_if(not -len(shape) <= specs.axis < len(shape), "the axis is out of range")
        smoothing = getattr(specs, "label_smoothing", 0)
        if _is_soft(scores, label, specs.soft_label, smoothing):
            refuse_if(label.shape != scores.shape, "soft labels must have the shape of the scores")
            return {}
        shape[specs.axis] = 1
        kept = tuple(shape)
        del shape[specs.axis]
        refuse_if(label.shape not in (kept, tuple(shape)), "there must be one label for each row")
        return {}

    return requiring(check, **{of: floats()}, label=typed("*", *INTEGERS, *FLOATS), weight=promoted("_"))


def _scores(draw: Draw, spec: TensorSpec) -> Tensor:
    return draw.anything(spec) if draw.args.use_softmax else distributions("axis")(draw, spec)


def _picked(logs: Tensor, label: Tensor, axis: int, ignore_index: int) -> tuple[Tensor, Tensor, Tensor]:
    """The loss of hard labels, which keeps `axis`; their classes; and which of them count."""
    label = label.long() if label.ndim == logs.ndim else label.long().unsqueeze(axis)
    counted = label != ignore_index
    classes = label * counted
    return torch.where(counted, -logs.gather(axis, classes), 0), classes, counted


def _expected(logs: Tensor, label: Tensor, axis: int) -> Tensor:
    return -(label * logs).sum(axis, keepdim=True)


def _class_terms(scores: Tensor, axis: int, reduction: str | None) -> int:
    return scores.shape[axis] + (numel(scores) // max(scores.shape[axis], 1) if reduction in ("mean", "sum") else 0)


@reference(
    "nn.functional.cross_entropy",
    input=_scores,
    label=_labels("input"),
    weight=WEIGHTS,
    no_grad=waive("label", when=lambda a: a.weight is None, because=ONLY_SCORES),
    terms=lambda a: _class_terms(a.input, a.axis, a.reduction),
    held_as_float32=float_attributes("label_smoothing"),
    together=_rows("input"),
)
def cross_entropy(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    soft_label: bool = False,
    axis: int = -1,
    use_softmax: bool = True,
    label_smoothing: float = 0.0,
) -> Tensor:
    refuse_if(soft_label and ignore_index > 0, "soft labels cannot be ignored")
    refuse_if(not 0 <= label_smoothing <= 1, "label_smoothing must lie between 0 and 1")
    count = input.size(axis)
    refuse_if(not count and math.prod(input.movedim(axis, 0).shape[1:]) > 0, "a row must have a class")
    refuse_if(weight is not None and weight.shape != (count,), "there must be one weight for each class")
    logs = input.log_softmax(axis) if use_softmax else input.log()
    if _is_soft(input, label, soft_label, label_smoothing):
        require_cast(input, None if label_smoothing else label)
        chances = label.to(input.dtype) * (1 - label_smoothing) + label_smoothing / max(count, 1)
        loss = _expected(logs, chances, axis)
        shares = torch.ones_like(loss) if weight is None else (chances.movedim(axis, -1) @ weight).view(loss.shape)
    else:
        loss, classes, counted = _picked(logs, label, axis, ignore_index)
        shares = counted.to(loss.dtype) if weight is None else weight[classes] * counted
        if label_smoothing:  # as in soft labels, a row's weight is the mean over its smoothed label
            loss = loss.lerp(-logs.mean(axis, keepdim=True), label_smoothing)
            shares = shares if weight is None else shares.lerp(weight.mean(), label_smoothing) * counted
    loss = loss * shares
    if reduction == "mean":
        # Convention: ignored rows are left out of the divisor, as in Torch; the docstring's formula divides by N.
        # In half precision, the sums would overflow where their ratio does not.
        wide = torch.promote_types(loss.dtype, torch.float32)
        total = shares.sum(dtype=wide)
        return (loss.sum(dtype=wide) / (total + (total == 0) * bool(input.numel()))).to(loss.dtype)
    return reduced(loss.squeeze(axis) if label.ndim < input.ndim and not soft_label else loss, reduction)


@reference(
    "nn.functional.softmax_with_cross_entropy",
    label=_labels("logits"),
    no_grad=waive("label", because=ONLY_SCORES),
    terms=lambda a: a.logits.shape[a.axis],
    takes_extremes=True,
    together=_rows("logits"),
)
def softmax_with_cross_entropy(
    logits: Tensor,
    label: Tensor,
    soft_label: bool = False,
    ignore_index: int = -100,
    numeric_stable_mode: bool = True,
    return_softmax: bool = False,
    axis: int = -1,
) -> Tensor | tuple[Tensor, Tensor]:
    refuse_if(label.ndim != logits.ndim, "label must have as many dimensions as logits")
    refuse_if(not logits.shape[axis] and label.numel(), "a row must have a class")
    require_cast(logits, label if soft_label else None)
    logs = logits.log_softmax(axis)
    loss = _expected(logs, label, axis) if soft_label else _picked(logs, label, axis, ignore_index)[0]
    return (loss, logs.exp()) if return_softmax else loss


def _nll_labels(draw: Draw, spec: TensorSpec) -> Tensor:
    """The second label is always ignored, so that even a short batch has such a one."""
    labels = _ignoring(draw, indices(into="input", along=1)(draw, spec))
    labels.view(-1)[1:2] = draw.args.ignore_index
    return labels


@reference(
    "nn.functional.nll_loss",
    label=_nll_labels,
    weight=WEIGHTS,
    no_grad=waive("weight", because=ONLY_SCORES),
    terms=lambda a: 1 if a.reduction == "none" else numel(a.label),
    overruns=lambda a: a.reduction != "none",
    together=requiring(input=floats("N C *S"), label=typed("N *S", "int64"), weight=floats("C")),
)
def nll_loss(
    input: Tensor, label: Tensor, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean"
) -> Tensor:
    refuse_if(not input.shape[1], "there must be a class")
    loss = F.nll_loss(input, label, weight, ignore_index=ignore_index, reduction=reduction)
    if reduction == "mean" and (label == ignore_index).all():
        raise Unjudged("no label counts, and the mean of none may be 0 or NaN")
    return loss


@reference(
    "nn.functional.margin_cross_entropy",
    gpu_only=True,
    logits=between(-0.95, 0.95),
    label=indices(into="logits", along=-1),
    # A rounding of a cosine is `scale` times as large in the exponent.
    terms=lambda a: _class_terms(a.logits, -1, a.reduction) + a.scale,
    held_as_float32=float_attributes("margin1", "margin2", "margin3", "scale"),
    together=requiring(logits=floats("N C"), label=integers("N|N 1")),
)
def margin_cross_entropy(
    logits: Tensor,
    label: Tensor,
    margin1: float = 1.0,
    margin2: float = 0.5,
    margin3: float = 0.0,
    scale: float = 64.0,
    group: bool | None = None,
    return_softmax: bool = False,
    reduction: str | None = "mean",
) -> Tensor | tuple[Tensor, Tensor]:
    refuse_if(not logits.shape[1], "there must be a class")
    wide, label = logits.to(torch.promote_types(logits.dtype, torch.float32)), label.long().reshape(len(logits), 1)
    target = (margin1 * wide.gather(1, label).acos() + margin2).cos() - margin3
    logs = (scale * wide.scatter(1, label, target)).log_softmax(1)
    loss = reduced(-logs.gather(1, label), reduction).to(logits.dtype)
    return (loss, logs.detach().exp().to(logits.dtype)) if return_softmax else loss


@reference(
    "nn.functional.dice_loss",
    input=probabilities,
    label=indices(into="input", along=-1),
    together=requiring(input=typed("N *S C", *WIDE), label=integers("N *S 1")),
)
def dice_loss(input: Tensor, label: Tensor, epsilon: float = 1e-5) -> Tensor:
    refuse_if(not input.shape[-1], "there must be a class")
    shared = input.gather(-1, label.long()).flatten(1).sum(1)
    return (1 - (2 * shared + epsilon) / (input.flatten(1).sum(1) + math.prod(label.shape[1:]) + epsilon)).mean()


@reference(
    "nn.functional.multi_margin_loss",
    input=anything,
    label=indices(into="input", along=1),
    weight=WEIGHTS,
    # The label's score is in the hinge of every other class.
    gradient_terms=lambda a: a.input.shape[1],
    together=requiring(input=floats("N C"), label=integers("N"), weight=promoted("C")),
)
def multi_margin_loss(
    input: Tensor, label: Tensor, p: int = 1, margin: float = 1.0, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    refuse_if(p < 1 or not input.shape[1], "p must be positive, and there must be a class")
    label = label.long()[:, None]
    hinges = (margin - input.gather(1, label) + input).relu().scatter(1, label, 0)
    # Convention: the weight rescales the loss, as in Torch; the docstring's formula has it inside the power.
    return reduced((hinges**p if weight is None else hinges**p * weight[label]).mean(1), reduction)


def _lists_classes(draw: Draw, values: Tensor) -> bool:
    rows = values.reshape(draw.specs.label.shape)
    listed = rows.where((rows >= 0).cumprod(-1).bool(), -1).sort().values
    repeated = (listed.diff() == 0) & (listed[..., 1:] >= 0)
    return bool(((rows >= -1) & (rows < rows.shape[-1])).all() and not repeated.any())


@admits(_lists_classes)
def _label_lists(draw: Draw, spec: TensorSpec) -> Tensor:
    """Different classes, ended by a -1 after which anything may stand."""
    classes = draw.uniform(spec.shape).argsort(-1)
    ends = draw.integers((*spec.shape[:-1], 1), 0, spec.shape[-1] + 1)
    return classes.masked_fill_(torch.arange(spec.shape[-1], device=draw.device) == ends, -1)


@reference(
    "nn.functional.multi_label_margin_loss",
    label=_label_lists,
    size=lambda a: numel(a.input) * a.input.shape[1],
    together=requiring(input=floats("N C"), label=integers("N C")),
)
def multi_label_margin_loss(input: Tensor, label: Tensor, reduction: str = "mean") -> Tensor:
    refuse_if(not input.shape[1], "there must be a class")
    if not input.isfinite().all():
        raise Unjudged("Torch's hinge takes NaN for 0, so it is no reference here")
    return reduced(F.multilabel_margin_loss(input, label.long(), reduction="none"), reduction)


def _unit_scores(draw: Draw, spec: TensorSpec) -> Tensor:
    """Weights that keep the scores of inputs of unit size near that size."""
    return draw.normal(spec, std=max(draw.specs.input.shape[-1], 1) ** -0.5)


def _path_length(a: Args) -> int:
    return a.num_classes.bit_length() if a.path_table is None or a.path_code is None else a.path_table.shape[-1]


@reference(
    "nn.functional.hsigmoid_loss",
    input=normal(),
    overruns=True,
    label=below("num_classes"),
    weight=_unit_scores,
    path_table=indices(into="weight"),
    path_code=one_of(0, 1),
    terms=lambda a: a.input.shape[-1] * _path_length(a),
    size=lambda a: numel(a.input) * _path_length(a),
    together=requiring(
        input=floats("N D"),
        label=typed("N 1|N", "int64"),
        weight=floats("K D"),
        bias=floats("K 1|K"),
        path_table=typed("N L", "int64"),
        path_code=typed("N L", "int64"),
    ),
)
def hsigmoid_loss(
    input: Tensor,
    label: Tensor,
    num_classes: int,
    weight: Tensor,
    bias: Tensor | None = None,
    path_table: Tensor | None = None,
    path_code: Tensor | None = None,
    is_sparse: bool = False,
) -> Tensor:
    refuse_if(num_classes < 2, "there must be two classes or more")
    if path_table is None or path_code is None:
        refuse_if(len(weight) < num_classes - 1, "weight must have a row for each inner node")
        refuse_if(((label < 0) | (label >= num_classes)).any(), "a label must be a class")
        # The complete tree as a heap: the parent of node n is n // 2, and class c is the leaf c + num_classes.
        above = (label.reshape(-1, 1) + num_classes) >> torch.arange(
            (num_classes - 1).bit_length(), device=input.device
        )
        path_table, path_code = (above >> 1) - 1, above & 1
    refuse_if(path_table.numel() and not len(weight), "weight must have a row for each node on a path")
    nodes = path_table.clamp(min=0)
    scores = (weight[nodes] @ input[..., None])[..., 0]
    if bias is not None:
        scores = scores + bias.flatten()[nodes]
    losses = -F.logsigmoid(torch.where(path_code == 1, scores, -scores))
    return torch.where(path_table >= 0, losses, 0).sum(1, keepdim=True)


def _clusters(draw: Draw) -> dict[str, Any]:
    specs = draw.specs
    cutoffs, tails = specs.cutoffs, specs.tail_weights
    refuse_if(any(low >= high for low, high in pairwise([0, *cutoffs])), "the cutoffs must be positive and rise")
    refuse_if(len(tails) != len(cutoffs) - 1, "there must be tail weights for each cluster")
    refuse_if(specs.head_weight.shape[1] != cutoffs[0] + len(tails), "head_weight does not fit the cutoffs")
    for (projection, classes), (low, high) in zip(tails, pairwise(cutoffs), strict=True):
        fits = projection.shape[0] == specs.input.shape[-1] and classes.shape == (projection.shape[1], high - low)
        refuse_if(not fits, "the tail weights do not fit input and the cutoffs")
    return {}


def _adaptive_size(a: Args) -> int:
    return numel(a.label) * (a.head_weight.shape[1] + sum(weights[1].shape[1] for weights in a.tail_weights))


@reference(
    "nn.functional.adaptive_log_softmax_with_loss",
    input=normal(),
    label=below(lambda a: a.cutoffs[-1]),
    head_weight=_unit_scores,
    tail_weights=_unit_scores,
    terms=lambda a: a.input.shape[-1] + a.cutoffs[-1] + numel(a.label),
    size=_adaptive_size,
    together=requiring(
        _clusters,
        input=floats("N D|D"),
        label=typed("N|", *INTEGERS, *WIDE),
        head_weight=floats("D H"),
        tail_weights=floats("_ _"),
        head_bias=floats("H"),
    ),
)
def adaptive_log_softmax_with_loss(
    input: Tensor,
    label: Tensor,
    head_weight: Tensor,
    tail_weights: list[list[Tensor]],
    cutoffs: list[int],
    head_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    refuse_if(label.shape != input.shape[:-1], "there must be one label for each row")
    head = (input @ head_weight if head_bias is None else input @ head_weight + head_bias).log_softmax(-1)
    label = label.long()[..., None]
    out = head.gather(-1, label.clamp(max=cutoffs[0] - 1))
    for cluster, (low, high) in enumerate(pairwise(cutoffs)):
        projection, classes = tail_weights[cluster]
        within = (input @ projection @ classes).log_softmax(-1).gather(-1, label.clamp(low, high - 1) - low)
        out = torch.where(label >= low, head[..., cutoffs[0] + cluster, None] + within, out)
    return out[..., 0], -out.mean()


_F = "nn.functional."
_IGNORED = (-100, 0, 1, -1, 255)
_HARD = {"ignore_index": _IGNORED, "soft_label": arg.never, "weight": "C"}
_SOFT = {"ignore_index": arg.never, "soft_label": arg.exactly(True), "weight": "C"}
_SMOOTHING = (0.0, 0.1, 0.5, 1.0)
describe(
    _F + "cross_entropy",
    input="N *S C",
    label=arg.integers("N *S|N *S 1"),
    axis=arg.never,
    label_smoothing=_SMOOTHING,
    **_HARD,
)
describe(
    _F + "cross_entropy",
    input="*A C *B",
    label=arg.integers("*A 1 *B|*A *B"),
    axis=arg.axis_after(of="input"),
    label_smoothing=arg.never,
    **_HARD,
)
describe(
    _F + "cross_entropy",
    input="*A C *B",
    label=arg.tensor("*A C *B"),
    axis=arg.axis_after(of="input"),
    label_smoothing=_SMOOTHING,
    **_SOFT,
)
describe(
    _F + "cross_entropy",
    input="N *S C",
    label=arg.tensor("N *S C"),
    axis=arg.never,
    label_smoothing=_SMOOTHING,
    **_SOFT,
)
_LOGITS = {"logits": "*A C *B", "axis": arg.axis_after(of="logits"), "numeric_stable_mode": arg.never}
describe(_F + "softmax_with_cross_entropy", label=arg.integers("*A 1 *B"), **_LOGITS, **_HARD)
describe(_F + "softmax_with_cross_entropy", label=arg.tensor("*A C *B"), **_LOGITS, **_SOFT)
describe(_F + "nll_loss", ignore_index=_IGNORED)
describe(_F + "margin_cross_entropy", group=arg.exactly(False))
describe(_F + "multi_margin_loss", p=(1, 2), margin=arg.positive)
_TREE = {"path_table": arg.never, "path_code": arg.never, "is_sparse": arg.never}
describe(
    _F + "hsigmoid_loss",
    num_classes=arg.at_least(2, 17),
    weight=arg.tensor(lambda a: (a.num_classes - 1, "D")),
    bias=arg.tensor(lambda a: (a.num_classes - 1, 1)),
    **_TREE,
)
describe(
    _F + "hsigmoid_loss",
    num_classes=arg.at_least(2, 17),
    bias="K 1",
    **_TREE | dict.fromkeys(("path_table", "path_code"), arg.always(arg.typed("N L", "int64"))),
)
describe(
    _F + "adaptive_log_softmax_with_loss",
    input="N D",
    label=arg.typed("N", "int64"),
    head_weight=arg.tensor(lambda a: ("D", a.cutoffs[0] + len(a.cutoffs) - 1)),
    tail_weights=lambda c: [
        [TensorSpec((c.D, c.h), c.shared), TensorSpec((c.h, end - start), c.shared)]
        for start, end in pairwise(c.cutoffs)
    ],
    cutoffs=([2, 5], [1, 3, 7], [4, 5, 9]),
    head_bias=arg.tensor(lambda a: a.head_weight.shape[1:]),
)
