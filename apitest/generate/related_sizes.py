"""The sizes in a call, and the sets of them that may have to change together."""

import re
from collections.abc import Collection
from itertools import combinations, islice, product

from apitest.cases.model import Call, Where
from apitest.generate.mutations import Size, resized, sizes
from apitest.generate.ties import ties

# The parameters whose numbers may stand for sizes of a tensor.
_SHAPE_LIKE = re.compile(r"shape|size|sections|^num_|^n$")
# How many sets of each sort are proposed for one size, so that a call with many tensors stays quick.
_MOST_SETS = 16


Group = frozenset[Size]


class Sizes:
    def __init__(self, call: Call, parameters: list[tuple[str, bool]]) -> None:
        """For each argument: its parameter, and whether a tensor given for it only stands for numbers."""
        self._call = call
        self._ties = ties(call)
        self._all: list[Size] = []
        self._elements: dict[Where, int] = {}
        for size in sizes(call):
            name, plain = parameters[size.where[0]]
            if not plain if size.rank else _SHAPE_LIKE.search(name):
                self._elements[size.owner] = self._elements.get(size.owner, 1) * size.value
                self._all += [size] * (size.value > 0)
        # A call without tensors is varied by the shape that it states.
        stated = [size for size in self._all if parameters[size.where[0]][0].endswith("shape")]
        self.seeds = [size for size in self._all if size.rank] or stated

    def aligned(self, seed: Size) -> Group:
        """The seed with the same axis of every tensor that has its size there, counting from the last."""
        alike = (s for s in self._all if s.rank and (s.from_end, s.value) == (seed.from_end, seed.value))
        return frozenset({seed, *alike})

    def groups(self, seed: Size) -> list[Group]:
        """The sets that hold the seed, the likeliest first: the one that is described, then few equal sizes."""
        others = [size for size in self._all if size != seed]
        tensors = [size for size in others if size.rank]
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
            [size for size in tensors if size.from_end == seed.from_end],
            [size for size in tensors if size.axis == seed.axis],
        ]
        numbers = [size for size in others if not size.rank]
        stated = [size for size in numbers if size.value == seed.value]
        # A number that equals the size goes with it; a reshape may take the factor in any one, a split in all.
        first: list[Collection[Size]] = [(), *([size] for size in stated), stated]
        then: list[Collection[Size]] = [*([size] for size in numbers[:_MOST_SETS]), numbers]
        proposed = [(each, more) for each in sets for more in first] + [(e, m) for e in ((), equal) for m in then]
        described = [(tie, ()) for tie in self._ties if seed in tie]
        return list(dict.fromkeys(frozenset({seed, *each, *more}) for each, more in (*described, *proposed)))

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
        return resized(self._call, {size: size.value * factor for size in group})
