"""Weights and activations in eight bits or fewer."""

from __future__ import annotations

from apitest.catalog.kit import (
    F,
    Tensor,
    Trial,
    Unjudged,
    anything,
    between,
    reference,
    refuse_if,
    torch,
)

_BLOCK = 128
_LARGEST_E4M3 = 448


def _levels(packed: Tensor, algo: str) -> Tensor:
    """In order. A weight-only format stores each level without a sign, by adding half the range."""
    raw = packed.flatten().view(torch.uint8).int()
    return (torch.cat([raw % 16, raw // 16]) if algo == "weight_only_int4" else raw).sort().values


def _quantized_well(trial: Trial) -> None:
    actual, expected = trial.outputs[0], trial.expected[0]
    if trial.args.algo != "llm.int8":  # interleaved for the architecture, in an order that is not documented
        actual, expected = _levels(actual, trial.args.algo), _levels(expected, trial.args.algo)
    # A value half way between two levels may go to either.
    gap = (actual.int() - expected.int()).abs()
    trial.require(gap <= 1, "output 0 has wrong levels")
    trial.require(gap.sum() <= 2 + gap.numel() // 50, "output 0 is not rounded to the nearest level")
    trial.compare(1)


@reference("nn.quant.weight_quantize", x=anything, judge=_quantized_well, no_grad=True, terms=1)
def weight_quantize(
    x: Tensor, algo: str = "weight_only_int8", arch: int | None = None, group_size: int = -1
) -> tuple[Tensor, Tensor]:
    refuse_if(arch is None and x.device.type == "cpu", "without a GPU, arch must be given")
    refuse_if(x.ndim != 2 or group_size not in (-1, 64, 128), "x must be a matrix, in groups of 64 or 128")
    refuse_if(not len(x), "an empty column has no scale")
    if algo not in ("weight_only_int8", "weight_only_int4", "llm.int8"):
        raise Unjudged(f"the format {algo} is not documented")
    groups = x.to(torch.get_default_dtype()).unflatten(0, (-1, group_size if group_size > 0 else len(x)))
    scale = groups.abs().amax(1) / (7 if algo == "weight_only_int4" else 127)
    levels = (groups / scale[:, None]).round().flatten(0, 1).T.int()
    if algo == "weight_only_int4":
        levels = levels[::2] + 8 + 16 * (levels[1::2] + 8)
    elif algo == "weight_only_int8":
        levels = levels + 128
    return levels.to(torch.int8), scale if group_size > 0 else scale[0]


def _spread(scale: Tensor, rows: int, like: Tensor) -> Tensor:
    return scale.repeat_interleave(rows, 0).repeat_interleave(_BLOCK, 1)[: len(like), : like.shape[1]]


@reference("incubate.nn.functional.fused_act_dequant", x=anything, x_scale=between(0.01, 4), no_grad=True, terms=1)
def fused_act_dequant(x: Tensor, x_scale: Tensor) -> Tensor:
    if not x_scale.is_floating_point():
        raise Unjudged("the order of packed scales is not documented")
    refuse_if(x.ndim != 2 or x_scale.shape != (len(x), -(-x.shape[1] // _BLOCK)), "x_scale does not fit x")
    return (x.to(x_scale.dtype) * _spread(x_scale, 1, x)).to(torch.bfloat16)


@reference("incubate.nn.functional.fp8_quant_blockwise", x=anything, no_grad=True, terms=1)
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
        if using_pow2_scale:
            scale = scale.log2().ceil().exp2()
        values = (matrix / _spread(scale, rows, matrix)).to(torch.float8_e4m3fn)
        return values, scale.T if output_scale_transpose else scale

    x = x.to(torch.get_default_dtype())
    straight = () if input_transpose and return_transpose_only else quantized(x)
    return (*straight, *(quantized(x.T) if input_transpose else ()))
