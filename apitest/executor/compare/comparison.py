"""Compares two tensors of one shape, element by element, by a rule."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor

from apitest.core.findings import Finding, FindingKind
from apitest.executor.compare.values import chunks


@dataclass(slots=True)
class Gap:
    actual: Tensor
    expected: Tensor
    # How many elements are off, and the flat index of the worst one, or of the first where none is worse.
    off: int = 0
    at: int = 0
    # The error and the allowance of the test that came out worst, if the rule has such numbers.
    error: float = 0.0
    allowance: float = 0.0
    # That test, if it was not of single elements: "rms error" or "bias".
    measure: str | None = None
    # Whether so much is allowed that the comparison shows nothing.
    vacuous: bool = False

    @property
    def amounts(self) -> dict[str, Any]:
        known = self.allowance and math.isfinite(self.error)
        return {"error": self.error, "allowance": min(self.allowance, 1e300)} if known else {}

    def element(self, tensor: Tensor) -> Any:
        return tensor[tuple(map(int, np.unravel_index(self.at, self.actual.shape)))].item()

    def finding(self, kind: FindingKind, result: str, **more: Any) -> Finding:
        shape = tuple(self.actual.shape)
        place: dict[str, Any] = {"index": tuple(map(int, np.unravel_index(self.at, shape))), "shape": shape}
        place |= {"actual": repr(self.element(self.actual)), "expected": repr(self.element(self.expected))}
        return Finding(kind, result, count=self.off, measure=self.measure, **place | self.amounts | more)


class Rule:
    """What counts as a difference. One object serves one comparison, and may keep sums as it goes."""

    # Further tensors of the same shape, whose chunks it is given too.
    others: Sequence[Tensor] = ()

    def errors(self, actual: Tensor, expected: Tensor, /, *others: Tensor) -> tuple[Tensor, Tensor | None]:
        """Each element's error and its allowance; or whether it is off, and None."""
        raise NotImplementedError

    def conclude(self, gap: Gap) -> None:
        """Tests all elements together, where no single one is off."""


def compare(actual: Tensor, expected: Tensor, rule: Rule) -> Gap:
    gap, start, worst = Gap(actual, expected), 0, -1.0
    if not actual.numel():
        return gap
    for parts in chunks(actual, expected, *rule.others):
        error, allowance = rule.errors(*(part.to(actual.device) for part in parts))
        ratio = error.byte() * 2 if allowance is None else error / allowance
        gap.off += int((ratio > 1).sum())
        at = int(ratio.argmax())
        if float(ratio[at]) > worst:
            worst, gap.at = float(ratio[at]), start + at
            if allowance is not None:
                gap.error, gap.allowance = float(error[at]), float(allowance[at])
        start += len(ratio)
    if not gap.off:
        rule.conclude(gap)
    return gap
