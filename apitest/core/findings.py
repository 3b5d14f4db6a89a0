"""What a check found, as data. Messages, group ids and scripts are all made from it."""

import cmath
from dataclasses import dataclass
from enum import auto
from typing import Any

from apitest.core.enums import StrEnum


class FindingKind(StrEnum):
    # The subject's result is wrong.
    STRUCTURE = auto()
    TYPE = auto()
    SHAPE = auto()
    DTYPE = auto()
    PYTHON_VALUE = auto()
    VALUES = auto()
    SMALL_VALUES = auto()
    FINITENESS = auto()
    OVER_TOLERANCE = auto()
    MISSING = auto()
    NOT_WRITTEN = auto()
    INPUT_CHANGED = auto()
    SHARES_MEMORY = auto()
    NO_VIEW = auto()
    SIGN_OF_ZERO = auto()
    OFF_DIFFERENCES = auto()
    OFF_FORMULA = auto()
    PROPERTY = auto()
    OVERRUN = auto()
    LOST_WRITE = auto()
    STRAY_WRITE = auto()
    CHAIN_GRADIENT = auto()
    VIEW_GRADIENT = auto()
    SLOW = auto()
    # Two runs of the subject differ.
    VARIES = auto()
    VARIES_WITH_ONE_SEED = auto()
    STRUCTURE_VARIES = auto()
    RAISES_ONCE = auto()
    UNWRITTEN = auto()
    # The process ended, or had to be ended.
    SIGNAL = auto()
    EXIT = auto()
    HANG = auto()
    HANG_IN_CRASH_HANDLER = auto()
    KILLED_FOR_MEMORY = auto()
    OVER_LEASE = auto()
    DEVICE_FAULT = auto()
    TOO_LARGE = auto()
    # The same, in ways that never become a verdict.
    STOPPED = auto()
    NOT_READY = auto()
    LOST_FORK_SERVER = auto()
    # The case could not be judged.
    NO_REFERENCE = auto()
    REFERENCE_OFF_DIFFERENCES = auto()
    OTHER_RESULTS = auto()
    NOT_FOLLOWED = auto()
    NOT_UNIQUE = auto()
    UNDOCUMENTED = auto()
    UNSPECIFIED = auto()
    OUTSIDE_DOMAIN = auto()
    TOO_LARGE_FOR_A_HUNT = auto()
    REFERENCE_IMPRECISE = auto()
    SENSITIVE_TO_INPUTS = auto()
    TOO_SMALL_TO_TELL = auto()
    NO_ROOM_FOR_FLOAT64 = auto()
    NO_ROOM_FOR_INPUTS = auto()
    NO_ROOM_FOR_CHECK = auto()
    NOISY_TIMINGS = auto()


@dataclass(frozen=True)
class Finding:
    """A field that does not apply to the kind is None."""

    kind: FindingKind
    # Which result: `output 0`, `gradient of x`, `x after the call`, or what a property judge computed from them.
    result: str | None = None
    # Whose stage it was, where a process ended: a `Role`.
    side: str | None = None
    # Words that are not ours, such as an exception, a signal's name, or a property as the catalog states it.
    text: str | None = None
    # Where: one element, the shape of its tensor, and how many elements are off.
    index: tuple[int, ...] | None = None
    shape: tuple[int, ...] | None = None
    count: int | None = None
    # The axis, start and stop of the one piece of a big tensor that `count` and `error` are about, and the same
    # three for each further axis that it is cut along.
    piece: tuple[int, ...] | None = None
    # What each side has there, as Python writes it, since JSON has no NaN or complex number.
    actual: str | None = None
    expected: str | None = None
    float64: str | None = None
    # By how much and against what, relative to the values' size. `measure` is None for the one element.
    error: float | None = None
    allowance: float | None = None
    measure: str | None = None
    # The allowance, where the user stated it.
    atol: float | None = None
    rtol: float | None = None

    @classmethod
    def read(cls, details: dict[str, Any]) -> "Finding | None":
        if "finding" not in details:
            return None
        stored: dict[str, Any] = {
            name: tuple(x) if isinstance(x, list) else x for name, x in details["finding"].items()
        }
        return cls(FindingKind(stored.pop("kind")), **stored)

    def details(self) -> dict[str, Any]:
        """As it is stored with a verdict."""
        stored = {name: value for name, value in vars(self).items() if value is not None}
        summary = {"where": self.result, "error": self.error, "allowance": self.allowance}
        return {name: value for name, value in summary.items() if value is not None} | {"finding": stored}

    @property
    def finiteness(self) -> tuple[str, str]:
        """Of the actual and the expected value, which must be numbers."""
        return finiteness(complex(self.actual or 0)), finiteness(complex(self.expected or 0))


def finiteness(value: complex) -> str:
    return "NaN" if cmath.isnan(value) else "finite" if cmath.isfinite(value) else "infinite"
