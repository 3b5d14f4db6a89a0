"""A finished case, as users read it."""

from dataclasses import dataclass
from typing import Any

from apitest.core.findings import Finding
from apitest.core.group_ids import group_id
from apitest.core.logs import printable
from apitest.core.verdicts import PASSING, Outcome, Role, Verdict, fails


def group_of(api: str, line: str, outcome: Outcome) -> str | None:
    """Every case but a plain pass is in a group."""
    return None if outcome.verdict == Verdict.PASS and not outcome.flaky else group_id(api, line, outcome)


@dataclass(slots=True)
class Result:
    """One finished case. All fields but the last two are those of `results --format jsonl`."""

    id: str
    case: str
    api: str
    verdict: str
    stage: str
    message: str
    seconds: float
    flaky: bool
    fails: bool
    group: str | None
    build: str | None
    device: str
    details: dict[str, Any]
    output: str
    position: int
    # The bytes of its inputs, or of the output that it states.
    size: int = 0

    @classmethod
    def of(cls, case_id: str, line: str, api: str, outcome: Outcome, build: str | None, device: str) -> "Result":
        said = (outcome.verdict, outcome.stage, outcome.message, outcome.seconds, bool(outcome.flaky))
        judged = (fails(outcome.verdict, outcome.flaky), group_of(api, line, outcome))
        return cls(case_id, line, api, *said, *judged, build, device, outcome.details, outcome.output, 0)

    def __str__(self) -> str:
        title = f"{self.group or self.id}  {self.verdict}{' (flaky)' * self.flaky}  {self.api}"
        stage = "" if self.stage == Role.JUDGE else f"{self.stage}: "
        return printable("\n    ".join([title, *(self.message and stage + self.message).splitlines(), self.case]))

    @property
    def passed(self) -> bool:
        """Whether it was checked, and held. A case that could not be checked neither passes nor `fails`."""
        return self.verdict in PASSING and not self.fails

    @property
    def finding(self) -> Finding | None:
        return Finding.read(self.details)
