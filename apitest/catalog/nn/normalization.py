"""Normalisations, distances and similarity."""

from __future__ import annotations

import math
from typing import Any

from apitest.catalog.kit import (
    UNSPECIFIED,
    Args,
    Draw,
    F,
    Tensor,
    TensorSpec,
    anything,
    arg,
    broadcast,
    describe,
    float_attributes,
    normal,
    numel,
    positive,
    reference,
    refuse_if,
    torch,
    usually,
    waive,
)
from apitest.catalog.kit.rules import (
    floats,
    parameters,
    promoted,
    requiring,
)
from apitest.catalog.nn import cancelling
from apitest.catalog.nn.windows import (
    LAYOUTS,
    batch_of,
    channels_last,
    from_channels_first,
    images,
    padded,
    to_channels_first,
)
from apitest.catalog.norms import vector_norm


def _wide(x: Tensor) -> Tensor:
    """Narrow inputs may come with float32 parameters, and their statistics are kept in float32."""
    return x.float() if x.dtype.itemsize < 4 and x.is_floating_point() else x


def _affine(standard: Tensor, weight: Tensor | None, bias: Tensor | None, shape: Any) -> Tensor:
    if weight is not None:
        standard = standard * weight.reshape(shape)
    return standard if bias is None else standard + bias.reshape(shape)


def _check_epsilon(epsilon: float) -> None:
    refuse_if(epsilon < 0, "epsilon is added to keep a divisor from 0, so it must not be negative")


def _per_channel(x: Tensor) -> tuple[int, ...]:
    return (x.shape[1], *[1] * (x.ndim - 2))


def _in_groups(x: Tensor, groups: int, weight: Tensor | None, bias: Tensor | None, epsilon: float) -> Tensor:
    _check_epsilon(epsilon)
    standard = _wide(x)
    if x.numel():
        rows = standard.reshape(len(x) * groups, -1)
        standard = F.layer_norm(rows, rows.shape[1:], eps=epsilon).view(x.shape)
    return _affine(standard, weight, bias, _per_channel(x)).to(x.dtype)


def _batch_terms(a: Args) -> float:
    return numel(a.x) / max(a.x.shape[-1 if channels_last(a.data_format) else 1], 1)


_STATISTICS = ("running_mean", "running_var")
_BATCH_NORM: dict[str, Any] = {
    # The parameters may be folded into one scale and shift, which gives other results where they are not finite.
    **dict.fromkeys(("running_mean", "weight", "bias"), anything),
    "running_var": positive,
    "together": requiring(x=floats(images), **dict.fromkeys((*_STATISTICS, "weight", "bias"), parameters("C"))),
    "writes": _STATISTICS,
    "no_grad": waive(*_STATISTICS, because="the running statistics are buffers, which Paddle updates unrecorded"),
    "terms": _batch_terms,
    "cancelling": lambda a: cancelling.in_batch("x", a.x, a.weight, a.epsilon, a.data_format),
    "held_as_float32": float_attributes("momentum", "epsilon"),
}


@reference("nn.functional.batch_norm", **_BATCH_NORM)
def batch_norm(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    data_format: str = "NCHW",
    use_global_stats: bool | None = None,
) -> Tensor:
    refuse_if(not 2 <= x.ndim <= 5, "x must have 2 to 5 dimensions")
    _check_epsilon(epsilon)
    wide = _wide(to_channels_first(x, data_format))
    shape = _per_channel(wide)
    if not x.numel():
        standard = wide
    elif not training if use_global_stats is None else use_global_stats:
        standard = (wide - running_mean.reshape(shape)) * (_wide(running_var).reshape(shape) + epsilon).rsqrt()
    else:
        # Convention: the formulas of nn.BatchNorm1D track the biased variance, and `momentum` weighs the old value.
        axes = [0, *range(2, x.ndim)]
        variance, mean = wide.var(axes, correction=0), wide.mean(axes)
        for running, batch in (running_mean, mean), (running_var, variance):
            running.copy_(running * momentum + batch.detach() * (1 - momentum))
        standard = (wide - mean.view(shape)) * (variance.view(shape) + epsilon).rsqrt()
    return from_channels_first(_affine(standard, weight, bias, shape).to(x.dtype), data_format)


@reference("_C_ops.batch_norm", **_BATCH_NORM)
def batch_norm_op(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    is_test: bool,
    momentum: float,
    epsilon: float,
    data_format: str,
    use_global_stats: bool,
    trainable_statistics: bool,
) -> tuple[Tensor, ...]:
    """The other results are the running statistics again, and what the backward pass needs."""
    frozen = use_global_stats or (is_test and not trainable_statistics)
    out = batch_norm(x, running_mean, running_var, weight, bias, not is_test, momentum, epsilon, data_format, frozen)
    return out, *[UNSPECIFIED] * 5


def _flat(a: Args) -> str:
    """nn.LayerNorm documents its weight and bias as vectors."""
    return str(math.prod(_trailing(a.x, a.normalized_shape)))


def _trailing(x: Tensor, normalized_shape: int | list[int]) -> list[int]:
    shape = [normalized_shape] if isinstance(normalized_shape, int) else list(normalized_shape)
    refuse_if(not shape or list(x.shape[-len(shape) :]) != shape, "x must end in normalized_shape")
    return shape


@reference(
    "nn.functional.layer_norm",
    "layer_norm",
    terms=lambda a: math.prod(_trailing(a.x, a.normalized_shape)),
    cancelling=lambda a: cancelling.in_rows(
        "x", a.x, math.prod(_trailing(a.x, a.normalized_shape)), a.weight, a.epsilon
    ),
    held_as_float32=float_attributes("epsilon"),
    together=requiring(x=floats(), weight=parameters(_flat), bias=parameters(_flat)),
)
def layer_norm(
    x: Tensor,
    normalized_shape: int | list[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    epsilon: float = 1e-5,
) -> Tensor:
    _check_epsilon(epsilon)
    shape = _trailing(x, normalized_shape)
    return _affine(F.layer_norm(_wide(x), shape, eps=epsilon), weight, bias, shape).to(x.dtype)


@reference(
    "nn.functional.rms_norm",
    gpu_only=True,
    terms=lambda a: math.prod(_trailing(a.input, a.normalized_shape)),
    held_as_float32=float_attributes("eps"),
    together=requiring(input=floats(), weight=floats()),
)
def rms_norm(
    input: Tensor, normalized_shape: int | list[int], weight: Tensor | None = None, eps: float = 1e-5
) -> tuple[Tensor, Tensor]:
    _check_epsilon(eps)
    shape, wide = _trailing(input, normalized_shape), _wide(input)
    refuse_if(input.ndim == len(shape), "input must have an axis of rows")
    axes = list(range(-len(shape), 0))
    inverse = (wide.square().mean(axes, keepdim=True) + eps).rsqrt()
    # Convention: the rows keep their axes, as in Paddle's shape inference; the docstring flattens them.
    return _affine(wide * inverse, weight, None, shape).to(input.dtype), inverse.detach().squeeze(axes)


@reference(
    "nn.functional.instance_norm",
    terms=lambda a: math.prod(a.x.shape[2:]),
    cancelling=lambda a: cancelling.in_rows("x", a.x, math.prod(a.x.shape[2:]), a.weight, a.eps),
    held_as_float32=float_attributes("eps"),
    together=requiring(x=floats("N C *"), weight=parameters("C"), bias=parameters("C")),
)
def instance_norm(
    x: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.9,
    eps: float = 1e-5,
    data_format: str = "NCHW",
) -> Tensor:
    """The running statistics and `use_input_stats` are documented as obsolete."""
    refuse_if(
        not 2 <= x.ndim <= 5 or channels_last(data_format), "x must have 2 to 5 dimensions, with the channels first"
    )
    return _in_groups(x, x.shape[1], weight, bias, eps)


def gains(draw: Draw, spec: TensorSpec) -> Tensor:
    """Clear of zero: a backward pass may recover the normalised values by dividing the output by these."""
    values = draw.normal(spec)
    return values.add_(values.sign(), alpha=0.5)


def _in_paddles_order(epsilon: Any, weight: Any, bias: Any) -> tuple[float, Tensor | None, Tensor | None]:
    """group_norm takes Torch's order too, in which epsilon comes last."""
    return (epsilon, weight, bias) if isinstance(epsilon, float) else (1e-5 if bias is None else bias, epsilon, weight)


def _cancelling_in_groups(a: Args) -> dict[str, Tensor]:
    epsilon, weight, _ = _in_paddles_order(a.epsilon, a.weight, a.bias)
    return cancelling.in_groups("x", a.x, a.num_groups, weight, epsilon, a.data_format)


@reference(
    "nn.functional.group_norm",
    "group_norm",
    epsilon=usually(gains),
    weight=usually(gains),
    bias=normal(),
    terms=lambda a: math.prod(a.x.shape[1:]) / a.num_groups,
    cancelling=_cancelling_in_groups,
    together=requiring(x=floats(images), epsilon=floats("C"), weight=floats("C"), bias=floats("C")),
)
def group_norm(
    x: Tensor,
    num_groups: int,
    epsilon: Any = 1e-5,
    weight: Tensor | None = None,
    bias: Any = None,
    data_format: str = "NCHW",
) -> Tensor:
    epsilon, weight, bias = _in_paddles_order(epsilon, weight, bias)
    x = to_channels_first(x, data_format)
    refuse_if(num_groups < 1 or x.size(1) % num_groups != 0, "num_groups must divide the channels")
    # Convention: a group has a channel, as GroupNormInferMeta says when it refuses this.
    refuse_if(not x.size(1), "there must be no more groups than channels")
    return from_channels_first(_in_groups(x, num_groups, weight, bias, epsilon), data_format)


@reference(
    "nn.functional.local_response_norm",
    terms=lambda a: a.size,
    held_as_float32=float_attributes("beta"),
    scratch=16,
    together=requiring(x=floats("N _ _ *")),
)
def local_response_norm(
    x: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0, data_format: str = "NCHW"
) -> Tensor:
    refuse_if(min(size, alpha, beta, k) <= 0, "size, alpha, beta and k must be positive")
    if not x.numel():
        return x.clone()
    axis = -1 if channels_last(data_format) else 1
    squares = padded(x.square().movedim(axis, -1), [(size // 2, (size - 1) // 2)])
    # Convention: `alpha` weighs the mean of the squares, as in Torch; the docstring's formula has their sum.
    return x / (k + alpha * squares.unfold(-1, size, 1).mean(-1).movedim(-1, axis)) ** beta


@reference(
    "nn.functional.normalize",
    terms=lambda a: a.x.shape[a.axis] if a.x.ndim else 1,
    cancelling=lambda a: cancelling.in_directions(a.axis, x=a.x),
    together=requiring(x=floats()),
)
def normalize(x: Tensor, p: float = 2, axis: int = 1, epsilon: float = 1e-12) -> Tensor:
    _check_epsilon(epsilon)
    return x / vector_norm(x, p, axis, True).clamp(min=epsilon)


@reference(
    "nn.functional.cosine_similarity",
    size=broadcast("x1", "x2"),
    cancelling=lambda a: cancelling.in_directions(a.axis, x1=a.x1, x2=a.x2),
    together=requiring(x1=promoted(), x2=promoted()),
)
def cosine_similarity(x1: Tensor, x2: Tensor, axis: int = 1, eps: float = 1e-8) -> Tensor:
    """`eps` bounds the product of the norms, where Torch bounds each."""
    _check_epsilon(eps)
    x1, x2 = torch.broadcast_tensors(x1, x2)
    refuse_if(not eps and x1.ndim > 0 and not x1.size(axis), "without eps, empty vectors have no angle")
    norms = torch.linalg.vector_norm(x1, dim=axis) * torch.linalg.vector_norm(x2, dim=axis)
    return (x1 * x2).sum(axis) / norms.clamp(min=eps)


@reference(
    "nn.functional.pairwise_distance",
    size=broadcast("x", "y"),
    aliases={"x1": "x", "x2": "y"},
    together=requiring(x=promoted(), y=promoted()),
)
def pairwise_distance(x: Tensor, y: Tensor, p: float = 2.0, epsilon: float = 1e-6, keepdim: bool = False) -> Tensor:
    # Convention: epsilon is added to the difference, as in Torch; the docstring does not say where.
    return vector_norm(x - y + epsilon, p, -1, keepdim)


_F = "nn.functional."
_EPSILON = (1e-5, 1e-3, 0.1, 1e-8)
describe(
    _F + "batch_norm",
    "_C_ops.batch_norm",
    x="N C|N C L|N C H W|N C D H W",
    momentum=arg.fraction,
    data_format=arg.exactly("NCHW"),
    epsilon=(1e-5, 1e-3, 1e-8),
)
for _rank, _layouts in LAYOUTS.items():
    _IMAGES = {"x": batch_of(_rank), "data_format": arg.always(_layouts)}
    describe(_F + "batch_norm", **_IMAGES, momentum=arg.fraction, epsilon=(1e-5, 1e-3, 1e-8))
    describe(
        _F + "group_norm",
        **_IMAGES | {"x": batch_of(_rank, "num_groups*C")},
        num_groups=arg.at_least(1, 4),
        epsilon=_EPSILON,
        weight="num_groups*C",
        bias="num_groups*C",
    )
    describe(_F + "local_response_norm", **_IMAGES, size=arg.at_least(1, 7), alpha=(1e-4, 0.1, 1.0), k=arg.positive)
describe(
    _F + "layer_norm", x="N *A *S D|N *S D|N *S D|*S D", normalized_shape=arg.sizes("*S D"), weight="*S D", bias="*S D"
)
describe(_F + "layer_norm", x="N *A D", normalized_shape=arg.size("D"), weight="D", bias="D")
describe(_F + "rms_norm", input="N *A D", normalized_shape=arg.sizes("D"), weight="D")
describe(
    _F + "instance_norm",
    x="N C L|N C H W|N C H W|N C D H W",
    eps=(1e-5, 1e-3, 1e-8),
    **dict.fromkeys(("running_mean", "running_var", "use_input_stats", "momentum"), arg.never),
)
describe(_F + "normalize", x="* N", p=arg.norm_order, axis=arg.always(arg.axis()))
describe(_F + "cosine_similarity", x1="*S N", x2="*S N", axis=arg.always(arg.axis("x1")))
describe(_F + "cosine_similarity", x1="M N|1 N", x2="M N|1 N", axis=(1, -1, 0))
describe(_F + "pairwise_distance", x="N D|N D|D|1 D", y="N D|N D|D", p=arg.any_norm_order)
