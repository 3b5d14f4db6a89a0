"""Operators of `paddle.incubate` that belong to no larger family."""

from __future__ import annotations

from typing import Any

from apitest.catalog.kit import (
    UNSPECIFIED,
    Args,
    Draw,
    F,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    arg,
    below,
    between,
    describe,
    distinct,
    happens,
    numel,
    reference,
    refuse_if,
    torch,
    waive,
)

_SHUFFLES = 60


def _columns(input: list[Tensor], start_index: int, length: int) -> list[Tensor]:
    refuse_if(not isinstance(input, list) or not input, "input must be a list of tensors")
    refuse_if(any(x.ndim != 2 for x in input), "only matrices are supported")
    refuse_if(len({(x.shape, x.dtype) for x in input}) > 1, "the tensors must have one shape and dtype")
    width = input[0].shape[1]
    refuse_if(not 0 <= start_index < width or start_index + length > width, "the columns are out of range")
    return [x[:, start_index : None if length < 0 else start_index + length] for x in input]


@reference("incubate.layers.partial_concat", "_C_ops.partial_concat", exact=True)
def partial_concat(input: list[Tensor], start_index: int = 0, length: int = -1) -> Tensor:
    if start_index < 0:
        raise Unjudged("a negative start_index is not documented")
    return torch.cat(_columns([input] if isinstance(input, Tensor) else input, start_index, length), 1)


@reference("incubate.layers.partial_sum", "_C_ops.partial_sum", terms=lambda args: len(args.input))
def partial_sum(input: list[Tensor], start_index: int = 0, length: int = -1) -> Tensor:
    refuse_if(length < -1 or not length, "length must be positive or -1")
    return torch.stack(_columns(input, start_index, length)).sum(0, dtype=input[0].dtype)


def _rows_are_shuffled(trial: Trial) -> None:
    x = trial.args.x
    if not x.numel():
        return trial.compare()
    firsts, rows = x.reshape(-1, x.shape[-1])[:, 0].sort()
    if len(firsts.unique()) < len(firsts):
        raise Unjudged("this dtype has too few values to tell the rows apart")

    def order_of(out: Tensor) -> Tensor:
        found = out.reshape(-1, x.shape[-1])[:, 0].contiguous()
        return rows[torch.searchsorted(firsts, found).clamp(max=len(rows) - 1)]

    order = order_of(trial.outputs[0])
    trial.require(len(order.unique()) == len(order), "a row is lost")

    def shuffled(args: Args) -> Tensor:
        if isinstance(args.seed, Tensor):  # it is moved on, to a value that is not documented
            args.seed.copy_(trial.outputs[1])
        return args.x.reshape(-1, x.shape[-1])[order].reshape(x.shape)

    trial.against(shuffled)
    if trial.args.seed is None and len(rows) > 1:
        # Any row may come first. Only the others are counted: a shuffle that leaves no row in place is one too.
        firsts_seen = torch.stack([order_of(trial.rerun(seed=each + 1)[0])[0] for each in range(_SHUFFLES)])
        moved = firsts_seen[firsts_seen != 0]
        trial.require(len(moved) > 0, "the first row never moves")
        happens(trial, moved % 2 == 1, len(rows) // 2 / (len(rows) - 1), "an odd row coming first")


@reference(
    "incubate.layers.shuffle_batch", x=distinct, writes="seed", judge=_rows_are_shuffled, random=True, exact=True
)
def shuffle_batch(x: Tensor, seed: Tensor | int | None = None) -> Tensor:
    refuse_if(x.ndim < 2, "x must have rows")
    refuse_if(isinstance(seed, Tensor) and (seed.shape, seed.dtype) != ((1,), torch.int64), "seed must be one int64")
    rows = x.flatten(0, -2)
    return rows[torch.randperm(len(rows), device=x.device)].reshape(x.shape)


@reference(
    "incubate.layers.correlation",
    terms=lambda args: args.x.shape[1],
    size=lambda args: numel(args.x) * (4 + (2 * args.max_displacement // args.stride2 + 1) ** 2 / args.x.shape[1]),
)
def correlation(
    x: Tensor,
    y: Tensor,
    pad_size: int,
    kernel_size: int,
    max_displacement: int,
    stride1: int,
    stride2: int,
    corr_type_multiply: int = 1,
) -> Tensor:
    """The cost volume of PWC-Net, which the documentation cites: the mean product of features, for each shift."""
    refuse_if(x.ndim != 4 or (x.shape, x.dtype) != (y.shape, y.dtype), "x and y must be images of one shape and dtype")
    refuse_if(min(kernel_size, stride1, stride2) < 1 or min(pad_size, max_displacement) < 0, "a size is out of range")
    if kernel_size != 1 or corr_type_multiply != 1:
        raise Unjudged("only the product of single pixels is documented")
    x, y = (F.pad(each, [pad_size] * 4) for each in (x, y))
    reach, (height, width) = max_displacement, x.shape[2:]
    refuse_if(min(height, width) <= 2 * reach, "the image is too small for max_displacement")

    def part(image: Tensor, down: int, right: int) -> Tensor:
        return image[
            ..., reach + down : height - reach + down : stride1, reach + right : width - reach + right : stride1
        ]

    shifts = [stride2 * step for step in range(-(reach // stride2), reach // stride2 + 1)]
    return torch.stack([(part(x, 0, 0) * part(y, down, right)).mean(1) for down in shifts for right in shifts], 1)


@reference("incubate.identity_loss")
def identity_loss(x: Tensor, reduction: str | int = "none") -> Tensor:
    how = reduction.lower() if isinstance(reduction, str) else {0: "sum", 1: "mean", 2: "none"}.get(reduction)
    refuse_if(how not in ("sum", "mean", "none"), "reduction must be sum, mean or none")
    refuse_if(not x.is_floating_point(), "x must hold floats")
    return x.sum() if how == "sum" else x.mean() if how == "mean" else x.clone()


@reference(
    "incubate.nn.functional.batched_gemm",
    terms=lambda args: args.lhs.shape[-1],
    size=lambda args: args.lhs.shape[0] * max(args.rhs.shape[1:]),
    no_grad=waive(because="it has no backward operator, and no gradient is documented"),
    gpu_only=True,
)
def batched_gemm(
    lhs: Tensor, rhs: Tensor, batch_sizes: list[int], trans_lhs: bool = False, trans_rhs: bool = False
) -> Tensor:
    if trans_lhs:
        raise Unjudged("how a transposed lhs is cut into batches is not documented")
    refuse_if(lhs.ndim != 2 or rhs.ndim != 3, "lhs must have 2 dimensions and rhs 3")
    refuse_if((len(batch_sizes), sum(batch_sizes)) != (len(rhs), len(lhs)), "batch_sizes does not fit lhs and rhs")
    weights = rhs.mT if trans_rhs else rhs
    return torch.cat([rows @ weight for rows, weight in zip(lhs.split(batch_sizes), weights, strict=True)])


@reference(
    "incubate.nn.functional.int_bincount",
    x=between(lambda args: args.low, lambda args: args.high - 1),
    exact=True,
    size=lambda args: args.high - args.low,
    gpu_only=True,
)
def int_bincount(x: Tensor, low: int, high: int, dtype: torch.dtype | None = None) -> Tensor:
    refuse_if(x.dtype not in (torch.int32, torch.int64) or high <= low, "x must hold integers from low to high")
    if dtype is None:
        raise Unjudged("the default dtype is not documented")
    return torch.bincount(x.flatten() - low, minlength=high - low).to(dtype)


def _graph(draw: Draw) -> dict[str, Tensor]:
    """Columns of nearly equal length, none of which holds a node twice."""
    edges, nodes = draw.specs.row.numel, draw.specs.colptr.numel - 1
    refuse_if(nodes < 1, "colptr must have each node's start, and the end")
    if edges > nodes**2:
        raise Unjudged("so many edges must repeat, and a sample would not show which were taken")
    column = torch.arange(edges, device=draw.device) * nodes // max(edges, 1)
    row = (torch.arange(edges, device=draw.device) + draw.integers((nodes,), 0, nodes)[column]) % nodes
    return {"row": row, "colptr": F.pad(torch.bincount(column, minlength=nodes).cumsum(0), (1, 0))}


def _edge_ids(draw: Draw, spec: TensorSpec) -> Tensor:
    return draw.permutation(spec.numel)


def _hops_follow_edges(trial: Trial) -> None:
    args, (source, target, nodes, inputs, *ids) = trial.args, (each.flatten().long() for each in trial.outputs)
    degrees, asked = args.colptr.flatten().diff().long(), args.input_nodes.flatten().long()
    places = torch.cat([source, target, inputs])
    trial.require((places >= 0) & (places < len(nodes)), "an index is out of range")
    trial.require(len(nodes.unique()) == len(nodes), "a node is listed twice")
    trial.require(torch.equal(nodes[inputs], asked), "the input nodes have the wrong indices")
    trial.require(len(source) == len(target), "an edge lacks an end")
    keys, order = (torch.repeat_interleave(degrees) * len(degrees) + args.row.flatten()).sort()
    taken = nodes[target] * len(degrees) + nodes[source]
    trial.require(torch.isin(taken, keys), "a sampled edge is not in the graph")
    if args.return_eids:
        right = args.sorted_eids.flatten()[order[torch.searchsorted(keys, taken)]].long()
        trial.require(torch.equal(ids[0], right), "an edge has the wrong id")
    # Whether a later hop samples a node again is not documented, so only a single hop has exact counts.
    counts = torch.bincount(nodes[target], minlength=len(degrees))
    least = torch.zeros_like(degrees).index_put_((asked,), degrees[asked].clamp(max=args.sample_sizes[0]))
    reached = torch.isin(torch.arange(len(degrees), device=nodes.device), nodes[source])
    most = least + reached * sum(degrees.clamp(max=size) for size in args.sample_sizes[1:])
    trial.require((least <= counts) & (counts <= most), "a node has the wrong number of neighbours")
    trial.require(len(args.sample_sizes) > 1 or len(taken.unique()) == len(taken), "an edge is taken twice")


@reference(
    "incubate.graph_khop_sampler",
    together=_graph,
    input_nodes=below(lambda args: args.colptr.numel() - 1, unique=True),
    sorted_eids=_edge_ids,
    judge=_hops_follow_edges,
    overruns=True,
    random=True,
)
def graph_khop_sampler(
    row: Tensor,
    colptr: Tensor,
    input_nodes: Tensor,
    sample_sizes: list[int],
    sorted_eids: Tensor | None = None,
    return_eids: bool = False,
) -> list[Any]:
    """Even the shapes depend on the sample, so the judge holds all that is known."""
    given = [each for each in (row, colptr, input_nodes, sorted_eids) if each is not None]
    refuse_if({each.dtype for each in given} not in ({torch.int32}, {torch.int64}), "all must be int32, or all int64")
    refuse_if(any(not each.ndim or each.shape[1:] not in ((), (1,)) for each in given), "all must be vectors")
    refuse_if(return_eids and (sorted_eids is None or len(sorted_eids) != len(row)), "return_eids needs sorted_eids")
    refuse_if(min(sample_sizes, default=0) < 1, "each hop must sample some neighbours")
    if not (input_nodes.numel() and colptr.flatten().diff().all()):
        raise Unjudged("a hop that finds no neighbours is not documented")
    return [UNSPECIFIED] * (4 + return_eids)


describe(
    "incubate.layers.partial_concat",
    "incubate.layers.partial_sum",
    input=arg.several("N C"),
    start_index=arg.within(0, lambda c: c.C - 1),
    length=arg.either(arg.within(1, lambda c: c.C - c.start_index), (-1,)),
)
describe("incubate.layers.shuffle_batch", x="N * C", seed=(1, 7))
describe(
    "incubate.layers.correlation",
    x="N C H W",
    y="N C H W",
    pad_size=arg.at_least(2, 3),
    kernel_size=arg.Argument(lambda c: 1, lambda c, _: [0, -1]),
    max_displacement=arg.at_least(0, 2),
    stride1=arg.at_least(1, 2),
    stride2=arg.at_least(1, 2),
    corr_type_multiply=arg.never,
)
describe("incubate.identity_loss", reduction=("none", "mean", "sum", 0, 1, 2))
describe(
    "incubate.nn.functional.batched_gemm",
    lhs="M K",
    rhs="2 K N",
    batch_sizes=lambda c: [c.M // 2, c.M - c.M // 2],
    trans_lhs=arg.never,
    trans_rhs=arg.never,
    dtypes=("bfloat16",),
)
describe(
    "incubate.nn.functional.int_bincount", x="N", low=(0, -2), high=(5, 20), dtype=arg.index_dtype, dtypes=arg.INTS
)
describe(
    "incubate.graph_khop_sampler",
    row=arg.tensor(lambda c: [c.N * c.whole(1, min(c.N, 5))]),
    colptr=arg.tensor(lambda c: [c.N + 1]),
    input_nodes="<N",
    sorted_eids=arg.always(arg.tensor(lambda c: c.row.shape)),
    dtypes=arg.INTS,
)
