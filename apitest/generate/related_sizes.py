"""The sizes in a call, and the sets of them that may have to change together."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import combinations, islice, product
from typing import Any, NamedTuple

from apitest.cases.model import Call, TensorSpec

# The parameters whose numbers may stand for sizes of a tensor.
_SHAPE_LIKE = re.compile(r"shape|size|sections|^num_|^n$")
# How many sets of each sort are proposed for one size, so that a call with many tensors stays quick.
_MOST_SETS = 16


class Size(NamedTuple):
    # The way to a tensor or to a list of numbers: the argument's place, and then places in lists.
    owner: tuple[int, ...]
    axis: int
    rank: int
    value: int
    of_tensor: bool


Group = frozenset[Size]


class Sizes:
    def __init__(self, call: Call, parameters: list[tuple[str, bool]]) -> None:
        """For each argument: its parameter, and whether a tensor given for it only stands for numbers."""
        self._call = call
        self._values = [*call.args, *call.kwargs.values()]
        self._elements: dict[tuple[int, ...], int] = {}
        self._all: list[Size] = []
        shapes: set[int] = set()
        for at, ((name, plain), value) in enumerate(zip(parameters, self._values, strict=True)):
            self._all += self._found(value, (at,), name, plain)
            if name.endswith("shape"):
                shapes.add(at)
        # A call without tensors is varied by the shape that it states.
        self.seeds = [size for size in self._all if size.of_tensor] or [s for s in self._all if s.owner[0] in shapes]

    def _found(self, value: Any, path: tuple[int, ...], name: str, plain: bool) -> Iterator[Size]:
        of_tensor = isinstance(value, TensorSpec)
        listed = isinstance(value, list | tuple)
        numbers = value.shape if of_tensor else value if listed else [value]
        if not plain if of_tensor else _SHAPE_LIKE.search(name):
            self._elements[path] = math.prod(each for each in numbers if type(each) is int)
            for axis, each in enumerate(numbers):
                if type(each) is int and each > 0:
                    yield Size(path, axis, len(numbers), each, of_tensor)
        for at, each in enumerate(value) if listed else ():
            if isinstance(each, TensorSpec | list | tuple):
                yield from self._found(each, (*path, at), name, plain)

    def aligned(self, seed: Size) -> Group:
        """The seed with the same axis of every tensor that has its size there, counting from the last."""
        from_end = seed.rank - seed.axis
        return frozenset(
            {seed} | {s for s in self._all if s.of_tensor and (s.rank - s.axis, s.value) == (from_end, seed.value)}
        )

    def groups(self, seed: Size) -> list[Group]:
        """The sets that hold the seed, the likeliest first: those of equal sizes, and of those the smallest."""
        others = [size for size in self._all if size != seed]
        tensors = [size for size in others if size.of_tensor]
        equal = [size for size in tensors if size.value == seed.value]
        by_owner = [[size for size in equal if size.owner == owner] for owner in sorted({s.owner for s in equal})]
        few = (subset for count in range(len(equal) + 1) for subset in combinations(equal, count))
        sets: list[Collection[Size]] = [
            *islice(few, _MOST_SETS),
            *islice(product(*by_owner), _MOST_SETS),
            *islice(product(*(each for each in by_owner if each[0].owner != seed.owner)), _MOST_SETS),
            self.aligned(seed),
            [size for size in equal if size.axis == seed.axis],
            equal,
        ]
        sets.sort(key=len)
        # Sizes may also be in proportion, as channels are to those of a group, or be broadcast.
        sets += [
            [size for size in tensors if size.rank - size.axis == seed.rank - seed.axis],
            [size for size in tensors if size.axis == seed.axis],
        ]
        numbers = [size for size in others if not size.of_tensor]
        stated = [size for size in numbers if size.value == seed.value]
        # A number that equals the size goes with it; a reshape may take the factor in any one, a split in all.
        first: list[Collection[Size]] = [(), *([size] for size in stated), stated]
        then: list[Collection[Size]] = [*([size] for size in numbers[:_MOST_SETS]), numbers]
        proposed = [(each, more) for each in sets for more in first] + [(e, m) for e in ((), equal) for m in then]
        return list(dict.fromkeys(frozenset({seed, *each, *more}) for each, more in proposed))

    def factor_for(self, group: Group, elements: int) -> int:
        """The least factor that takes the largest of the group's tensors over so many elements; 0 if none does."""
        factors = []
        for owner in {size.owner for size in group if size in self.seeds}:
            now, power = self._elements[owner], sum(size.owner == owner for size in group)
            if now > 0:
                factor = max(1, int((elements / now) ** (1 / power)) - 1)
                while now * factor**power <= elements:
                    factor += 1
                factors.append(factor)
        return min(factors, default=0)

    def scaled(self, group: Group, factor: int) -> Call:
        chosen = {(size.owner, size.axis) for size in group}

        def change(value: Any, path: tuple[int, ...]) -> Any:
            if isinstance(value, TensorSpec):
                shape = tuple(n * factor if (path, axis) in chosen else n for axis, n in enumerate(value.shape))
                return value if shape == value.shape else _resized(value, shape)
            if isinstance(value, list | tuple):
                items = [change(each, (*path, at)) for at, each in enumerate(value)]
                return type(value)(each * factor if (path, at) in chosen else each for at, each in enumerate(items))
            return value * factor if (path, 0) in chosen else value

        values = [change(value, (at,)) for at, value in enumerate(self._values)]
        count = len(self._call.args)
        return Call(self._call.api, tuple(values[:count]), dict(zip(self._call.kwargs, values[count:], strict=True)))


def _resized(spec: TensorSpec, shape: tuple[int, ...]) -> TensorSpec:
    """A strided tensor keeps the order of its axes in memory, and loses its gaps."""
    if spec.strides is None or 0 in shape:
        return replace(spec, shape=shape, strides=None)
    strides, step = [0] * len(shape), 1
    for stride, axis in sorted(zip(spec.strides, range(len(shape)), strict=True)):
        strides[axis] = step if stride else 0
        step *= shape[axis] if stride else 1
    return replace(spec, shape=shape, strides=tuple(strides))
