"""Judges a script's calls on their real values, in the script's own process, and leaves its state as it was."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import paddle
import torch
from torch import Tensor

import apitest
from apitest import catalog
from apitest.cases.model import Call
from apitest.cases.printing import case_id, print_call
from apitest.core.group_ids import group_id
from apitest.core.options import Options
from apitest.core.verdicts import FAILING, Outcome, Verdict
from apitest.executor.checker import Checker
from apitest.executor.checks import accuracy
from apitest.executor.failures import failure_of
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Result, flatten
from apitest.executor.sides.paddle import PaddleSide
from apitest.tracing import evidence, values
from apitest.tracing.session import CALLS, GRADIENTS, Blame, Found

_LIBRARIES = tuple(str(Path(module.__file__ or "").parent) for module in (paddle, apitest))


class _Met(NamedTuple):
    checker: Checker
    case: Case
    place: str
    number: int


class Checking:
    """`tell` is given each fault, and `show` each call's API and place before the call is made."""

    def __init__(self, tell: Callable[[Found], None], show: Callable[[str, str], None]) -> None:
        self.counts: Counter[str] = Counter()
        self._tell, self._show = tell, show
        self._told: set[str] = set()
        self._calls = 0
        # By their numbers, the calls that a backward pass has reached, with the gradients that it brought them.
        self._reached: dict[int, tuple[_Met, dict[int, Tensor]]] = {}

    def call(self, api: str, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.settle()
        natives: dict[str, Any] = {}
        met = self._met(api, args, kwargs, natives)
        if met is None:
            return function(*args, **kwargs)
        self._show(api, met.place)
        result, side = Result(), _side(met.checker)
        try:
            returned = function(*args, **kwargs)
        except Exception as error:
            self._judge(met, Result(failure=failure_of(error, side.stages[0])))
            raise
        flat: list[Any] = []
        result.structure = flatten(returned, flat)
        side.observe(met.case, [natives[item.spec.name or ""] for item in met.case.inputs], flat, result)
        self._judge(met, result)
        if paddle.is_grad_enabled() and any(item.wants_grad for item in met.case.inputs):
            ends = [at for at, output in enumerate(result.outputs) if side.is_end(flat[at], output)]
            for at in ends:
                flat[at].register_hook(partial(self._reach, met, at))
            if not ends:  # no backward pass will come, and that may be the fault
                self._judge_gradients(met, {})
        self._show("", "")
        return returned

    def settle(self) -> None:
        """Judges the gradients of the calls that a backward pass has reached, in that pass's order."""
        reached, self._reached = self._reached, {}
        for met, fed in reached.values():
            self._show(f"the gradient of {met.case.call.api}", met.place)
            self._judge_gradients(met, fed)
            self._show("", "")

    def _met(self, api: str, args: Any, kwargs: dict[str, Any], natives: dict[str, Any]) -> _Met | None:
        self._calls += 1
        try:
            described = [values.describe(each, natives=natives) for each in (args, *kwargs.values())]
            call = Call(api, described[0], dict(zip(kwargs, described[1:], strict=True)))
        except values.Unwritable:
            call = None
        whole = all(each.is_dense() and each._is_initialized() for each in natives.values())
        entry = call and catalog.entry_for(call)
        if not (call and whole and entry) or entry.evaluate or catalog.refusal(call):
            self.counts[api] += 1
            return None
        with _undisturbed():
            checker = _checker(paddle.get_device().partition(":")[0], _under_amp())
            supplied = {name: _side(checker).copy(native) for name, native in natives.items()}
            case = checker.sides.prepare(call, case_id(call), self._calls, supplied=supplied)
        if isinstance(case, Outcome):
            self.counts[api] += 1
            return None
        return _Met(checker, case, _place(), self._calls)

    def _reach(self, met: _Met, output: int, gradient: Any) -> None:
        self._reached.setdefault(met.number, (met, {}))[1][output] = _side(met.checker).take(gradient)

    def _judge(self, met: _Met, result: Result) -> None:
        case = met.case.copied()
        for item in case.inputs:
            item.wants_grad = False
        with _undisturbed():
            outcome = accuracy.judged(met.checker.sides, case, result)
            self._conclude(met, outcome, [item.value for item in case.inputs], result.outputs, backward=False)

    def _judge_gradients(self, met: _Met, fed: dict[int, Tensor]) -> None:
        case, sides = met.case.copied(), met.checker.sides
        case.fed = dict(fed)
        with _undisturbed():
            result = sides.subject.run(case)
            outcome = accuracy.judged(sides, case, result)
            given = [*(item.value for item in case.inputs), *fed.values()]
            self._conclude(met, outcome, given, list(result.gradients.values()), backward=True)

    def _conclude(self, met: _Met, outcome: Outcome, given: list[Any], made: list[Any], backward: bool) -> None:
        case = met.case
        judged = outcome.verdict in (*FAILING, Verdict.PASS)
        self.counts[case.call.api if not judged else GRADIENTS if backward else CALLS] += 1
        if outcome.verdict in FAILING and outcome.verdict is not Verdict.OOM:
            blame = Blame.PADDLE
        elif evidence.is_finite(made) or not evidence.has_only_finite(case, given) or _is_open(case):
            return
        else:
            blame = Blame.MODEL if judged else Blame.UNKNOWN
        # Each call is judged on its own inputs, so a fault that follows another is one by itself.
        key = group_id(case.call.api, print_call(case.call), outcome) if blame is Blame.PADDLE else blame
        if key not in self._told:
            self._told.add(key)
            line, saved = evidence.case_of(met.checker, case, outcome if blame is Blame.PADDLE else None, made)
            said = f"{outcome.verdict}: {outcome.message}" if blame is not Blame.MODEL else ""
            self._tell(Found(blame, case.call.api, met.place, met.number, backward, said, line, saved))


def _is_open(case: Case) -> bool:
    return bool(case.entry and case.entry.shape_only)


@cache
def _checker(device: str, amp: bool) -> Checker:
    return Checker(Options(amp=amp), device, lambda stage: None)


def _side(checker: Checker) -> PaddleSide:
    assert isinstance(checker.sides.subject, PaddleSide)
    return checker.sides.subject


def _under_amp() -> bool:
    return paddle.base.core._get_amp_attrs()._amp_level != paddle.base.core.AmpLevel.O0


@contextmanager
def _undisturbed() -> Iterator[None]:
    """A judge seeds the generators, turns gradients on and chooses a device."""
    device, gradients = paddle.get_device(), paddle.is_grad_enabled()
    states = {each: paddle.get_rng_state(each) for each in {"cpu", device}}
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        paddle.set_device(device)
        paddle.set_grad_enabled(gradients)
        for each, state in states.items():
            paddle.set_rng_state(state, each)


def _place() -> str:
    """The innermost line that is neither Paddle's nor ours."""
    frame: Any = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith((*_LIBRARIES, "<")):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"
