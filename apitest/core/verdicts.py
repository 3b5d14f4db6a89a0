"""What can be said of a case, and in which stage that was found."""

from dataclasses import dataclass, field
from typing import Any

from apitest.core import wording
from apitest.core.enums import StrEnum
from apitest.core.findings import Finding


class Verdict(StrEnum):
    PASS = "pass"
    TOLERATED = "tolerated"
    MISMATCH = "mismatch"
    UNSTABLE = "unstable"
    ERROR = "error"
    CRASH = "crash"
    DEVICE_ERROR = "device_error"
    TIMEOUT = "timeout"
    OOM = "oom"
    BAD_CONFIG = "bad_config"
    INVALID = "invalid"
    NOT_REFUSED = "not_refused"
    UNSUPPORTED = "unsupported"
    UNCHECKED = "unchecked"
    REFERENCE_ERROR = "reference_error"
    BAD_INPUT = "bad_input"


PASSING = frozenset({Verdict.PASS, Verdict.TOLERATED})
UNJUDGED = frozenset({Verdict.UNCHECKED, Verdict.REFERENCE_ERROR, Verdict.BAD_INPUT})
NOT_CHECKED = UNJUDGED | {Verdict.INVALID, Verdict.NOT_REFUSED, Verdict.UNSUPPORTED}
FAILING = frozenset(Verdict) - PASSING - NOT_CHECKED
# A run is not green unless this share of it was checked.
MIN_CHECKED = 0.5


class Role(StrEnum):
    """Whose time is running. A stage is a role, alone or with a step: `inputs`, `subject.backward`."""

    CONFIG = "config"
    INPUTS = "inputs"
    SUBJECT = "subject"
    REFERENCE = "reference"
    JUDGE = "judge"

    @classmethod
    def of(cls, stage: str) -> "Role":
        return cls(stage.partition(".")[0])


class Flaky(StrEnum):
    """A death that did not come back when the case ran in a fresh process."""

    UNEXPLAINED = "unexplained"
    REFERENCE = "reference"


def fails(verdict: str, flaky: str | None) -> bool:
    """Whether a case with this result fails its run."""
    return verdict in FAILING or flaky == Flaky.UNEXPLAINED


@dataclass(slots=True)
class Outcome:
    """The result of one case. `details` holds JSON values only, such as its finding and timings."""

    verdict: Verdict
    stage: str
    message: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0
    output: str = ""
    flaky: Flaky | None = None

    @classmethod
    def of(cls, verdict: Verdict, finding: Finding, stage: str = "judge") -> "Outcome":
        return cls(verdict, stage, wording.message(finding), finding.details())

    @property
    def finding(self) -> Finding | None:
        return Finding.read(self.details)
