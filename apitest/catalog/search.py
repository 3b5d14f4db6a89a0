"""Sorting and searching. Where values tie, any of their indices is right."""

from __future__ import annotations

import math

from apitest.catalog.along import cast, compare_picked, pool_ties, reduced, reduced_shape, require_indices, rows
from apitest.catalog.kit import (
    Args,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    admits,
    any_finite,
    arg,
    between,
    describe,
    distinct,
    dtype_named,
    each_element,
    promote,
    reference,
    refuse_if,
    torch,
    usually,
    waive,
)
from apitest.catalog.kit.domains import all_different
from apitest.catalog.operands import Holds, require_alike, require_index_dtype, require_kind

_NO_BACKWARD = waive(because="it has no backward kernel")


def _last(axis: int | None) -> int:
    return -1 if axis is None else axis


def _require_ordered(x: Tensor, axis: int | None, least: int = 0) -> None:
    """Values that can be compared, and at least so many along the axis."""
    require_kind(Holds.ORDERED, x)
    count = math.prod(x.shape[each] for each in reduced(x, axis))
    refuse_if(count < least, "the axis has too few elements")


def _picked_from(spec: TensorSpec, draw: Draw, pool: Tensor) -> Tensor:
    if not pool.numel():
        return draw.anything(spec)
    return draw.in_chunks(spec, lambda part: pool.flatten()[draw.integers(part, 0, pool.numel())])


@any_finite
def _repeating(draw: Draw, spec: TensorSpec) -> Tensor:
    """Few different values, or few different slices along `axis`, often side by side."""
    values, axis = draw.anything(spec), draw.args.axis
    if axis is None or not -values.ndim <= axis < values.ndim:
        values, axis = values.flatten(), 0
    count = values.shape[axis]
    picks = draw.integers((count,), 0, (count + 1) // 2)
    return values.index_select(axis, picks[(draw.chance((count,), 0.6).cumsum(0) - 1).clamp_(min=0)])


@any_finite
def _few_values(draw: Draw, spec: TensorSpec) -> Tensor:
    return _picked_from(spec, draw, draw.anything(TensorSpec((5,), spec.dtype)))


def _tied_if_stable(draw: Draw, spec: TensorSpec) -> Tensor:
    values = draw.anything(spec)
    return torch.where(draw.chance(spec, 0.5), values, _few_values(draw, spec)) if draw.args.stable else values


def _require_each_once(trial: Trial, index: Tensor, axis: int) -> None:
    require_indices(trial, index, trial.args.x.shape[axis])
    trial.require(index.sort(axis).values.diff(dim=axis) != 0, "an index comes twice")


def _sorted_values(trial: Trial) -> None:
    args = trial.args
    if args.stable:
        return trial.compare()
    compare_picked(trial, args.x)
    pool_ties(trial, lambda a: sort(a.x, a.axis, a.descending), args.axis)


def _sorted_columns(trial: Trial) -> None:
    compare_picked(trial, trial.args.x)
    pool_ties(trial, lambda a: msort(a.x), 0)


@reference("sort", x=usually(_tied_if_stable), judge=_sorted_values, exact=True, scratch=40)
def sort(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    _require_ordered(x, axis)
    return x.sort(dim=axis, descending=descending, stable=True).values


@reference("msort", x=usually(distinct), judge=_sorted_columns, exact=True)
def msort(x: Tensor) -> Tensor:
    return sort(x, 0)


def _any_sorting_order(trial: Trial) -> None:
    args, index = trial.args, trial.outputs[0]
    if args.stable or torch.equal(index, trial.expected[0]):
        return trial.compare()
    _require_each_once(trial, index, args.axis)
    _require_same(
        trial, args.x.gather(args.axis, index), args.x.gather(args.axis, trial.expected[0]), "the indices do not sort x"
    )


def _require_same(trial: Trial, found: Tensor, right: Tensor, fault: str) -> None:
    trial.require((found == right) | (found.isnan() & right.isnan()), fault)


@reference(
    "argsort",
    x=usually(_tied_if_stable),
    judge=_any_sorting_order,
    exact=True,
    scratch=28,
)
def argsort(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    _require_ordered(x, axis)
    return x.argsort(dim=axis, descending=descending, stable=True)


def _any_order_of_ties(trial: Trial) -> None:
    args, index = trial.args, trial.outputs[1]
    if not args.x.ndim or not index.numel():
        return trial.compare()
    axis = _last(args.axis)
    _require_each_once(trial, index, axis)
    if args.sorted:
        compare_picked(trial, args.x)
    else:
        trial.compare_by(lambda outputs: outputs[0].sort(axis).values, "output 0, sorted,")
    trial.against(lambda args: (args.x.gather(axis, index), index))


def _some_of_axis(args: Args) -> int:
    return args.x.shape[_last(args.axis)] if args.x.ndim else 1


@reference("topk", k=between(1, _some_of_axis), judge=_any_order_of_ties, exact=True)
def topk(
    x: Tensor, k: int, axis: int | None = None, largest: bool = True, sorted: bool = True
) -> tuple[Tensor, Tensor]:
    refuse_if(k < 1, "k must be at least 1")
    _require_ordered(x, _last(axis), k)
    return torch.topk(x, k, _last(axis), largest)


def _at_its_index(trial: Trial) -> None:
    """One element of each row is returned with its index, and gets the gradient."""
    index, axis = trial.outputs[1], _last(trial.args.axis)
    require_indices(trial, index, _some_of_axis(trial.args))

    def chosen(args: Args) -> tuple[Tensor, Tensor]:
        lines = rows(args.x, axis)
        return lines.gather(-1, index.reshape(*lines.shape[:-1], 1)).reshape(index.shape), index

    trial.against(chosen)


def _any_kth(trial: Trial) -> None:
    compare_picked(trial, trial.args.x)
    _at_its_index(trial)


@reference("kthvalue", k=between(1, _some_of_axis), judge=_any_kth, exact=True)
def kthvalue(x: Tensor, k: int, axis: int | None = None, keepdim: bool = False) -> tuple[Tensor, Tensor]:
    refuse_if(k < 1, "k must be at least 1")
    _require_ordered(x, _last(axis), k)
    return torch.kthvalue(x, k, _last(axis), keepdim)


def _any_commonest(trial: Trial) -> None:
    lines = rows(trial.args.x, trial.args.axis)
    found, right = (
        (lines == side[0].reshape(*lines.shape[:-1], 1)).sum(-1) for side in (trial.outputs, trial.expected)
    )
    trial.require(found >= right, "a value is not the commonest in its row")
    _at_its_index(trial)


@reference("mode", x=_few_values, judge=_any_commonest, exact=True)
def mode(x: Tensor, axis: int = -1, keepdim: bool = False) -> tuple[Tensor, Tensor]:
    _require_ordered(x, axis, 1)
    return torch.mode(x, axis, keepdim)


def _any_extreme(trial: Trial) -> None:
    if torch.equal(trial.outputs[0], trial.expected[0]):
        return trial.compare()
    lines = rows(trial.args.x, trial.args.axis)
    found, right = (side[0].long().reshape(*lines.shape[:-1], 1) for side in (trial.outputs, trial.expected))
    require_indices(trial, found, lines.shape[-1])
    _require_same(trial, lines.gather(-1, found), lines.gather(-1, right), "an index is not that of the extreme")


@reference("argmax", judge=_any_extreme, exact=True)
def argmax(x: Tensor, axis: int | None = None, keepdim: bool = False, dtype: torch.dtype | None = None) -> Tensor:
    _require_ordered(x, axis, 1)
    require_index_dtype(dtype)
    return cast(x.argmax(axis), dtype).reshape(reduced_shape(x, axis, keepdim))


@reference("argmin", judge=_any_extreme, exact=True)
def argmin(x: Tensor, axis: int | None = None, keepdim: bool = False, dtype: torch.dtype | None = None) -> Tensor:
    _require_ordered(x, axis, 1)
    require_index_dtype(dtype)
    return cast(x.argmin(axis), dtype).reshape(reduced_shape(x, axis, keepdim))


def _ascending(draw: Draw, spec: TensorSpec) -> Tensor:
    values = draw.anything(spec)
    if getattr(draw.specs, "sorter", None) is not None:
        return values
    return torch.where(draw.chance(spec, 0.7), values, values.roll(1)).sort().values


def _sorter(draw: Draw, spec: TensorSpec) -> Tensor:
    sequence = draw.args.sorted_sequence
    require_kind(Holds.REAL, sequence)
    refuse_if(spec.shape != sequence.shape, "sorter must be shaped like the sequence")
    return sequence.argsort()


def _often_in(name: str) -> usually:
    """Half of the values are elements of another argument, where `<` and `<=` differ."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        members = _picked_from(spec, draw, getattr(draw.args, name)).to(dtype_named(spec.dtype))
        return torch.where(draw.chance(spec, 0.5), members, draw.anything(spec))

    return usually(each_element(domain))


@reference(
    "searchsorted",
    sorted_sequence=_ascending,
    values=_often_in("sorted_sequence"),
    sorter=_sorter,
    exact=True,
    scratch=12,
)
def searchsorted(
    sorted_sequence: Tensor,
    values: Tensor,
    out_int32: bool = False,
    right: bool = False,
    *,
    side: str | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    refuse_if(side == "left" and right, "side and right contradict each other")
    require_kind(Holds.LONG | Holds.FLOAT, sorted_sequence, values)
    refuse_if(not sorted_sequence.ndim, "sorted_sequence must have a dimension")
    if sorted_sequence.ndim > 1:
        refuse_if(sorted_sequence.shape[:-1] != values.shape[:-1], "each sequence must have its row of values")
    require_kind(Holds.INTEGER, sorter)
    places = torch.searchsorted(
        sorted_sequence.contiguous(),
        values.contiguous(),
        out_int32=out_int32,
        right=right or side == "right",
        sorter=None if sorter is None else sorter.long(),
    )
    # Paddle documents the length for "nan or inf", whichever side is asked for.
    return places.masked_fill_(values.isnan() | (values == torch.inf), sorted_sequence.shape[-1])


@reference(
    "bucketize",
    sorted_sequence=_ascending,
    x=_often_in("sorted_sequence"),
    exact=True,
    aliases={"boundaries": "sorted_sequence"},
    scratch=12,
)
def bucketize(x: Tensor, sorted_sequence: Tensor, out_int32: bool = False, right: bool = False) -> Tensor:
    refuse_if(sorted_sequence.ndim != 1, "sorted_sequence must have one dimension")
    return searchsorted(sorted_sequence, x, out_int32, right)


def _require_slices(x: Tensor, axis: int | None) -> None:
    _require_ordered(x, axis)
    refuse_if(
        axis is not None and x.shape.count(0) > (x.ndim and not x.shape[axis]), "the slices have nothing to compare"
    )


def _asked_for(values: Tensor, dtype: torch.dtype | None, *extras: tuple[bool, Tensor]) -> Tensor | tuple[Tensor, ...]:
    require_index_dtype(dtype)
    wanted = [cast(extra.flatten(), dtype) for asked, extra in extras if asked]
    return (values, *wanted) if wanted else values


def _with_nans(trial: Trial) -> None:
    """Where a NaN is sorted to is not documented, but each element must be counted."""
    args, outputs = trial.args, trial.outputs
    if args.return_counts:
        count = args.x.numel() if args.axis is None else torch.atleast_1d(args.x).size(args.axis)
        trial.require((outputs[-1] > 0).all() and outputs[-1].sum() == count, "the counts miss an element")
    trial.require(outputs[0].isnan().any(), "a NaN is lost")
    trial.require(torch.isin(args.x, outputs[0]) | args.x.isnan(), "a value beside a NaN is lost")


def _any_occurrence(trial: Trial) -> None:
    """The index of a value that repeats is not documented to be that of its first place."""
    args, outputs = trial.args, trial.outputs
    if args.x.isnan().any():
        return _with_nans(trial)
    trial.compare(*(at for at in range(len(outputs)) if at != 1 or not args.return_index))
    if args.return_index:
        x, axis = (args.x.flatten(), 0) if args.axis is None else (torch.atleast_1d(args.x), args.axis)
        trial.require((outputs[1] >= 0) & (outputs[1] < x.shape[axis]), "an index is out of range")
        trial.require(x.index_select(axis, outputs[1]) == outputs[0], "an index does not lead to its value")
    return None


@admits(lambda draw, values: values.isnan().sum() <= 1)
def _one_nan_at_most(draw: Draw, spec: TensorSpec) -> Tensor:
    """Whether two NaNs are the same value is not documented."""
    return _repeating(draw, spec)


@reference("unique", x=_one_nan_at_most, judge=_any_occurrence, exact=True, no_grad=_NO_BACKWARD, scratch=44)
def unique(
    x: Tensor,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    dtype: torch.dtype | None = None,
    sorted: bool = True,
) -> Tensor | tuple[Tensor, ...]:
    _require_slices(x, axis)
    values, inverse, counts = torch.unique(x, True, True, True, axis)
    first = inverse.flatten().argsort(stable=True)[counts.cumsum(0) - counts]
    return _asked_for(values, dtype, (return_index, first), (return_inverse, inverse), (return_counts, counts))


@reference("unique_consecutive", x=_repeating, exact=True, no_grad=_NO_BACKWARD, scratch=20)
def unique_consecutive(
    x: Tensor,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    dtype: torch.dtype | None = None,
) -> Tensor | tuple[Tensor, ...]:
    _require_slices(x, axis)
    values, inverse, counts = torch.unique_consecutive(x, True, True, axis)
    return _asked_for(values, dtype, (return_inverse, inverse), (return_counts, counts))


def _overlapping(draw: Draw) -> dict[str, Tensor]:
    x, test_x = draw.specs.x, draw.specs.test_x
    if not draw.args.assume_unique:
        pool = distinct(draw, TensorSpec((2 * test_x.numel,), x.dtype))
        return {"x": _picked_from(x, draw, pool), "test_x": _picked_from(test_x, draw, pool)}
    needed = max(x.numel, test_x.numel)
    pool = all_different(draw, 2 * needed, dtype_named(x.dtype))
    if len(pool) < needed:
        raise ValueError(f"assume_unique needs {needed:,} different values, which {x.dtype} does not have")
    return {"x": pool[: x.numel], "test_x": pool[draw.permutation(len(pool))[: test_x.numel]]}


@reference("isin", together=_overlapping, exact=True, aliases={"elements": "x", "test_elements": "test_x"})
def isin(x: Tensor, test_x: Tensor, assume_unique: bool = False, invert: bool = False) -> Tensor:
    require_kind(Holds.REAL, x, test_x)
    if assume_unique:  # the two are then joined, which promotes nothing
        require_alike(Holds.REAL, x, test_x)
    return torch.isin(*promote(x, test_x), invert=invert)


describe("topk", "kthvalue", k=arg.within(1, arg.length()))
describe("argmax", "argmin", "unique", "unique_consecutive", dtype=arg.index_dtype)
_SORTED = {"side": lambda c: "right" if c.right else c.pick(("left", "right"))}
describe("searchsorted", sorted_sequence="*B N", values="*B K", sorter=arg.typed("*B N", "int64"), **_SORTED)
describe("searchsorted", sorted_sequence="N", values="* K", sorter=arg.typed("N", "int64"), **_SORTED)
describe("bucketize", x="*", sorted_sequence="N")
describe("isin", x="*", test_x="*")
