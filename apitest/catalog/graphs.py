"""paddle.geometric and its older names in paddle.incubate: segments, message passing, sampling and reindexing."""

from __future__ import annotations

import math
from typing import Any

from apitest.catalog.extents import integral, length
from apitest.catalog.fitting import common_shape, index_dtype, one_dtype, ranked
from apitest.catalog.kit import (
    Args,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    anything,
    arg,
    below,
    between,
    constant,
    describe,
    distinct,
    happens,
    indices,
    nonzero,
    numel,
    positive,
    reference,
    refuse_if,
    torch,
    usually,
)
from apitest.catalog.vision.boxes import shares_of

_REDUCTIONS = {"sum": "sum", "mean": "mean", "max": "amax", "min": "amin"}
_RERUNS = 32


def _reduced(rows: Tensor, index: Tensor, count: int, how: str) -> Tensor:
    """Row i combines the rows whose index is i, and is 0 if there are none."""
    refuse_if(how not in _REDUCTIONS, "the reduction is unknown")
    refuse_if(index.shape != ranked(rows, 1).shape[:1], "there must be one index for each row")
    column = (-1, *[1] * (rows.ndim - 1))
    out, index = rows.new_zeros(count, *rows.shape[1:]), index.long()
    if how in ("sum", "mean"):
        out = out.index_add(0, index, rows)
        return out if how == "sum" else _divided(out, index.bincount(minlength=count).clamp(min=1).view(column))
    places = index.view(column).expand_as(rows)
    # From NaN, since Torch gives part of the gradient to a starting value that equals the result.
    start = out.masked_fill(
        index.bincount(minlength=count).view(column) > 0, math.nan if out.is_floating_point() else 0
    )
    return start.scatter_reduce(0, places, rows, _REDUCTIONS[how], include_self=False)


def _divided(x: Tensor, y: Tensor) -> Tensor:
    # Convention: integers keep their dtype, as the docstrings say, and are rounded towards zero, as in C.
    return x.div(y, rounding_mode=None if x.is_floating_point() else "trunc").to(x.dtype)


def _segment_ids(draw: Draw, spec: TensorSpec) -> Tensor:
    """Sorted, with repeats and gaps."""
    return draw.integers((spec.numel,), 0, spec.numel // 2 + 1).sort().values


def _enter_segment(how: str) -> None:
    selects = how in ("max", "min")

    @reference(
        f"geometric.segment_{how}",
        f"incubate.segment_{how}",
        data=distinct if selects else usually(anything),
        segment_ids=_segment_ids,
        exact=selects,
    )
    def segment(data: Tensor, segment_ids: Tensor) -> Tensor:
        index_dtype(segment_ids)
        return _reduced(data, segment_ids, int(segment_ids.max()) + 1 if segment_ids.numel() else 0, how)


for _how in _REDUCTIONS:
    _enter_segment(_how)


def _nodes(args: Args) -> int:
    return int(args.out_size) if args.out_size is not None and args.out_size > 0 else length(args.x, 0)


def _vectors(*tensors: Tensor) -> list[Tensor]:
    """Ids of one dtype, each given as a vector or a column."""
    refuse_if(any(not each.ndim or each.shape[1:] not in ((), (1,)) for each in tensors), "ids must be vectors")
    index_dtype(*tensors)
    one_dtype(*tensors)
    return [each.flatten() for each in tensors]


def _at_ends(x: Tensor, y: Tensor, src: Tensor, dst: Tensor) -> tuple[Tensor, Tensor]:
    """The nodes that the edges join, from `x` to `y`."""
    refuse_if(src.shape != dst.shape, "src_index and dst_index must have one shape")
    src, dst = _vectors(src, dst)
    refuse_if(len(src) and not (len(ranked(x, 1)) and len(ranked(y, 1))), "there is no node for an edge to join")
    refuse_if((src < 0).any() or (dst < 0).any(), "an index is out of range")
    return src, dst


def _received(messages: Tensor, x: Tensor, dst: Tensor, how: str, out_size: int | None) -> Tensor:
    return _reduced(messages, dst, out_size if out_size and out_size > 0 else len(x), how.lower())


def _edges(draw: Draw) -> dict[str, Tensor]:
    """Nodes repeat but edges do not, while there are enough: two equal messages would tie for a maximum."""
    specs, sources, targets = draw.specs, length(draw.specs.x, 0), _nodes(draw.args)
    count = specs.src_index.numel
    if count != specs.dst_index.numel or not sources:  # for both sides to refuse
        return {"src_index": draw.tensor(0), "dst_index": draw.tensor(0)}
    src, step = below(sources, unique=True)(draw, specs.src_index), torch.arange(count, device=draw.device)
    # Edges come in runs that share a source, and a source's edges go to successive targets.
    src = src[step // 2]
    turn = step // max(2 * sources, 1) * 2 + step % 2
    crowd = max(1, min(targets, max(count // 2, 2 * -(-count // max(2 * sources, 1)))))
    dst = draw.permutation(max(targets, 1))[(draw.integers((max(sources, 1),), 0, crowd)[src] + turn) % crowd]
    order = draw.permutation(count)
    return {"src_index": src[order], "dst_index": dst[order]}


_SENDING: dict[str, Any] = {
    "x": distinct,
    "together": _edges,
    "out_size": integral(constant(lambda args: length(args.x, 0) + 2)),
    "terms": lambda args: 2 + args.src_index.numel() / max(_nodes(args), 1),
}


def _rows_size(args: Args) -> int:
    return 3 * numel(args.src_index) * math.prod(args.x.shape[1:])


@reference("geometric.send_u_recv", size=_rows_size, **_SENDING)
def send_u_recv(
    x: Tensor, src_index: Tensor, dst_index: Tensor, reduce_op: str = "sum", out_size: int | None = None
) -> Tensor:
    src, dst = _at_ends(x, x, src_index, dst_index)
    return _received(x[src], x, dst, reduce_op, out_size)


@reference("incubate.graph_send_recv", size=_rows_size, **_SENDING)
def graph_send_recv(
    x: Tensor, src_index: Tensor, dst_index: Tensor, pool_type: str = "sum", out_size: int | None = None
) -> Tensor:
    return send_u_recv(x, src_index, dst_index, pool_type, out_size)


def _message(x: Tensor, y: Tensor, how: str) -> Tensor:
    """Rows pair up, and their features broadcast."""
    refuse_if(how not in ("add", "sub", "mul", "div"), "message_op is unknown")
    refuse_if(x.shape[:1] != y.shape[:1], "there must be one row for each edge")
    one_dtype(x, y)
    common_shape(x.shape[1:], y.shape[1:])
    # Convention: a row without features has one, as reshape_lhs_rhs in paddle.geometric makes it.
    rank = max(x.ndim, y.ndim, 2)
    x, y = (each.reshape(len(each), *[1] * (rank - each.ndim), *each.shape[1:]) for each in (x, y))
    return _divided(x, y) if how == "div" else getattr(torch, how)(x, y)


def _messages_size(args: Args) -> int:
    return 3 * numel(args.src_index) * max(math.prod(args.x.shape[1:]), math.prod(args.y.shape[1:]))


@reference("geometric.send_ue_recv", y=nonzero, size=_messages_size, **_SENDING)
def send_ue_recv(
    x: Tensor,
    y: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    message_op: str = "add",
    reduce_op: str = "sum",
    out_size: int | None = None,
) -> Tensor:
    src, dst = _at_ends(x, x, src_index, dst_index)
    return _received(_message(x[src], y, message_op), x, dst, reduce_op, out_size)


@reference("geometric.send_uv", y=nonzero, src_index=indices("x"), dst_index=indices("y"), terms=2, size=_messages_size)
def send_uv(x: Tensor, y: Tensor, src_index: Tensor, dst_index: Tensor, message_op: str = "add") -> Tensor:
    src, dst = _at_ends(x, y, src_index, dst_index)
    return _message(x[src], y[dst], message_op)


def _column_starts(draw: Draw, spec: TensorSpec) -> Tensor:
    refuse_if(not draw.specs.row.shape, "row must be a vector")
    degrees = shares_of("row")(draw, TensorSpec((max(spec.numel - 1, 0),), spec.dtype))
    return torch.cat([degrees.new_zeros(1), degrees.cumsum(0)])[: spec.numel]


def _unique_ids(draw: Draw, spec: TensorSpec) -> Tensor:
    return draw.permutation(2 * spec.numel)[: spec.numel]


def _sampled_fairly(trial: Trial) -> None:
    """No node has a neighbour twice, so a sample shows which edges were taken."""
    args = trial.args
    trial.compare(1)
    row, starts, nodes = args.row.flatten(), args.colptr.flatten().long(), args.input_nodes.flatten().long()
    counts, degrees = trial.expected[1].long(), starts.diff()[nodes]
    owner, span = torch.repeat_interleave(counts), int(row.max()) + 1 if len(row) else 1
    column = torch.searchsorted(starts, torch.arange(len(row), device=row.device), right=True) - 1
    keys, order = (column * span + row).sort()

    def taken(outputs: list[Any]) -> Tensor:
        edges = order[torch.searchsorted(keys, nodes[owner] * span + outputs[0]).clamp(max=len(row) - 1)]
        rank = edges - starts[nodes][owner]
        trial.require((row[edges] == outputs[0]) & (rank >= 0) & (rank < degrees[owner]), "a node is no neighbour")
        trial.require(len((owner * len(row) + edges).unique()) == len(edges), "a neighbour is taken twice")
        if args.return_eids:
            trial.require(outputs[2] == args.eids.flatten()[edges], "an edge has the wrong id")
        return rank

    ranks = [taken(trial.outputs)]
    if hasattr(args, "edge_weight") or torch.equal(counts, degrees):
        return
    ranks += [taken(trial.rerun()) for _ in range(_RERUNS)]
    for name, place in (("first", torch.zeros_like(degrees)), ("last", degrees - 1)):
        hits = counts.new_zeros(len(ranks), len(nodes)).index_add_(
            1, owner, (torch.stack(ranks) == place[owner]).long()
        )
        happens(trial, hits > 0, counts.double() / degrees.clamp(min=1), f"taking a node's {name} neighbour")


_SAMPLING: dict[str, Any] = {
    "row": _unique_ids,
    "colptr": _column_starts,
    "input_nodes": below(lambda args: args.colptr.numel() - 1, unique=True),
    "eids": _unique_ids,
    "judge": _sampled_fairly,
    "random": True,
}


def _in_order(draw: Draw, spec: TensorSpec) -> Tensor:
    return torch.arange(spec.numel, device=draw.device)


@reference("geometric.sample_neighbors", perm_buffer=_in_order, **_SAMPLING)
def sample_neighbors(
    row: Tensor,
    colptr: Tensor,
    input_nodes: Tensor,
    sample_size: int = -1,
    eids: Tensor | None = None,
    return_eids: bool = False,
    perm_buffer: Tensor | None = None,
) -> tuple[Tensor, ...]:
    refuse_if(return_eids and eids is None, "return_eids needs eids")
    one_dtype(row, eids)
    if perm_buffer is not None:
        _vectors(row, perm_buffer)
    row, starts, nodes, *ids = _vectors(row, colptr, input_nodes, *[eids] if return_eids and eids is not None else [])
    refuse_if(ids and ids[0].shape != row.shape, "there must be one id for each edge")
    refuse_if(len(starts) < 1 + bool(len(nodes)), "colptr must have each node's start, and the end")
    refuse_if(sample_size < -1, "sample_size is a count, or -1 for all")
    starts = starts.long()
    degrees = starts.diff()[nodes]
    owner = torch.repeat_interleave(degrees)
    rank = torch.arange(len(owner), device=row.device) - (degrees.cumsum(0) - degrees)[owner]
    counts = degrees if sample_size < 0 else degrees.clamp(max=sample_size)
    shuffled = (owner + torch.rand(len(owner), dtype=torch.float64, device=row.device)).argsort()
    edges = (starts[nodes][owner] + rank)[shuffled][rank < counts[owner]]
    return row[edges], counts.int(), *[each[edges] for each in ids]


@reference("incubate.graph_sample_neighbors", perm_buffer=_in_order, **_SAMPLING)
def graph_sample_neighbors(
    row: Tensor,
    colptr: Tensor,
    input_nodes: Tensor,
    eids: Tensor | None = None,
    perm_buffer: Tensor | None = None,
    sample_size: int = -1,
    return_eids: bool = False,
    flag_perm_buffer: bool = False,
) -> tuple[Tensor, ...]:
    refuse_if(flag_perm_buffer and perm_buffer is None, "flag_perm_buffer needs perm_buffer")
    buffer = perm_buffer if flag_perm_buffer else None
    return sample_neighbors(row, colptr, input_nodes, sample_size, eids, return_eids, buffer)


# The documentation gives no law for the weights, only that heavier edges are likelier.
@reference("geometric.weighted_sample_neighbors", edge_weight=positive, **_SAMPLING)
def weighted_sample_neighbors(
    row: Tensor,
    colptr: Tensor,
    edge_weight: Tensor,
    input_nodes: Tensor,
    sample_size: int = -1,
    eids: Tensor | None = None,
    return_eids: bool = False,
) -> tuple[Tensor, ...]:
    refuse_if(edge_weight.shape not in ((row.numel(),), (row.numel(), 1)), "there must be one weight for each edge")
    refuse_if(edge_weight.dtype != torch.float32, "the weights must be float32")
    return sample_neighbors(row, colptr, input_nodes, sample_size, eids, return_eids)


def _counts(draw: Draw, spec: TensorSpec) -> Tensor:
    neighbors = draw.specs.neighbors
    whole = neighbors[draw.position :][:1] if isinstance(neighbors, list | tuple) else [neighbors]
    refuse_if(not whole or not whole[0].shape, "each count needs its vector of neighbors")
    return shares_of("neighbors")(draw, spec)


_REINDEXING: dict[str, Any] = {
    "x": _unique_ids,
    "neighbors": between(0, lambda args: 3 * args.x.numel()),
    "count": _counts,
    "value_buffer": constant(-1),
    "index_buffer": constant(-1),
}


@reference("geometric.reindex_heter_graph", **_REINDEXING)
def reindex_heter_graph(
    x: Tensor,
    neighbors: list[Tensor],
    count: list[Tensor],
    value_buffer: Tensor | None = None,
    index_buffer: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    (x, *neighbors), count = _vectors(x, *neighbors), _vectors(*count)
    refuse_if(any(each.dtype != torch.int32 for each in count), "the counts must be int32")
    refuse_if(not len(x), "there must be a node, as the kernel demands")
    # The counts of several types of edges may come joined.
    refuse_if(any(len(each) % len(x) for each in count), "each node needs its count")
    refuse_if([int(each.sum()) for each in count] != [*map(len, neighbors)], "the counts must add up to the neighbors")
    seen = torch.cat([x, *neighbors])
    nodes, which = seen.unique(return_inverse=True)
    step = torch.arange(len(seen), device=x.device)
    order = step.new_zeros(len(nodes)).scatter_reduce(0, which, step, "amin", include_self=False).argsort()
    targets = torch.cat([torch.repeat_interleave(each.long()) % len(x) for each in count])
    return order.argsort()[which[len(x) :]].to(x.dtype), targets.to(x.dtype), nodes[order]


@reference("geometric.reindex_graph", "incubate.graph_reindex", **_REINDEXING)
def reindex_graph(
    x: Tensor,
    neighbors: Tensor,
    count: Tensor,
    value_buffer: Tensor | None = None,
    index_buffer: Tensor | None = None,
    flag_buffer_hashtable: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    return reindex_heter_graph(x, [neighbors], [count])


_EDGES = {"src_index": arg.integers("E"), "dst_index": arg.integers("E"), "message_op": ("add", "sub", "mul", "div")}
_RECEIVED = {"reduce_op": ("sum", "mean", "max", "min"), "out_size": lambda c: c.N + c.whole(0, 3)}
_GRAPH: dict[str, Any] = {
    "row": "E",
    "colptr": arg.tensor(lambda c: [c.N + 1]),
    "input_nodes": "<N",
    "dtypes": arg.INTS,
}
_GRAPH |= {
    "sample_size": (-1, 1, 2, 5),
    "eids": arg.always("E"),
    "perm_buffer": arg.never,
    "flag_perm_buffer": arg.never,
}
_NO_BUFFERS: dict[str, Any] = dict.fromkeys(("value_buffer", "index_buffer", "flag_buffer_hashtable"), arg.never)
describe(
    *(f"geometric.segment_{how}" for how in ("sum", "mean", "max", "min")), data="N *", segment_ids=arg.integers("N")
)
describe(
    "geometric.send_u_recv", "incubate.graph_send_recv", x="N D *", pool_type=tuple(_REDUCTIONS), **_EDGES, **_RECEIVED
)
describe("geometric.send_ue_recv", x="N *S D", y="E *S D|E *S 1", **_EDGES, **_RECEIVED)
describe("geometric.send_uv", x="N *S D", y="N *S D|N *S 1", **_EDGES)
describe("geometric.sample_neighbors", "incubate.graph_sample_neighbors", **_GRAPH)
describe("geometric.weighted_sample_neighbors", edge_weight=arg.typed("E", "float32"), **_GRAPH)
describe("geometric.reindex_graph", x="N", neighbors="E", count=arg.typed("N", "int32"), dtypes=arg.INTS, **_NO_BUFFERS)
describe(
    "geometric.reindex_heter_graph",
    x="N",
    neighbors=arg.each(2, "_"),
    count=arg.each(2, arg.typed("N", "int32")),
    dtypes=arg.INTS,
    **_NO_BUFFERS,
)
