"""`MultiHeadAttention`, and the masks that it and the transformers take."""

from __future__ import annotations

import math
from typing import Any

from apitest.catalog.kit import (
    Args,
    Draw,
    Tensor,
    TensorSpec,
    Unjudged,
    admits,
    arg,
    describe,
    layer,
    refuse_if,
    torch,
)
from apitest.catalog.kit.objects import frozen, within
from apitest.catalog.kit.rules import floats, requiring
from apitest.catalog.layers.composites import (
    DROPOUT,
    Shapes,
    State,
    by_chance,
    dropped,
    finite_results,
    moderate,
    prefixed,
    rounding,
    tame,
)


def _leaves_a_key(draw: Draw, mask: Tensor) -> Any:
    mask = torch.atleast_1d(mask)
    if mask.is_floating_point():
        # Beside a huge number, the scores are lost in rounding.
        return (mask < 1e3).all() & (mask > -1e3).any(-1).all()
    return not mask.is_complex() and ((mask == 0) | (mask == 1)).all() & (mask == 1).any(-1).all()


@admits(_leaves_a_key)
def masks(draw: Draw, spec: TensorSpec) -> Tensor:
    """Each query keeps a key. A float mask is added, so beside -inf it has any numbers, as in the examples."""
    ranks = draw.uniform(spec.shape)
    kept = (ranks > 0.35) | (ranks == ranks.amax(-1, keepdim=True)) if spec.numel else ranks > 0
    return draw.normal(spec).masked_fill(~kept, -math.inf) if "float" in spec.dtype else kept


def linear_shapes(name: str, inputs: int, outputs: int, bias_attr: Any) -> Shapes:
    return prefixed(f"{name}.", {"weight": (inputs, outputs)} | ({} if bias_attr is False else {"bias": (outputs,)}))


def projected(x: Tensor, state: State, name: str) -> Tensor:
    own = within(state, f"{name}.")
    refuse_if(x.size(-1) != len(own["weight"]), "the last size of an input must be the layer's feature size")
    return x @ own["weight"] + own.get("bias", 0)


def attention_shapes(size: int, heads: int, bias_attr: Any, kdim: int | None = None, vdim: int | None = None) -> Shapes:
    refuse_if(size <= 0 or heads <= 0 or size % heads != 0, "the feature size must be a multiple of the heads")
    shapes: Shapes = {}
    for name, inputs in {"q_proj": size, "k_proj": kdim, "v_proj": vdim, "out_proj": size}.items():
        shapes |= linear_shapes(name, size if inputs is None else inputs, size, bias_attr)
    if bias_attr is not False:
        # It adds the same to all scores of a query, so its gradient is 0, and only rounding would be compared.
        shapes["k_proj.bias"] = frozen((size,))
    return shapes


def attended(
    inputs: tuple[Tensor, Tensor, Tensor], mask: Tensor | None, heads: int, dropout: float, state: State, training: bool
) -> tuple[Tensor, Tensor]:
    """The output and the weights, for a query, a key and a value."""
    query, key, value = (
        projected(x, state, f"{name}_proj").unflatten(-1, (heads, len(state["out_proj.weight"]) // heads))
        for x, name in zip(inputs, "qkv", strict=True)
    )
    refuse_if(key.size(1) != value.size(1), "there must be a value for each key")
    scores = torch.einsum("bqhd,bkhd->bhqk", query / math.sqrt(query.size(-1)), key)
    if mask is not None:
        sizes = zip(mask.shape[::-1], scores.shape[::-1], strict=False)
        fits = mask.ndim <= scores.ndim and all(size in (1, full) for size, full in sizes)
        refuse_if(not fits, "a mask must broadcast to [batch_size, n_head, query_length, key_length]")
        refuse_if(mask.is_complex(), "a mask must be bool, int or float")
        scores = scores + mask.to(scores) if mask.is_floating_point() else scores.masked_fill(mask == 0, -math.inf)
    # Convention: the weights that are returned are those after dropout, as in Torch.
    weights = dropped(scores.softmax(-1), dropout, training)
    return projected(torch.einsum("bhqk,bkhd->bqhd", weights, value).flatten(2), state, "out_proj"), weights


def without_cache(cache: Any) -> None:
    if cache is not None:
        raise Unjudged("a cache is a named tuple, which a line cannot state")


def _keys(a: Args) -> int:
    return (a.query if a.key is None else a.key).shape[1]


def _terms(a: Args) -> int:
    return 8 * (max(a.embed_dim, a.kdim or 0, a.vdim or 0) + _keys(a))


@layer(
    "MultiHeadAttention",
    state=lambda a: attention_shapes(a.embed_dim, a.num_heads, a.bias_attr, a.kdim, a.vdim),
    domains={"state": moderate} | dict.fromkeys(("query", "key", "value"), tame),
    attn_mask=masks,
    size=lambda a: 4 * math.prod(a.query.shape[:2]) * a.num_heads * _keys(a),
    **rounding(_terms),
    together=requiring(query=floats("B _ _"), key=floats("B _ _"), value=floats("B _ _")),
    judge=finite_results,
    random_if=lambda a: a.training and by_chance(a.dropout),
)
def multi_head_attention(
    embed_dim: int,
    num_heads: int,
    dropout: float = 0.0,
    kdim: int | None = None,
    vdim: int | None = None,
    need_weights: bool = False,
    weight_attr: Any = None,
    bias_attr: Any = None,
    *,
    query: Tensor,
    key: Tensor | None = None,
    value: Tensor | None = None,
    attn_mask: Tensor | None = None,
    cache: Any = None,
    state: State,
    training: bool,
) -> Any:
    without_cache(cache)
    inputs = query, query if key is None else key, query if value is None else value
    output, weights = attended(inputs, attn_mask, num_heads, dropout, state, training)
    return (output, weights) if need_weights else output


def mask_of(heads: str, queries: str, keys: str) -> arg.Argument:
    """The names are those of sizes."""
    forms = ("B {h} {q} {k}", "B {h} {q} {k}", "B 1 {q} {k}", "B 1 1 {k}", "1 {h} {q} {k}", "{h} {q} {k}", "{q} {k}")
    shape = "|".join((*forms, "{k}")).format(h=heads, q=queries, k=keys)
    return arg.either(arg.tensor(shape), arg.bools(shape), arg.bools(shape), arg.integers(shape))


def features(heads: str, least: int = 1) -> arg.Argument:
    """A multiple of the parameter `heads`."""
    return arg.Argument(
        lambda c: getattr(c, heads) * max(c.D, math.ceil(least / getattr(c, heads))),
        lambda c, size: [0, size + 1],
        given=True,
    )


HEADS = arg.always(arg.at_least(1, 4))
_OPTIONS: dict[str, Any] = {
    "embed_dim": features("num_heads"),
    "num_heads": HEADS,
    "dropout": DROPOUT,
    "weight_attr": arg.never,
    "bias_attr": (None, False),
    "query": "B Q embed_dim",
    "cache": arg.never,
}

describe(
    "nn.MultiHeadAttention",
    **dict.fromkeys(("kdim", "vdim"), arg.never),
    **dict.fromkeys(("key", "value"), "B Q embed_dim"),
    attn_mask=mask_of("num_heads", "Q", "Q"),
    **_OPTIONS,
)
describe(
    "nn.MultiHeadAttention",
    kdim=arg.size("K"),
    vdim=arg.size("V"),
    key=arg.always("B S K"),
    value=arg.always("B S V"),
    attn_mask=mask_of("num_heads", "Q", "S"),
    **_OPTIONS,
)
