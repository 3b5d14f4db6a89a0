"""Holds a case to the rule that --atol, --rtol, --bitwise or a threshold file states."""

from collections.abc import Sequence

from torch import Tensor

from apitest.core.findings import Finding, FindingKind
from apitest.core.options import Options
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.compare.comparison import compare
from apitest.executor.compare.rules import Fixed
from apitest.executor.compare.values import dtype_name


class StatedTolerance:
    """It sees every tensor of a case before it concludes, so that it reports the largest differences."""

    def __init__(self, rule: Sequence[float], tolerated: Sequence[float] | None = None, judging: bool = True) -> None:
        self._judging = judging
        self._rule = rule
        self._tolerated = tolerated
        # By pass: the dtype of its first tensor, and the rule that has seen all of them.
        self._seen: dict[str, tuple[str, Fixed]] = {}
        self._faults: dict[Verdict, Finding] = {}

    @classmethod
    def of(cls, options: Options, api: str) -> "StatedTolerance | None":
        if options.measure_only:
            return cls((0.0, 0.0), judging=False)
        if options.bitwise or options.thresholds:
            return cls((0.0, 0.0), options.thresholds.get(api))
        if options.atol is None and options.rtol is None:
            return None
        return cls((options.atol or 0.0, options.rtol or 0.0))

    def note(self, actual: Tensor, expected: Tensor, where: str, backward: bool) -> Finding | None:
        name = "backward" if backward else "forward"
        rule = self._seen.setdefault(name, (dtype_name(actual), Fixed(*self._rule)))[1]
        gap, verdict = compare(actual, expected, rule), Verdict.MISMATCH
        if not (gap.off and self._judging):
            return None
        if self._tolerated:
            if (beyond := compare(actual, expected, wider := Fixed(*self._tolerated))).off:
                gap, rule = beyond, wider
            else:
                verdict = Verdict.TOLERATED
        finding = gap.finding(FindingKind.OVER_TOLERANCE, where, atol=rule.atol, rtol=rule.rtol)
        self._faults.setdefault(verdict, finding)
        return finding

    def conclude(self, outcome: Outcome) -> Outcome:
        for verdict in (Verdict.TOLERATED, Verdict.MISMATCH):
            if verdict in self._faults:
                outcome = Outcome.of(verdict, self._faults[verdict])
        for name, (dtype, rule) in self._seen.items():
            outcome.details[name] = {"dtype": dtype, "max_abs_diff": rule.largest[0], "max_rel_diff": rule.largest[1]}
        return outcome
