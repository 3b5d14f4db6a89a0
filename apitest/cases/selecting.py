"""Chooses the cases of a run from a stream, holding no more of them than a sample needs."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from heapq import nsmallest

from apitest.cases.sources import Case, apis_of, to_case
from apitest.core.globs import Globs

log = logging.getLogger(__name__)

# How many cases more than a sample needs are held before the surplus is dropped.
_SLACK = 4096


@dataclass(frozen=True)
class Selection:
    apis: Sequence[str] = ()
    excluded: Sequence[str] = ()
    sample: int | None = None
    # Each is I of N, counted from 1.
    shards: Sequence[tuple[int, int]] = ()
    # The APIs that are known not to reach a change. A line that has only such is left out.
    unreached: frozenset[str] = frozenset()

    def __str__(self) -> str:
        digest = blake2b(repr(sorted(self.unreached)).encode(), digest_size=4).hexdigest()
        flags = {
            "--api": ",".join(Globs(self.apis).patterns),
            "--exclude": ",".join(Globs(self.excluded).patterns),
            "--changed": self.unreached and f"({digest})",
            "--sample": self.sample,
            "--shard": ",".join(f"{number}/{count}" for number, count in self.shards),
        }
        return " ".join(f"{flag} {value}" for flag, value in flags.items() if value)

    def cases(self, lines: Iterable[str], seed: int) -> Iterator[Case]:
        """The sample is drawn before the shard is cut, so that the shards of a sample add up to it."""
        by_api = self.apis or self.excluded or self.unreached
        chosen: Iterator[Case] = map(to_case, self._by_api(lines) if by_api else lines)
        if self.sample:
            chosen = _sample(chosen, self.sample, seed)
        if self.shards:
            chosen = (case for case in chosen if any(int(case.id, 16) % n == i - 1 for i, n in self.shards))
        return chosen

    def _by_api(self, lines: Iterable[str]) -> Iterator[str]:
        wanted, unwanted = Globs(self.apis), Globs(self.excluded)
        for line in lines:
            apis = apis_of(line)
            refused = any(map(unwanted.match, apis)) or self.unreached.issuperset(apis)
            if (not wanted or any(map(wanted.match, apis))) and not refused:
                yield line
        for flag, globs in (("--api", wanted), ("--exclude", unwanted)):
            for pattern in sorted(globs.unused):
                log.warning("%s %r matches no case; it must match a whole name, as '*.sum' does", flag, pattern)


def _sample(cases: Iterable[Case], size: int, seed: int) -> Iterator[Case]:
    """Every API's first case in a seeded order, then every API's second, and so on until there are enough."""
    held: dict[bytes, tuple[int, Case]] = {}
    for place, case in enumerate(cases):
        held.setdefault(blake2b(f"{seed} {case.id}".encode(), digest_size=10).digest(), (place, case))
        if len(held) > 2 * size + _SLACK:
            # Later cases can only push these further back, so none that is dropped would have been chosen.
            held = _foremost(held, size)
    yield from (case for _, case in sorted(_foremost(held, size).values()))


def _foremost(held: dict[bytes, tuple[int, Case]], size: int) -> dict[bytes, tuple[int, Case]]:
    by_api = defaultdict(list)
    for lot in sorted(held):
        by_api[held[lot][1].api].append(lot)
    turns = (turn for lots in by_api.values() for turn in enumerate(lots))
    return {lot: held[lot] for _, lot in nsmallest(size, turns)}
