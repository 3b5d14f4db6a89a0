"""The sets of inputs that one case is tried on. Each follows from the run's seed, the case's id and its own number."""

import time
from collections.abc import Callable
from functools import cached_property
from hashlib import blake2b
from typing import Any

from apitest import catalog
from apitest.cases.model import Call, Program, TensorSpec
from apitest.core.findings import FindingKind
from apitest.core.options import Check, Inputs
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.executor.big import search
from apitest.executor.big.case import BigCase
from apitest.executor.big.pieces import Piece
from apitest.executor.failures import failure_of
from apitest.executor.inputs import sweep
from apitest.executor.inputs.case import Case, Spread
from apitest.executor.outcomes import Concluded, ends_case, fatal
from apitest.executor.programs.plan import Plan
from apitest.executor.sides.pair import Sides

# Draw 0 is the first. Draw 1 shows what that had no room for. The others replace a draw that was ill-conditioned.
_SECOND = 1
# That of the second order.
_ORDINARY = 100
_REDRAWS, _REDRAWS_IF_LARGE, _LARGE = 11, 1, 1 << 18
_ILL_CONDITIONED = (FindingKind.REFERENCE_IMPRECISE, FindingKind.SENSITIVE_TO_INPUTS, FindingKind.TOO_SMALL_TO_TELL)
# From this many elements on, a sum in half precision can hide a small term.
_LONG_SUM = 64
# The share of the time limit after which nothing more is drawn, so that drawing never makes a case pass the limit.
_SHARE = 0.2
_FLOATS = ("float", "bfloat", "complex")

# Takes a `Case`, a `BigCase`, or for a program, a `Plan`.
Run = Callable[[Any], Outcome]


class Draws:
    def __init__(self, sides: Sides, call: Call, case_id: str) -> None:
        self._sides, self._call, self._id = sides, call, case_id
        options = sides.options
        # A fixed tolerance means nothing at other magnitudes, and a recording holds one draw.
        self._sweeps = options.check == Check.ACCURACY and options.judge > 1 and not options.states_tolerance
        self._again = options.check == Check.ACCURACY and not sides.recorded
        self._tensors: list[TensorSpec] = []
        self._ends_at = time.perf_counter() + _SHARE * options.timeout

    def seed(self, number: int) -> int:
        key = f"{self._sides.options.seed} {self._id}" + (f" {number}" if number else "")
        return int.from_bytes(blake2b(key.encode(), digest_size=7).digest(), "big")

    def plan(self, number: int = 0) -> Plan:
        return Plan(self._sides, self._call, self._id, self.seed(number))

    def case(self, number: int = 0) -> Case | Outcome:
        """The case with its inputs, or the reason why it cannot be run."""
        case = self._sides.prepare(self._call, self._id, self.seed(number), self._spread(number))
        self._tensors = [item.spec for item in case.inputs] if isinstance(case, Case) else []
        return case

    def big(self, number: int = 0) -> BigCase:
        return BigCase(self._sides, self._call, self._id, self.seed(number), self._spread(number), self._pieces)

    @cached_property
    def _pieces(self) -> list[Piece]:
        return search.pieces_of(self._sides, self._call, self._id, self.seed(0))

    def _spread(self, number: int) -> Spread:
        spread = Spread.MIXED if self._sweeps and not number else Spread.ORDINARY
        return (self._second_spread or spread) if number == _SECOND else spread

    def judged(self, check: Run) -> Outcome:
        outcome = self._settled(check, 0)
        if outcome.verdict is Verdict.PASS and self._second_spread and self._has_time():
            second = self._run(check, _SECOND)
            return second if ends_case(second) else outcome
        return outcome

    def judged_again(self, check: Run) -> Outcome:
        """On ordinary values only."""
        return self._settled(check, _ORDINARY)

    def _settled(self, check: Run, first: int) -> Outcome:
        outcome = self._run(check, first)
        for number in self._redraws() if outcome.verdict is Verdict.UNCHECKED else ():
            if not (outcome.finding and outcome.finding.kind in _ILL_CONDITIONED and self._has_time()):
                break
            outcome = self._run(check, number)
        return outcome

    def each(self, run: Run, again: bool = False) -> Outcome:
        """Every draw that `judged` may have made, since any of them may be the one that kills the process."""
        first = self._run(run, _ORDINARY if again else 0)
        for number in (*[_SECOND] * bool(self._second_spread), *self._redraws()):
            if first.verdict is Verdict.UNCHECKED and self._has_time():
                self._run(run, number)
        return first

    def _run(self, run: Run, number: int) -> Outcome:
        if isinstance(self._call, Program):
            outcome = run(self.plan(number))
        elif search.is_big(self._call) and not self._sides.recorded:
            outcome = self._run_big(run, number)
        else:
            outcome = case if isinstance(case := self.case(number), Outcome) else run(case)
        if number:
            outcome.details["draw"] = number
        return outcome

    def _run_big(self, run: Run, number: int) -> Outcome:
        self._sides.announce(Role.INPUTS.value)
        try:
            return run(self.big(number))
        except Concluded as concluded:
            return concluded.outcome
        except (RuntimeError, MemoryError) as error:
            # Moving a piece about takes memory too.
            if outcome := fatal(failure_of(error, Role.JUDGE.value)):
                return outcome
            raise

    def _has_time(self) -> bool:
        return time.perf_counter() < self._ends_at

    def _redraws(self) -> range:
        if all(isinstance(tensor.values, tuple) for tensor in catalog.tensors_of(self._call)):
            return range(0)
        large = self._sides.subject.makes_graphs and isinstance(self._call, Program)
        large = large or sum(tensor.numel for tensor in self._call.tensors()) > _LARGE
        return range(_SECOND + 1, _SECOND + 1 + self._again * (_REDRAWS_IF_LARGE if large else _REDRAWS))

    @cached_property
    def _second_spread(self) -> Spread | None:
        entry = catalog.entry_for(self._call)
        if not (entry and self._sweeps and self._again) or entry.random:
            return None
        floats = [tensor for tensor in self._tensors or self._call.tensors() if tensor.dtype.startswith(_FLOATS)]
        most = max((tensor.numel for tensor in floats if tensor.values is None), default=0)
        if entry.elementwise:
            # Special values take up to three quarters of a small tensor.
            few = sweep.FEW * (4 if self._sides.options.inputs == Inputs.SPECIAL else 1)
            return Spread.SWEPT if 0 < most < few else None
        if self._sides.options.inputs == Inputs.SPECIAL and self._sides.options.backward and 0 < most <= _LARGE:
            return Spread.EVEN  # special values may have left no element of a gradient to judge
        half = any(tensor.dtype.endswith("16") for tensor in floats)
        return Spread.EVEN if half and _LONG_SUM <= most <= _LARGE and not entry.exact else None
