"""Tells a result that comes from memory that was never written: it changes with what that memory held."""

from contextlib import suppress

from torch import Tensor

from apitest.catalog.kit import inexact
from apitest.core.findings import FindingKind
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor import heap, outcomes
from apitest.executor.checks import alignment
from apitest.executor.compare import rounding
from apitest.executor.compare.comparison import compare
from apitest.executor.compare.rules import Bits
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Framework, Result, Side
from apitest.executor.sides.pair import Sides

_MOST_ELEMENTS = 1 << 22


def run_in_dirty_memory(side: Side, case: Case, turn: int, earlier: Result | None) -> Result:
    """Turns 0 and 1 find other bytes in fresh memory, so that a kernel which leaves some unwritten shows it."""
    # They vary, as an earlier case's may linger.
    byte = heap.OTHER_FILLS[turn] + case.seed % 4
    litter = [value.nbytes for value in earlier.named(case).values() if isinstance(value, Tensor)] if earlier else []
    side.setup.announce(side.stages[0])
    with suppress(Exception):  # if the device is full or broken, the run says so
        side.litter(litter, byte)
    with heap.filled_with(byte):
        return side.run(case)


def reconsidered(sides: Sides, case: Case, subject: Result, outcome: Outcome) -> Outcome:
    """`unstable` in place of an outcome that such memory explains."""
    named = subject.named(case)
    large = sum(value.numel() for value in named.values() if isinstance(value, Tensor)) > _MOST_ELEMENTS
    slow = sum(subject.seconds) > sides.options.timeout / 4
    free = case.entry and case.entry.shape_only
    if large or slow or free or not isinstance(sides.subject, Framework):
        return outcome
    runs = [run_in_dirty_memory(sides.subject, case, turn, subject) for turn in (0, 1)]
    if fatal := outcomes.fatal(runs[0].failure) or outcomes.fatal(runs[1].failure):
        return fatal if fatal.verdict != Verdict.OOM else outcome
    sides.announce("judge")
    first, second = (run.named(case) for run in runs)
    wrong = outcome.finding and outcome.finding.result
    # Of a call that is ruled out, no reference says which of the further outputs are left open.
    for where in [wrong] if wrong in named else list(named)[: 1 if outcome.verdict is Verdict.NOT_REFUSED else None]:
        one, other = first.get(where), second.get(where)
        if (
            isinstance(one, Tensor)
            and isinstance(other, Tensor)
            and (one.shape, one.dtype) == (other.shape, other.dtype)
        ):
            gap = compare(one, other, Bits())
            # A kernel that adds in any order differs from itself too, but only by rounding.
            if gap.off and not (inexact(one.dtype) and rounding.near(one, other, rounding.precision(one.dtype, 1e4))):
                left_open = [f"output {at}" for at in alignment.left_open(sides, case, subject)]
                if where not in left_open and _repeats(sides, case, subject, where, one):
                    found = Outcome.of(Verdict.UNSTABLE, gap.finding(FindingKind.UNWRITTEN, where))
                    found.details |= {"ruled_out": True} if outcome.verdict is Verdict.NOT_REFUSED else {}
                    return found
    return outcome


def _repeats(sides: Sides, case: Case, subject: Result, where: str, first: Tensor) -> bool:
    """A random operator with a seed of its own differs from itself in the same memory too."""
    if not (case.entry and case.entry.random):
        return True
    again = run_in_dirty_memory(sides.subject, case, 0, subject).named(case).get(where)
    sides.announce("judge")
    return isinstance(again, Tensor) and again.shape == first.shape and not compare(again, first, Bits()).off
