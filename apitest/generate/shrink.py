"""The calls that are one step simpler than a call, boldest first. Most are invalid: the check sorts them out."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, count
from typing import Any, NamedTuple

from apitest.cases.model import Call, TensorSpec

# Beyond this many lists, list items or sizes, they are moved only together.
_MANY = 24


class _Site(NamedTuple):
    """A whole number in a call. `from_end` is a dimension's place in its shape; it is 0 for an argument."""

    value: int
    from_end: int
    axis: int


def elements(call: Call) -> int:
    return sum(tensor.numel for tensor in call.tensors())


def weight(call: Call) -> tuple[int, ...]:
    """Each accepted move lowers this, so shrinking ends."""
    nodes: list[Any] = []
    _mapped(call, lambda value: nodes.append(value) or value)  # type: ignore[func-returns-value]
    extras = sum(len(each.shape) + bool(each.place) + bool(each.strides) for each in call.tensors())
    return elements(call), len(nodes) + extras, sum(abs(site.value) for site in _sites(call))


def simpler(call: Call) -> Iterator[Call]:
    lightest = weight(call)
    for moves in (_sizes_in_step, _fewer_arguments, _shorter_lists, _fewer_axes, _single_sizes):
        yield from (each for each in moves(call) if weight(each) < lightest)


def _mapped(call: Call, change: Callable[[Any], Any]) -> Call:
    """With every argument changed, and every item of one, innermost first."""

    def visit(value: Any) -> Any:
        if type(value) in (list, tuple):
            value = type(value)(map(visit, value))
        elif type(value) is slice:
            value = slice(visit(value.start), visit(value.stop), visit(value.step))
        return change(value)

    return Call(call.api, tuple(map(visit, call.args)), {name: visit(each) for name, each in call.kwargs.items()})


def _renumbered(call: Call, change: Callable[[int, _Site], int]) -> Call:
    """`change` gets the index of each site, and the site."""
    places = count()

    def visit(value: Any) -> Any:
        if type(value) is TensorSpec:
            rank = len(value.shape)
            return _reshaped(value, [change(next(places), _Site(n, rank - at, at)) for at, n in enumerate(value.shape)])
        return change(next(places), _Site(value, 0, -1)) if type(value) is int else value

    return _mapped(call, visit)


def _sites(call: Call) -> list[_Site]:
    found: list[_Site] = []
    _renumbered(call, lambda index, site: found.append(site) or site.value)  # type: ignore[func-returns-value]
    return found


def _reshaped(tensor: TensorSpec, shape: list[int]) -> TensorSpec:
    """Strides keep their order, their gaps and their zeros."""
    if tensor.strides is None or tuple(shape) == tensor.shape:
        return replace(tensor, shape=tuple(shape))
    strides, old_reach, reach = [0] * len(shape), 1, 1
    for step, size, axis in sorted(zip(tensor.strides, tensor.shape, count())):
        if step:
            strides[axis] = reach * (2 if step > old_reach else 1)
            old_reach, reach = step * size, strides[axis] * max(shape[axis], 1)
    return replace(tensor, shape=tuple(shape), strides=tuple(strides))


def _smaller(size: int) -> list[int]:
    """Never 0, which makes another kind of case. A large size is not chased down to its last element."""
    sizes = {1, 2, 3, 4, math.isqrt(size), size // 8, size // 2, size * 3 // 4} | ({size - 1} if size < 16 else set())
    return sorted(each for each in sizes if 0 < each < size)


def _where(call: Call, chosen: Callable[[int, _Site], Any], new: Callable[[int], int]) -> Call:
    return _renumbered(call, lambda index, site: new(site.value) if chosen(index, site) else site.value)


def _sizes_in_step(call: Call) -> Iterator[Call]:
    for most in (1, 2, 3, 4):
        yield _where(call, lambda _, site: site.from_end, partial(min, most))
        yield _where(call, lambda _, site: True, partial(min, most))
    sizes = sorted({site.value for site in _sites(call) if site.value > 1}, reverse=True)[:_MANY]
    for size in sizes:
        for target in _smaller(size):
            yield from _size_to(call, size, target)
    yield _where(call, lambda _, site: site.value > 1, lambda value: value // 2)
    for pair in combinations(sizes[:6], 2):  # such as the two sides of a reshape
        yield _halved(call, pair)


def _halved(call: Call, sizes: tuple[int, ...]) -> Call:
    return _where(call, lambda _, site: site.value in sizes, lambda value: value // 2)


def _size_to(call: Call, size: int, target: int) -> Iterator[Call]:
    """Equal numbers are often one size, and so are multiples (a flattened axis) and neighbours (offsets)."""
    yield _where(call, lambda _, site: site.value == size, lambda _: target)
    yield _where(call, lambda _, site: site.value == size and site.from_end, lambda _: target)
    yield _where(call, lambda _, site: site.value > 0 and not site.value % size, lambda value: value // size * target)
    yield _where(call, lambda _, site: 0 <= site.value - size <= 2, lambda value: value - size + target)
    equal = [site for site in _sites(call) if site.value == size and site.from_end]
    for field in ("from_end", "axis"):
        for place in {getattr(site, field) for site in equal}:
            chosen = {site for site in equal if getattr(site, field) == place}
            yield _where(call, partial(_among, chosen), lambda _: target)


def _among(chosen: set[_Site], index: int, site: _Site) -> bool:
    return site in chosen


def _single_sizes(call: Call) -> Iterator[Call]:
    sites = [(index, site.value) for index, site in enumerate(_sites(call)) if site.value > 1][:_MANY]
    groups = [*combinations(sites, 1), *(pair for pair in combinations(sites, 2) if pair[0][1] == pair[1][1])]
    for group in groups[: 3 * _MANY]:
        for target in _smaller(group[0][1]):
            yield _set(call, {index for index, _ in group}, target)


def _set(call: Call, indices: set[int], target: int) -> Call:
    return _where(call, lambda index, _: index in indices, lambda _: target)


def _fewer_arguments(call: Call) -> Iterator[Call]:
    for name in call.kwargs:
        yield Call(call.api, call.args, {key: value for key, value in call.kwargs.items() if key != name})
    for kept in range(1, len(call.args)):
        yield Call(call.api, call.args[:kept], call.kwargs)
    for at, value in enumerate(call.args):
        if at and type(value) is TensorSpec:
            yield Call(call.api, (*call.args[:at], None, *call.args[at + 1 :]), call.kwargs)
    for change in ({"place": None}, {"strides": None}):
        yield _mapped(call, partial(_plainer, change))


def _plainer(change: dict[str, Any], value: Any) -> Any:
    return replace(value, **change) if type(value) is TensorSpec else value


def _lists(call: Call) -> list[Any]:
    found: list[Any] = []
    _mapped(call, lambda value: found.append(value) or value)  # type: ignore[func-returns-value]
    return [each for each in found if type(each) in (list, tuple) and len(each) > 1]


def _shorter_lists(call: Call) -> Iterator[Call]:
    for items in _lists(call)[:_MANY]:
        size = len(items)
        cuts = [(1, size), (2, size), (size // 2, size), (0, size // 2), *((at, at + 1) for at in range(size)[:_MANY])]
        for start, stop in cuts:
            # Lists of one length often go together.
            for alike in (False, True):
                yield _mapped(call, partial(_cut, items, alike, start, stop))


def _cut(items: Any, alike: bool, start: int, stop: int, value: Any) -> Any:
    chosen = type(value) in (list, tuple) and (len(value) == len(items) if alike else value == items)
    return value[:start] + value[stop:] if chosen else value


def _fewer_axes(call: Call) -> Iterator[Call]:
    shapes = list(dict.fromkeys(tensor.shape for tensor in call.tensors()))[:_MANY]
    rank = max(map(len, shapes), default=0)
    for axis in (*range(rank), *range(-rank, 0)):
        for lists in (None, rank):
            yield _mapped(call, partial(_without_axis, axis, shapes, lists))
        for shape in shapes:
            yield _mapped(call, partial(_without_axis, axis, [shape], None))


def _without_axis(axis: int, shapes: list[tuple[int, ...]], lists: int | None, value: Any) -> Any:
    """A tensor keeps a dimension, since one with none is another kind of case. `lists` of that length lose an item."""

    def without(items: Any) -> Any:
        at = axis % len(items)
        return items[:at] + items[at + 1 :]

    if type(value) is TensorSpec and value.shape in shapes and len(value.shape) > max(1, axis, -axis - 1):
        return replace(value, shape=without(value.shape), strides=value.strides and without(value.strides))
    return without(value) if type(value) in (list, tuple) and len(value) == lists else value
