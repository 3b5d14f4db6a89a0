"""How a run is named and scheduled. Unlike its options, all but the names may change when it is resumed."""

import math
import re
import secrets
import time
from dataclasses import dataclass

from apitest.core.errors import UsageError

DEFAULT_POOL = "default"


def new_name(start: str = "run") -> str:
    return f"{start}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


@dataclass(frozen=True)
class Schedule:
    name: str
    priority: int = 0
    # Seconds from now.
    deadline: float | None = None
    expect_build: str | None = None
    series: str | None = None

    def __post_init__(self) -> None:
        if self.series is not None and not re.fullmatch(r"\w[\w.+@=:-]{0,69}", self.series):
            raise UsageError(f"--series takes up to 70 letters, digits and . _ + @ = : -; not {self.series[:120]!r}")
        if not re.fullmatch(r"\w[\w.+@=:-]{0,99}", self.name):
            raise UsageError(f"a run's name has up to 100 letters, digits and . _ + @ = : -; not {self.name[:120]!r}")


@dataclass(frozen=True)
class Limit:
    """When a hunt stops making lines."""

    cases: float = math.inf
    # By `time.monotonic`.
    ends_at: float = math.inf

    def expected(self, finished: int, rate: float) -> int:
        """How many cases it will have, or 0 if there is no limit."""
        if self.ends_at < math.inf:
            return finished + int(rate * max(0, self.ends_at - time.monotonic()))
        return int(self.cases) if self.cases < math.inf else 0
