"""Attention, plain and fused, and the masked softmaxes that it is built from."""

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
    Unjudged,
    anything,
    arg,
    between,
    constant,
    describe,
    numel,
    reference,
    refuse_if,
    sparse,
    torch,
    waive,
)
from apitest.catalog.kit.rules import (
    floats,
    parameters,
    requiring,
)

# Wider queries and keys would put all the weight on one key.
_MODERATE = between(-2, 2)


def attended(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    bias: Tensor | None = None,
    seen: Tensor | None = None,
    scale: float | None = None,
) -> Tensor:
    """All are [..., heads, length, features]. Neighbouring query heads may share one head of key and value."""
    heads, shared = query.shape[-3], key.shape[-3]
    if heads != shared:
        refuse_if(not shared or heads % shared, "the query heads must be a multiple of the key heads")
        key, value = (each.repeat_interleave(heads // shared, -3) for each in (key, value))
    scores = query * (max(query.shape[-1], 1) ** -0.5 if scale is None else scale) @ key.mT
    if bias is not None:
        scores = scores + bias.to(scores.dtype)
    return (scores.softmax(-1) if seen is None else softmax_of(scores, seen)) @ value


def softmax_of(x: Tensor, seen: Tensor, axis: int = -1) -> Tensor:
    """Over the elements that are `seen`; the others are 0."""
    return x.masked_fill(~seen, torch.finfo(x.dtype).min).softmax(axis) * seen


def _heads_first(*tensors: Tensor) -> list[Tensor]:
    return [each.transpose(-3, -2) for each in tensors]


def _past(query: Tensor, key: Tensor) -> Tensor:
    rows, columns = query.shape[-2], key.shape[-2]
    if rows != columns and query.numel() and key.numel():
        raise Unjudged("where the causal mask lies between sequences of unequal length is not documented")
    return torch.ones(rows, columns, dtype=torch.bool, device=query.device).tril_()


def _without_dropout(rate: float, training: bool) -> None:
    if rate and training:
        raise Unjudged("the result does not show which attention weights were dropped")


def biases(draw: Draw, spec: TensorSpec) -> Tensor:
    """A mask of either kind that hides some keys, but never the first."""
    kept = draw.chance(spec, 0.75)
    if spec.shape:
        kept[..., :1] = True
    return draw.uniform(spec, -2, 2).masked_fill_(~kept, -1e4) if "float" in spec.dtype else kept


def _scores_size(args: Args) -> int:
    return 4 * numel(args.query) // args.query.shape[-1] * args.key.shape[-3]


_HEADS_LAST: dict[str, Any] = {
    "query": _MODERATE,
    "key": _MODERATE,
    "value": anything,
    "together": requiring(
        query=floats("*N _ _ D"),
        key=floats("*N K H D"),
        value=floats("*N K H _"),
    ),
    "terms": lambda args: args.key.shape[-1] + args.key.shape[-3],
    "size": _scores_size,
}


@reference(
    "nn.functional.scaled_dot_product_attention",
    attn_mask=biases,
    **_HEADS_LAST,
)
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    training: bool = True,
    backend: str | None = None,
    scale: float | None = None,
    enable_gqa: bool = True,
) -> Tensor:
    refuse_if(query.ndim > 4, "all must have 3 or 4 dimensions")
    refuse_if(not enable_gqa and query.shape[-2] != key.shape[-2], "shared heads need enable_gqa")
    _without_dropout(dropout_p, training)
    query, key, value = _heads_first(query, key, value)
    mask = _past(query, key) if is_causal else attn_mask
    if mask is not None:
        refuse_if(mask.dtype not in (torch.bool, query.dtype), "attn_mask must be bool, or have the dtype of query")
        scores = (*query.shape[:-1], key.shape[-2])
        fits = all(size in (1, whole) for size, whole in zip(mask.shape[::-1], scores[::-1], strict=False))
        refuse_if(mask.ndim > 4 or not fits, "attn_mask must broadcast to the scores")
    bias, seen = (None, mask) if mask is not None and mask.dtype == torch.bool else (mask, None)
    return attended(query, key, value, bias, seen, scale).transpose(-3, -2)


@reference("nn.functional.flash_attention.flash_attention", **_HEADS_LAST)
def flash_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
    softmax_scale: float | None = None,
) -> tuple[Tensor, Any]:
    out = scaled_dot_product_attention(query, key, value, None, dropout, causal, training, scale=softmax_scale)
    return out, UNSPECIFIED if return_softmax else None


@reference(
    "nn.functional.flash_attn_qkvpacked",
    qkv=_MODERATE,
    terms=lambda args: args.qkv.shape[1] + args.qkv.shape[-1],
    size=lambda args: 4 * math.prod(args.qkv.shape[:-1]) * args.qkv.shape[1],
    together=requiring(qkv=floats("N L _ H D")),
)
def flash_attn_qkvpacked(
    qkv: Tensor,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
) -> tuple[Tensor, Any]:
    refuse_if(qkv.shape[2] < 3, "qkv must be [batch, length, groups + 2, heads, features]")
    if qkv.shape[2] > 3:
        raise Unjudged("the order of grouped query heads is not documented")
    query, key, value = qkv.unbind(2)
    return flash_attention(query, key, value, dropout, causal, return_softmax, training=training)


def _row_bounds(draw: Draw, spec: TensorSpec) -> Tensor:
    """Masked bands below and above the diagonal, which itself stays visible."""
    if len(spec.shape) != 4 or spec.shape[3] not in (1, 2, 4):
        return draw.integers(spec, 0, 1)
    length, shape = draw.specs.query.shape[1], (*spec.shape[:3], 2)
    column = torch.arange(spec.shape[2], device=draw.device)[:, None].clamp(max=length - 1)
    lower = (column + 1 + draw.uniform(shape).sort().values * (length - column)).long()
    upper = (draw.uniform(shape).sort().values * (column + 1)).long()
    if draw.args.causal:
        return lower[..., : spec.shape[3]]
    return torch.cat([lower, upper] if spec.shape[3] == 4 else [lower[..., :1], upper[..., 1:]], -1)


@reference("nn.functional.flashmask_attention", gpu_only=True, startend_row_indices=_row_bounds, **_HEADS_LAST)
def flashmask_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    startend_row_indices: Tensor | None = None,
    dropout: float = 0.0,
    causal: bool = False,
    window_size: int | tuple[int, int] | None = None,
    return_softmax_lse: bool = False,
    return_seed_offset: bool = False,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
    softmax_scale: float | None = None,
) -> Any:
    _without_dropout(dropout, training)
    query, key, value = _heads_first(query, key, value)
    row = torch.arange(query.shape[2], device=query.device)[:, None]
    behind = row - torch.arange(key.shape[2], device=query.device)
    seen = _past(query, key) if causal else torch.ones_like(behind, dtype=torch.bool)
    if window_size is not None:
        refuse_if(startend_row_indices is not None, "window_size excludes startend_row_indices")
        left, right = (window_size, window_size) if isinstance(window_size, int) else window_size
        seen = seen & (behind <= left) & (-behind <= right)
    if startend_row_indices is not None:
        bounds = startend_row_indices
        refuse_if(bounds.ndim != 4 or bounds.shape[3] not in ((1, 2) if causal else (2, 4)), "the bounds do not fit")
        if bounds.shape[1] > 1:
            bounds = bounds.repeat_interleave(query.shape[1] // bounds.shape[1], 1)
        reached = (row[..., None] >= bounds.unsqueeze(2)).unbind(-1)
        if len(reached) == 2 and not causal:
            seen = seen & ~reached[0] & reached[1]
        else:  # each start opens a masked band, and each end closes it
            seen = seen & (torch.stack(reached).sum(0) % 2 == 0)
    out = attended(query, key, value, None, seen, softmax_scale).transpose(1, 2)
    extras = [UNSPECIFIED] * (return_softmax_lse + return_seed_offset)
    return [out, *extras] if extras else out


_BY_HEAD = {"query": floats("N _ L D"), "key": floats("N H K D"), "value": floats("N H K _")}
_HEADS_FIRST: dict[str, Any] = _HEADS_LAST | {
    "together": requiring(**_BY_HEAD),
    "terms": lambda args: sum(args.key.shape[-2:]),
    "size": lambda args: 4 * math.prod(args.query.shape[:-1]) * args.key.shape[-2],
}


def _key_lengths(draw: Draw, spec: TensorSpec) -> Tensor:
    length = draw.specs.key.shape[2]
    return draw.integers(spec, length if draw.args.causal else (length + 1) // 2, length + 1)


# Every query is in use, since the output beyond a sequence's end is not documented.
@reference(
    "incubate.nn.functional.variable_length_memory_efficient_attention",
    seq_lens=constant(lambda args: args.query.shape[2]),
    kv_seq_lens=_key_lengths,
    mask=biases,
    no_grad=waive(because="it is for inference, and has no backward kernel"),
    **_HEADS_FIRST,
    gpu_only=True,
)
def variable_length_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    seq_lens: Tensor,
    kv_seq_lens: Tensor,
    mask: Tensor | None = None,
    scale: float | None = None,
    causal: bool = False,
    pre_cache_length: int = 0,
) -> Tensor:
    refuse_if(not len(query) == len(key) == seq_lens.numel() == kv_seq_lens.numel(), "the batch sizes differ")
    if pre_cache_length or (mask is not None and mask.shape[-2:] != (query.shape[2], key.shape[2])):
        raise Unjudged("a pre-cache, or a mask of another size than the scores, has no documented meaning")
    seen = torch.arange(key.shape[2], device=key.device) < kv_seq_lens.view(-1, 1, 1, 1)
    return attended(query, key, value, mask, seen & _past(query, key) if causal else seen, scale)


def _one_pattern(draw: Draw, spec: TensorSpec) -> Tensor:
    """0 where a key is hidden: the same in every batch, and never the first."""
    kept = draw.chance(spec.shape[-2:], 0.6)
    kept[..., :1] = True
    return kept.expand(spec.shape).float()


def _sparsely(query: Tensor, key: Tensor, value: Tensor, seen: Tensor, *masks: Tensor | None) -> Tensor:
    padding, shared = masks
    if padding is not None:
        seen = seen & (padding != 0)[:, None, None]
    return attended(query, key, value, None, seen if shared is None else seen & (shared != 0))


def _compressed_rows(draw: Draw) -> dict[str, Tensor]:
    """The stored elements spread evenly over the rows, each of which starts with column 0."""
    *batch, length, _ = draw.specs.query.shape
    count = draw.specs.sparse_csr_columns.shape[-1]
    refuse_if(count > length * length, "there are more columns than scores")
    offsets = torch.arange(length + 1, device=draw.device) * count // max(length, 1)
    luck = draw.uniform((*batch, length, length))
    luck[..., :1] = -1
    stored = luck.argsort().argsort() < offsets.diff()[:, None]
    return {"sparse_csr_offset": offsets, "sparse_csr_columns": stored.nonzero()[:, -1]}


_SPARSE: dict[str, Any] = _HEADS_FIRST | {
    "key_padding_mask": _one_pattern,
    "attn_mask": _one_pattern,
}
_MASKS = ("key_padding_mask", "attn_mask")
_ONLY_HIDES = "a mask only says which keys are hidden"


@reference(
    "nn.functional.sparse_attention",
    gpu_only=True,
    no_grad=waive(*_MASKS, because=_ONLY_HIDES),
    **_SPARSE | {"together": requiring(_compressed_rows, **_BY_HEAD)},
)
def sparse_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    sparse_csr_offset: Tensor,
    sparse_csr_columns: Tensor,
    key_padding_mask: Tensor | None = None,
    attn_mask: Tensor | None = None,
) -> Tensor:
    seen = query.new_zeros((*query.shape[:-1], key.shape[-2]), dtype=torch.bool)
    rows = torch.repeat_interleave(sparse_csr_offset.diff().flatten().long())
    seen.flatten(0, -2)[rows, sparse_csr_columns.flatten()] = True
    return _sparsely(query, key, value, seen, key_padding_mask, attn_mask)


@reference(
    "sparse.nn.functional.attention",
    gpu_only=True,
    sparse_mask=sparse(_one_pattern, "csr", density=1),
    no_grad=waive("sparse_mask", *_MASKS, because=_ONLY_HIDES),
    **_SPARSE,
)
def csr_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    sparse_mask: Tensor,
    key_padding_mask: Tensor | None = None,
    attn_mask: Tensor | None = None,
) -> Tensor:
    seen = sparse_mask.unflatten(0, query.shape[:2]) != 0
    return _sparsely(query, key, value, seen, key_padding_mask, attn_mask)


@reference(
    "incubate.softmax_mask_fuse",
    x=anything,
    mask=biases,
    no_grad=waive("mask", because="the backward kernel has a gradient only for x"),
    terms=lambda args: args.x.shape[-1],
    together=requiring(x=floats("N H L K"), mask=parameters("N 1 L K")),
)
def softmax_mask_fuse(x: Tensor, mask: Tensor) -> Tensor:
    return (x + mask).softmax(-1).to(x.dtype)


@reference(
    "incubate.softmax_mask_fuse_upper_triangle",
    gpu_only=True,
    x=anything,
    terms=lambda args: args.x.shape[-1],
    together=requiring(x=floats("N H L L")),
)
def softmax_mask_fuse_upper_triangle(x: Tensor) -> Tensor:
    return softmax_of(x, _past(x, x))


@reference(
    "incubate.nn.functional.blha_get_max_len",
    seq_lens_encoder=between(0, 4096),
    seq_lens_decoder=between(0, 4096),
    gpu_only=True,
)
def blha_get_max_len(seq_lens_encoder: Tensor, seq_lens_decoder: Tensor, batch_size: Tensor) -> tuple[Tensor, ...]:
    refuse_if(not len(batch_size) == len(seq_lens_encoder) == len(seq_lens_decoder), "the batch sizes differ")
    # Convention: the longest of no sequences is 0, as in the kernel.
    return tuple(F.pad(each.flatten(), (0, 1)).amax(0, keepdim=True) for each in (seq_lens_encoder, seq_lens_decoder))


_HALF = {"dtypes": ("float16", "float32")}
_HEADS = {"query": "N L H 8*d", "key": "N K H 8*d", "value": "N K H 8*d"}
_HEADS_FIRST_GIVEN = {"query": "N H L 8*d", "key": "N H L 8*d", "value": "N H L 8*d"}
_NO_DROPOUT = {"dropout": arg.never, "return_softmax": arg.never, "fixed_seed_offset": arg.never}
_MASK = arg.either("N H L K|N 1 L K|1 1 L K", arg.bools("N H L K"))
_PLAIN = {"query": "N L H D", "key": "N K H D", "value": "N K H D", "dropout_p": arg.never}
describe("nn.functional.scaled_dot_product_attention", **_PLAIN, attn_mask=_MASK, is_causal=arg.never)
describe(
    "nn.functional.scaled_dot_product_attention",
    **_PLAIN | {"query": "N L g*H D"},
    attn_mask=arg.never,
    enable_gqa=arg.never,
)
describe(
    "nn.functional.scaled_dot_product_attention",
    **_PLAIN | {"query": "N L H D", "key": "N L H D", "value": "N L H E"},
    attn_mask=arg.never,
)
describe(
    "nn.functional.scaled_dot_product_attention",
    **_PLAIN | {"query": "L H D", "key": "K H D", "value": "K H D"},
    attn_mask=arg.either("H L K|L K", arg.bools("L K")),
    is_causal=arg.never,
)
describe("nn.functional.flash_attention.flash_attention", **_HEADS, **_NO_DROPOUT, dtypes=("float32",))
describe("nn.functional.flash_attn_qkvpacked", qkv="N L 3 H 8*d", **_NO_DROPOUT, dtypes=("float32",))
describe(
    "nn.functional.flashmask_attention",
    **dict.fromkeys(("query", "key", "value"), "N L H 8*d"),
    startend_row_indices=arg.typed("N 1 L 2", "int32"),
    **dict.fromkeys(("window_size", "return_seed_offset", "softmax_scale"), arg.never),
    **_NO_DROPOUT,
    dtypes=("float16", "bfloat16"),
)
describe(
    "incubate.nn.functional.variable_length_memory_efficient_attention",
    **_HEADS_FIRST_GIVEN,
    **dict.fromkeys(("seq_lens", "kv_seq_lens"), arg.typed("N 1", "int32")),
    mask="N 1 L L",
    pre_cache_length=arg.never,
    **_HALF,
)
describe(
    "nn.functional.sparse_attention",
    **_HEADS_FIRST_GIVEN,
    sparse_csr_offset=arg.typed(lambda c: (c.N, c.H, c.L + 1), "int32"),
    sparse_csr_columns=arg.typed("N H L", "int32"),
    key_padding_mask="N L",
    attn_mask="L L",
)
describe(
    "sparse.nn.functional.attention",
    **_HEADS_FIRST_GIVEN,
    sparse_mask="N*H L L",
    key_padding_mask="N L",
    attn_mask="L L",
)
describe("incubate.softmax_mask_fuse", x="N H L 32*k", mask="N 1 L 32*k")
describe("incubate.softmax_mask_fuse_upper_triangle", x="N H 32*k 32*k")
describe(
    "incubate.nn.functional.blha_get_max_len",
    **dict.fromkeys(("seq_lens_encoder", "seq_lens_decoder"), arg.typed("N", "int32")),
    batch_size="N",
)
