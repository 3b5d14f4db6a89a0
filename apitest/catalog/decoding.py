"""Operators for generating text, a token at a time."""

from __future__ import annotations

from typing import Any

from apitest.catalog.kit import (
    ENOUGH,
    UNSPECIFIED,
    Draw,
    F,
    Tensor,
    Trial,
    Unjudged,
    anything,
    arg,
    below,
    between,
    constant,
    describe,
    distributions,
    happens,
    positive,
    reference,
    refuse_if,
    torch,
    waive,
)
from apitest.catalog.kit.registry import ENTRIES
from apitest.catalog.kit.rules import (
    floats,
    requiring,
    typed,
)

_HOME = "incubate.nn.functional."
_INFERENCE = waive(because="it is for generating text, and has no backward kernel")


def _from_the_nucleus(trial: Trial) -> None:
    args, (scores, ids) = trial.args, trial.outputs[:2]
    trial.require((ids >= 0) & (ids < args.x.shape[1]), "a token is out of range")
    trial.require(scores == args.x.gather(1, ids), "a score is not its token's")
    likelier = (args.x * (args.x > scores)).sum(1, dtype=torch.float64)
    slack = 4 * torch.finfo(args.x.dtype).eps * args.x.shape[1] ** 0.5
    trial.require(likelier <= args.ps.flatten() + slack, "a token lies outside the nucleus")
    if args.mode == "truncated" and args.seed == -1 and args.threshold is None and args.topp_seed is None:
        x = args.x.new_tensor([0.125, 0.5, 0.375]).repeat(ENOUGH, 1)
        ids = trial.rerun(x=x, ps=args.ps.new_full((ENOUGH, *args.ps.shape[1:]), 0.75))[1]
        happens(trial, ids == 1, 0.5 / 0.75, "choosing the likeliest token")


@reference(
    "tensor.top_p_sampling",
    "Tensor.top_p_sampling",
    gpu_only=True,
    x=distributions(),
    ps=between(0.3, 0.9),
    threshold=constant(0),
    topp_seed=lambda draw, spec: draw.integers(spec, 0, 1 << 30),
    judge=_from_the_nucleus,
    random=True,
    no_grad=_INFERENCE,
    together=requiring(
        x=floats("N _"), ps=floats("N|N 1"), threshold=floats("N|N 1"), topp_seed=typed("N|N 1", "int64")
    ),
)
def top_p_sampling(
    x: Tensor,
    ps: Tensor,
    threshold: Tensor | None = None,
    topp_seed: Tensor | None = None,
    seed: int = -1,
    k: int = 0,
    mode: str = "truncated",
    return_top: bool = False,
) -> tuple[Any, ...]:
    refuse_if(not x.shape[1], "there must be a token")
    scores, order = x.sort(1, descending=True)
    totals = scores.cumsum(1, dtype=torch.float64)
    chosen = (totals[:, :-1] < torch.rand_like(totals[:, :1]) * ps.reshape(-1, 1)).sum(1, keepdim=True)
    return scores.gather(1, chosen), order.gather(1, chosen), *[UNSPECIFIED] * (2 * return_top)


def _first_step(draw: Draw) -> dict[str, Tensor]:
    """Prompts of nearly equal length that fill qkv, each with blocks of its own in the cache."""
    tokens, batch = draw.specs.qkv.shape[0], draw.specs.seq_lens_this_time.shape[0]
    tables, blocks = draw.specs.block_tables, draw.specs.key_cache.shape[0]
    room = tables.shape[1] * draw.args.block_size
    refuse_if(not batch or tables.numel > blocks or tokens > batch * room, "the tokens do not fit the cache")
    lengths = tokens // batch + (torch.arange(batch, device=draw.device) < tokens % batch)
    starts, longest = F.pad(lengths.cumsum(0), (1, 0)), int(lengths.max())
    padding = torch.arange(batch, device=draw.device) * max(draw.args.max_seq_len, longest) - starts[:-1]
    return {
        "seq_lens_encoder": lengths,
        "seq_lens_decoder": lengths * 0,
        "seq_lens_this_time": lengths,
        "padding_offsets": padding.repeat_interleave(lengths),
        "cum_offsets": padding,
        "cu_seqlens_q": starts,
        "cu_seqlens_k": starts,
        "block_tables": draw.permutation(blocks)[: tables.numel],
        "max_enc_len_this_time": lengths.max(),
        "max_dec_len_this_time": lengths.max() * 0,
    }


_UNDOCUMENTED = "no formula is documented, nor the layout of the cache"


@reference(
    _HOME + "block_multihead_attention",
    gpu_only=True,
    together=_first_step,
    qkv=between(-2, 2),
    domains={f"cache_{part}_{way}_scales": positive for part in "kv" for way in ("quant", "dequant")},
    no_grad=_INFERENCE,
)
def block_multihead_attention(
    qkv: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    seq_lens_encoder: Tensor,
    seq_lens_decoder: Tensor,
    seq_lens_this_time: Tensor,
    padding_offsets: Tensor,
    cum_offsets: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    block_tables: Tensor,
    pre_key_cache: Tensor | None = None,
    pre_value_cache: Tensor | None = None,
    cache_k_quant_scales: Tensor | None = None,
    cache_v_quant_scales: Tensor | None = None,
    cache_k_dequant_scales: Tensor | None = None,
    cache_v_dequant_scales: Tensor | None = None,
    qkv_out_scale: Tensor | None = None,
    qkv_bias: Tensor | None = None,
    out_shift: Tensor | None = None,
    out_smooth: Tensor | None = None,
    max_enc_len_this_time: Tensor | None = None,
    max_dec_len_this_time: Tensor | None = None,
    rope_emb: Tensor | None = None,
    mask: Tensor | None = None,
    tgt_mask: Tensor | None = None,
    max_seq_len: int = -1,
    block_size: int = 64,
    use_neox_style: bool = False,
    use_dynamic_cachekv_quant: bool = False,
    quant_round_type: int = 1,
    quant_max_bound: float = 127.0,
    quant_min_bound: float = -127.0,
    out_scale: float = -1,
    compute_dtype: str = "default",
    rope_theta: float = 10000.0,
) -> None:
    raise Unjudged(_UNDOCUMENTED)


@reference(
    _HOME + "masked_multihead_attention",
    gpu_only=True,
    x=between(-2, 2),
    cache_kv=anything,
    cum_offsets=constant(0),
    sequence_lengths=below(lambda a: a.cache_kv.shape[3]),
    beam_cache_offset=constant(0),
    no_grad=_INFERENCE,
)
def masked_multihead_attention(
    x: Tensor,
    cache_kv: Tensor | None = None,
    bias: Tensor | None = None,
    src_mask: Tensor | None = None,
    cum_offsets: Tensor | None = None,
    sequence_lengths: Tensor | None = None,
    rotary_tensor: Tensor | None = None,
    beam_cache_offset: Tensor | None = None,
    qkv_out_scale: Tensor | None = None,
    out_shift: Tensor | None = None,
    out_smooth: Tensor | None = None,
    seq_len: int = 1,
    rotary_emb_dims: int = 0,
    use_neox_rotary_style: bool = False,
    compute_dtype: str = "default",
    out_scale: float = -1,
    quant_round_type: int = 1,
    quant_max_bound: float = 127.0,
    quant_min_bound: float = -127.0,
) -> None:
    raise Unjudged(_UNDOCUMENTED)


def _only(api: str, **arguments: Any) -> None:
    """Its many other arguments have no documented layout."""
    unused = dict.fromkeys(ENTRIES[f"paddle.{api}"].signature.defaults, arg.never)
    describe(api, **unused | arguments, dtypes=("float16",))


describe(
    "tensor.top_p_sampling", seed=arg.never, k=arg.never, return_top=arg.never, topp_seed=arg.never, threshold=arg.never
)
_only(
    _HOME + "masked_multihead_attention",
    x="n 96*h",
    cache_kv=arg.always("2 n h 16 32"),
    sequence_lengths=arg.always(arg.typed("n 1", "int32")),
)
_only(
    _HOME + "block_multihead_attention",
    qkv="4*n 96*h",
    **dict.fromkeys(("key_cache", "value_cache"), "2*n h 64 32"),
    **dict.fromkeys(
        ("seq_lens_encoder", "seq_lens_decoder", "seq_lens_this_time", "cum_offsets"), arg.typed("n", "int32")
    ),
    **dict.fromkeys(("cu_seqlens_q", "cu_seqlens_k"), arg.typed(lambda c: [c.n + 1], "int32")),
    padding_offsets=arg.typed("4*n", "int32"),
    block_tables=arg.typed("n 2", "int32"),
    max_seq_len=arg.exactly(4),
)
