"""The rule that --atol, --rtol, --bitwise or a threshold file states: |gap| <= atol + rtol x |reference|."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
import torch
from torch import Tensor

from apitest.catalog.kit import inexact
from apitest.core.options import Options
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.compare.tolerance import agree, chunks, widened


class FixedRule:
    """It sees every tensor of a case before it concludes, so that it reports the largest differences."""

    def __init__(self, rule: tuple[float, float], tolerated: list[float] | None, judging: bool = True) -> None:
        self._judging = judging
        self._rule = rule
        self._tolerated = tolerated
        self._details: dict[str, Any] = {}
        self._faults: dict[Verdict, tuple[str, str]] = {}

    @classmethod
    def of(cls, options: Options, api: str) -> FixedRule | None:
        if options.measure_only:
            return cls((0.0, 0.0), None, judging=False)
        if options.bitwise or options.thresholds:
            return cls((0.0, 0.0), options.thresholds.get(api))
        if options.atol is None and options.rtol is None:
            return None
        return cls((options.atol or 0.0, options.rtol or 0.0), None)

    def compare(self, actual: Tensor, expected: Tensor, where: str, backward: bool) -> None:
        largest = self._details.setdefault(
            "backward" if backward else "forward",
            {"dtype": str(actual.dtype).removeprefix("torch."), "max_abs_diff": 0.0, "max_rel_diff": 0.0},
        )
        floats = inexact(actual.dtype)
        off = intolerable = start = 0
        first = None
        for ours, theirs in chunks(actual, expected) if actual.numel() else ():
            equal = agree(widened(ours), widened(theirs)) if floats else ours == theirs
            size = widened(theirs).abs().nan_to_num_(0, 0, 0)
            gap = (widened(ours) - widened(theirs)).abs().nan_to_num_(torch.inf, torch.inf).masked_fill_(equal, 0)
            for key, value in ("max_abs_diff", gap), ("max_rel_diff", torch.where(size > 0, gap / size, 0)):
                largest[key] = min(max(largest[key], float(value.max())), sys.float_info.max)  # JSON has no inf
            wrong = gap > self._rule[0] + self._rule[1] * size if floats else ~equal
            if first is None and wrong.any():
                first = start + int(wrong.byte().argmax())
            off += int(wrong.sum())
            if self._tolerated and floats:
                wrong = gap > self._tolerated[0] + self._tolerated[1] * size
            intolerable += int(wrong.sum())
            start += len(ours)
        if first is not None and self._judging:
            index = [int(each) for each in np.unravel_index(first, actual.shape)]
            ours, theirs = actual.reshape(-1)[first], expected.reshape(-1)[first]
            message = (
                f"{where} differs by more than the stated tolerance\n"
                f"first at {index} of {list(actual.shape)}: "
                f"subject {ours.item()!r}, reference {theirs.item()!r}\n"
                f"{off:,} of {actual.numel():,} elements are off "
                f"by atol={self._rule[0]:g}, rtol={self._rule[1]:g}"
            )
            self._faults.setdefault(Verdict.MISMATCH if intolerable else Verdict.TOLERATED, (message, where))

    def conclude(self, otherwise: Outcome) -> Outcome:
        for verdict in (Verdict.MISMATCH, Verdict.TOLERATED):
            if verdict in self._faults:
                message, where = self._faults[verdict]
                return Outcome(verdict, "judge", message, self._details | {"where": where})
        otherwise.details |= self._details
        return otherwise
