"""The performance check: each side's forward and backward pass, timed apart."""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from apitest.core.findings import Finding, FindingKind
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.executor import outcomes
from apitest.executor.failures import Failure
from apitest.executor.inputs.case import Case
from apitest.executor.sides.pair import Sides

_PASSES = ("forward", "backward")
# Rounds, each of which runs both sides once: those that are dropped, and the fewest and the most that are kept.
_WARM_UP, _FEWEST, _MOST = 3, 10, 200
# Seconds for a case: what a quick one is given, and when a slow one stops short of the fewest rounds.
_USUAL_SECONDS, _LONGEST_SECONDS = 0.25, 10.0


class _Timing(NamedTuple):
    """The quartiles, in seconds."""

    low: float
    median: float
    high: float

    def __str__(self) -> str:
        unit, scale = ("s", 1) if self.median >= 1 else ("ms", 1e3) if self.median >= 1e-3 else ("us", 1e6)
        return f"{self.median * scale:.1f} {unit} (spread {(self.high - self.low) * scale:.1f})"


def check(sides: Sides, case: Case) -> Outcome:
    samples, failures = _measure(sides, case)
    if Role.SUBJECT in failures:
        return sides.blame(case, failures[Role.SUBJECT])
    sides.announce("judge")
    rounds = len(samples[Role.SUBJECT])
    dropped = min(_WARM_UP, rounds // 2)
    timings = {role: _timings(seconds[dropped:]) for role, seconds in samples.items()}
    subject, reference = timings[Role.SUBJECT], timings.get(Role.REFERENCE, {})
    ratios = {name: subject[name].median / reference[name].median for name in subject if name in reference}
    if Role.REFERENCE in failures:
        outcome = outcomes.of_failures(case, None, failures[Role.REFERENCE])
    elif not reference:
        outcome = outcomes.unchecked(FindingKind.NO_REFERENCE)
    else:
        outcome = _judged(subject, reference, sides.options.max_ratio)
    lines = [outcome.message] if outcome.message else []
    for name, timing in subject.items():
        against = f", reference {reference[name]}, ratio {ratios[name]:.2f}" if name in ratios else ""
        lines.append(f"{name}: subject {timing}{against}")
    outcome.message = "\n".join([*lines, f"{rounds - dropped} timed runs, after {dropped} to warm up"])
    outcome.details["timings"] = {
        role.value: {name: {"median": each.median, "spread": each.high - each.low} for name, each in passes.items()}
        for role, passes in timings.items()
    }
    outcome.details |= {"ratio": ratios, "runs": rounds - dropped}
    return outcome


def _measure(sides: Sides, case: Case) -> tuple[dict[Role, list[list[float]]], dict[Role, Failure]]:
    """The sides take turns, so that whatever else slows the machine slows both."""
    both = {Role.SUBJECT: sides.subject, Role.REFERENCE: sides.reference}
    samples: dict[Role, list[list[float]]] = {Role.SUBJECT: []}
    if sides.has_reference(case):
        samples[Role.REFERENCE] = []
    failures: dict[Role, Failure] = {}
    began = time.perf_counter()
    for done in range(1, _WARM_UP + _MOST + 1):
        for role in list(samples):
            result = both[role].run(case)
            samples[role].append(result.seconds)
            if result.failure:
                failures[role] = result.failure
                if role is Role.SUBJECT or outcomes.fatal(result.failure):
                    return {Role.SUBJECT: samples[Role.SUBJECT]}, failures
                del samples[role]
            del result  # or its tensors would stay beside the next run's
        spent = time.perf_counter() - began
        wanted = _USUAL_SECONDS if done >= _WARM_UP + _FEWEST else _LONGEST_SECONDS
        # Repeating a case must never be what takes it past the time limit.
        if (done > 1 and spent > wanted) or spent > sides.options.timeout / 3:
            break
    return samples, failures


def _timings(seconds: list[list[float]]) -> dict[str, _Timing]:
    passes = zip(_PASSES, zip(*seconds, strict=False), strict=False)
    return {name: _Timing(*np.quantile(samples, (0.25, 0.5, 0.75)).tolist()) for name, samples in passes}


def _judged(subject: dict[str, _Timing], reference: dict[str, _Timing], limit: float | None) -> Outcome:
    outcome = Outcome(Verdict.PASS, "judge")
    for name, ours in subject.items():
        theirs = reference.get(name)
        if limit is None or theirs is None or ours.median <= limit * theirs.median:
            continue
        slow = Finding(FindingKind.SLOW, text=name, error=ours.median / theirs.median, allowance=limit)
        if ours.low > limit * theirs.high:
            return Outcome.of(Verdict.TIMEOUT, slow, f"subject.{name}")
        outcome = Outcome.of(Verdict.UNCHECKED, replace(slow, kind=FindingKind.NOISY_TIMINGS))
    return outcome
