"""The stability check: two runs of the subject, on the same inputs and seed, give the same bits."""

from typing import Any

from torch import Tensor

from apitest.catalog.kit import UNSPECIFIED
from apitest.core.findings import Finding, FindingKind
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor import outcomes
from apitest.executor.checks import accuracy, alignment
from apitest.executor.checks.stated_tolerance import StatedTolerance
from apitest.executor.checks.unwritten import run_in_dirty_memory
from apitest.executor.compare.comparison import compare
from apitest.executor.compare.rules import Bits, Fixed
from apitest.executor.compare.values import dtype_name, identical
from apitest.executor.failures import failure_of
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Result
from apitest.executor.sides.pair import Sides

# P is the subject and T the reference, as PaddleAPITest's stable.csv names them.
_PAIRS = ("P1P2", "T1T2", "P1T1", "P2T2", "P1T2", "P2T1")


def check(sides: Sides, case: Case) -> Outcome:
    both = {"P": sides.subject} | ({"T": sides.reference} if sides.has_reference(case) else {})
    runs: dict[str, Result] = {}
    for turn in (1, 2):
        for letter, side in both.items():
            result = runs[f"{letter}{turn}"] = run_in_dirty_memory(side, case, turn - 1, runs.get(f"{letter}1"))
            if outcome := outcomes.fatal(result.failure):
                return outcome
    outcome = of_runs(sides, case, runs)
    if outcome.verdict is Verdict.PASS and StatedTolerance.of(sides.options, case.call.api):
        first, said = runs["P1"], outcome
        del runs, result
        outcome = accuracy.against_reference(sides, case, first)
        outcome.details |= said.details
        outcome.message = outcome.message or said.message
    return outcome


def of_runs(sides: Sides, case: Case, runs: dict[str, Result]) -> Outcome:
    sides.announce("judge")
    try:
        outcome = _of_subject(sides, case, runs["P1"], runs["P2"])
        pairs = _pairs(case, runs)
        sides.sync()
    except Exception as error:
        if fatal := outcomes.fatal(failure_of(error, "judge")):
            return fatal
        raise
    if outcome.verdict is Verdict.PASS and any(pairs.get("T1T2", []) + pairs.get("T1T2B", [])):
        outcome.message = "the subject repeats itself; the reference does not"
    dtype = next((dtype_name(x) for x in runs["P1"].outputs if isinstance(x, Tensor)), None)
    outcome.details |= {"pairs": pairs, "dtype": dtype}
    return outcome


def _of_subject(sides: Sides, case: Case, first: Result, second: Result) -> Outcome:
    failure = first.failure or second.failure
    if failure and (first.has_outputs, bool(first.failure)) != (second.has_outputs, bool(second.failure)):
        return Outcome.of(Verdict.UNSTABLE, Finding(FindingKind.RAISES_ONCE, text=failure.message), failure.stage)
    if first.structure != second.structure:
        return Outcome.of(Verdict.UNSTABLE, Finding(FindingKind.STRUCTURE_VARIES))
    ours, theirs = ({}, {}) if case.entry and case.entry.shape_only else (first.named(case), second.named(case))
    kind = FindingKind.VARIES_WITH_ONE_SEED if case.entry and case.entry.random else FindingKind.VARIES
    found = [each for where in ours | theirs if (each := _difference(kind, where, ours.get(where), theirs.get(where)))]
    left_open = [f"output {at}" for at in alignment.left_open(sides, case, first)] if found else []
    for finding in found:
        if finding.result not in left_open:
            return Outcome.of(Verdict.UNSTABLE, finding)
    if failure:
        return sides.blame(case, failure)
    if all(value is None or value is UNSPECIFIED or where in left_open for where, value in ours.items()):
        return outcomes.unchecked(FindingKind.UNSPECIFIED)
    return Outcome(Verdict.PASS, "judge")


def _difference(kind: FindingKind, where: str, first: Any, second: Any) -> Finding | None:
    ours, theirs = (f"{list(x.shape)} {dtype_name(x)}" if isinstance(x, Tensor) else repr(x) for x in (first, second))
    if ours != theirs:
        return Finding(kind, where, actual=ours[:200], expected=theirs[:200])
    if isinstance(first, Tensor) and (gap := compare(first, second, Bits())).off:
        return gap.finding(kind, where)
    return None


def _pairs(case: Case, runs: dict[str, Result]) -> dict[str, list[float]]:
    """The largest absolute and relative difference of each pair of runs. `B` marks the gradients."""
    pairs: dict[str, list[float]] = {}
    entry = case.entry
    for pair in () if entry and entry.shape_only else _PAIRS:
        first, second = runs.get(pair[:2]), runs.get(pair[2:])
        # The frameworks draw different random numbers.
        if not (first and second) or (entry and entry.random and pair[0] != pair[2]):
            continue
        for name, ours, theirs in (
            (pair, first.outputs, second.outputs),
            (f"{pair}B", first.gradients.values(), second.gradients.values()),
        ):
            rule = Fixed()
            for one, other in zip(ours, theirs, strict=False):
                if isinstance(one, Tensor) and isinstance(other, Tensor) and one.shape == other.shape:
                    if not identical(one, other):
                        compare(one, other, rule)
                    pairs[name] = rule.largest
    return pairs
