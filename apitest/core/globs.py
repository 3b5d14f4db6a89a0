"""The patterns of `--api` and `--exclude`."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache


class Globs:
    """Each value may hold several patterns, between commas. `unused` are those that nothing has matched yet."""

    def __init__(self, values: Iterable[str]) -> None:
        self.patterns = sorted({pattern.strip() for value in values for pattern in value.split(",")})
        self.unused = set(self.patterns)
        self.match = lru_cache(maxsize=8192)(self._match)

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def _match(self, api: str) -> bool:
        matching = {pattern for pattern in self.patterns if fnmatchcase(api, pattern)}
        self.unused -= matching
        return bool(matching)
