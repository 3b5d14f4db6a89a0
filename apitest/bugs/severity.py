"""How bad a failure is."""

from enum import IntEnum, auto

from apitest.core.errors import UsageError
from apitest.core.findings import FindingKind
from apitest.core.group_ids import SLIGHT
from apitest.core.results import Result
from apitest.core.verdicts import Verdict


class Severity(IntEnum):
    """From the worst down. The names are those of findings/."""

    CRASH = auto()
    WRONG = auto()
    INVALID_CRASH = auto()
    REFUSED = auto()
    SPECIAL = auto()
    PRECISION = auto()
    NOT_REFUSED = auto()
    NONE = auto()

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")

    @classmethod
    def named(cls, text: str) -> "Severity":
        names = {str(each): each for each in MEANING}
        if found := names.get(text.strip().lower().replace("_", "-")):
            return found
        raise UsageError(f"the severity {text[:40]!r} is none of {', '.join(names)}")


MEANING = {
    Severity.CRASH: "corrupt memory or a crash on a valid call",
    Severity.WRONG: "a wrong value or gradient",
    Severity.INVALID_CRASH: "a crash or hang on an invalid call",
    Severity.REFUSED: "a valid call refused",
    Severity.SPECIAL: "wrong only at NaN, Inf or extremes",
    Severity.PRECISION: "a loss of precision",
    Severity.NOT_REFUSED: "an invalid call not refused",
}


def severity(result: Result) -> Severity:
    verdict, details, finding = result.verdict, result.details, result.finding
    if verdict in (Verdict.CRASH, Verdict.DEVICE_ERROR, Verdict.TIMEOUT):
        valid = Severity.REFUSED if verdict == Verdict.TIMEOUT else Severity.CRASH
        return Severity.INVALID_CRASH if details.get("ruled_out") else valid
    if verdict == Verdict.NOT_REFUSED or (verdict == Verdict.UNSTABLE and details.get("ruled_out")):
        return Severity.NOT_REFUSED
    if verdict == Verdict.MISMATCH and (
        details.get("special") or (finding and finding.kind == FindingKind.SIGN_OF_ZERO)
    ):
        return Severity.SPECIAL
    if verdict == Verdict.MISMATCH and (
        details.get("error", 1) < SLIGHT or (finding and finding.kind == FindingKind.SMALL_VALUES)
    ):
        return Severity.PRECISION
    if verdict in (Verdict.MISMATCH, Verdict.UNSTABLE):
        return Severity.WRONG
    return Severity.REFUSED if result.fails else Severity.NONE
