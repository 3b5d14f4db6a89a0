"""Reading elements by index or by mask."""

from __future__ import annotations

import math
from typing import Any

from apitest.catalog.creation import scalar
from apitest.catalog.extents import axis_of, length
from apitest.catalog.fitting import alike, common_shape, index_dtype, one_dtype, real_axis, stretched
from apitest.catalog.kit import (
    Args,
    Domain,
    Draw,
    Tensor,
    TensorSpec,
    arg,
    below,
    broadcast,
    broadcast_numel,
    describe,
    indices,
    numel,
    promote,
    reference,
    refuse_if,
    torch,
    usually,
)


def from_front(index: Tensor, size: int) -> Tensor:
    """Indices as int64, with none counted from the end."""
    index_dtype(index)
    refuse_if(index.numel() > 0 and not size, "an axis without elements cannot be indexed")
    return index.long().remainder(max(size, 1))


def _selected(args: Args) -> int:
    axis = args.axis if isinstance(args.axis, int) else 0
    return numel(args.x) // max(args.x.shape[axis], 1) * numel(args.index)


def index_and_axis(index: Any, axis: Any) -> tuple[Any, int]:
    """Paddle also takes the two in Torch's order."""
    return (axis, index) if isinstance(index, int) else (index, _axis(axis))


def _axis(axis: Any) -> int:
    refuse_if(isinstance(axis, torch.Tensor) and axis.numel() != 1, "the axis must be one number")
    if isinstance(axis, torch.Tensor):
        index_dtype(axis)
    return 0 if axis is None else int(axis)


def _index_or_axis(draw: Draw, spec: TensorSpec) -> Tensor:
    x, index = draw.specs.x, draw.specs.index
    return draw.integers(spec, 0, length(x, index) if isinstance(index, int) else len(x.shape))


# No index is negative, since Paddle does not document that here.
EITHER_ORDER: dict[str, Any] = {"index": below(lambda args: length(args.x, _axis(args.axis))), "axis": _index_or_axis}


@reference("index_select", size=_selected, exact=True, **EITHER_ORDER)
def index_select(x: Tensor, index: Tensor, axis: Any = 0) -> Tensor:
    index, axis = index_and_axis(index, axis)
    # Convention: a column serves as the documented vector, as Paddle's refusal of other matrices says.
    refuse_if(not index.ndim or index.shape[1:] not in ((), (1,)), "the index must be a vector or a column")
    return x.index_select(real_axis(x, axis), from_front(index, length(x, axis)).flatten())


@reference(
    "gather",
    index=below(lambda args: length(args.x, args.dim or _axis(args.axis)), negative=True),
    axis=_index_or_axis,
    size=_selected,
    exact=True,
)
def gather(x: Tensor, index: Tensor | int, axis: Tensor | int | None = None, *, dim: int | None = None) -> Tensor:
    # Paddle also takes Torch's gather(input, dim, index).
    if isinstance(index, int) or dim is not None:
        along, given = (index, axis) if dim is None else (dim, index)
        return take_along_axis(x, torch.as_tensor(given), int(along), broadcast=False)
    axis = real_axis(x, _axis(axis))
    out = index_select(x, torch.atleast_1d(index), axis)
    return out if index.ndim else out.squeeze(axis)


def coordinates(shape_of: Any) -> Domain:
    """Indices whose last dimension runs over the first axes of a shape, which is a function of the arguments."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        depth = spec.shape[-1] if spec.shape else 1
        sizes = draw.tensor([*shape_of(draw.args), *[1] * depth][:depth]).clamp(min=1)
        return draw.integers(spec, 0, 1 << 62) % (2 * sizes) - sizes

    return domain


def flat_rows(shape: tuple[int, ...], index: Tensor) -> tuple[Tensor, tuple[int, ...]]:
    """Coordinates as indices into the first axes taken as one, and the shape with those axes so joined."""
    refuse_if(
        not index.ndim or index.shape[-1] > len(shape), "the last dimension of the index must not exceed the rank"
    )
    depth = index.shape[-1]
    rows = index.new_zeros(index.shape[:-1], dtype=torch.int64)
    for axis in range(depth):
        rows = rows * shape[axis] + from_front(index[..., axis], shape[axis])
    return rows, (math.prod(shape[:depth]), *shape[depth:])


@reference(
    "gather_nd",
    index=coordinates(lambda args: args.x.shape),
    size=lambda args: math.prod((*args.index.shape[:-1], *args.x.shape[args.index.shape[-1] :])),
    exact=True,
)
def gather_nd(x: Tensor, index: Tensor) -> Tensor:
    rows, shape = flat_rows(x.shape, index)
    return x.reshape(shape).index_select(0, rows.flatten()).reshape(rows.shape + shape[1:])


def beside(x: Tensor, axis: int) -> list[int]:
    """The sizes of the other axes."""
    return [size for at, size in enumerate(x.shape) if at != axis]


def check_within(arr: Tensor, indices: Tensor, axis: int) -> None:
    too_long = (mine > its for mine, its in zip(beside(indices, axis), beside(arr, axis), strict=True))
    refuse_if(any(too_long), "the indices may be longer than the tensor only along the axis")


def _taken_along(args: Args) -> int:
    sizes = list(map(max, args.arr.shape, args.indices.shape))
    sizes[args.axis] = args.indices.shape[args.axis]
    return 3 * math.prod(sizes)  # with the index, broadcast


@reference(
    "take_along_axis", "take_along_dim", indices=indices("arr", "axis", negative=True), size=_taken_along, exact=True
)
def take_along_axis(arr: Tensor, indices: Tensor, axis: int, broadcast: bool = True) -> Tensor:
    axis = axis_of(arr, axis)
    refuse_if(arr.ndim != indices.ndim, "the indices must have the rank of the tensor")
    indices = from_front(indices, length(arr, axis))
    if broadcast and arr.ndim:
        common_shape(beside(arr, axis), beside(indices, axis))
        return torch.take_along_dim(arr, indices, axis)
    check_within(arr, indices, axis)
    return arr.gather(axis, indices)


@reference("index_sample", index=indices("x", 1), exact=True)
def index_sample(x: Tensor, index: Tensor) -> Tensor:
    refuse_if(x.ndim != 2 or index.ndim != 2 or len(x) != len(index), "x and index must be matrices with the same rows")
    return x.gather(1, from_front(index, x.shape[1]))


def _flat_index(draw: Draw, spec: TensorSpec) -> Tensor:
    return below(numel(draw.specs.x) * (1 if draw.args.mode == "raise" else 2), negative=True)(draw, spec)


@reference("take", index=_flat_index, exact=True)
def take(x: Tensor, index: Tensor, mode: str = "raise") -> Tensor:
    refuse_if(mode not in ("raise", "wrap", "clip"), "the mode must be raise, wrap or clip")
    index_dtype(index)
    refuse_if(mode == "raise" and ((index < -x.numel()) | (index >= x.numel())).any(), "an index is out of range")
    index = from_front(index.clamp(0, x.numel() - 1) if mode == "clip" else index, x.numel())
    return x.flatten().index_select(0, index.flatten()).reshape(index.shape)


@reference("multiplex", index=below(lambda args: len(args.inputs)), exact=True)
def multiplex(inputs: list[Tensor], index: Tensor) -> Tensor:
    refuse_if(len(alike(inputs)) < 2 or inputs[0].ndim < 2, "two inputs or more are needed, of two dimensions or more")
    refuse_if(len({each.shape for each in inputs}) > 1, "the inputs must have one shape")
    # Convention: an index for each row, as in the docstring's formula and example; its text says one for each input.
    refuse_if(index.shape != (len(inputs[0]), 1), "the index must be a column with an element for each row")
    return torch.stack(inputs)[from_front(index, len(inputs)).flatten(), torch.arange(len(index))]


@reference("shard_index", input=below("index_num"))
def shard_index(input: Tensor, index_num: int, nshards: int, shard_id: int, ignore_value: int = -1) -> Tensor:
    refuse_if(not 0 <= shard_id < nshards, "shard_id must be one of the shards")
    refuse_if(index_num < 1, "index_num must lie above values that are not negative")
    refuse_if(input.shape[-1:] != (1,), "the last dimension must be 1")
    index_dtype(input)
    size = (index_num + nshards - 1) // nshards
    return torch.where(input // size == shard_id, input % size, ignore_value)


def check_mask(x: Tensor, mask: Tensor) -> None:
    refuse_if(mask.dtype != torch.bool, "the mask must be boolean")
    common_shape(x.shape, mask.shape)


@reference("masked_select", size=lambda args: broadcast_numel(args.x, args.mask) * 3, exact=True)
def masked_select(x: Tensor, mask: Tensor) -> Tensor:
    check_mask(x, mask)
    return x.masked_select(mask)


@reference("masked_fill", size=broadcast("x", "mask"), exact=True)
def masked_fill(x: Tensor, mask: Tensor, value: Any) -> Tensor:
    one_dtype(x, value)
    # Convention: a mask of numbers is cast to bool, as the source of paddle.masked_fill does.
    mask, value = mask.bool(), scalar(value, x.dtype)
    return torch.where(mask, stretched(value, common_shape(x.shape, mask.shape)), x)


half_zero = usually(lambda draw, spec: draw.anything(spec) * draw.chance(spec, 0.5))


def _all_coordinates(x: Any) -> int:
    return 2 * numel(x) * len(x.shape)


@reference("nonzero", "argwhere", x=half_zero, size=lambda args: _all_coordinates(args.x))
def nonzero(x: Tensor, as_tuple: bool = False) -> Tensor | tuple[Tensor, ...]:
    return x.nonzero(as_tuple=True) if as_tuple else x.nonzero()


def _chosen(args: Args) -> int:
    return _all_coordinates(args.condition) if args.x is None else 3 * broadcast_numel(args.condition, args.x, args.y)


@reference("where", condition=half_zero, size=_chosen, exact=True)
def where(condition: Tensor, x: Any = None, y: Any = None) -> Tensor | tuple[Tensor, ...]:
    if x is None and y is None:
        return condition.nonzero(as_tuple=True)
    refuse_if(x is None or y is None, "both x and y must be given, or neither")
    refuse_if(condition.dtype != torch.bool, "the condition must be boolean")
    shape = common_shape(*[getattr(each, "shape", ()) for each in (condition, x, y)])
    if isinstance(x, torch.Tensor) and isinstance(y, torch.Tensor):
        # Convention: a tensor without dimensions promotes like any other, since paddle.where broadcasts first.
        x, y = promote(x.expand(shape)[None], y.expand(shape)[None])
        return torch.where(condition, x[0], y[0])
    return torch.where(condition, *promote(x if isinstance(y, torch.Tensor) else torch.as_tensor(x), y))


def _in_place_of(x: Tensor, result: Any) -> Tensor:
    refuse_if(result.shape != x.shape or result.dtype != x.dtype, "the result must fit the tensor that it overwrites")
    return result


@reference("where_", condition=half_zero, target="x", size=_chosen, exact=True)
def where_(condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    refuse_if(not isinstance(x, torch.Tensor) or not isinstance(y, torch.Tensor), "x and y must be tensors")
    return _in_place_of(x, where(condition, x, y))


@reference("masked_fill_", size=broadcast("x", "mask"), exact=True)
def masked_fill_(x: Tensor, mask: Tensor, value: Any) -> Tensor:
    return _in_place_of(x, masked_fill(x, mask, value))


_ALONG = {"x": "*A N *B", "axis": arg.axis_after()}
describe("index_select", **_ALONG, index=arg.integers("K"))
describe("gather", **_ALONG, index=arg.integers("K|K|K|"), dim=arg.never)
describe("gather_nd", x="N *S", index=arg.integers(lambda c: ("*K", c.whole(1, len(c.x.shape)))))
describe("take_along_axis", arr="*A N *B", indices=arg.integers("*A K *B"), axis=arg.axis_after(of="arr"))
describe(
    "take_along_axis",
    arr="M N P",
    indices=arg.integers("<M K <P|1 K P|M K 1"),
    axis=(1, -2),
    broadcast=arg.always(lambda c: all(c.indices.shape[at] in (1, c.arr.shape[at]) for at in (0, 2)) and c.chance(0.6)),
)
describe(
    "take_along_axis", arr="1 N P|M N 1|1 N 1", indices=arg.integers("M K P|1 K P"), axis=(1, -2), broadcast=arg.never
)
describe("index_sample", x="N C", index=arg.integers("N K"))
describe("take", index=arg.integers("*"), mode=("raise", "wrap", "clip"))
describe("multiplex", inputs=arg.several("N C *S", 2), index=arg.typed("N 1", "int32"))
describe(
    "shard_index",
    input="N *S 1",
    index_num=arg.at_least(1, 40),
    nshards=arg.at_least(1, 5),
    shard_id=arg.within(0, lambda c: c.nshards - 1),
    ignore_value=(-1, 0, -7, 100),
    dtypes=arg.INTS,
)
describe("masked_select", x="~S", mask=arg.bools("~S"))
describe("masked_fill", "masked_fill_", x="*S", mask=arg.bools("~S"), value=arg.either(arg.number, "|1"))
describe("masked_fill", x="~S", mask=arg.bools("~S"), value=arg.either(arg.number, "|1"))
describe("where", condition=arg.bools("~S"), **dict.fromkeys("xy", arg.always(arg.either("~S", "~S", arg.number))))
describe("where_", condition=arg.bools("~S"), x="*S", y="~S")
