"""Convolution and pooling of sparse tensors, whose channels come last. A reference gets them dense."""

from __future__ import annotations

import math
from typing import Any

from apitest.catalog.fitting import one_dtype, sizes
from apitest.catalog.kit import (
    F,
    Tensor,
    Unjudged,
    anything,
    arg,
    describe,
    distinct,
    nonzero,
    numel,
    reference,
    refuse_if,
    sparse,
    torch,
    waive,
)
from apitest.catalog.nn.windows import AXES


def _per_axis(value: int | list[int], rank: int) -> list[int]:
    values = [value] * rank if isinstance(value, int) else list(value)
    refuse_if(len(values) != rank or min(values) < 1, f"a kernel, a stride or a dilation is {rank} positive numbers")
    return values


def _margins(x: Tensor, padding: Any, spans: list[int], strides: list[int]) -> list[int]:
    """The padding in the order of `F.pad`, for a tensor that has its channels first and windows of these spans."""
    rank, lengths = len(spans), x.shape[2:]
    if isinstance(padding, str):
        refuse_if(padding.upper() not in ("SAME", "VALID"), "the padding is unknown")
        needed = [
            max(span - 1 - (size - 1) % step, 0) for size, span, step in zip(lengths, spans, strides, strict=True)
        ]
        pairs = [[each // 2, each - each // 2] if padding.upper() == "SAME" else [0, 0] for each in needed]
    elif isinstance(padding, int):
        pairs = [[padding, padding]] * rank
    elif not all(isinstance(each, int) for each in padding):
        refuse_if(any(padding[0]) or any(padding[-1]), "the batch and the channels cannot be padded")
        pairs = padding[1:-1]
    elif len(padding) == 2 * rank:
        pairs = [padding[at : at + 2] for at in range(0, 2 * rank, 2)]
    else:
        pairs = [[each, each] for each in padding]
    refuse_if([len(pair) for pair in pairs] != [2] * rank, "each axis needs its padding")
    too_short = (size + sum(pair) < span for size, pair, span in zip(lengths, pairs, spans, strict=True))
    refuse_if(any(too_short), "the window is larger than the padded input")
    return sizes([each for pair in pairs[::-1] for each in pair])


def _sites(x: Tensor) -> Tensor:
    """Channels first: 1 where a site is stored."""
    return (x != 0).any(-1).unsqueeze(1).to(x.dtype)


def _enter_convolution(name: str, rank: int) -> None:
    layout = "NHWC" if rank == 2 else "NDHWC"
    implicit = name.endswith("igemm")

    @reference(
        f"sparse.nn.functional.{name}",
        x=sparse(nonzero, dense_dims=1),
        weight=anything,
        bias=anything,
        gpu_only=implicit,
        no_grad=waive("x", "weight", because="the implicit GEMM has no backward operator") if implicit else (),
        terms=lambda args: math.prod(args.weight.shape[:-1]),
        size=lambda args: math.prod(args.x.shape[:-1]) * args.weight.shape[-1],
        overruns=lambda args: not numel(args.weight) or args.weight.shape[-2:-1] != args.x.shape[-1:],
    )
    def convolution(
        x: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: int | list[int] = 1,
        padding: int | list[int] | str = 0,
        dilation: int | list[int] = 1,
        groups: int = 1,
        data_format: str = layout,
        key: str | None = None,
    ) -> Tensor:
        refuse_if(groups != 1 or data_format != layout, f"only one group and {layout} are supported")
        refuse_if(x.ndim != rank + 2 or weight.ndim != rank + 2, f"x and weight must have {rank + 2} dimensions")
        convolve, kernel = (
            getattr(F, f"conv{rank}d"),
            weight.movedim((-1, -2), (0, 1)).clone(memory_format=torch.contiguous_format),
        )
        refuse_if(kernel.shape[1] != x.shape[-1], "weight does not fit the channels of x")
        refuse_if(0 in kernel.shape[:2], "there must be a channel to read and one to write")
        refuse_if(bias is not None and bias.shape != kernel.shape[:1], "bias must have one element for each filter")
        one_dtype(x, weight, bias)
        window, stride, dilation = (_per_axis(each, rank) for each in (list(kernel.shape[2:]), stride, dilation))
        spans = [(size - 1) * gap + 1 for size, gap in zip(window, dilation, strict=True)]
        dense, reached = x.movedim(-1, 1), _sites(x)
        if name.startswith("subm"):
            _margins(dense, padding, [1] * rank, stride)  # it must be valid, though it is not used
            # A submanifold convolution is centred on the stored sites, and writes to no others.
            if {*stride, *dilation} != {1} or not math.prod(window) % 2:
                raise Unjudged("a submanifold convolution with a stride, a dilation or no centre is not documented")
            out = convolve(dense, kernel, bias, padding="same")
        else:
            margins = _margins(dense, padding, spans, stride)
            out = convolve(F.pad(dense, margins), kernel, bias, stride, 0, dilation)
            reached = convolve(F.pad(reached, margins), x.new_ones(1, 1, *window), None, stride, 0, dilation)
        return (out * (reached > 0.5)).movedim(1, -1)


for _rank in (2, 3):
    for _form in ("conv{}d", "subm_conv{}d", "subm_conv{}d_igemm"):
        _enter_convolution(_form.format(_rank), _rank)


@reference(
    "sparse.nn.functional.max_pool3d",
    x=sparse(lambda draw, spec: distinct(draw, spec).reshape(spec.shape), dense_dims=1),
    exact=True,
)
def max_pool3d(
    x: Tensor,
    kernel_size: int | list[int],
    stride: int | list[int] | None = None,
    padding: int | list[int] | str = 0,
    ceil_mode: bool = False,
    data_format: str = "NDHWC",
) -> Tensor:
    refuse_if(data_format != "NDHWC" or x.ndim != 5, "x must be NDHWC")
    stored = x.movedim(-1, 1).masked_fill(_sites(x) == 0, -math.inf)
    window, stride = _per_axis(kernel_size, 3), _per_axis(kernel_size if stride is None else stride, 3)
    # With a spare channel, since Torch refuses a tensor that has none.
    padded = F.pad(stored, [*_margins(stored, padding, window, stride), 0, 1], value=-math.inf)
    out = F.max_pool3d(padded, window, stride, ceil_mode=ceil_mode)[:, :-1]
    return out.nan_to_num(neginf=0).movedim(1, -1)


def _describe(rank: int) -> None:
    home, axes = "sparse.nn.functional.", AXES[rank]
    kernel = " ".join(f"<{axis}" for axis in axes.split())
    common = {"x": f"N {axes} C", "bias": "M", "padding": arg.per_axis(rank, arg.at_least(0, 1))}
    common |= dict.fromkeys(("dilation", "groups"), arg.never)
    steps = arg.per_axis(rank, arg.at_least(1, 2))
    describe(f"{home}conv{rank}d", **common, weight=f"{kernel} C M", stride=steps)
    same_size = {"weight": f"{'3 ' * rank} C M", "padding": arg.exactly(1), "stride": arg.never}
    describe(f"{home}subm_conv{rank}d", f"{home}subm_conv{rank}d_igemm", **common | same_size)
    if rank == 3:
        describe(
            home + "max_pool3d",
            x=common["x"],
            kernel_size=arg.sizes(kernel),
            stride=steps,
            padding=arg.never,
            ceil_mode=arg.never,
        )


_describe(2)
_describe(3)
