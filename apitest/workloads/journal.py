"""What a round has told so far, in bounded memory: written by its threads, read for `status` and the verdict."""

import math
import re
from collections import deque
from threading import Lock
from typing import Any

MAX_LINE = 2000
MAX_CURVES = 32
MAX_POINTS = 512
_MAX_NAME = 64
_KEPT_LINES = 200
_LIVE_LINES = 5
# What could steer a terminal, or cannot be stored.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]")


def clean(text: str, limit: int = MAX_LINE) -> str:
    return _UNPRINTABLE.sub(" ", text if len(text) <= limit else f"{text[: limit - 6]} [cut]")


class _Curve:
    """Every nth point and the last; n doubles whenever there are too many."""

    def __init__(self) -> None:
        self.kept: list[list[float]] = []
        self.last: list[float] = []
        self.every = 1
        self.count = 0

    def add(self, step: int, value: float) -> None:
        self.last = [step, value]
        if self.count % self.every == 0:
            self.kept.append(self.last)
        self.count += 1
        if len(self.kept) == MAX_POINTS:
            del self.kept[1::2]
            self.every *= 2

    def points(self) -> list[list[float]]:
        return self.kept[:] if self.kept[-1] is self.last else [*self.kept, self.last]


class Journal:
    def __init__(self, number: int) -> None:
        self.round = number
        self.stage = "staging"
        self.taken = 0
        self._lock = Lock()
        self._step: int | None = None
        self._latest: dict[str, float | str] = {}
        self._curves: dict[str, _Curve] = {}
        self._lines: deque[str] = deque(maxlen=_KEPT_LINES)

    def log(self, text: str) -> None:
        with self._lock:
            self._lines.extend(map(clean, text.splitlines()[-_KEPT_LINES:]))

    def record(self, step: int, values: dict[str, float]) -> None:
        with self._lock:
            self._step = step
            for name, value in values.items():
                name = clean(name, _MAX_NAME)
                if name in self._latest or len(self._latest) < MAX_CURVES:
                    # JSON has no NaN or infinity.
                    self._latest[name] = value if math.isfinite(value) else str(value)
                    if math.isfinite(value):
                        self._curves.setdefault(name, _Curve()).add(step, value)

    def progress(self) -> dict[str, Any]:
        with self._lock:
            return {
                "round": self.round,
                "stage": self.stage,
                "step": self._step,
                "statistics": dict(self._latest),
                "log": list(self._lines)[-_LIVE_LINES:],
            }

    def summary(self) -> dict[str, Any]:
        with self._lock:
            curves = {name: curve.points() for name, curve in self._curves.items()}
            return {"round": self.round, "statistics": dict(self._latest), "curves": curves}

    def output(self) -> str:
        with self._lock:
            return "\n".join(self._lines)
