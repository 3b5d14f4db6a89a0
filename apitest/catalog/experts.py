"""Routing tokens to the experts of a mixture, and back."""

from __future__ import annotations

from typing import Any

from apitest.catalog.extents import length
from apitest.catalog.fitting import ranked
from apitest.catalog.kit import (
    UNSPECIFIED,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    anything,
    arg,
    describe,
    probabilities,
    reference,
    refuse_if,
    torch,
    waive,
)

_PAIRED = waive(because="neither has a backward pass: a model calls the other one in its place")


def _routes(draw: Draw, spec: TensorSpec, counts: list[int]) -> Tensor:
    """Each expert gets its count of tokens, and no token gets one expert twice. -1 stands for none."""
    refuse_if(len(spec.shape) != 2, "the routes must be [token, slot]")
    refuse_if(min(counts, default=-1) < 0, "there must be experts, each with a count of tokens")
    tokens, slots = spec.shape
    refuse_if(sum(counts) > spec.numel or max(counts) > tokens, "the experts want more tokens than there are")
    routes = torch.full((spec.numel,), -1, device=draw.device)
    routes[: sum(counts)] = torch.repeat_interleave(draw.tensor(counts))
    return routes.view(slots, tokens).T[draw.permutation(tokens)]


def _chosen(routes: Tensor, experts: int) -> Tensor:
    """As [token, slot, expert]."""
    return routes[..., None] == torch.arange(experts, device=routes.device)


def _rows(routes: Tensor, sizes: list[int]) -> Tensor:
    """The row of each token in each expert's stretch of the buffer, or -1."""
    taken, lengths = _chosen(routes, len(sizes)).any(1), torch.tensor(sizes, device=routes.device)
    return (lengths.cumsum(0) - lengths + taken.cumsum(0) - 1).where(taken, -1).int()


def _rows_hold_their_tokens(trial: Trial) -> None:
    """What the padding between experts holds is not documented, nor is the order of an expert's tokens."""
    args, rows, expected = trial.args, trial.outputs[1], trial.expected[1]
    trial.require(rows.sort(0).values == expected.sort(0).values, "an expert has the wrong rows")
    trial.require((rows >= 0) == (expected >= 0), "a token goes to the wrong experts")
    token, expert = (rows >= 0).nonzero().unbind(1)
    row, chosen = rows[token, expert], _chosen(args.expert_routemap_topk, args.num_experts)
    chances = (args.expert_prob_topk[..., None] * chosen).sum(1)
    trial.require(trial.outputs[2].flatten()[row] == chances[token, expert], "a row has the wrong probability")
    for at, source, what in ((0, args.hidden_states, "token"), (3, args.scale, "scale")):
        if args.do_gather and source is not None:
            copies = trial.outputs[at].view(torch.uint8)[row]
            trial.require(copies == source.view(torch.uint8)[token], f"a row has the wrong {what}")


@reference(
    "nn.functional.moe_permute",
    gpu_only=True,
    hidden_states=anything,
    scale=anything,
    expert_routemap_topk=lambda draw, spec: _routes(draw, spec, draw.args.tokens_per_expert),
    expert_prob_topk=probabilities,
    judge=_rows_hold_their_tokens,
    no_grad=_PAIRED,
    size=lambda a: (sum(a.tokens_per_expert) + a.num_experts * a.padding_alignment) * a.hidden_states.shape[1],
)
def moe_permute(
    hidden_states: Tensor,
    scale: Tensor | None,
    expert_routemap_topk: Tensor,
    expert_prob_topk: Tensor,
    num_experts: int,
    tokens_per_expert: list[int],
    padding_alignment: int,
    do_gather: bool = True,
    using_ue8m0_scale: bool = False,
    return_expert_indices: bool = False,
    override_buffer_size: int = -1,
) -> tuple[Any, ...]:
    refuse_if(len(tokens_per_expert) != num_experts, "there must be one count for each expert")
    refuse_if(not 1 <= num_experts <= 64, "there must be from 1 to 64 experts")
    refuse_if(padding_alignment < 1 or padding_alignment.bit_count() != 1, "the alignment must be a power of 2")
    tokens = [each for each in (hidden_states, scale, expert_routemap_topk) if each is not None]
    refuse_if(len({len(ranked(each, 2, 2)) for each in tokens}) > 1, "each tensor must have a row for each token")
    refuse_if(expert_prob_topk.shape != expert_routemap_topk.shape, "there must be a probability for each route")
    if override_buffer_size != -1:
        raise Unjudged("the layout of a buffer of a given size is not documented")
    sizes = [-(-count // padding_alignment) * padding_alignment for count in tokens_per_expert]
    rows = _rows(expert_routemap_topk, sizes)
    token, expert = (rows >= 0).nonzero().unbind(1)

    def spread(values: Tensor) -> Tensor:
        buffer = values.new_zeros(sum(sizes), *values.shape[1:])
        buffer[rows[token, expert]] = values
        return buffer

    states, scales = (spread(x[token]) if do_gather and x is not None else UNSPECIFIED for x in (hidden_states, scale))
    # The probabilities are documented as a column, but traces of real models show a vector: the judge takes either.
    return states, rows, UNSPECIFIED, scales, *[UNSPECIFIED] * return_expert_indices


def _routed(draw: Draw) -> dict[str, Tensor]:
    spec, experts = draw.specs.expert_routemap_topk, draw.args.num_experts
    refuse_if(experts < 1, "there must be an expert")
    rowmap = draw.specs.zipped_expertwise_rowmap
    refuse_if(rowmap.shape != (length(spec, 0), experts), "the map of rows must be [token, expert]")
    count = min(length(spec, 0), min(spec.numel, length(draw.specs.hidden_states_unzipped, 0)) // experts) * 3 // 4
    routes = _routes(draw, spec, [count] * experts)
    return {"expert_routemap_topk": routes, "zipped_expertwise_rowmap": _rows(routes, [count] * experts)}


@reference(
    "nn.functional.moe_unpermute",
    gpu_only=True,
    together=_routed,
    hidden_states_unzipped=anything,
    token_prob_unzipped=probabilities,
    no_grad=_PAIRED,
    terms=lambda args: args.expert_routemap_topk.shape[1],
    size=lambda args: 4 * args.total_zipped_tokens * args.hidden_states_unzipped.shape[1],
)
def moe_unpermute(
    hidden_states_unzipped: Tensor,
    zipped_expertwise_rowmap: Tensor,
    expert_routemap_topk: Tensor,
    token_prob_unzipped: Tensor,
    total_zipped_tokens: int,
    num_experts: int,
    using_mix_precision: bool = True,
    using_weighted_combine: bool = False,
) -> tuple[Tensor, Tensor]:
    states, routes = ranked(hidden_states_unzipped, 2, 2), expert_routemap_topk
    refuse_if(token_prob_unzipped.numel() != len(states), "there must be a probability for each row")
    refuse_if(total_zipped_tokens != len(routes), "total_zipped_tokens must be the number of tokens")
    token, slot = (routes >= 0).nonzero().unbind(1)
    row = zipped_expertwise_rowmap[token, routes[token, slot]]
    chances = token_prob_unzipped.flatten()[row]
    parts = states[row] * chances[:, None] if using_weighted_combine else states[row].to(chances.dtype)
    total = parts.new_zeros(total_zipped_tokens, states.shape[1]).index_add_(0, token, parts)
    return total.to(states.dtype), chances.new_zeros(routes.shape).index_put_((token, slot), chances)


_ROUTED = {"expert_routemap_topk": arg.typed("T 2", "int32"), "num_experts": (3,), "dtypes": ("bfloat16",)}
describe(
    "nn.functional.moe_permute",
    hidden_states="T 8*d",
    scale=(None,),
    expert_prob_topk=arg.typed("T 2", "float32"),
    tokens_per_expert=lambda c: [c.T, c.T // 2, c.T - c.T // 2],
    padding_alignment=(1, 8, 128),
    **dict.fromkeys(("using_ue8m0_scale", "return_expert_indices", "override_buffer_size"), arg.never),
    **_ROUTED,
)
describe(
    "nn.functional.moe_unpermute",
    hidden_states_unzipped="3*T 8*d",
    zipped_expertwise_rowmap=arg.typed("T 3", "int32"),
    token_prob_unzipped=arg.typed("3*T", "float32"),
    total_zipped_tokens=arg.size("T"),
    **_ROUTED,
)
