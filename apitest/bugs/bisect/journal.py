"""What is known of one line's failure. It is on disk, for a bisection that is resumed, and for git's next step."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from apitest.bugs.bisect.failures import Sight, Tally
from apitest.core import files
from apitest.core.errors import UsageError


@dataclass
class Journal:
    # The failure that is looked for.
    failure: Sight | None = None
    # How often it showed, in how many tries on builds that have it.
    hits: int = 0
    tries: int = 0
    # By the builds' keys. They are kept only until the bisection has its answer.
    tallies: dict[str, Tally] = field(default_factory=dict)

    def hold_to(self, failure: Sight) -> None:
        if not (self.failure and self.failure.group == failure.group):
            self.failure, self.hits, self.tries = failure, 0, 0
        elif failure.verdict:
            self.failure = failure

    def record(self) -> tuple[int, int]:
        """The hits and the tries so far."""
        failing = [each for each in self.tallies.values() if self.failure and each.hits(self.failure)]
        hits, tries = sum(each.hits(self.failure) for each in failing), sum(len(each.sights) for each in failing)
        return self.hits + hits, self.tries + tries

    def close(self, keys: Collection[str]) -> None:
        """Forgets these builds, which may be made anew, but not how often the failure showed on them."""
        closed = {key: self.tallies.pop(key) for key in keys if key in self.tallies}
        self.hits, self.tries = replace(self, tallies=closed).record()


def path_of(home: Path, *about: object) -> Path:
    """`about` is all that decides a verdict, but for the build."""
    return home / "bisect" / f"{hashlib.sha256(json.dumps(about).encode()).hexdigest()[:20]}.json"


def read(path: Path) -> Journal:
    try:
        with files.reading(path):
            return msgspec.json.decode(path.read_bytes(), type=Journal) if path.exists() else Journal()
    except msgspec.DecodeError as error:
        raise UsageError(f"{path}: this is no journal of a bisection ({error}); --forget starts anew") from None


def write(path: Path, journal: Journal) -> None:
    with files.replacing(path) as stream:
        stream.write(json.dumps(journal, default=vars))
