"""The stability check: two runs of the subject, on the same inputs and seed, give the same bits."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor

from apitest.catalog.kit import UNSPECIFIED, inexact
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor import heap, outcomes
from apitest.executor.checks import accuracy, alignment, refusals
from apitest.executor.compare.fixed import FixedRule
from apitest.executor.compare.tolerance import agree, chunks, widened
from apitest.executor.failures import failure_of
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Result, Side
from apitest.executor.sides.pair import Sides

_BITS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
# P is the subject and T the reference, as PaddleAPITest's stable.csv names them.
_PAIRS = ("P1P2", "T1T2", "P1T1", "P2T2", "P1T2", "P2T1")


def check(sides: Sides, case: Case) -> Outcome:
    both = {"P": sides.subject} | ({"T": sides.reference} if refusals.has_reference(sides, case) else {})
    runs: dict[str, Result] = {}
    for turn in (1, 2):
        for letter, side in both.items():
            result = runs[f"{letter}{turn}"] = _run(side, case, turn, runs.get(f"{letter}1"))
            if outcome := outcomes.fatal(result.failure):
                return outcome
    sides.announce("judge")
    try:
        outcome = _of_subject(sides, case, runs["P1"], runs["P2"])
        pairs = _pairs(case, runs)
        sides.sync()
    except Exception as error:
        if fatal := outcomes.fatal(failure_of(error, "judge")):
            return fatal
        raise
    dtype = next((str(x.dtype).removeprefix("torch.") for x in runs["P1"].outputs if isinstance(x, Tensor)), None)
    if outcome.verdict is Verdict.PASS and FixedRule.of(sides.options, case.call.api):
        first = runs["P1"]
        del runs, result
        outcome = accuracy.against_reference(sides, case, first)
    if outcome.verdict is Verdict.PASS and any(pairs.get("T1T2", []) + pairs.get("T1T2B", [])):
        outcome.message = "the subject repeats itself; the reference does not"
    outcome.details |= {"pairs": pairs, "dtype": dtype}
    return outcome


def _run(side: Side, case: Case, turn: int, earlier: Result | None) -> Result:
    """Each turn finds other bytes in fresh memory, so that a kernel which leaves some unwritten shows it."""
    # As floats both are of a size that survives being added to. They vary, as an earlier case's may linger.
    byte = (0x41, 0xC5)[turn - 1] + case.seed % 4
    litter = [value.nbytes for _, value in _values(case, earlier) if isinstance(value, Tensor)] if earlier else []
    side.setup.announce(side.stages[0])
    with suppress(Exception):  # if the device is full or broken, the run says so
        side.litter(litter, byte)
    heap.fill_new_memory(True, byte)
    try:
        return side.run(case)
    finally:
        heap.fill_new_memory(False)


def _values(case: Case, result: Result) -> Iterator[tuple[str, Any]]:
    yield from _outputs(result)
    yield from ((f"{case.inputs[at].label} after the call", value) for at, value in result.changed.items())
    yield from _gradients(case, result)


def _outputs(result: Result) -> list[tuple[str, Any]]:
    return [(f"output {at}", value) for at, value in enumerate(result.outputs)]


def _gradients(case: Case, result: Result) -> list[tuple[str, Any]]:
    return [(f"gradient of {case.inputs[at].label}", value) for at, value in result.gradients.items()]


def _of_subject(sides: Sides, case: Case, first: Result, second: Result) -> Outcome:
    failure = first.failure or second.failure
    if failure and (first.has_outputs, bool(first.failure)) != (second.has_outputs, bool(second.failure)):
        return Outcome(Verdict.UNSTABLE, failure.stage, f"only one of two runs raised\n{failure.message}")
    if first.structure != second.structure:
        return Outcome(Verdict.UNSTABLE, "judge", "the result has another structure in a second run")
    ours, theirs = dict(_values(case, first)), dict(_values(case, second))
    if case.entry and case.entry.shape_only:
        ours = theirs = {}
    differences = {
        where: difference
        for where in ours | theirs
        if (difference := _difference(ours.get(where), theirs.get(where))) is not None
    }
    left_open = [f"output {at}" for at in alignment.left_open(sides, case, first)] if differences else []
    for where, difference in differences.items():
        if where not in left_open:
            seeded = ", under the same seed" if case.entry and case.entry.random else ""
            message = f"{where} differs between two runs{seeded}\n{difference}"
            return Outcome(Verdict.UNSTABLE, "judge", message, {"where": where})
    if failure:
        return refusals.of_subject(sides, case, failure)
    if all(value is None or value is UNSPECIFIED or where in left_open for where, value in ours.items()):
        return Outcome(Verdict.UNCHECKED, "judge", "the call gives no specified value to compare")
    return Outcome(Verdict.PASS, "judge")


def _difference(first: Any, second: Any) -> str | None:
    """How two values differ, if they do. The sign of a zero counts; the payload of a NaN does not."""
    if not (isinstance(first, Tensor) and isinstance(second, Tensor)):
        ours, theirs = ("a tensor" if isinstance(each, Tensor) else repr(each) for each in (first, second))
        return None if ours == theirs else f"first {ours:.200}, then {theirs:.200}"
    if (first.shape, first.dtype) != (second.shape, second.dtype):
        return f"first {list(first.shape)} {first.dtype}, then {list(second.shape)} {second.dtype}".replace(
            "torch.", ""
        )
    off = start = at = 0
    for one, other in chunks(first, second):
        unequal = _unequal(one, other)
        if not off and unequal.any():
            at = start + int(unequal.byte().argmax())
        off += int(unequal.sum())
        start += len(one)
    if not off:
        return None
    index = [int(each) for each in np.unravel_index(at, first.shape)]
    return (
        f"first at {index} of {list(first.shape)}: {first.reshape(-1)[at].item()!r}, "
        f"then {second.reshape(-1)[at].item()!r}\n{off:,} of {first.numel():,} elements differ"
    )


def _unequal(one: Tensor, other: Tensor) -> Tensor:
    if one.is_complex():
        return _unequal(one.real, other.real) | _unequal(one.imag, other.imag)
    unequal = one.view(_BITS[one.itemsize]) != other.view(_BITS[one.itemsize])
    if inexact(one.dtype) and unequal.any():
        unequal &= ~(one.float().isnan() & other.float().isnan())
    return unequal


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
            gaps = [
                _gaps(one, other)
                for one, other in zip(ours, theirs, strict=False)
                if isinstance(one, Tensor) and isinstance(other, Tensor) and one.shape == other.shape
            ]
            if gaps:
                pairs[name] = [min(max(column), sys.float_info.max) for column in zip(*gaps, strict=True)]
    return pairs


def _gaps(first: Tensor, second: Tensor) -> tuple[float, float]:
    absolute = relative = 0.0
    for one, other in chunks(first, second) if first.numel() else ():
        if one.dtype == other.dtype and not _unequal(one, other).any():
            continue
        one, other = widened(one), widened(other)
        gap = (one - other).abs().nan_to_num_(torch.inf, torch.inf).masked_fill_(agree(one, other), 0)
        size = other.abs().nan_to_num_(0, 0, 0)
        absolute = max(absolute, float(gap.max()))
        relative = max(relative, float(torch.where(size > 0, gap / size, 0).max()))
    return absolute, relative
