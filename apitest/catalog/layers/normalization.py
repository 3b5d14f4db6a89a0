"""The layers that normalise, with their running statistics."""

from __future__ import annotations

import math
from typing import Any

from apitest.cases.model import DType
from apitest.catalog.kit import (
    Args,
    Tensor,
    TensorSpec,
    Unjudged,
    anything,
    arg,
    describe,
    float_attributes,
    layer,
    normal,
    numel,
    positive,
    refuse_if,
    torch,
    usually,
    waive,
)
from apitest.catalog.kit.rules import floats
from apitest.catalog.layers.state import OPTIONS, State, fitting, unless_false
from apitest.catalog.nn import cancelling, normalization
from apitest.catalog.nn.windows import LAYOUTS, batch_of, to_channels_first

_STATISTICS = ("_mean", "_variance")
_ACTIVATIONS = ("relu", "sigmoid", "tanh")
_ANY_LAYOUT = tuple(layout for pair in LAYOUTS.values() for layout in pair)


def _require_images(x: Tensor, channels: int, data_format: str, rank: int | None = None) -> None:
    ranks = range(2, 6) if rank is None else (2, 3) if rank == 1 else (rank + 2,)
    refuse_if(x.ndim not in ranks, f"the input must have {' or '.join(map(str, ranks))} dimensions")
    refuse_if(to_channels_first(x, data_format).size(1) != channels, "the input must have the layer's channels")


def _named(dtype: DType | str) -> str:
    return dtype if isinstance(dtype, str) else dtype.name


def _batch_state(channels: int, weight_attr: Any, bias_attr: Any, dtype: str) -> dict[str, Any]:
    spec = TensorSpec((channels,), "float32" if dtype == "float16" else dtype)
    return (
        dict.fromkeys(_STATISTICS, spec) | unless_false(weight_attr, weight=spec) | unless_false(bias_attr, bias=spec)
    )


def _batch_norm(x: Tensor, state: State, momentum: float, epsilon: float, data_format: str, frozen: bool) -> Tensor:
    tensors = state["_mean"], state["_variance"], state.get("weight"), state.get("bias")
    return normalization.batch_norm(x, *tensors, not frozen, momentum, epsilon, data_format)


def _weight(a: Args, name: str = "weight") -> Tensor | None:
    return (getattr(a, "state", None) or {}).get(name)


def _cancelling_in_batch(a: Args) -> dict[str, Tensor]:
    layout = a.data_layout if hasattr(a, "data_layout") else a.data_format
    return cancelling.in_batch("input", a.input, _weight(a), a.epsilon, layout)


_BATCH: dict[str, Any] = {
    **dict.fromkeys(("_mean", "weight", "bias"), anything),
    "_variance": positive,
    "writes": _STATISTICS,
    "no_grad": waive(*_STATISTICS, because="the running statistics are buffers, which Paddle updates unrecorded"),
    "terms": lambda a: numel(a.input) / max(numel(a.state["_mean"]), 1),
    "cancelling": _cancelling_in_batch,
    "held_as_float32": float_attributes("momentum", "epsilon"),
    "together": fitting(input=floats()),
}


@layer("BatchNorm", state=lambda a: _batch_state(a.num_channels, a.param_attr, a.bias_attr, _named(a.dtype)), **_BATCH)
def batch_norm(
    num_channels: int,
    act: str | None = None,
    is_test: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    param_attr: Any = None,
    bias_attr: Any = None,
    dtype: Any = "float32",
    data_layout: str = "NCHW",
    in_place: bool = False,
    moving_mean_name: str | None = None,
    moving_variance_name: str | None = None,
    do_model_average_for_mean_and_var: bool = True,
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
    *,
    input: Tensor,
    state: State,
    training: bool,
) -> Tensor:
    refuse_if(data_layout not in LAYOUTS[2], "data_layout must be NCHW or NHWC")
    _require_images(input, num_channels, data_layout)
    if act not in (None, *_ACTIVATIONS):
        raise Unjudged("the docstring does not list the activations")
    # Convention: is_test starts the layer in evaluation mode; the docstring says that only a static graph heeds it.
    frozen = use_global_stats or ((is_test or not training) and not trainable_statistics)
    out = _batch_norm(input, state, momentum, epsilon, data_layout, frozen)
    return getattr(torch, act)(out) if act else out


def _enter(rank: int) -> None:
    layouts = (*LAYOUTS[rank], *["NC"] * (rank == 1))

    @layer(
        f"BatchNorm{rank}D",
        state=lambda a: _batch_state(a.num_features, a.weight_attr, a.bias_attr, a.input.dtype),
        **_BATCH,
    )
    def batch_norm(
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-5,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = layouts[0],
        use_global_stats: bool | None = None,
        *,
        input: Tensor,
        state: State,
        training: bool,
    ) -> Tensor:
        refuse_if(data_format not in layouts, "there is no such layout")
        _require_images(input, num_features, data_format, rank)
        frozen = not training if use_global_stats is None else use_global_stats
        return _batch_norm(input, state, momentum, epsilon, data_format, frozen)

    @layer(
        f"InstanceNorm{rank}D",
        state=lambda a: _scale_and_shift(a.num_features, a.weight_attr, a.bias_attr, "scale"),
        terms=lambda a: math.prod(a.input.shape[2:]),
        cancelling=lambda a: cancelling.in_rows(
            "input", a.input, math.prod(a.input.shape[2:]), _weight(a, "scale"), a.epsilon
        ),
        held_as_float32=float_attributes("epsilon"),
        together=fitting(input=floats()),
    )
    def instance_norm(
        num_features: int,
        epsilon: float = 1e-5,
        momentum: float = 0.9,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = layouts[0],
        *,
        input: Tensor,
        state: State,
    ) -> Tensor:
        """It keeps no running statistics, so `momentum` has no effect."""
        _require_images(input, num_features, data_format, rank)
        # Convention: Paddle's message says so; the docstring describes each option by itself.
        refuse_if(len(state) == 1, "weight_attr and bias_attr must be False together")
        return normalization.instance_norm(
            input, weight=state.get("scale"), bias=state.get("bias"), eps=epsilon, data_format=data_format
        )

    images = {"num_features": arg.size("C"), "momentum": arg.fraction, **_OPTIONS}
    for shape, formats in [(batch_of(rank), LAYOUTS[rank]), *[("N C", ("NC", "NCL"))] * (rank == 1)]:
        describe(f"nn.BatchNorm{rank}D", **images, input=shape, data_format=formats)
    describe(
        f"nn.InstanceNorm{rank}D",
        **images | {"bias_attr": arg.always(lambda c: c.weight_attr)},
        input=batch_of(rank),
        data_format=layouts[:1],
    )


def _scale_and_shift(size: int, weight_attr: Any, bias_attr: Any, name: str = "weight") -> dict[str, Any]:
    return unless_false(weight_attr, **{name: (size,)}) | unless_false(bias_attr, bias=(size,))


def _features(a: Args) -> int:
    return a.normalized_shape if isinstance(a.normalized_shape, int) else math.prod(a.normalized_shape)


# `bias` names a tensor too, which would get no gradient if the option were annotated as a bool.
@layer(
    "LayerNorm",
    state=lambda a: (
        _scale_and_shift(_features(a), a.weight_attr, a.bias and a.bias_attr) if a.elementwise_affine else {}
    ),
    terms=_features,
    cancelling=lambda a: cancelling.in_rows("input", a.input, _features(a), _weight(a), a.epsilon),
    held_as_float32=float_attributes("epsilon"),
    together=fitting(input=floats()),
)
def layer_norm(
    normalized_shape: int | list[int],
    epsilon: float = 1e-5,
    elementwise_affine: bool = True,
    bias: Any = True,
    dtype: Any = None,
    weight_attr: Any = None,
    bias_attr: Any = None,
    *,
    input: Tensor,
    state: State,
) -> Tensor:
    return normalization.layer_norm(input, normalized_shape, state.get("weight"), state.get("bias"), epsilon)


@layer(
    "GroupNorm",
    state=lambda a: _scale_and_shift(a.num_channels, a.weight_attr, a.bias_attr) if a.affine else {},
    weight=usually(normalization.gains),
    bias=normal(),
    terms=lambda a: math.prod(a.input.shape[1:]) / a.num_groups,
    cancelling=lambda a: cancelling.in_groups("input", a.input, a.num_groups, _weight(a), a.epsilon, a.data_format),
    together=fitting(input=floats()),
)
def group_norm(
    num_groups: int,
    num_channels: int,
    epsilon: float = 1e-5,
    affine: bool = True,
    dtype: Any = None,
    weight_attr: Any = None,
    bias_attr: Any = None,
    data_format: str = "NCHW",
    *,
    input: Tensor,
    state: State,
) -> Tensor:
    refuse_if(data_format not in _ANY_LAYOUT or input.ndim < 2, "the input must be a batch in a known layout")
    refuse_if(to_channels_first(input, data_format).size(1) != num_channels, "the input must have the layer's channels")
    return normalization.group_norm(
        input, num_groups, float(epsilon), state.get("weight"), state.get("bias"), data_format
    )


def _singular_vectors(a: Args) -> dict[str, Any]:
    refuse_if(not 2 <= len(a.weight_shape) <= 5 or a.dim not in (0, 1), "a weight has 2 to 5 axes, and dim is 0 or 1")
    rows = a.weight_shape[a.dim]
    sizes = {"weight_u": rows, "weight_v": math.prod(a.weight_shape) // rows}
    return {name: TensorSpec((size,), _named(a.dtype)) for name, size in sizes.items()}


@layer(
    "SpectralNorm",
    state=_singular_vectors,
    weight_u=normal(),
    weight_v=normal(),
    not_derivative="as in the paper, the singular vectors count as constants",
    terms=lambda a: numel(a.x) * max(a.power_iters, 1),
    gradient_terms=lambda a: numel(a.x) * max(a.power_iters, 1),
    together=fitting(x=floats()),
)
def spectral_norm(
    weight_shape: list[int],
    dim: int = 0,
    power_iters: int = 1,
    eps: float = 1e-12,
    dtype: Any = "float32",
    *,
    x: Tensor,
    state: State,
) -> Tensor:
    refuse_if(list(x.shape) != list(weight_shape) or not x.numel(), "x must have weight_shape, which is not empty")
    refuse_if(power_iters < 1 or eps < 0, "power_iters must be positive, and eps not negative")
    matrix, u = x.movedim(dim, 0).flatten(1), state["weight_u"]
    # Convention: eps is added to each norm, and each call starts from the same vector, as in the kernel.
    with torch.no_grad():
        for _ in range(power_iters):
            v = u @ matrix
            v = v / (v.norm() + eps)
            u = matrix @ v
            u = u / (u.norm() + eps)
    return x / (u @ matrix @ v)


# Seldom off, since Paddle is known to lose gradients without them.
_SWITCH = (None, None, None, False)
_OPTIONS = OPTIONS | {"weight_attr": _SWITCH, "bias_attr": _SWITCH, "epsilon": (1e-3, 1e-8, 1e-4)}
_STATED = arg.always(lambda c: c.shared)
for _rank, _layouts in LAYOUTS.items():
    _enter(_rank)
    describe(
        "nn.GroupNorm",
        **_OPTIONS,
        input=batch_of(_rank, "num_groups*C"),
        num_groups=arg.at_least(1, 4),
        num_channels=arg.size("num_groups*C", 1),
        affine=(True, True, False),
        data_format=arg.always(_layouts),
    )
describe(
    "nn.BatchNorm",
    **_OPTIONS | {"dtype": _STATED},
    input=arg.tensor(lambda a: "N C|N C L|N C H W|N C D H W" if a.data_layout == "NCHW" else "N L C|N H W C"),
    num_channels=arg.size("C"),
    act=_ACTIVATIONS,
    momentum=arg.fraction,
    param_attr=_SWITCH,
    data_layout=LAYOUTS[2],
)
describe("nn.LayerNorm", **_OPTIONS, input="N *A D", normalized_shape=arg.size("D"), bias=(False,))
describe("nn.LayerNorm", **_OPTIONS, input="N *S D", normalized_shape=arg.sizes("*S D"), bias=(False,))
describe(
    "nn.SpectralNorm",
    x="M n|M n|M n h|M n h w|M n d h w",
    weight_shape=lambda c: list(c.x.shape),
    dim=arg.within(0, 1),
    power_iters=arg.at_least(1, 4),
    eps=(0.0, 2**-10),
    dtype=_STATED,
)
