"""Makes a call as small as it will go. It knows nothing of processes: a predicate says which calls will do."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import combinations

from apitest import catalog
from apitest.cases.model import USE, Call, Program, TensorSpec, steps_of
from apitest.cases.printing import print_call
from apitest.generate import mutations
from apitest.generate.fewer_steps import with_fewer_steps
from apitest.generate.mutations import Size, resized, sizes
from apitest.generate.ties import described_ties, ties, with_size

# Beyond this many lists, list items or sizes, they are moved only together.
_MANY = 24
# What a tensor may state beyond its shape and dtype, and what it has if it does not.
_EXTRAS = {"place": None, "strides": None, "offset": 0, "values": None, "stop_gradient": False, "name": None}


def shrink(call: Call, accepts: Callable[[str], bool], described: bool = False) -> Call:
    """`accepts` is asked once about each line that is tried.

    With `described`, a call that fits its entry's description keeps to it. That takes far fewer trials.
    """
    tried: set[str] = set()
    described = described and described_ties(call) is not None
    while True:
        for candidate in simpler(call):
            if (line := print_call(candidate)) not in tried:
                tried.add(line)
                if not (described and described_ties(candidate) is None) and accepts(line):
                    call = candidate
                    break
        else:
            return call


def elements(call: Call) -> int:
    return sum(tensor.numel for tensor in catalog.tensors_of(call))


def weight(call: Call) -> tuple[int, ...]:
    """Each accepted step lowers this, so shrinking ends."""
    extras = sum(len(each.shape) + sum(bool(getattr(each, name)) for name in _EXTRAS) for each in call.tensors())
    return (
        len(steps_of(call)),
        elements(call),
        len(call.values()) + extras,
        sum(abs(size.value) for size in sizes(call)),
    )


def simpler(call: Call) -> Iterator[Call]:
    """The calls that are one step simpler, boldest first. Most are invalid."""
    lightest = weight(call)
    if isinstance(call, Program):
        yield from with_fewer_steps(call)
    for steps in (_tied_sizes, _sizes_in_step, _fewer_arguments, _shorter_lists, _fewer_axes, _single_sizes):
        yield from (each for each in steps(call) if weight(each) < lightest)


def _smaller(size: int) -> list[int]:
    """Never 0, which makes another kind of case. A large size is not chased down to its last element."""
    values = {1, 2, 3, 4, math.isqrt(size), size // 8, size // 2, size * 3 // 4} | ({size - 1} if size < 16 else set())
    return sorted(each for each in values if 0 < each < size)


def _set(call: Call, chosen: Iterable[Size], target: int) -> Call:
    return resized(call, dict.fromkeys(chosen, target))


def _tied_sizes(call: Call) -> Iterator[Call]:
    """These stay valid, as far as the entry's description knows."""
    tied = sorted(ties(call), key=lambda tie: (-min(size.value for size in tie), min(tie)))[:_MANY]
    for most in (1, 2):
        least = [(tie, min(size.value for size in tie)) for tie in tied]
        yield resized(call, {size: size.value // now * most for tie, now in least if now > most for size in tie})
    for tie in tied:
        yield from (with_size(call, tie, size) for size in _smaller(min(each.value for each in tie)))


def _sizes_in_step(call: Call) -> Iterator[Call]:
    every = sizes(call)
    for most in (1, 2, 3, 4):
        yield _set(call, (size for size in every if size.rank and size.value > most), most)
        yield _set(call, (size for size in every if size.value > most), most)
    values = sorted({size.value for size in every if size.value > 1}, reverse=True)[:_MANY]
    for value in values:
        for target in _smaller(value):
            yield from _value_to(call, every, value, target)
    yield resized(call, {size: size.value // 2 for size in every if size.value > 1})
    for pair in combinations(values[:6], 2):  # such as the two sides of a reshape
        yield resized(call, {size: size.value // 2 for size in every if size.value in pair})


def _value_to(call: Call, every: list[Size], value: int, target: int) -> Iterator[Call]:
    """Equal numbers are often one size, and so are multiples (a flattened axis) and neighbours (offsets)."""
    dimensions = [size for size in every if size.value == value and size.rank]
    yield _set(call, (size for size in every if size.value == value), target)
    yield _set(call, dimensions, target)
    yield resized(call, {s: s.value // value * target for s in every if s.value > 0 and not s.value % value})
    yield resized(call, {size: size.value - value + target for size in every if 0 <= size.value - value <= 2})
    for field in ("from_end", "axis"):
        for place in {getattr(size, field) for size in dimensions}:
            yield _set(call, (size for size in dimensions if getattr(size, field) == place), target)


def _single_sizes(call: Call) -> Iterator[Call]:
    large = [size for size in sizes(call) if size.value > 1][:_MANY]
    groups = [*combinations(large, 1), *(pair for pair in combinations(large, 2) if pair[0].value == pair[1].value)]
    for group in groups[: 3 * _MANY]:
        yield from (_set(call, group, target) for target in _smaller(group[0].value))


def _fewer_arguments(call: Call) -> Iterator[Call]:
    if isinstance(call, Program):
        for at, step in enumerate(call.args):
            yield from (mutations.with_value(call, (at,), each) for each in _fewer_arguments(step))
        return
    for name in (each for each in call.kwargs if each != USE):
        yield Call(call.api, call.args, {key: value for key, value in call.kwargs.items() if key != name})
    for kept in range(1, len(call.args)):
        yield Call(call.api, call.args[:kept], call.kwargs)
    for at, value in enumerate(call.args):
        if at and type(value) is TensorSpec:
            yield Call(call.api, (*call.args[:at], None, *call.args[at + 1 :]), call.kwargs)
    stated = [(each, where) for each, where in call.values(TensorSpec) if isinstance(each.values, tuple)]
    for tensor, where in stated[:_MANY]:  # it may stand for an attribute
        numbers = list(tensor.values or ()) * (
            tensor.numel if len(tensor.values or ()) == 1 and tensor.numel < _MANY else 1
        )
        yield from (mutations.with_value(call, where, each) for each in (numbers[0], numbers) if len(numbers) < _MANY)
    for name, plain in _EXTRAS.items():
        yield call.changed(lambda each, _: _without(each, name, plain), TensorSpec)  # noqa: B023


def _without(tensor: TensorSpec, name: str, plain: object) -> TensorSpec:
    """Literal whole numbers are indices or attributes, and drawn ones would make another call."""
    keeps = name == "values" and isinstance(tensor.values, tuple) and "int" in tensor.dtype
    return tensor if keeps else replace(tensor, **{name: plain})  # type: ignore[arg-type]


def _shorter_lists(call: Call) -> Iterator[Call]:
    lists = [items for items, _ in call.values(list, tuple) if len(items) > 1]
    for items in lists[:_MANY]:
        size = len(items)
        cuts = [(1, size), (2, size), (size // 2, size), (0, size // 2), *((at, at + 1) for at in range(size)[:_MANY])]
        for start, stop in cuts:
            yield mutations.without_items(call, [items], start, stop)
            # Lists of one length often go together.
            yield mutations.without_items(call, [each for each in lists if len(each) == size], start, stop)


def _fewer_axes(call: Call) -> Iterator[Call]:
    shapes = list(dict.fromkeys(tensor.shape for tensor in call.tensors()))[:_MANY]
    rank = max(map(len, shapes), default=0)
    for axis in (*range(rank), *range(-rank, 0)):
        yield from (mutations.without_axis(call, axis, shapes, length) for length in (None, rank))
        yield from (mutations.without_axis(call, axis, [shape]) for shape in shapes)
