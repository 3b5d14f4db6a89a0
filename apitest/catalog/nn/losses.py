"""Losses that compare two tensors element by element, or row by row.

Scores in the domain `anything` get no special values: their formulas take 0 * inf or inf - inf, or refuse NaN.
"""

from __future__ import annotations

import math

from apitest.cases.model import Call
from apitest.catalog.kit import (
    Draw,
    F,
    Part,
    Refused,
    Tensor,
    TensorSpec,
    anything,
    arg,
    between,
    broadcast,
    describe,
    float_attributes,
    normal,
    one_of,
    positive,
    probabilities,
    promote,
    reference,
    refuse_if,
    torch,
    waive,
)
from apitest.catalog.kit.rules import (
    FLOATS,
    INTEGERS,
    WIDE,
    floats,
    promoted,
    requiring,
    typed,
)
from apitest.catalog.nn import cancelling
from apitest.catalog.nn.normalization import pairwise_distance

ONLY_SCORES = "the backward kernel has a gradient only for the prediction, and no other is documented"
WEIGHTS = between(0.25, 2)
_SIGNS = one_of(-1, 1)
_BITS = one_of(0, 1)
_ONE_SHAPE = requiring(input=promoted("*S"), label=promoted("*S"))
_NUMBERS = requiring(input=typed("*", *FLOATS, *INTEGERS), label=typed("*", *FLOATS, *INTEGERS))
_TRIPLET = requiring(input=promoted("*S D"), positive=promoted("*S D"), negative=promoted("*S D"))


def reduced(loss: Tensor, reduction: str | None) -> Tensor:
    if reduction == "mean":
        # Convention: as in `paddle.mean`, integers keep their dtype and lose the fraction.
        return loss.mean() if loss.is_floating_point() else loss.double().mean().to(loss.dtype)
    if reduction == "sum":
        return loss.sum()
    if reduction in ("none", None):
        return loss
    raise Refused(f"there is no reduction {reduction}")


def _weighted(loss: Tensor, weight: Tensor | None) -> Tensor:
    # Convention: a weight broadcasts, as in Torch; the docstrings' [N] would fit only a loss of one dimension.
    return loss if weight is None else loss * weight


def _chances(draw: Draw, spec: TensorSpec) -> Tensor:
    """From 0 to 1, and often just those."""
    return draw.uniform(spec, -0.5, 1.5).clamp_(0, 1)


@reference("nn.functional.square_error_cost", size=broadcast("input", "label"), together=_NUMBERS)
def square_error_cost(input: Tensor, label: Tensor) -> Tensor:
    return torch.sub(*promote(input, label)).square()


@reference("nn.functional.mse_loss", size=broadcast("input", "label"), together=_NUMBERS)
def mse_loss(input: Tensor, label: Tensor, reduction: str = "mean") -> Tensor:
    return reduced(square_error_cost(input, label), reduction)


@reference("nn.functional.l1_loss", size=broadcast("input", "label"), together=_NUMBERS)
def l1_loss(input: Tensor, label: Tensor, reduction: str = "mean") -> Tensor:
    return reduced(torch.sub(*promote(input, label)).abs(), reduction)


@reference("nn.functional.smooth_l1_loss", together=_ONE_SHAPE, held_as_float32=float_attributes("delta"))
def smooth_l1_loss(
    input: Tensor, label: Tensor, reduction: str = "mean", delta: float = 1.0, is_huber: bool = True
) -> Tensor:
    refuse_if(delta <= 0, "delta must be positive")
    loss = F.huber_loss(*promote(input, label), "none", delta)
    return reduced(loss if is_huber else loss / delta, reduction)


@reference(
    "nn.functional.log_loss",
    input=probabilities,
    label=_chances,
    no_grad=waive("label", because=ONLY_SCORES),
    together=requiring(input=floats("N 1"), label=floats("N 1")),
)
def log_loss(input: Tensor, label: Tensor, epsilon: float = 1e-4) -> Tensor:
    return -label * (input + epsilon).log() - (1 - label) * (1 - input + epsilon).log()


@reference(
    "nn.functional.binary_cross_entropy",
    input=probabilities,
    label=_chances,
    weight=WEIGHTS,
    no_grad=waive("label", because=ONLY_SCORES),
    together=requiring(input=floats("*S"), label=floats("*S"), weight=promoted()),
)
def binary_cross_entropy(input: Tensor, label: Tensor, weight: Tensor | None = None, reduction: str = "mean") -> Tensor:
    return reduced(_weighted(F.binary_cross_entropy(input, label, reduction="none"), weight), reduction)


def _logistic(logit: Tensor, label: Tensor, positives: Tensor | None = None, negatives: Tensor | None = None) -> Tensor:
    """The cross entropy of a logit, with weights for its two parts."""
    return -_weighted(label * F.logsigmoid(logit), positives) - _weighted((1 - label) * F.logsigmoid(-logit), negatives)


@reference(
    "nn.functional.binary_cross_entropy_with_logits",
    logit=anything,
    label=_chances,
    weight=WEIGHTS,
    pos_weight=WEIGHTS,
    no_grad=waive("label", "pos_weight", because=ONLY_SCORES),
    aliases={"input": "logit"},
    together=requiring(logit=floats("*S"), label=floats("*S"), weight=promoted(), pos_weight=floats()),
)
def binary_cross_entropy_with_logits(
    logit: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    refuse_if(
        pos_weight is not None and torch.broadcast_shapes(pos_weight.shape, logit.shape) != logit.shape,
        "pos_weight must have one value for each class",
    )
    return reduced(_weighted(_logistic(logit, label, pos_weight), weight), reduction)


@reference(
    "nn.functional.sigmoid_focal_loss",
    logit=anything,
    label=_BITS,
    normalizer=between(1, 20),
    together=requiring(logit=floats("*S"), label=floats("*S"), normalizer=promoted("|1")),
)
def sigmoid_focal_loss(
    logit: Tensor,
    label: Tensor,
    normalizer: Tensor | None = None,
    alpha: float = 0.25,
    gamma: float = 2.0,
    reduction: str = "sum",
) -> Tensor:
    refuse_if(not 0 <= alpha <= 1, "alpha must lie between 0 and 1")
    # Convention: the cited paper defines the loss for a gamma of 0 or more.
    refuse_if(gamma < 0, "gamma must not be negative")
    # Convention: labels are drawn as 0 or 1, as the docstring's note says; between them Paddle follows the cited paper.
    loss = _logistic(logit, label, alpha * (-logit).sigmoid() ** gamma, (1 - alpha) * logit.sigmoid() ** gamma)
    return reduced(loss if normalizer is None else loss / normalizer, reduction)


@reference(
    "nn.functional.multi_label_soft_margin_loss",
    input=anything,
    label=_BITS,
    weight=WEIGHTS,
    together=requiring(input=promoted("*S C"), label=promoted("*S C"), weight=promoted()),
)
def multi_label_soft_margin_loss(
    input: Tensor, label: Tensor, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    return reduced(_weighted(_logistic(input, label), weight).mean(-1), reduction)


@reference(
    "nn.functional.soft_margin_loss",
    label=_SIGNS,
    together=requiring(input=promoted("*S"), label=typed("*S", *FLOATS, *INTEGERS)),
)
def soft_margin_loss(input: Tensor, label: Tensor, reduction: str = "mean") -> Tensor:
    return reduced(-F.logsigmoid(label.to(input.dtype) * input), reduction)


def _kl_label(draw: Draw, spec: TensorSpec) -> Tensor:
    return probabilities(draw, spec).log_() if draw.args.log_target else _chances(draw, spec)


@reference(
    "nn.functional.kl_div",
    input=anything,
    label=_kl_label,
    no_grad=waive("label", because=ONLY_SCORES),
    together=_ONE_SHAPE,
)
def kl_div(input: Tensor, label: Tensor, reduction: str = "mean", log_target: bool = False) -> Tensor:
    refuse_if(input.dtype != label.dtype and min(input.itemsize, label.itemsize) < 4, "only float32 and float64 mix")
    # Convention: a label under 0 costs nothing, as in the docstring's example; its formula has no value there.
    label = label if log_target else label.clamp(min=0)
    loss = F.kl_div(*promote(input, label), reduction="none", log_target=log_target)
    if reduction == "batchmean":
        # Convention: one number, as in Torch and in the docstring's example; its text says the shape [N].
        return loss.sum() / (len(input) if input.ndim else 1)
    return reduced(loss, reduction)


def _rates(draw: Draw, spec: TensorSpec) -> Tensor:
    return draw.uniform(spec, -3, 3) if draw.args.log_input else positive(draw, spec)


@reference(
    "nn.functional.poisson_nll_loss",
    input=_rates,
    label=lambda draw, spec: draw.integers(spec, 0, 8),
    together=_ONE_SHAPE,
)
def poisson_nll_loss(
    input: Tensor,
    label: Tensor,
    log_input: bool = True,
    full: bool = False,
    epsilon: float = 1e-8,
    reduction: str = "mean",
) -> Tensor:
    refuse_if(epsilon <= 0, "epsilon must be positive")
    return reduced(F.poisson_nll_loss(input, label, log_input, full, eps=epsilon, reduction="none"), reduction)


@reference(
    "nn.functional.gaussian_nll_loss",
    variance=positive,
    together=requiring(input=typed("*S D|", *WIDE), label=typed("*", *WIDE), variance=typed("*S D|*S 1|*S", *WIDE)),
)
def gaussian_nll_loss(
    input: Tensor, label: Tensor, variance: Tensor, full: bool = False, epsilon: float = 1e-6, reduction: str = "mean"
) -> Tensor:
    return reduced(F.gaussian_nll_loss(input, label, variance, full, epsilon, "none"), reduction)


@reference(
    "nn.functional.margin_ranking_loss",
    label=_SIGNS,
    size=broadcast("input", "other", "label"),
    together=requiring(input=promoted(), other=promoted(), label=promoted()),
)
def margin_ranking_loss(
    input: Tensor, other: Tensor, label: Tensor, margin: float = 0.0, reduction: str = "mean"
) -> Tensor:
    return reduced((label * (other - input) + margin).relu(), reduction)


@reference(
    "nn.functional.hinge_embedding_loss",
    label=_SIGNS,
    together=requiring(input=promoted("N *S"), label=promoted("N *S")),
)
def hinge_embedding_loss(input: Tensor, label: Tensor, margin: float = 1.0, reduction: str = "mean") -> Tensor:
    return reduced(torch.where(label == 1, input, (margin - input).relu()), reduction)


@reference(
    "nn.functional.cosine_embedding_loss",
    label=_SIGNS,
    cancelling=lambda a: cancelling.in_directions(-1, input1=a.input1, input2=a.input2),
    together=requiring(
        input1=typed("N M|M", *WIDE), input2=typed("N M|M", *WIDE), label=typed("N|1", *WIDE, *INTEGERS)
    ),
)
def cosine_embedding_loss(
    input1: Tensor, input2: Tensor, label: Tensor, margin: float = 0, reduction: str = "mean"
) -> Tensor:
    refuse_if(input1.ndim != input2.ndim, "the inputs must have one shape")
    refuse_if(abs(margin) > 1, "the margin must lie between -1 and 1")
    # Convention: Paddle's source guards the division with this constant, as Torch does with 1e-12.
    squares = (input1.square().sum(-1) + 1e-11) * (input2.square().sum(-1) + 1e-11)
    cosine = (input1 * input2).sum(-1) / squares.sqrt()
    # Convention: the margin is inside the hinge, as in Torch; the docstring's bracket closes before it.
    return reduced(torch.where(label == 1, 1 - cosine, (cosine - margin).relu()), reduction)


@reference("nn.functional.triplet_margin_loss", together=_TRIPLET)
def triplet_margin_loss(
    input: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    epsilon: float = 1e-6,
    swap: bool = False,
    reduction: str = "mean",
) -> Tensor:
    refuse_if(margin < 0, "the margin must not be negative")
    apart = pairwise_distance(input, negative, p, epsilon)
    if swap:
        apart = apart.minimum(pairwise_distance(positive, negative, p, epsilon))
    return reduced((pairwise_distance(input, positive, p, epsilon) - apart + margin).relu(), reduction)


@reference(
    "nn.functional.triplet_margin_with_distance_loss",
    input=anything,
    positive=anything,
    negative=anything,
    together=_TRIPLET,
)
def triplet_margin_with_distance_loss(
    input: Tensor,
    positive: Tensor,
    negative: Tensor,
    distance_function: Part | None = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: str = "mean",
) -> Tensor:
    refuse_if(margin < 0, "the margin must not be negative")
    refuse_if(not isinstance(distance_function, Part | None), "the distance function must be a layer")
    distance = distance_function or pairwise_distance
    near, apart = distance(input, positive), distance(input, negative)
    if swap:
        apart = apart.minimum(distance(positive, negative))
    refuse_if((near < 0).any() or (apart < 0).any(), "a distance must not be negative")
    return reduced((near - apart + margin).relu(), reduction)


@reference(
    "nn.functional.npair_loss",
    anchor=normal(0.5),
    positive=normal(0.5),
    labels=lambda draw, spec: draw.integers(spec, 0, math.isqrt(len(draw.args.anchor)) + 1),
    size=lambda a: 4 * a.labels.shape[0] ** 2,
    together=requiring(anchor=floats("N D"), positive=floats("N D"), labels=typed("N", *WIDE, "int64")),
)
def npair_loss(anchor: Tensor, positive: Tensor, labels: Tensor, l2_reg: float = 0.002) -> Tensor:
    refuse_if(not (anchor.numel() and positive.numel()), "the embeddings must not be empty")
    akin = (labels.reshape(-1, 1) == labels.reshape(1, -1)).to(anchor.dtype)
    entropy = F.cross_entropy(anchor @ positive.T, akin / akin.sum(1, keepdim=True))
    # Convention: the quarter is that of the source; the docstring gives no formula.
    return entropy + (anchor.square().sum(1).mean() + positive.square().sum(1).mean()) * l2_reg / 4


_F = "nn.functional."
_MARGIN = (0.0, 0.5, 1.0, 2.0, 0.1)
describe(_F + "square_error_cost", _F + "mse_loss", _F + "l1_loss", input="*S", label="*S|*S|~S")
describe(_F + "smooth_l1_loss", delta=arg.positive)
describe(_F + "log_loss", dtypes=("float32",))
describe(_F + "binary_cross_entropy", weight="*S|~S")
describe(_F + "binary_cross_entropy_with_logits", logit="*S C", label="*S C", weight="*S C|C", pos_weight="*S C|C")
describe(_F + "sigmoid_focal_loss", alpha=arg.fraction, gamma=(0.0, 0.5, 1.0, 2.0, 3.0))
describe(_F + "multi_label_soft_margin_loss", weight="*S C|C")
describe(_F + "kl_div", reduction=("mean", "sum", "none", "batchmean"))
describe(_F + "gaussian_nll_loss", input="*S D", label="*S D")
describe(_F + "margin_ranking_loss", input="*S", other="*S", label="*S", margin=_MARGIN)
describe(_F + "hinge_embedding_loss", margin=_MARGIN)
describe(_F + "cosine_embedding_loss", input1="N M", input2="N M", label="N", margin=(0, 0.5, -0.5, 1.0, -1.0))
describe(_F + "cosine_embedding_loss", input1="M", input2="M", label="1", margin=(0, 0.5, -0.5))
describe(_F + "triplet_margin_loss", margin=_MARGIN[1:], p=(1, 2, 3, 1.5))
describe(
    _F + "triplet_margin_with_distance_loss",
    distance_function=lambda c: Call("paddle.nn.PairwiseDistance", (c.pick((1.0, 2.0, 3.0)),), {}),
    margin=_MARGIN[1:],
)
