"""Writing elements by index or by mask. Where a place is assigned twice, either value may stay."""

from __future__ import annotations

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from apitest.catalog.creation import scalar
from apitest.catalog.extents import axis_of, length, small
from apitest.catalog.fitting import index_dtype, one_dtype, real_axis, sizes, stretched
from apitest.catalog.indexing import (
    EITHER_ORDER,
    beside,
    check_mask,
    check_within,
    coordinates,
    flat_rows,
    from_front,
    index_and_axis,
)
from apitest.catalog.kit import (
    Args,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    arg,
    below,
    between,
    broadcast_numel,
    describe,
    indices,
    numel,
    reference,
    refuse_if,
    torch,
    usually,
)
from apitest.catalog.subscripts import assigned, checked_items, getitem, selected_shape, subscript_tensors

_REDUCTIONS = {"add": "sum", "sum": "sum", "mul": "prod", "multiply": "prod", "prod": "prod"}
_REDUCTIONS |= {name: name for name in ("mean", "amin", "amax")}


def _equal(first: Tensor, second: Tensor) -> Tensor:
    return (first == second) | (first.isnan() & second.isnan())


def _flat_places(x: Tensor) -> Tensor:
    return torch.arange(x.numel(), device=x.device).view(x.shape)


def _any_may_stay(target: str, source: str, writes: Callable[[Args], tuple[Tensor, Tensor] | None]) -> Any:
    """A judge. `writes` gives the flat places in `target` and the values for them, or None if the call reduces."""

    def judge(trial: Trial) -> None:
        written = writes(trial.args)
        if written is None:
            return trial.compare()
        places, values = written[0].flatten(), written[1].flatten()
        before, after = getattr(trial.args, target).flatten(), trial.outputs[0].flatten()
        touched = torch.zeros_like(before, dtype=torch.bool).index_fill_(0, places, True)
        if int(touched.sum()) == len(places) or not isinstance(getattr(trial.args, source), Tensor):
            return trial.compare()

        def each_place_has(holds: Tensor) -> Tensor:
            return torch.zeros_like(touched).index_fill_(0, places[holds], True) == touched

        trial.require(touched | _equal(after, before), "an element that no index names has changed")
        trial.require(each_place_has(_equal(after[places], values)), "a place holds none of the values put there")
        if getattr(trial.args, target) is getattr(trial.args, source):
            raise Unjudged("one tensor gets both gradients, and which write stays decides their sum")
        kept, passed = trial.gradient(target), trial.gradient(source)
        if kept is None or passed is None:
            return None
        fed = trial.output_gradient().flatten()
        trial.close(kept.flatten(), fed.masked_fill(touched, 0), f"gradient of {target}")
        if passed.numel() == len(places):
            # The value that stays gets its place's gradient. The others get it too, or none, by convention.
            gets = passed.flatten() == fed[places]
            trial.require(gets | (passed.flatten() == 0), f"gradient of {source} has wrong values")
            trial.require(each_place_has(gets), f"gradient of {source} is missing for a place")
        else:
            # A source that is broadcast gets sums of those.
            total = passed.sum(dtype=torch.promote_types(fed.dtype, torch.float64))
            sums = [each.sum(dtype=total.dtype) for each in (fed[touched], fed[places])]
            if total.isinf() and abs(sums[1]) / passed.numel() > torch.finfo(passed.dtype).max / 2:
                raise Unjudged(f"the gradient of {source} overflows, as it may if every write gets one")
            nearer = min(sums, key=lambda each: float((each - total).abs()))
            trial.close(total, nearer, f"gradient of {source}", terms=len(places), scale=len(places) ** 0.5)
        return None

    return judge


def _fitted(arr: Tensor, indices: Tensor, values: Any, axis: int, broadcast: bool) -> tuple[Tensor, Tensor]:
    """The indices and the values of `put_along_axis`, in one shape."""
    refuse_if(arr.ndim != indices.ndim, "the indices must have the rank of the tensor")
    axis = axis_of(arr, axis)
    one_dtype(arr, values)
    if isinstance(values, torch.Tensor) and not broadcast:
        refuse_if(values.ndim != indices.ndim, "the values must have the rank of the indices")
    indices, values = from_front(indices, length(arr, axis)), scalar(values, arr.dtype)
    if broadcast:
        indices = stretched(indices, [(indices if at == axis else arr).shape[at] for at in range(arr.ndim)])
    check_within(arr, indices, axis)
    if values.ndim and not broadcast:
        values = values[tuple(map(slice, indices.shape))]
        refuse_if(values.shape != indices.shape, "without broadcasting, there must be a value for each index")
    return indices, stretched(values, indices.shape)


def _along(arr: Tensor, indices: Tensor, values: Any, axis: int, broadcast: bool) -> tuple[Tensor, Tensor]:
    indices, values = _fitted(arr, indices, values, axis, broadcast)
    return _flat_places(arr).gather(axis, indices), values


def _apart_along(draw: Draw, spec: TensorSpec, size: int, axis: int) -> Tensor:
    """Indices that differ along the axis as far as there are enough, so that an assignment is unique."""
    if not 0 < length(spec, axis) <= size or not -len(spec.shape) <= axis < len(spec.shape):
        return below(size)(draw, spec)
    axis %= len(spec.shape)
    shifts = draw.integers([1 if at == axis else each for at, each in enumerate(spec.shape)], 0, size)
    order = draw.permutation(size)[: spec.shape[axis]].view([-1] + [1] * (len(spec.shape) - axis - 1))
    return (order + shifts) % size


def _put_indices(draw: Draw, spec: TensorSpec) -> Tensor:
    """None is negative, since Paddle does not document that here."""
    size = length(draw.specs.arr, draw.args.axis)
    if draw.args.reduce == "assign":
        return _apart_along(draw, spec, size, draw.args.axis)
    return below(size)(draw, spec)


def _factors_near_one(draw: Draw, spec: TensorSpec) -> Tensor:
    """Many of them may be multiplied into one place."""
    if _REDUCTIONS.get(draw.args.reduce) == "prod":
        return between(0.5, 2)(draw, spec) * (1 - 2 * draw.chance(spec, 0.5))
    return draw.anything(spec)


@reference(
    "put_along_axis",
    indices=_put_indices,
    values=usually(_factors_near_one),
    judge=_any_may_stay(
        "arr",
        "values",
        lambda a: _along(a.arr, a.indices, a.values, a.axis, a.broadcast) if a.reduce == "assign" else None,
    ),
    terms=lambda args: 1 if args.reduce == "assign" else 1 + length(args.indices, args.axis),
    size=lambda args: 4 * max(numel(args.arr), numel(args.indices)),
)
def put_along_axis(
    arr: Tensor,
    indices: Tensor,
    values: Any,
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
    broadcast: bool = True,
) -> Tensor:
    indices, values = _fitted(arr, indices, values, axis, broadcast)
    if reduce == "assign":
        return arr.scatter(axis, indices, values)
    refuse_if(reduce not in _REDUCTIONS, f"{reduce!r} is no reduction")
    if not include_self and _REDUCTIONS[reduce] in ("amax", "amin") and arr.is_floating_point():
        # Torch shares the gradient with an excluded element that equals the result. A NaN equals none.
        arr = arr.scatter(axis, indices, torch.nan)
    return arr.scatter_reduce(axis, indices, values, _REDUCTIONS[reduce], include_self=include_self)


@reference(
    "_C_ops.put_along_axis",
    "_C_ops.put_along_axis_",
    indices=_put_indices,
    values=usually(_factors_near_one),
    judge=_any_may_stay(
        "arr", "values", lambda a: _along(a.arr, a.indices, a.values, a.axis, False) if a.reduce == "assign" else None
    ),
    size=lambda args: 4 * numel(args.arr),
)
def put_unbroadcast(arr: Tensor, indices: Tensor, values: Tensor, axis: int, reduce: str, include_self: bool) -> Tensor:
    refuse_if(axis < 0, "the operator takes its axis counted from the front, as paddle.put_along_axis hands it over")
    return put_along_axis(arr, indices, values, axis, reduce, include_self, broadcast=False)


@reference("scatter_add", index=indices("x", "axis"))
def scatter_add(x: Tensor, axis: int, index: Tensor, src: Tensor) -> Tensor:
    return put_along_axis(x, index, src, axis, "add", broadcast=False)


@reference("scatter_reduce", index=indices("x", "axis"), src=usually(_factors_near_one))
def scatter_reduce(x: Tensor, axis: int, index: Tensor, src: Tensor, reduce: str, include_self: bool = True) -> Tensor:
    return put_along_axis(x, index, src, axis, reduce, include_self, broadcast=False)


def _rows(x: Tensor, index: Tensor, updates: Tensor) -> tuple[Tensor, Tensor]:
    refuse_if(not x.ndim or index.shape[1:] not in ((), (1,)), "the index must be a number, a vector or a column")
    updates = updates if index.ndim else updates[None]
    one_dtype(x, updates)
    fits = updates.ndim == x.ndim and updates.shape[1:] == x.shape[1:] and len(updates) >= index.numel()
    refuse_if(not fits, "there must be a row of updates for each index")
    return from_front(index, len(x)).flatten(), updates[: index.numel()]


def _as_in_torch(args: Args) -> tuple[int, Any, Any] | None:
    """The axis, the index and the source, if the call is Torch's scatter(input, dim, index, src)."""
    if args.dim is not None:
        return args.dim, args.index, args.src
    if isinstance(args.index, int):
        return args.index, args.updates, args.overwrite if args.src is None else args.src
    return None


def _scatter_index(draw: Draw) -> dict[str, Tensor]:
    specs = draw.specs
    if call := _as_in_torch(specs):
        axis, index, _ = call
        return {"updates" if specs.dim is None else "index": _apart_along(draw, index, length(specs.x, axis), axis)}
    return {"index": below(length(specs.x, 0), negative=True, unique=specs.overwrite)(draw, specs.index)}


def _scattered(args: Args) -> tuple[Tensor, Tensor] | None:
    if call := _as_in_torch(args):
        return None if args.reduce else _along(args.x, call[1], call[2], call[0], False)
    if not args.overwrite:
        return None
    index, updates = _rows(args.x, args.index, args.updates)
    return _flat_places(args.x)[index], updates


def _scatter_judge(trial: Trial) -> None:
    source = "updates" if not _as_in_torch(trial.args) else "overwrite" if trial.args.src is None else "src"
    _any_may_stay("x", source, _scattered)(trial)


@reference(
    "scatter",
    together=_scatter_index,
    judge=_scatter_judge,
    aliases={"value": "src"},
    size=lambda args: 4 * max(numel(args.x), numel(args.updates or args.index)),
)
def scatter(
    x: Tensor,
    index: Any,
    updates: Any = None,
    overwrite: Any = True,
    reduce: str | None = None,
    *,
    dim: int | None = None,
    src: Any = None,
) -> Tensor:
    if call := _as_in_torch(SimpleNamespace(index=index, updates=updates, overwrite=overwrite, dim=dim, src=src)):
        return put_along_axis(x, call[1], call[2], call[0], reduce or "assign", broadcast=False)
    index, updates = _rows(x, index, updates)
    if overwrite:
        return x.index_put((index,), updates)
    return x.index_fill(0, index, 0).index_add(0, index, updates)


@reference("scatter_nd_add", index=coordinates(lambda args: args.x.shape))
def scatter_nd_add(x: Tensor, index: Tensor, updates: Tensor) -> Tensor:
    one_dtype(x, updates)
    rows, shape = flat_rows(x.shape, index)
    refuse_if(updates.shape != rows.shape + shape[1:], "there must be a slice of updates for each index")
    return x.reshape(shape).index_add(0, rows.flatten(), updates.reshape(rows.numel(), *shape[1:])).reshape(x.shape)


@reference(
    "scatter_nd", index=coordinates(lambda args: args.shape), shape=small, size=lambda args: 2 * math.prod(args.shape)
)
def scatter_nd(index: Tensor, updates: Tensor, shape: list[int]) -> Tensor:
    return scatter_nd_add(updates.new_zeros(sizes(shape)), index, updates)


@reference("index_add", aliases={"source": "value"}, **EITHER_ORDER)
def index_add(x: Tensor, index: Tensor, axis: Any, value: Tensor, alpha: float = 1) -> Tensor:
    index, axis = index_and_axis(index, axis)
    axis = real_axis(x, axis)
    one_dtype(x, value)
    fits = value.ndim == x.ndim and beside(value, axis) == beside(x, axis) and index.shape == (value.shape[axis],)
    refuse_if(not fits, "the index must be a vector, with a slice of value for each")
    return x.index_add(axis, from_front(index, length(x, axis)), value if alpha == 1 else value * alpha)


@reference("index_fill", index=indices("x", "axis"), exact=True)
def index_fill(x: Tensor, index: Tensor, axis: int, value: Any) -> Tensor:
    refuse_if(index.ndim != 1, "the index must be a vector")
    refuse_if(getattr(value, "ndim", 0), "the value must be a number")
    one_dtype(x, value)
    axis = real_axis(x, axis)
    named = torch.zeros(length(x, axis), dtype=torch.bool).index_fill_(0, from_front(index, length(x, axis)), True)
    return torch.where(named.view([-1] + [1] * (x.ndim - axis - 1)), scalar(value, x.dtype), x)


def _put(args: Args) -> tuple[Tensor, Tensor] | None:
    if args.accumulate:
        return None
    places = getitem(_flat_places(args.x), tuple(args.indices))
    return places, assigned(args.value, places.shape)


@reference(
    "index_put",
    together=lambda draw: {
        "indices": subscript_tensors(draw, tuple(draw.specs.indices), draw.specs.value, not draw.args.accumulate)
    },
    judge=_any_may_stay("x", "value", _put),
    aliases={"values": "value"},
    size=lambda args: 4 * numel(args.x),
)
def index_put(x: Tensor, indices: tuple[Tensor, ...], value: Tensor, accumulate: bool = False) -> Tensor:
    one_dtype(x, value)
    index_dtype(*[index for index in indices if index.dtype != torch.bool])
    indices = checked_items(x, tuple(indices))
    return x.index_put(indices, assigned(value, selected_shape(x, indices)), accumulate)


def _mask_within_values(draw: Draw, spec: TensorSpec) -> Tensor:
    copies = max(1, broadcast_numel(draw.specs.x, spec) // max(spec.numel, 1))
    return draw.permutation(spec.numel) < min((spec.numel + 1) // 2, draw.specs.value.numel // copies)


_MASKED: dict[str, Any] = {
    "mask": _mask_within_values,
    "aliases": {"source": "value"},
    "size": lambda args: 8 * broadcast_numel(args.x, args.mask),
    "exact": True,
}


@reference("masked_scatter", **_MASKED)
def masked_scatter(x: Tensor, mask: Tensor, value: Tensor) -> Tensor:
    check_mask(x, mask)
    one_dtype(x, value)
    return x.masked_scatter(mask, value)


@reference("masked_scatter_", **_MASKED)
def masked_scatter_(x: Tensor, mask: Tensor, value: Tensor) -> Tensor:
    return masked_scatter(x, stretched(mask, x.shape), value)


_ALONG = {"x": "*A N *B", "axis": arg.axis_after()}
_REDUCTIONS_GIVEN = ("add", "mul", "multiply", "mean", "amax", "amin", "assign")
_PUT = {"arr": "*A N *B", "indices": arg.integers("*A K *B"), "axis": arg.axis_after(of="arr")}
describe(
    "put_along_axis",
    **_PUT,
    values=arg.either("*A K *B", "*A K *B", arg.number),
    reduce=_REDUCTIONS_GIVEN,
    broadcast=lambda c: type(c.values) is not TensorSpec or c.chance(0.5),
)
describe(
    "put_along_axis",
    arr="M N P",
    indices=arg.integers("M K P|1 K P|M K 1"),
    values="M K P|K P|K 1|M 1 1|1",
    axis=(1, -2),
    reduce=_REDUCTIONS_GIVEN,
    broadcast=arg.never,
)
describe(
    "put_along_axis",
    arr="M N P",
    indices=arg.integers("<M K <P"),
    values=arg.tensor(lambda c: c.indices.shape),
    axis=(1, -2),
    reduce=_REDUCTIONS_GIVEN,
    broadcast=arg.exactly(False),
)
describe(
    "_C_ops.put_along_axis",
    **_PUT | {"axis": lambda c: len(c.sizes_of("A", 4))},
    values="*A K *B",
    reduce=_REDUCTIONS_GIVEN,
)
describe(
    "scatter_add",
    "scatter_reduce",
    **_ALONG,
    index=arg.integers("*A K *B"),
    src="*A K *B",
    reduce=("sum", "prod", "mean", "amax", "amin"),
)
describe(
    "scatter",
    x="N *S",
    index=arg.integers("K|K|K 1"),
    updates=arg.always("K *S"),
    overwrite=(True, False),
    dim=arg.never,
)
describe("scatter", x="N *S", index=arg.integers(""), updates=arg.always("*S"), overwrite=(True, False), dim=arg.never)
_COORDINATES = {"index": arg.integers(lambda c: ("K", "*J", 1 + len(c.sizes_of("A", 3)))), "updates": "K *J *B"}
describe("scatter_nd_add", x="N *A *B", **_COORDINATES)
describe("scatter_nd", shape=arg.sizes("N *A *B"), **_COORDINATES)
describe("index_add", **_ALONG, index=arg.integers("K"), value="*A K *B", alpha=(1, 2, -1))
describe("index_fill", **_ALONG, index=arg.integers("K"), value=arg.either(arg.number, ""))
describe("index_put", x="N *B", indices=arg.each(1, arg.integers("K")), value="K *B|K *B|~B|1")
describe("index_put", x="M N *B", indices=arg.each(2, arg.integers("K|K|1")), value="~B|1")
describe("index_put", x="M N *B", indices=arg.each(2, arg.integers("K")), value="K *B")
describe("index_put", x="M N *B", indices=arg.each(1, arg.bools("M N|M")), value="~B|1")
describe("index_put", x="M N P *B", indices=arg.each(3, arg.integers("j k|j 1|k")), value="~B|1")
describe("masked_scatter", "masked_scatter_", x="*S", mask=arg.bools("~S"), value=arg.tensor(lambda a: [a.x.numel + 2]))
