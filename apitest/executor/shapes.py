"""Answers `derive`'s questions about a call, by the reference. The answer is None if that refuses the call."""

import signal
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from apitest import catalog
from apitest.cases.grammar import parse
from apitest.cases.model import Call
from apitest.cases.printing import case_id
from apitest.catalog.kit import dtype_named
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.checker import Checker
from apitest.executor.inputs.case import Case
from apitest.executor.sides.torch import TorchSide

# For one answer, in seconds of CPU, which a busy machine does not use up.
_SECONDS = 3.0


def _question(answer: Callable[[Checker, Call], Any]) -> Callable[[Checker, str], Outcome]:
    def perform(checker: Checker, line: str) -> Outcome:
        outcome = Outcome(Verdict.PASS, "judge")
        _import_meta_kernels()
        signal.setitimer(signal.ITIMER_PROF, _SECONDS)
        with suppress(Exception):
            outcome.details["answer"] = answer(checker, parse(line))
        signal.setitimer(signal.ITIMER_PROF, 0)
        return outcome

    return perform


@cache
def _import_meta_kernels() -> None:
    """They import much on first use, which no answer's time should pay for."""
    torch.empty(1, device="meta").add(1).softmax(0)


@_question
def parameters(checker: Checker, call: Call) -> list[tuple[str, bool]] | None:
    """For each argument, its parameter, and whether a tensor given for it only stands for numbers."""
    if not (entry := catalog.entry_for(call)):
        return None
    return [(name, name in entry.signature.plain) for name in entry.signature.plan(call.args, call.kwargs)]


@_question
def run(checker: Checker, call: Call) -> int | None:
    """The elements of the largest output."""
    case = checker.sides.prepare(call, case_id(call), 0)
    if not isinstance(case, Case):
        return None
    result = checker.sides.subject.run(case)
    return None if result.failure else _largest(result.outputs)


@_question
def infer(checker: Checker, call: Call) -> int:
    """The same, on Torch's meta device, whose tensors have shapes and no values."""
    side = checker.sides.subject
    assert isinstance(side, TorchSide)
    case = Case(call, "", catalog.entry_for(call), 0, torch.Generator())
    with torch.device("meta"):
        tensors = [torch.empty(item.spec.shape, dtype=dtype_named(item.spec.dtype)) for item in case.inputs]
        return _largest(side.bind(case, tensors)())


def _largest(value: Any) -> int:
    return max((each.numel() for each in tree_leaves(value) if isinstance(each, torch.Tensor)), default=0)
