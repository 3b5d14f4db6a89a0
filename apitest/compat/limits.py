"""The limits that engineV4 reads from PADDLEAPITEST_<NAME>."""

import math
import os
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from apitest.compat.flags import switched_on
from apitest.core.errors import UsageError
from apitest.core.settings import Settings

_PREFIX = "PADDLEAPITEST_"
# Kills from outside that stop a run: of one case, and in all.
CASE_KILLS, RUN_KILLS = 2, 4
# engineV4 gives each of a worker's two start phases 180 s, and an executor has one phase.
_START_SECONDS = 360.0


@dataclass(frozen=True)
class Limits:
    pressure_seconds: float
    idle_seconds: float
    start_failures: int
    save_stacks: bool

    @classmethod
    def read(cls, timeout: float) -> "Limits":
        _number("MAX_SLOT_STARTUP_CHURNS", 3, int)
        return cls(
            _number("GPU_PRESSURE_TIMEOUT_SECONDS", 600, float),
            _number("NO_PROGRESS_TIMEOUT_SECONDS", max(1800, 2 * timeout), float) or math.inf,
            int(_number("MAX_SLOT_INIT_FAILURES", 5, int)),
            switched_on(f"{_PREFIX}INIT_TIMEOUT_DIAGNOSTICS", True),
        )

    def applied_to(self, settings: Settings) -> Settings:
        return msgspec.structs.replace(
            settings,
            stall_seconds=math.inf,  # the two limits of time take its place
            max_start_failures=self.start_failures,
            max_outside_kills=CASE_KILLS,
            start_seconds=settings.start_seconds if os.environ.get("APITEST_START_SECONDS") else _START_SECONDS,
        )


def _number(name: str, default: float, kind: type[int] | type[float]) -> float:
    text = os.environ.get(_PREFIX + name, "").strip()
    with suppress(ValueError):
        if 0 <= (value := kind(text) if text else default) < math.inf:
            return value
    raise UsageError(f"{_PREFIX}{name} must be a {'whole ' * (kind is int)}number, 0 or more; not {text!r}")
