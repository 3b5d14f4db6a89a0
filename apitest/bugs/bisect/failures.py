"""What a line did on a build, and what that says of the one failure that is looked for."""

from dataclasses import dataclass, field
from difflib import SequenceMatcher
from enum import StrEnum, auto

from apitest.core import group_ids
from apitest.core.verdicts import PASSING, Verdict
from apitest.supervisor.shrinking import Fault

# Between releases, a check's message may change by a word or a letter.
_REWORDED = 0.9


class State(StrEnum):
    FAILS = auto()
    CLEAN = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Sight:
    """How one try ended. With only a group, it stands for a failure that the user has named."""

    group: str = ""
    verdict: str = ""
    stage: str = ""
    cause: str = ""
    message: str = ""
    is_bug: bool = False
    flaky: bool = False
    seconds: float = 0.0

    @classmethod
    def of(cls, fault: Fault) -> "Sight":
        outcome = fault.outcome
        said = (outcome.verdict, outcome.stage, group_ids.cause(fault.line, outcome))
        # A death that does not come back has the verdict of the try after it.
        rows = outcome.message.splitlines() or [""]
        message = rows[-1 if outcome.flaky else 0][:200]
        # A build that lacks a function which the catalog does not know is no bug of that build.
        is_bug = fault.is_bug and outcome.verdict != Verdict.BAD_CONFIG
        return cls(fault.group, *said, message, is_bug, bool(outcome.flaky), outcome.seconds)

    def __str__(self) -> str:
        if not self.verdict:
            return f"group {self.group}"
        text = self.verdict + " (flaky)" * self.flaky + f": {self.message}" * bool(self.message)
        return f"{text} (group {self.group})" if self.is_bug else text

    @property
    def is_clean(self) -> bool:
        """To refuse a call that is ruled out is right. A build that lacks the operator, or was not judged, is not."""
        return not self.is_bug and self.verdict in (*PASSING, Verdict.INVALID)

    def shows(self, failure: "Sight") -> bool:
        if not self.is_bug or self.group == failure.group:
            return self.is_bug
        pair = (self, failure)
        if all(each.flaky or each.verdict == Verdict.CRASH for each in pair):
            # Where such a process dies is chance.
            return any(each.flaky or each.cause == group_ids.CORRUPTS for each in pair)
        raised = self.verdict == failure.verdict == Verdict.ERROR and self.stage == failure.stage
        return raised and SequenceMatcher(None, self.cause, failure.cause, autojunk=False).ratio() >= _REWORDED


@dataclass
class Tally:
    """All tries on one build."""

    sights: list[Sight] = field(default_factory=list)
    # Why no more can be made, such as that its Paddle does not import.
    obstacle: str = ""

    @property
    def first_bug(self) -> Sight | None:
        return next((sight for sight in self.sights if sight.is_bug), None)

    def hits(self, failure: Sight | None) -> int:
        """With None, any failure counts."""
        return sum(sight.shows(failure) if failure else sight.is_bug for sight in self.sights)

    def state(self, failure: Sight | None) -> State:
        if self.hits(failure):
            return State.FAILS
        clean = self.sights and not self.obstacle and all(sight.is_clean for sight in self.sights)
        return State.CLEAN if clean else State.UNKNOWN

    def told(self, failure: Sight | None) -> str:
        state, tries = self.state(failure), f"{len(self.sights)} {'try' if len(self.sights) == 1 else 'tries'}"
        if state is State.FAILS:
            return f"fails in {self.hits(failure)} of {tries}"
        if state is State.CLEAN:
            return f"{'passes' if self.sights[0].verdict in PASSING else 'refuses the call'} in {tries}"
        if self.obstacle:
            return f"cannot say: {self.obstacle}"
        other = self.first_bug or next(sight for sight in self.sights if not sight.is_clean)
        return f"cannot say: it {'fails in another way' if other.is_bug else 'is not checked'}, with {other}"
