"""How a run is named and scheduled. Unlike its options, all but the name may change when it is resumed."""

import re
import secrets
import time
from dataclasses import dataclass

from apitest.core.errors import UsageError

DEFAULT_POOL = "default"


def new_name() -> str:
    return f"run-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


@dataclass(frozen=True)
class Schedule:
    name: str
    priority: int = 0
    # Seconds from now.
    deadline: float | None = None
    expect_build: str | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.+@=:-]{0,99}", self.name):
            raise UsageError(f"a run's name has up to 100 letters, digits and . _ + @ = : -; not {self.name[:120]!r}")
