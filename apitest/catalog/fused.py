"""paddle.incubate.nn.functional: layers fused into one kernel, each written as the layers that it stands for."""

from __future__ import annotations

import math
from typing import Any

from apitest.catalog.attention import attended, biases
from apitest.catalog.fitting import one_dtype, ranked, stretched
from apitest.catalog.kit import (
    ENOUGH,
    UNSPECIFIED,
    Args,
    Draw,
    F,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    anything,
    arg,
    between,
    describe,
    float_attributes,
    happens,
    numel,
    probabilities,
    reference,
    refuse_if,
    torch,
    waive,
)
from apitest.catalog.nn.activations import swiglu
from apitest.catalog.products import matmul

_HOME = "incubate.nn.functional."
_BACKWARD = waive(because="it is itself a step of a backward pass, and has none of its own")
_INFERENCE = waive(because="it is a kernel for inference, and no gradient is documented")
_MODES = ("upscale_in_train", "downscale_in_infer")

reference(_HOME + "swiglu", terms=1)(swiglu)


def _plus(x: Tensor, bias: Tensor | None) -> Tensor:
    return x if bias is None else x + stretched(bias.to(x.dtype), x.shape)


def _product(other: str, transposed: str) -> dict[str, Any]:
    def sides(args: Args) -> tuple[int, ...]:
        """The other factor's inner and outer length."""
        shape = (*getattr(args, other).shape, 1)[:2]
        return shape[::-1] if getattr(args, transposed) else shape

    return {"terms": lambda args: sides(args)[0], "size": lambda args: numel(args.x) // sides(args)[0] * sides(args)[1]}


@reference(_HOME + "fused_matmul_bias", gpu_only=True, **_product("y", "transpose_y"))
def fused_matmul_bias(
    x: Tensor, y: Tensor, bias: Tensor | None = None, transpose_x: bool = False, transpose_y: bool = False
) -> Tensor:
    one_dtype(x, y, bias)
    # Convention: without a bias, y may be a batch of matrices, since the source then calls paddle.matmul.
    out = matmul(x, ranked(y, 2), transpose_x, transpose_y)
    refuse_if(bias is not None and (y.ndim != 2 or bias.shape != out.shape[-1:]), "y or bias has the wrong shape")
    return _plus(out, bias)


@reference(_HOME + "fused_linear", gpu_only=True, **_product("weight", "transpose_weight"))
def fused_linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, transpose_weight: bool = False) -> Tensor:
    return fused_matmul_bias(x, weight, bias, False, transpose_weight)


@reference(_HOME + "fused_linear_activation", gpu_only=True, **_product("y", "trans_y"))
def fused_linear_activation(
    x: Tensor, y: Tensor, bias: Tensor, trans_x: bool = False, trans_y: bool = False, activation: str | None = None
) -> Tensor:
    refuse_if(activation not in (None, "none", "relu", "gelu"), "the activation is unknown")
    if activation == "gelu":
        raise Unjudged("whether gelu is exact or cuBLASLt's approximation is not documented")
    out = fused_matmul_bias(x, y, bias, trans_x, trans_y)
    return out.relu() if activation == "relu" else out


# Whether the gradients that are given change in place too is not documented, so only what is returned is compared.
@reference(
    "_C_ops.fused_linear_param_grad_add",
    writes=("dweight", "dbias"),
    judge=lambda trial: trial.compare(0, 1),
    no_grad=_BACKWARD,
    terms=lambda args: math.prod(args.x.shape[:-1]),
    gpu_only=True,
)
def fused_linear_param_grad_add(
    x: Tensor,
    dout: Tensor,
    dweight: Tensor | None,
    dbias: Tensor | None,
    multi_precision: bool = True,
    has_bias: bool = True,
) -> tuple[Any, Any]:
    dtype = torch.promote_types(x.dtype, torch.float32) if multi_precision else x.dtype
    x, dout = x.flatten(0, -2).to(dtype), dout.flatten(0, -2).to(dtype)
    dweight = x.T @ dout if dweight is None else dweight.addmm_(x.T, dout)
    if not has_bias:
        return dweight, UNSPECIFIED
    return dweight, dout.sum(0) if dbias is None else dbias.add_(dout.sum(0))


def _swiglu_gradients(x: Tensor, y: Tensor, gradient: Tensor) -> tuple[Tensor, Tensor]:
    refuse_if(not x.shape == y.shape == gradient.shape, "the gradient must have the output's shape")
    one_dtype(x, y, gradient)
    return gradient * y * x.sigmoid() * (1 + x * (-x).sigmoid()), gradient * F.silu(x)


@reference("_C_ops.swiglu_grad", x=anything, y=anything, dz=anything, no_grad=_BACKWARD, terms=4)
def swiglu_grad(x: Tensor, y: Tensor | None, dz: Tensor) -> tuple[Tensor, Tensor | None]:
    if y is not None:
        return _swiglu_gradients(x, y, dz)
    gate, y = ranked(x, 1).tensor_split(2, -1)
    return torch.cat(_swiglu_gradients(gate, y, dz), -1), None


@reference(_HOME + "fused_swiglu_weighted_bwd", gpu_only=True, unzipped_probs=probabilities, no_grad=_BACKWARD)
def fused_swiglu_weighted_bwd(o1: Tensor, do2_s: Tensor, unzipped_probs: Tensor) -> tuple[Tensor, ...]:
    x, gradient = o1.to(unzipped_probs.dtype), do2_s.to(unzipped_probs.dtype)
    out, weights = swiglu(x), unzipped_probs.reshape(*o1.shape[:-1], 1)
    inner = swiglu_grad(x, None, gradient * weights)[0]
    # Convention: the gradient has the shape of unzipped_probs, as in the docstring's example and the kernel.
    return inner.to(o1.dtype), (gradient * out).sum(-1).reshape(unzipped_probs.shape), (out * weights).to(o1.dtype)


def _unquantized(quant_scale: float, *scales: Tensor | None) -> None:
    if quant_scale > 0 or any(each is not None for each in scales):
        raise Unjudged("the formula of the quantization is not documented")


@reference(_HOME + "fused_bias_act", gpu_only=True, no_grad=_INFERENCE, terms=2)
def fused_bias_act(
    x: Tensor,
    bias: Tensor | None = None,
    dequant_scales: Tensor | None = None,
    shift: Tensor | None = None,
    smooth: Tensor | None = None,
    act_method: str = "gelu",
    compute_dtype: str = "default",
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> Tensor:
    _unquantized(quant_scale, dequant_scales, shift, smooth)
    refuse_if(bias is not None and bias.shape != x.shape[-1:], "bias must have one element for each column")
    x = _plus(x, bias)
    if act_method == "geglu":
        gate, y = x.tensor_split(2, -1)
        return F.gelu(gate) * y
    return swiglu(x) if act_method == "swiglu" else _activated(x, act_method)


def _activated(x: Tensor, name: str) -> Tensor:
    if name not in ("relu", "gelu"):
        raise Unjudged(f"the activation {name} is not documented")
    return getattr(F, name)(x)


def _normalized(x: Tensor, scale: Tensor | None, bias: Tensor | None, epsilon: float, centred: bool = True) -> Tensor:
    """Over the last axis. The scale and the bias of a half layer may be float32."""
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    weights = [each for each in (scale, bias) if each is not None]
    fits = all(each.shape == x.shape[-1:] and each.dtype in (x.dtype, wide.dtype) for each in weights)
    refuse_if(not fits, "a weight does not fit")
    if centred:
        wide = wide - wide.mean(-1, keepdim=True)
    wide = wide * (wide.square().mean(-1, keepdim=True) + epsilon).rsqrt()
    return _plus(wide if scale is None else wide * scale, bias).to(x.dtype)


def _summed(x: Tensor, bias: Tensor | None, residual: Tensor | None, axis: int, alpha: float = 1) -> Tensor:
    """With the axes to normalize flattened into one."""
    if residual is None and bias is not None:
        raise Unjudged("a bias without a residual is not documented")
    refuse_if(residual is not None and residual.numel() != x.numel(), "residual must have x's shape")
    one_dtype(x, bias, residual)
    refuse_if(not 0 <= axis < x.ndim, "begin_norm_axis is an axis, and is not documented to count from the end")
    x = x.flatten(axis)
    refuse_if(bias is not None and bias.shape != x.shape[-1:], "bias must have one element for each column")
    return x if residual is None else _plus(x + alpha * residual.reshape(x.shape), bias)


_NORM: dict[str, Any] = {"no_grad": _INFERENCE, "terms": lambda args: math.prod(args.x.shape[args.begin_norm_axis :])}


@reference(_HOME + "fused_layer_norm", **_NORM)
def fused_layer_norm(
    x: Tensor,
    norm_weight: Tensor | None,
    norm_bias: Tensor | None,
    epsilon: float,
    residual_alpha: float = 1.0,
    begin_norm_axis: int = 1,
    bias: Tensor | None = None,
    residual: Tensor | None = None,
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> tuple[Any, ...]:
    refuse_if(residual is not None and residual.shape != x.shape, "residual must have x's shape")
    total = _summed(x, bias, residual, begin_norm_axis, residual_alpha)
    _unquantized(quant_scale)
    if norm_weight is None and norm_bias is None:
        return total.reshape(x.shape), UNSPECIFIED, UNSPECIFIED, UNSPECIFIED
    out = _normalized(total, norm_weight, norm_bias, epsilon).reshape(x.shape)
    return out, UNSPECIFIED if residual is None else total.reshape(x.shape), UNSPECIFIED, UNSPECIFIED


@reference(_HOME + "fused_rms_norm", **_NORM)
def fused_rms_norm(
    x: Tensor,
    norm_weight: Tensor,
    norm_bias: Tensor | None,
    epsilon: float,
    begin_norm_axis: int = 1,
    bias: Tensor | None = None,
    residual: Tensor | None = None,
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> tuple[Any, ...]:
    total = _summed(x, bias, residual, begin_norm_axis)
    out = _normalized(total, norm_weight, norm_bias, epsilon, centred=False).reshape(x.shape)
    _unquantized(quant_scale)
    return out, UNSPECIFIED if residual is None else total.reshape(x.shape)


def _scale_is_alike(x: Tensor, scale: Tensor) -> None:
    if scale.dtype != x.dtype:
        raise Unjudged("the result's dtype for a scale of another dtype is not documented")


@reference(_HOME + "fast_ln", gpu_only=True, terms=lambda args: args.x.shape[-1])
def fast_ln(x: Tensor, scale: Tensor, bias: Tensor, epsilon: float = 1e-5) -> tuple[Any, ...]:
    _scale_is_alike(x, scale)
    return _normalized(x, scale, bias, epsilon), UNSPECIFIED, UNSPECIFIED


@reference(_HOME + "fast_rms_norm", _HOME + "fused_rms_norm_ext", gpu_only=True, terms=lambda args: args.x.shape[-1])
def fast_rms_norm(x: Tensor, scale: Tensor, epsilon: float = 1e-5) -> tuple[Any, ...]:
    _scale_is_alike(x, scale)
    return _normalized(x, scale, None, epsilon, centred=False), UNSPECIFIED


def _dropped(x: Tensor, rate: float, training: bool, mode: str, kept: Tensor | None = None) -> Tensor:
    refuse_if(mode not in _MODES or not 0 <= rate <= 1, "the dropout's mode or rate is invalid")
    # A rate that is held as float32 is also taken from 1 in float32.
    held, held_rest = torch.tensor([rate, 1 - rate], dtype=torch.float32, device="cpu").tolist()
    rest = held_rest if held == rate else 1 - rate
    if not (training and rate):
        return x if mode == _MODES[0] else x * rest
    if kept is None:
        raise Unjudged("the result does not show which elements were dropped")
    return x * kept / rest if mode == _MODES[0] and rate < 1 else x * kept


def _drops_fairly(trial: Trial) -> None:
    args = trial.args
    if args.training and args.p and args.x.numel():
        kept = trial.outputs[0] != args.y
        happens(trial, ~kept, args.p, "dropping an element")
        ones = args.x.new_ones(ENOUGH)
        happens(trial, trial.rerun(x=ones, y=ones)[0] == 1, args.p, "dropping an element")
        trial.against(lambda args: _dropped(args.x, args.p, True, args.mode, kept) + args.y)
    else:
        trial.against(lambda args: fused_dropout_add(**vars(args)))


def _visible(draw: Draw, spec: TensorSpec) -> Tensor:
    """Large enough to show in a sum, even in bfloat16."""
    values = draw.anything(spec)
    return values + values.sign() + (values == 0)


@reference(
    _HOME + "fused_dropout_add",
    x=_visible,
    y=anything,
    judge=_drops_fairly,
    random=True,
    held_as_float32=float_attributes("p"),
    terms=2,
)
def fused_dropout_add(x: Tensor, y: Tensor, p: float = 0.5, training: bool = True, mode: str = _MODES[0]) -> Tensor:
    one_dtype(x, y)
    refuse_if(not x.is_floating_point(), "x and y must hold floats")
    return _plus(_dropped(x, p, training, mode, torch.rand(x.shape, device=x.device) >= p), y)


@reference(_HOME + "fused_bias_dropout_residual_layer_norm", gpu_only=True, terms=lambda args: args.x.shape[-1])
def fused_bias_dropout_residual_layer_norm(
    x: Tensor,
    residual: Tensor,
    bias: Tensor | None = None,
    ln_scale: Tensor | None = None,
    ln_bias: Tensor | None = None,
    dropout_rate: float = 0.5,
    ln_epsilon: float = 1e-5,
    training: bool = True,
    mode: str = _MODES[0],
) -> Tensor:
    refuse_if(x.shape != residual.shape, "residual must have x's shape")
    return _normalized(residual + _dropped(_plus(x, bias), dropout_rate, training, mode), ln_scale, ln_bias, ln_epsilon)


def _weights(draw: Draw, spec: TensorSpec) -> Tensor:
    """Small enough that a layer's outputs are no larger than its inputs."""
    return draw.normal(spec, 0, max(draw.specs.x.shape[-1], 1) ** -0.5)


@reference(
    _HOME + "fused_feedforward",
    gpu_only=True,
    linear1_weight=_weights,
    linear2_weight=_weights,
    terms=lambda args: sum(args.linear1_weight.shape),
    size=lambda args: 4 * math.prod(args.x.shape[:-1]) * args.linear1_weight.shape[1],
)
def fused_feedforward(
    x: Tensor,
    linear1_weight: Tensor,
    linear2_weight: Tensor,
    linear1_bias: Tensor | None = None,
    linear2_bias: Tensor | None = None,
    ln1_scale: Tensor | None = None,
    ln1_bias: Tensor | None = None,
    ln2_scale: Tensor | None = None,
    ln2_bias: Tensor | None = None,
    dropout1_rate: float = 0.5,
    dropout2_rate: float = 0.5,
    activation: str = "relu",
    ln1_epsilon: float = 1e-5,
    ln2_epsilon: float = 1e-5,
    pre_layer_norm: bool = False,
    training: bool = True,
    mode: str = _MODES[0],
    ring_id: int = -1,
    add_residual: bool = True,
) -> Tensor:
    out = _normalized(x, ln1_scale, ln1_bias, ln1_epsilon) if pre_layer_norm else x
    out = _dropped(_activated(_plus(out @ linear1_weight, linear1_bias), activation), dropout1_rate, training, mode)
    out = _plus(
        _dropped(_plus(out @ linear2_weight, linear2_bias), dropout2_rate, training, mode), x if add_residual else None
    )
    return out if pre_layer_norm else _normalized(out, ln2_scale, ln2_bias, ln2_epsilon)


@reference(
    _HOME + "fused_multi_head_attention",
    gpu_only=True,
    domains=dict.fromkeys(("x", "pre_ln_scale", "pre_ln_bias", "qkv_bias", "cache_kv"), between(-1.5, 1.5)),
    qkv_weight=_weights,
    linear_weight=_weights,
    attn_mask=biases,
    no_grad=waive("attn_mask", because="the mask marks positions, and no gradient is documented for it"),
    terms=lambda args: args.x.shape[1] + 2 * args.x.shape[2],
    size=lambda a: 8 * numel(a.x) + 4 * a.x.shape[0] * a.x.shape[1] ** 2 * max(a.num_heads, a.qkv_weight.shape[-3:][0]),
)
def fused_multi_head_attention(
    x: Tensor,
    qkv_weight: Tensor,
    linear_weight: Tensor,
    pre_layer_norm: bool = False,
    pre_ln_scale: Tensor | None = None,
    pre_ln_bias: Tensor | None = None,
    ln_scale: Tensor | None = None,
    ln_bias: Tensor | None = None,
    pre_ln_epsilon: float = 1e-5,
    qkv_bias: Tensor | None = None,
    linear_bias: Tensor | None = None,
    cache_kv: Tensor | None = None,
    attn_mask: Tensor | None = None,
    dropout_rate: float = 0.5,
    attn_dropout_rate: float = 0.5,
    ln_epsilon: float = 1e-5,
    training: bool = True,
    mode: str = _MODES[0],
    ring_id: int = -1,
    add_residual: bool = True,
    num_heads: int = -1,
    transpose_qkv_wb: bool = False,
) -> Tensor:
    refuse_if(x.ndim != 3, "x must be [batch, length, features]")
    fits = qkv_weight.ndim == 2 and num_heads > 0 if transpose_qkv_wb else qkv_weight.ndim == 4
    refuse_if(not fits, "qkv_weight must be [3, heads, size, features], or else a matrix with num_heads")
    if cache_kv is not None or (attn_mask is not None and not attn_mask.is_floating_point()):
        raise Unjudged("the documented formula has no cache, and only adds its mask")
    out = _normalized(x, pre_ln_scale, pre_ln_bias, pre_ln_epsilon) if pre_layer_norm else x
    heads, weight = (num_heads, qkv_weight) if transpose_qkv_wb else (qkv_weight.shape[1], qkv_weight.flatten(0, 2).T)
    # With a ring, this process has only some of the heads.
    refuse_if(ring_id == -1 and weight.shape[-1] != 3 * x.shape[2], "the heads must add up to the features of x")
    packed = _plus(out @ weight, None if qkv_bias is None else qkv_bias.flatten())
    query, key, value = packed.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    out = _dropped(attended(query, key, value, attn_mask), attn_dropout_rate, training, mode)
    out = _dropped(_plus(out.transpose(1, 2).flatten(2) @ linear_weight, linear_bias), dropout_rate, training, mode)
    out = _plus(out, x if add_residual else None)
    return out if pre_layer_norm else _normalized(out, ln_scale, ln_bias, ln_epsilon)


def _flippable(rows: str, columns: str, flag: str) -> Any:
    return arg.tensor(lambda a: (rows, columns)[:: -1 if getattr(a, flag) else 1])


_PLAIN = dict.fromkeys(("quant_scale", "quant_round_type", "quant_max_bound", "quant_min_bound", "ring_id"), arg.never)
_ROW = dict.fromkeys(
    ("ln_scale", "ln_bias", "ln1_scale", "ln1_bias", "ln2_scale", "ln2_bias", "pre_ln_scale", "pre_ln_bias"), "D"
)
describe(
    _HOME + "fused_matmul_bias", x=_flippable("M", "K", "transpose_x"), y=_flippable("K", "N", "transpose_y"), bias="N"
)
describe(_HOME + "fused_linear", x="* M K", weight=_flippable("K", "N", "transpose_weight"), bias="N")
describe(
    _HOME + "fused_linear_activation",
    x=_flippable("M", "K", "trans_x"),
    y=_flippable("K", "128*n", "trans_y"),
    bias="128*n",
    activation=("relu", "gelu"),
)
describe("_C_ops.fused_linear_param_grad_add", x="M K", dout="M N", dweight=arg.either("K N", (None,)), dbias=(None,))
describe("_C_ops.swiglu_grad", x="*S N", y="*S N", dz="*S N")
describe("_C_ops.swiglu_grad", x="*S 2*N", y=(None,), dz="*S N")
describe(
    _HOME + "fused_swiglu_weighted_bwd",
    o1="M 16*n",
    do2_s="M 8*n",
    unzipped_probs=arg.typed("M 1", "float32"),
    dtypes=("bfloat16",),
)
describe(
    _HOME + "fused_bias_act",
    x="M 16*n",
    bias="16*n",
    act_method=("gelu", "geglu", "swiglu"),
    **dict.fromkeys(("dequant_scales", "shift", "smooth"), arg.never),
    **_PLAIN,
)
describe(
    _HOME + "fused_layer_norm",
    _HOME + "fused_rms_norm",
    x="M *S D",
    residual=arg.always(arg.either("M *S D", (None,))),
    begin_norm_axis=arg.always(lambda c: len(c.x.shape) - 1),
    dtypes=("float32",),
    bias=lambda c: c.residual and TensorSpec(c.x.shape[-1:], c.shared),
    **dict.fromkeys(("norm_weight", "norm_bias"), "D"),
    **_PLAIN,
)
# Their kernels exist only for a list of widths, and not in float64.
describe(_HOME + "fast_ln", _HOME + "fast_rms_norm", x="M 1024", scale="1024", bias="1024", dtypes=("float32",))
describe(_HOME + "fused_dropout_add", p=arg.fraction, mode=_MODES)
describe(
    _HOME + "fused_bias_dropout_residual_layer_norm",
    x="N L D",
    residual="N L D",
    bias="D",
    dropout_rate=arg.exactly(0.0),
    ln_epsilon=arg.never,
    **_ROW,
)
describe(
    _HOME + "fused_feedforward",
    x="N L D",
    linear1_weight="D F",
    linear2_weight="F D",
    linear1_bias="F",
    linear2_bias="D",
    activation=("relu", "gelu"),
    training=arg.exactly(False),
    **_ROW,
    **_PLAIN,
)
describe(
    _HOME + "fused_multi_head_attention",
    x="N L h*d",
    qkv_weight="3 h d h*d",
    linear_weight="h*d h*d",
    qkv_bias="3 h d",
    attn_mask="N h L L",
    training=arg.exactly(False),
    **dict.fromkeys((*_ROW, "linear_bias"), "h*d"),
    **dict.fromkeys(("cache_kv", "num_heads", "transpose_qkv_wb", "ring_id"), arg.never),
)
