"""How calls with subscripts and slices are generated."""

from __future__ import annotations

from typing import Any

import apitest.catalog.subscripts  # noqa: F401 (the entries that are described here)
from apitest.catalog.kit import TensorSpec, arg, describe
from apitest.catalog.kit.choices import weighted

_ITEM = weighted({"slice": 34, "all": 14, "number": 20, "list": 9, "tensor": 13, "mask": 7, "scalar tensor": 3})


def _bound(c: arg.Choices, size: int) -> int:
    return c.pick((size + 3, -size - 3, 1000)) if c.chance(0.12) else c.whole(-size, size)


def _slice(c: arg.Choices, size: int) -> slice:
    step = c.pick((None, None, None, 1, 2, 2, 3, -1, -1, -2, -3, size + 1))
    start, stop = (None if c.chance(0.35) else _bound(c, size) for _ in "ab")
    if not range(size)[start:stop:step] and c.chance(0.8):
        start, stop = stop, start
    return slice(start, stop, step)


def _items(c: arg.Choices) -> list[tuple[Any, tuple[int, ...] | None]]:
    """Each with the sizes that it leaves, or None where those depend on values."""
    sizes = list(c.x.shape)
    items: list[tuple[Any, tuple[int, ...] | None]] = []
    while sizes:
        size, kind = sizes.pop(0), _ITEM(c.share())
        if kind in ("slice", "all") or not size:
            part = _slice(c, size) if kind == "slice" else slice(None)
            items.append((part, (len(range(size)[part]),)))
        elif kind in ("number", "scalar tensor"):
            items.append((c.whole(-size, size - 1) if kind == "number" else TensorSpec((), "int64"), ()))
        elif kind == "mask" and not any(left is None for _, left in items):
            more = [sizes.pop(0) for _ in range(c.whole(0, len(sizes)) if c.chance(0.4) else 0)]
            listed = not more and size < 8 and c.chance(0.3)
            items.append(([c.chance(0.6) for _ in range(size)] if listed else TensorSpec((size, *more), "bool"), None))
            items += [(slice(None), (each,)) for each in sizes]
            break
        elif kind == "list" and c.k <= size:
            items.append(([c.signed(each, size) for each in c.shuffled(range(min(size, 9)))[: c.k]], None))
        else:
            items.append((TensorSpec(c.shape_of("k|k|k|j k|j 1|1"), c.pick(arg.INTS)), None))
    return items


def _subscript(c: arg.Choices) -> Any:
    items = c.named("items", lambda: _items(c))
    # A run of axes is left out, behind an ellipsis or at the end.
    start = c.whole(0, len(items))
    stop = c.pick((start, start, len(items), c.whole(start, len(items))))
    if any(left is None and len(getattr(item, "shape", "a")) != 1 for item, left in items[start:stop]):
        stop = start
    skipped = [(Ellipsis, c.x.shape[start:stop])] if stop < len(items) or c.chance(0.3) or not items[:start] else []
    rest = c.x.shape[start:stop] * (not skipped)
    items = items[:start] + skipped * (stop > start or c.chance(0.2) or not items) + items[stop:]
    for _ in range(c.pick((0, 0, 0, 1, 1, 2))):
        items.insert(c.whole(0, len(items)), (c.pick((None,) * 9 + (True,)), (1,)))
    simple = all(left is not None and item is not True for item, left in items)
    c.known["selected"] = tuple(size for _, left in items for size in left or ()) + rest if simple else None
    return items[0][0] if len(items) == 1 and c.chance(0.7) else tuple(item for item, _ in items)


def _assigned(c: arg.Choices) -> Any:
    c.index  # noqa: B018 (it notes what it selects)
    if c.chance(0.3):
        return arg.number.make(c)
    return TensorSpec(c.pick(((), (1,))) if c.selected is None else c.narrowed(c.selected), c.shared)


def _wrong_subscripts(c: arg.Choices, _: Any) -> list[Any]:
    size, rank = c.x.shape[0] if c.x.shape else 1, len(c.x.shape)
    stray = [TensorSpec((2,), "int64", values=(at,)) for at in (size, -size - 1, 10_000_000)]
    misfits = [TensorSpec((size + 1,), "bool"), TensorSpec((2,), "float32"), (0,) * (rank + 1), (Ellipsis, Ellipsis)]
    return [size, -size - 1, [0, size], slice(None, None, 0), ([0, 0], [0, 0, 0]), *stray, *misfits]


def _slices(c: arg.Choices, stepped: bool) -> list[slice]:
    def one(size: int) -> slice:
        part = _slice(c, size)
        step = (part.step or 1) if stepped else 1
        start, stop, _ = slice(part.start, part.stop, step).indices(size)
        plain = c.chance(0.5) or None in (part.start, part.stop) or (part.step or 1) * step < 0
        return slice(start, stop if stop >= 0 else -size - 1, step) if plain else slice(part.start, part.stop, step)

    return c.named("slices", lambda: [one(c.x.shape[axis]) for axis in c.axes])


def _bounds(stepped: bool) -> dict[str, Any]:
    def part(name: str) -> Any:
        def make(c: arg.Choices) -> list[int]:
            return [getattr(each, name) for each in _slices(c, stepped)]

        return arg.Argument(make, lambda c, now: [now[:-1], now + now[-1:], [], *[[0] * len(now)] * (name == "step")])

    return {"x": "* N", "axes": arg.axes(), "starts": part("start"), "ends": part("stop"), "strides": part("step")}


def _sliced(c: arg.Choices) -> list[int]:
    shape = list(c.x.shape)
    for axis, part in zip(c.axes, _slices(c, True), strict=True):
        shape[axis] = len(range(shape[axis])[part])
    return shape


def _along_one_axis() -> dict[str, Any]:
    """An index or a mask, with a value for each element that it selects."""

    def count(c: arg.Choices) -> int:
        return c.named("count", lambda: c.whole(min(c.N, 1), c.N))

    def index(c: arg.Choices) -> tuple[Any, ...]:
        item = c.pick((TensorSpec((count(c),), c.pick(arg.INTS)), TensorSpec((c.N,), "bool")))
        return (*[slice(None)] * len(c.sizes_of("A", 4)), item)

    def value(c: arg.Choices) -> tuple[int, ...]:
        return c.narrowed((*c.sizes_of("A", 4), count(c), *c.sizes_of("B", 4)))

    return {"x": "*A N *B", "index": index, "value": arg.tensor(value)}


_SUBSCRIPT = arg.Argument(_subscript, _wrong_subscripts)
_ALONG = {"x": "*A N *B", "axis": arg.axis_after()}
describe("Tensor.__getitem__", index=_SUBSCRIPT)
describe("Tensor.__setitem__", index=_SUBSCRIPT, value=_assigned)
describe("Tensor.__setitem__", **_along_one_axis())
describe("slice", **_bounds(stepped=False))
describe("strided_slice", **_bounds(stepped=True) | {"axes": arg.axes(signed=False)})
describe("slice_scatter", **_bounds(stepped=True), value=arg.tensor(_sliced))
describe("select_scatter", **_ALONG, values="*A *B", index=arg.within(lambda c: -c.N, lambda c: c.N - 1))
describe(
    "narrow",
    **_ALONG,
    start=arg.within(lambda c: -c.N, lambda c: c.N - 1),
    length=arg.within(0, lambda c: c.N - c.start % max(c.N, 1)),
)
describe(
    "crop",
    x="* N",
    offsets=arg.always(lambda c: [c.whole(0, size - 1) for size in c.x.shape]),
    shape=arg.always(
        lambda c: [
            c.pick((-1, c.whole(1, size - at), size - at)) for size, at in zip(c.x.shape, c.offsets, strict=True)
        ]
    ),
)
