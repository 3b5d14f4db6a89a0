"""The random choices that make one generated call."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Sequence
from itertools import accumulate
from random import Random
from typing import Any, TypeVar

from apitest.catalog.kit import patterns

T = TypeVar("T")


def weighted(weights: dict[T, float]) -> Callable[[float], T]:
    """Turns a number from 0 to 1 into one of the keys."""
    keys, ends = list(weights), list(accumulate(weights.values()))
    return lambda share: keys[bisect(ends, share * ends[-1], hi=len(ends) - 1)]


_MOOD = weighted({"plain": 44, "wide": 30, "large": 2, "empty": 7, "ones": 9, "equal": 8})
_SMALL = weighted({1: 15, 2: 21, 3: 21, 4: 16, 5: 11, 6: 5, 7: 4, 8: 4, 9: 3})
# Kernels change their method at the widths of vectors and blocks, and leave remainders beside them.
_WIDTHS = {8: 2, 16: 6, 32: 6, 64: 5, 128: 4, 256: 3, 512: 1.5, 1024: 2, 2048: 0.7, 4096: 1, 8192: 0.3}
_WIDTH = weighted({width + step: weight for width, weight in _WIDTHS.items() for step in (-1, 0, 1)})
_RANK = weighted({0: 5, 1: 17, 2: 26, 3: 22, 4: 14, 5: 8, 6: 5, 7: 1.5, 8: 0.8, 9: 0.7})
_RUN = weighted({0: 34, 1: 31, 2: 20, 3: 9, 4: 4, 5: 1.5, 6: 0.5})
# About the most that the product of a call's sizes reaches.
_ROOM = {"large": 1 << 17, "wide": 1 << 14}
_USUAL_ROOM = 1 << 11
MOST_RANK = 9


class Choices:
    """What a description is given. An attribute is a parameter's value, or else the size of that name.

    Its own attributes and methods have names that no parameter or size has.
    """

    def __init__(self, argument: Callable[[Choices, str], Any], shared: str, random: Random) -> None:
        # The dtype of the tensors that must have one.
        self.shared = shared
        # The names that were given values, which may be given before the call is made.
        self.known: dict[str, Any] = {}
        self._argument, self._random = argument, random
        self._mood = _MOOD(self.share())
        self._broadcasts = self.chance(0.5)
        self._room = float(_ROOM.get(self._mood, _USUAL_ROOM))
        self._equal = self.whole(2, 4)
        # The chance that an optional argument is given.
        self.richness = self.pick((0.2, 0.5, 0.5, 0.85))

    def share(self) -> float:
        return self._random.random()

    def chance(self, probability: float) -> bool:
        return self.share() < probability

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.share() * len(options))]

    def whole(self, low: int, high: int) -> int:
        """Both ends are included, and favoured."""
        end, high = self.share(), max(low, high)
        inside = low + int(self.share() * (high - low + 1))
        return low if end < 0.12 else high if end > 0.88 else inside

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self.share())

    def signed(self, index: int, count: int) -> int:
        """An axis or an index, often counted from the end."""
        return index - count if self.chance(0.4) else index

    def named(self, name: str, make: Callable[[], T]) -> T:
        """Made once a call."""
        if name not in self.known:
            self.known[name] = make()
        return self.known[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.named(name, lambda: self._argument(self, name))

    def fresh_size(self, any_size: bool = True) -> int:
        size, odd, width = _SMALL(self.share()), self.share(), self.share()
        if not any_size:
            size = min(size, 1 + size % 4)
        elif self._mood == "equal":
            size = self._equal
        elif (self._mood == "empty" and odd < 0.4) or (self._mood == "ones" and odd < 0.6):
            return int(self._mood == "ones")
        elif self._mood in _ROOM and odd < (0.42 if self._mood == "wide" else 0.7):
            wide = _WIDTH(width) if odd > 0.12 else 10 + int(width**2 * 300)
            size = wide if wide <= self._room else size
        size = size if size <= self._room else min(size, 1 + (width < 0.5))
        self._room /= size
        return size

    def sizes_of(self, run: str, beside: int = 0) -> tuple[int, ...]:
        """The run of that name, or a new one for "". It is drawn from its end, where kernels vectorize."""

        def make() -> tuple[int, ...]:
            length = min((_RUN if beside else _RANK)(self.share()), MOST_RANK - beside)
            return tuple([self.fresh_size() for _ in range(length)][::-1])

        return self.named(f"*{run}", make) if run else make()

    def shape_of(self, pattern: str) -> tuple[int, ...]:
        words = self.pick(patterns.alternatives(pattern))
        runs = sum(map(patterns.is_run, words))
        shape: list[int] = []
        for word in reversed(words):
            if patterns.is_run(word):
                run = self.sizes_of(word[1:], len(words) - 1 + 2 * (runs - 1))
                shape[:0] = self.narrowed(run) if word[0] == "~" else run
            else:
                shape.insert(0, self._size(word))
        return tuple(shape)

    def narrowed(self, shape: Sequence[int]) -> tuple[int, ...]:
        """A shape that broadcasts to this one."""
        if not (self._broadcasts and self.chance(0.75)):
            return tuple(shape)
        start = self.whole(0, len(shape)) if self.chance(0.45) else 0
        return tuple(1 if self.chance(0.35) else size for size in shape[start:])

    def _size(self, word: str) -> int:
        if word == "_":
            return self.fresh_size()
        if word[0] == "<":
            return self.whole(1, min(self._size(word[1:]), 5))
        if word[0] == "-":
            return 0  # a size that was computed from an empty one
        first, _, rest = word.partition("*")
        return (int(first) if first.isdigit() else getattr(self, first)) * (self._size(rest) if rest else 1)
