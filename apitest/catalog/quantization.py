"""Weights and activations in eight bits or fewer."""

from __future__ import annotations

import math
from typing import Any

from apitest.catalog.kit import (
    F,
    Tensor,
    Trial,
    Unjudged,
    anything,
    arg,
    between,
    describe,
    numel,
    reference,
    refuse_if,
    torch,
    waive,
)
from apitest.catalog.kit.draw import CHUNK
from apitest.catalog.operands import Holds, require_kind

_ARCHITECTURES = (70, 75, 80, 86, 89, 90, 100)
_INFERENCE = waive(because="quantized operators are for inference: no gradient is documented")
_BLOCK = 128
_LARGEST_E4M3 = 448
# A few roundings of float32, at the size of the highest level.
_TIE = 1e-4


def _levels(packed: Tensor, algo: str) -> Tensor:
    """In order. A weight-only format stores each level without a sign, by adding half the range."""
    raw = packed.flatten().view(torch.uint8)
    halves = (raw % 16, raw // 16) if algo == "weight_only_int4" else (raw,)
    # By counting, since Torch cannot sort 2^31 elements on a GPU.
    counts = torch.stack([part.bincount(minlength=256) for half in halves for part in half.split(CHUNK)]).sum(0)
    return torch.cat([raw.new_full((count,), level) for level, count in enumerate(counts.tolist())])


def _quantized(x: Tensor, algo: str, group_size: int, held: Any = None, lean: float = 0) -> tuple[Tensor, Tensor]:
    """The scale is rounded to the dtype `held` before it divides. `lean` decides a value between two levels."""
    groups = x.to(torch.get_default_dtype()).unflatten(0, (-1, group_size if group_size > 0 else len(x)))
    most = 7 if algo == "weight_only_int4" else 127
    scale = (groups.abs().amax(1) / most).to(held or groups.dtype)
    levels = (groups / scale[:, None]).add_(lean).round_().clamp_(-most, most).flatten(0, 1).T.int()
    if algo == "weight_only_int4":
        levels = levels[::2] + 8 + 16 * (levels[1::2] + 8)
    elif algo == "weight_only_int8":
        levels = levels + 128
    return levels.to(torch.int8), scale


def _quantized_well(trial: Trial) -> None:
    args = trial.args

    def ordered(packed: Tensor) -> Tensor:
        """A weight-only format is interleaved for the architecture, in an order that is not documented."""
        return packed if args.algo == "llm.int8" else _levels(packed, args.algo)

    def nearest(held: Any) -> bool:
        """A value half way between two levels may go to either."""
        low, high = (ordered(_quantized(args.x, args.algo, args.group_size, held, lean)[0]) for lean in (-_TIE, _TIE))
        return bool(((low <= actual) & (actual <= high)).all())

    actual = ordered(trial.outputs[0])
    # The levels may be those of the exact scale, or of the rounded one that is returned.
    trial.require(nearest(trial.expected[1].dtype) or nearest(None), "output 0 is not rounded to the nearest level")
    trial.compare(1)


@reference("nn.quant.weight_quantize", x=anything, judge=_quantized_well, no_grad=_INFERENCE, terms=1, scratch=32)
def weight_quantize(
    x: Tensor, algo: str = "weight_only_int8", arch: int | None = None, group_size: int = -1
) -> tuple[Tensor, Tensor]:
    require_kind(Holds.FLOAT, x)
    refuse_if(arch is None and x.device.type == "cpu", "without a GPU, arch must be given")
    refuse_if(arch is not None and arch not in _ARCHITECTURES, "arch names no GPU")
    refuse_if(x.ndim != 2 or group_size not in (-1, 64, 128), "x must be a matrix, in groups of 64 or 128")
    refuse_if(not len(x), "an empty column has no scale")
    if algo not in ("weight_only_int8", "weight_only_int4", "llm.int8"):
        raise Unjudged(f"the format {algo} is not documented")
    refuse_if(group_size > 0 and len(x) % group_size, "the rows must fill whole groups")
    refuse_if(algo == "weight_only_int4" and x.shape[1] % 2, "levels of four bits are packed in pairs")
    levels, scale = _quantized(x, algo, group_size)
    if (scale == 0).any():
        raise Unjudged("with a scale of 0, every level stands for the same value")
    # Convention: a weight-only scale has the dtype of x, in which `weight_only_linear` takes it; the docs say float32.
    scale = scale if algo == "llm.int8" else scale.to(x.dtype)
    return levels, scale if group_size > 0 else scale[0]


def _unpacked(packed: Tensor, four_bits: bool) -> Tensor:
    """The levels as [inputs, outputs], in the order of the reference for `weight_quantize`."""
    refuse_if(packed.ndim != 2 or packed.dtype != torch.int8, "the weight must be a matrix of int8")
    raw = packed.int() % 256
    return (torch.stack([raw % 16, raw // 16], 1).flatten(0, 1) - 8 if four_bits else raw - 128).T


def _scaled(levels: Tensor, scale: Tensor | None, group_size: int) -> Tensor:
    refuse_if(scale is None or group_size not in (-1, 64, 128), "a scale is needed, for groups of 64 or 128 or for all")
    assert scale is not None
    refuse_if(scale.shape[-1:] != levels.shape[1:], "there must be a scale for each output")
    return levels.to(scale.dtype) * (scale if group_size < 0 else scale.repeat_interleave(group_size, 0)[: len(levels)])


def _same_levels(trial: Trial, found: Tensor, stored: Tensor) -> Tensor:
    """The order in which a format interleaves its levels is not documented, so the subject's own is followed."""
    trial.require(found.flatten().sort().values == stored.flatten().sort().values, "the levels are not those stored")
    return found


def _dequantized_well(trial: Trial) -> None:
    args = trial.args
    if args.algo == "llm.int8":
        return trial.compare()
    found = trial.rerun(scale=torch.ones_like(args.scale))[0]
    levels = _same_levels(trial, found, _unpacked(args.x, args.algo == "weight_only_int4"))
    trial.against(lambda a: _scaled(levels, a.scale, a.group_size))


_SCALES = between(0.002, 0.02)


@reference(
    "nn.quant.weight_dequantize",
    gpu_only=True,
    x=between(-127, 127),
    scale=_SCALES,
    judge=_dequantized_well,
    no_grad=_INFERENCE,
    terms=1,
    size=lambda a: 16 * numel(a.x),
)
def weight_dequantize(
    x: Tensor, scale: Tensor, algo: str = "weight_only_int8", out_dtype: str = "float16", group_size: int = -1
) -> Tensor:
    return _scaled(x.T if algo == "llm.int8" else _unpacked(x, algo == "weight_only_int4"), scale, group_size)


def _linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return F.linear(x, weight.T.to(x.dtype), bias)


def _multiplied_well(trial: Trial) -> None:
    args = trial.args
    identity = torch.eye(args.x.shape[-1], dtype=args.x.dtype, device=args.x.device)
    found = trial.rerun(x=identity, bias=None, weight_scale=torch.ones_like(args.weight_scale))[0]
    levels = _same_levels(trial, found, _unpacked(args.weight, args.weight_dtype == "int4"))
    trial.against(lambda a: _linear(a.x, _scaled(levels, a.weight_scale, a.group_size), a.bias))


@reference(
    "nn.quant.weight_only_linear",
    gpu_only=True,
    x=anything,
    weight=between(-127, 127),
    bias=anything,
    weight_scale=_SCALES,
    judge=_multiplied_well,
    no_grad=_INFERENCE,
    terms=lambda a: a.x.shape[-1],
    size=lambda a: (math.prod(a.x.shape[:-1]) + 8 * a.x.shape[-1]) * 2 * a.weight.shape[0] + a.x.shape[-1] ** 2,
)
def weight_only_linear(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    weight_scale: Tensor | None = None,
    weight_dtype: str = "int8",
    arch: int | None = None,
    group_size: int = -1,
) -> Tensor:
    refuse_if(weight_dtype not in ("int8", "int4"), "weight_dtype must be int8 or int4")
    return _linear(x, _scaled(_unpacked(weight, weight_dtype == "int4"), weight_scale, group_size), bias)


@reference(
    "nn.quant.apply_per_channel_scale", gpu_only=True, x=anything, scales=between(0.1, 4), no_grad=_INFERENCE, terms=1
)
def apply_per_channel_scale(x: Tensor, scales: Tensor) -> Tensor:
    refuse_if(x.ndim != 2 or scales.shape != x.shape[1:], "there must be a scale for each column of a matrix")
    return x * scales


def _spread(scale: Tensor, rows: int, like: Tensor) -> Tensor:
    return scale.repeat_interleave(rows, 0).repeat_interleave(_BLOCK, 1)[: len(like), : like.shape[1]]


@reference(
    "incubate.nn.functional.fused_act_dequant",
    x=anything,
    x_scale=between(0.01, 4),
    no_grad=_INFERENCE,
    terms=1,
    gpu_only=True,
)
def fused_act_dequant(x: Tensor, x_scale: Tensor) -> Tensor:
    if not x_scale.is_floating_point():
        raise Unjudged("the order of packed scales is not documented")
    refuse_if(x.ndim != 2 or x_scale.shape != (len(x), -(-x.shape[1] // _BLOCK)), "x_scale does not fit x")
    return (x.to(x_scale.dtype) * _spread(x_scale, 1, x)).to(torch.bfloat16)


@reference("incubate.nn.functional.fp8_quant_blockwise", x=anything, no_grad=_INFERENCE, terms=1, gpu_only=True)
def fp8_quant_blockwise(
    x: Tensor,
    epsilon: float = 0.0,
    input_transpose: bool = False,
    output_scale_transpose: bool = True,
    return_transpose_only: bool = False,
    using_pow2_scale: bool = True,
    using_ue8m0_scale: bool = False,
    quant_method: str = "1x128",
    output_type: str = "e4m3",
) -> tuple[Tensor, ...]:
    refuse_if(x.ndim != 2 or quant_method not in ("1x128", "128x128") or output_type != "e4m3", "no such quantization")
    rows = 1 if quant_method == "1x128" else _BLOCK
    if using_ue8m0_scale or epsilon or (output_scale_transpose and len(x) % 4):
        raise Unjudged("the packing and padding of scales, and the place of epsilon, are not documented")

    def quantized(matrix: Tensor) -> tuple[Tensor, Tensor]:
        scale = F.max_pool2d(matrix.abs()[None], (rows, _BLOCK), ceil_mode=True)[0] / _LARGEST_E4M3
        # Convention: a block of zeros has the scale 1, as in the kernel's quant_utils.h.
        scale = scale.where(scale != 0, 1)
        if using_pow2_scale:
            scale = scale.log2().ceil().exp2()
        values = (matrix / _spread(scale, rows, matrix)).to(torch.float8_e4m3fn)
        return values, scale.T if output_scale_transpose else scale

    x = x.to(torch.get_default_dtype())
    straight = () if input_transpose and return_transpose_only else quantized(x)
    return (*straight, *(quantized(x.T) if input_transpose else ()))


_HALF = ("float16", "bfloat16")
_INT8 = dict.fromkeys(("algo", "weight_dtype", "group_size", "out_dtype"), arg.never)
describe(
    "nn.quant.weight_quantize",
    x=arg.tensor(lambda a: (f"{max(a.group_size, 64)}*k", "32*n")),
    algo=("weight_only_int8", "weight_only_int4", "llm.int8"),
    arch=arg.always((70, 75, 80, 86)),
    group_size=(-1, 64, 128),
    dtypes=_HALF,
)
describe("nn.quant.weight_dequantize", x=arg.typed("32*n 64*k", "int8"), scale="32*n", dtypes=_HALF, **_INT8)
describe(
    "nn.quant.weight_only_linear",
    x="M 64*k",
    weight=arg.typed("32*n 64*k", "int8"),
    bias="32*n",
    weight_scale=arg.always("32*n"),
    arch=arg.exactly(80),
    dtypes=_HALF,
    **_INT8,
)
describe("nn.quant.apply_per_channel_scale", x="M 16*n", scales="16*n", dtypes=_HALF)
describe(
    "incubate.nn.functional.fused_act_dequant",
    x=arg.typed("M 128*n", "float8_e4m3fn"),
    x_scale=arg.typed("M n", "float32"),
)
describe(
    "incubate.nn.functional.fp8_quant_blockwise",
    x="128*m 128*n",
    epsilon=arg.never,
    using_ue8m0_scale=arg.never,
    return_transpose_only=arg.never,
    quant_method=("1x128", "128x128"),
    dtypes=("bfloat16",),
)
