"""`paddle.compat`: operators that are documented to take Torch's arguments and to give Torch's results."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from apitest.catalog.along import compare_picked
from apitest.catalog.kit import (
    Args,
    Draw,
    F,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    anything,
    arg,
    axes,
    between,
    broadcast,
    describe,
    distinct,
    dtype_named,
    inexact,
    numel,
    reference,
    refuse_if,
    torch,
    usually,
    well_conditioned,
)
from apitest.catalog.operands import promote_tensors

# `min` and `max` refuse None for a dim, so it cannot be their default.
_NOT_GIVEN = object()


def _require_dim(x: Tensor, dim: int) -> None:
    refuse_if(not -max(x.ndim, 1) <= dim < max(x.ndim, 1), "dim is out of range")


def _require_real(*tensors: Tensor) -> None:
    refuse_if(any(each.is_complex() or each.dtype == torch.bool for each in tensors), "input must hold real numbers")


def _often_equal(draw: Draw) -> dict[str, Tensor]:
    first, second = draw.specs.input, draw.specs.other
    values = draw.integers(first, 0, 2 if "bool" in (first.dtype, second.dtype) else 100)
    if first.shape != second.shape or not first.numel:
        return {}
    other = values.clone()
    other.view(-1)[draw.integer(0, first.numel)] ^= draw.integer(0, 2)
    return {"input": values, "other": other}


@reference("compat.equal", together=_often_equal, exact=True)
def equal(input: Tensor, other: Tensor) -> bool:
    return input.shape == other.shape and bool((input == other).all())


def _gathered(trial: Trial, dim: int) -> None:
    """Any of equal elements may be chosen. The indices lead to the values, and the gradient follows them."""
    x, index = trial.args.input, trial.outputs[1]
    if not x.ndim or not x.numel():
        return trial.compare()
    compare_picked(trial, x)
    trial.require((index >= 0) & (index < x.shape[dim]), "an index is out of range")
    places = index if index.ndim == x.ndim else index.unsqueeze(dim)
    trial.require(places.sort(dim).values.diff(dim=dim) != 0, "an index comes twice")
    trial.against(lambda args: (args.input.gather(dim, places).reshape(index.shape), index))


def _any_of_the_ties(trial: Trial) -> None:
    """With one result, the elements that equal it may each get a share of its gradient, or all of it."""
    trial.compare()
    x, value = trial.args.input, trial.expected[0]
    tied = (x == value) | (x.isnan() & value.isnan())
    if int(tied.sum()) > 1 and (gradient := trial.gradient("input")) is not None:
        trial.require(gradient.masked_fill(tied, 0) == 0, "an element that was not chosen has a gradient")


def _extreme(trial: Trial) -> None:
    if isinstance(trial.args.dim, Tensor):
        return trial.compare()
    return _gathered(trial, trial.args.dim) if len(trial.outputs) > 1 else _any_of_the_ties(trial)


def _enter_extreme(name: str) -> None:
    # The second argument is a dim or another tensor.
    @reference(
        f"compat.{name}",
        input=usually(distinct),
        aliases={"other": "dim"},
        judge=_extreme,
        exact=True,
        size=broadcast("input", "dim"),
    )
    def extreme(input: Tensor, dim: Any = _NOT_GIVEN, keepdim: bool | None = None) -> Any:
        function = getattr(torch, name)
        _require_real(input)
        if type(dim) is int:
            _require_dim(input, dim)
            refuse_if(input.dtype in (torch.int8, torch.int16), "no device takes this dtype")
            refuse_if(input.ndim and not input.shape[dim], "dim has no elements")
            return function(input, dim, bool(keepdim))
        refuse_if(keepdim is not None, "keepdim needs a dim")
        if isinstance(dim, Tensor):
            return function(*promote_tensors(input, dim))
        refuse_if(dim is not _NOT_GIVEN, "the second argument must be a dim or a tensor")
        refuse_if(not input.numel(), "input has no elements")
        return function(input)


_enter_extreme("min")
_enter_extreme("max")


def _middle(trial: Trial) -> None:
    if len(trial.outputs) == 1:
        return _any_of_the_ties(trial)
    if not trial.expected[0].isnan().any():
        return _gathered(trial, trial.args.dim)
    # Neither an index nor a gradient is documented for a NaN.
    trial.compare(0)
    trial.gradient("input")


def _with_gaps(draw: Draw, spec: TensorSpec) -> Tensor:
    values = distinct(draw, spec).reshape(spec.shape)
    return values.masked_fill(draw.chance(spec, 0.2), math.nan) if inexact(dtype_named(spec.dtype)) else values


def _enter_median(name: str, values: Callable[[Draw, TensorSpec], Tensor]) -> None:
    @reference(f"compat.{name}", input=usually(values), judge=_middle, exact=True, scratch=32)
    def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
        _require_real(input)
        if not input.numel():
            raise Unjudged("the median of an empty tensor is not documented")
        if dim is None:
            return getattr(torch, name)(input).reshape([1] * input.ndim if keepdim else [])
        _require_dim(input, dim)
        # Torch's own reads outside an input that has a stride of 0 along dim.
        return getattr(torch, name)(input.contiguous(), dim, keepdim)


_enter_median("median", distinct)
_enter_median("nanmedian", _with_gaps)


def _repeating(draw: Draw, spec: TensorSpec) -> Tensor:
    pool = draw.anything(TensorSpec((spec.numel // 3 + 1,), spec.dtype))
    return pool[draw.integers(spec, 0, len(pool))]


def _sorted(trial: Trial) -> None:
    return trial.compare() if trial.args.stable else _gathered(trial, trial.args.dim)


@reference("compat.sort", input=usually(_repeating), judge=_sorted, exact=True, scratch=40)
def sort(input: Tensor, dim: int = -1, descending: bool = False, stable: bool = False) -> tuple[Tensor, Tensor]:
    _require_real(input)
    _require_dim(input, dim)
    return torch.sort(input, dim=dim, descending=descending, stable=True)


@reference("compat.unique", input=between(0, 3), exact=True, scratch=44)
def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    _require_real(input)
    if dim is not None:
        _require_dim(input, dim)
        refuse_if(not input.ndim, "a 0-D tensor has no dim")
        refuse_if(not input.numel() and (input.shape[dim] or input.shape.count(0) > 1), "the slices are empty")
    # It has no gradient in Torch either. Unlike there, it is documented to flatten, so the inverse is flat too.
    return torch.unique(
        input.detach() if dim is not None else input.detach().flatten(), True, return_inverse, return_counts, dim
    )


def _matrices(draw: Draw, spec: TensorSpec) -> Tensor:
    return well_conditioned(draw, spec) if len(spec.shape) > 1 else draw.anything(spec)


@reference("compat.slogdet", x=_matrices, terms=lambda args: args.x.shape[-1] ** 2)
def slogdet(x: Tensor) -> tuple[Tensor, Tensor]:
    refuse_if(x.ndim < 2 or x.shape[-1] != x.shape[-2], "x must hold square matrices")
    refuse_if(not inexact(x.dtype), "x must hold floats")
    return torch.linalg.slogdet(x)


def _sections(draw: Draw, spec: TensorSpec) -> Tensor:
    raise Unjudged("sizes that are tensors are not documented")


@reference("compat.split", split_size_or_sections=_sections, dim=axes("tensor"), exact=True)
def split(tensor: Tensor, split_size_or_sections: int | list[int], dim: int = 0) -> tuple[Tensor, ...]:
    refuse_if(not -tensor.ndim <= dim < tensor.ndim, "dim is out of range")
    if isinstance(split_size_or_sections, int):
        refuse_if(split_size_or_sections < 1, "the size of a chunk must be positive")
    else:
        refuse_if(min(split_size_or_sections, default=-1) < 0, "there must be sizes, and none may be negative")
        refuse_if(sum(split_size_or_sections) != tensor.shape[dim], "the sizes must add up to that of dim")
    return torch.split(tensor, split_size_or_sections, dim)


def _padded_size(args: Args) -> int:
    more = [before + after for before, after in zip(args.pad[::2], args.pad[1::2], strict=True)]
    return math.prod(size + (more.pop(0) if more else 0) for size in reversed(args.input.shape))


def _margins(draw: Draw, spec: TensorSpec) -> Tensor:
    refuse_if(spec.dtype not in ("int32", "int64"), "pad must hold integers")
    return draw.integers(spec, 0, 3)


@reference("compat.nn.functional.pad", pad=_margins, exact=True, size=_padded_size)
def pad(input: Tensor, pad: list[int], mode: str = "constant", value: float = 0.0) -> Tensor:
    refuse_if(mode not in ("constant", "reflect", "replicate", "circular"), f"there is no mode {mode}")
    refuse_if(len(pad) % 2 or len(pad) > 2 * input.ndim, "pad must have two values for each of the last axes")
    if min(pad, default=0) < 0:
        raise Unjudged("a negative padding is not documented")
    if mode == "constant":
        return F.pad(input, pad, value=value)
    refuse_if(not 2 <= input.ndim <= 5 or len(pad) > min(2 * input.ndim - 2, 6), "these axes cannot be padded")
    for axis, before, after in zip(range(-1, -4, -1), pad[::2], pad[1::2], strict=False):
        size = input.shape[axis]
        refuse_if(not size or (mode == "reflect" and max(before, after) >= size), "the axis is too short")
        at = torch.arange(-before, size + after, device=input.device)
        sources = {"reflect": size - 1 - (size - 1 - at.abs()).abs(), "circular": at % size}
        input = input.index_select(axis, sources.get(mode, at.clamp(0, size - 1)))
    return input.clone()


@reference(
    "compat.nn.functional.linear",
    terms=lambda args: args.input.shape[-1],
    size=lambda args: math.prod(args.input.shape[:-1]) * args.weight.shape[0],
)
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    refuse_if(weight.ndim != 2 or input.shape[-1:] != weight.shape[1:], "weight must be [out_features, in_features]")
    refuse_if(bias is not None and bias.shape != weight.shape[:1], "bias must be [out_features]")
    refuse_if(any(not (each is None or each.dtype == input.dtype) for each in (weight, bias)), "the dtypes differ")
    refuse_if(not input.is_floating_point(), "input must hold floats")
    return F.linear(input, weight, bias)


def _pair(value: int | list[int]) -> tuple[int, ...]:
    pair = (value, value) if isinstance(value, int) else tuple(value)
    refuse_if(len(pair) != 2, "a size must be one number or two")
    return pair


@reference(
    "compat.nn.functional.unfold",
    **dict.fromkeys(("kernel_size", "dilation", "padding", "stride"), between(1, 2)),
    exact=True,
    size=lambda args: numel(args.input) * math.prod(_pair(args.kernel_size)) // math.prod(_pair(args.stride)),
)
def unfold(
    input: Tensor,
    kernel_size: int | list[int],
    dilation: int | list[int] = 1,
    padding: int | list[int] = 0,
    stride: int | list[int] = 1,
) -> Tensor:
    refuse_if(input.ndim != 4 or not input.is_floating_point(), "input must be [N, C, H, W] and hold floats")
    kernel, gaps, margins, steps = map(_pair, (kernel_size, dilation, padding, stride))
    refuse_if(min(kernel + gaps + steps) < 1 or min(margins) < 0, "a size is out of range")
    for size, width, gap, margin in zip(input.shape[2:], kernel, gaps, margins, strict=True):
        refuse_if(size + 2 * margin <= gap * (width - 1), "the kernel is larger than the image")
    # Torch takes an empty batch, but no empty channels.
    images = F.pad(input.flatten(0, 1)[:, None], [margins[1]] * 2 + [margins[0]] * 2)
    patches = F.unfold(images, kernel, gaps, 0, steps)
    return patches.reshape(len(input), input.shape[1] * math.prod(kernel), patches.shape[-1])


def _mask(draw: Draw, spec: TensorSpec) -> Tensor:
    """The first key is always seen."""
    seen = draw.chance(spec, 0.75)
    torch.atleast_1d(seen)[..., :1] = True
    return seen if spec.dtype == "bool" else draw.uniform(spec, -2, 2).masked_fill_(~seen, -1e4)


@reference(
    "compat.nn.functional.scaled_dot_product_attention",
    # Wider queries and keys would put all the weight on one key.
    query=between(-2, 2),
    key=between(-2, 2),
    value=anything,
    attn_mask=_mask,
    terms=lambda args: sum(args.key.shape[-2:]),
    size=lambda args: 4 * math.prod(args.query.shape[:-1]) * args.key.shape[-2],
)
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    refuse_if(query.ndim not in (3, 4) or not query.ndim == key.ndim == value.ndim, "all must have 3 or 4 dimensions")
    refuse_if(not (query.is_floating_point() and query.dtype == key.dtype == value.dtype), "all must be of one float")
    refuse_if(key.shape[:-1] != value.shape[:-1], "key and value must have one batch, length and number of heads")
    refuse_if((query.shape[:-3], query.shape[-1]) != (key.shape[:-3], key.shape[-1]), "query does not fit key")
    heads, shared = query.shape[-3], key.shape[-3]
    refuse_if(heads != shared and not (enable_gqa and shared and heads % shared == 0), "the heads do not fit")
    refuse_if(is_causal and attn_mask is not None, "is_causal excludes attn_mask")
    refuse_if(attn_mask is not None and attn_mask.dtype not in (torch.bool, query.dtype), "attn_mask has another dtype")
    if dropout_p:
        raise Unjudged("the result does not show which attention weights were dropped")
    key, value = (each.repeat_interleave(heads // max(shared, 1), -3) for each in (key, value))
    scores = query * (max(query.shape[-1], 1) ** -0.5 if scale is None else scale) @ key.mT
    mask = torch.ones_like(scores, dtype=torch.bool).tril() if is_causal else attn_mask
    if mask is not None:
        mask = mask.expand_as(scores)
        scores = scores.masked_fill(~mask, -math.inf) if mask.dtype == torch.bool else scores + mask
    return scores.softmax(-1) @ value


describe("compat.min", "compat.max", dim=arg.always(arg.axis("input")))
describe("compat.min", "compat.max", dim=arg.never, keepdim=arg.never)
describe("compat.min", "compat.max", input="~S", dim=arg.always("~S"), keepdim=arg.never)
describe("compat.median", "compat.nanmedian", keepdim=lambda c: c.dim is not None)
describe("compat.slogdet", x="*B N N")
describe(
    "compat.split",
    tensor="*A N *B",
    split_size_or_sections=arg.either(arg.at_least(1, 5), lambda c: arg.parts(c, c.N)),
    dim=arg.axis_after(of="tensor"),
)
describe(
    "compat.nn.functional.pad",
    input="* H W",
    pad=arg.either(arg.each(2, range(4)), arg.each(4, range(4))),
    value=arg.real,
)
describe(
    "compat.nn.functional.pad",
    input="N C H W|C H W",
    pad=lambda c: [c.whole(0, min(size - 1, 4)) for size in (c.W, c.W, c.H, c.H)],
    mode=arg.always(("reflect", "replicate", "circular")),
    value=arg.never,
)
describe(
    "compat.nn.functional.pad",
    input="N C D H W|C D H W",
    pad=lambda c: [c.whole(0, min(size - 1, 4)) for size in (c.W, c.W, c.H, c.H, c.D, c.D)],
    mode=arg.always(("reflect", "replicate", "circular")),
    value=arg.never,
)
describe(
    "compat.nn.functional.pad",
    input="N C W|C W",
    pad=arg.each(2, arg.within(0, lambda c: min(c.W - 1, 4))),
    mode=arg.always(("reflect", "replicate", "circular")),
    value=arg.never,
)
describe("compat.nn.functional.linear", input="* I", weight="O I", bias="O")
describe(
    "compat.nn.functional.unfold",
    input="N C H W",
    kernel_size=arg.sizes("<H <W"),
    dilation=lambda c: [
        c.whole(1, min(3, (size - 1) // max(width - 1, 1)))
        for size, width in zip((c.H, c.W), c.kernel_size, strict=True)
    ],
    padding=arg.per_axis(2, arg.at_least(0, 2)),
    stride=arg.per_axis(2, arg.at_least(1, 3)),
)
describe(
    "compat.nn.functional.scaled_dot_product_attention",
    query="N H L D",
    key="N H K D",
    value="N H K D",
    attn_mask=arg.either("N H L K|L K", arg.bools("N H L K")),
    dropout_p=arg.never,
    is_causal=lambda c: c.attn_mask is None,
)
describe(
    "compat.nn.functional.scaled_dot_product_attention",
    query="N g*H L D",
    key="N H K D",
    value="N H K D",
    attn_mask=arg.either("N 1 L K", arg.bools("L K")),
    dropout_p=arg.never,
    is_causal=lambda c: c.attn_mask is None,
    enable_gqa=arg.exactly(True),
)
