"""The steps of `doctor --self-test` that no config line can express. Each says what it has seen."""

import ctypes
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch

from apitest.cases.grammar import parse
from apitest.cases.model import ITEM_BYTES
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.executor import outcomes
from apitest.executor.checker import Checker
from apitest.executor.compare.rules import same
from apitest.executor.failures import Kind, failure_of
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Framework

_DTYPES = [name for name in ITEM_BYTES if not name.startswith(("float8", "uint1", "uint3", "uint6"))]
_LAYOUTS = ('[3, 5],"{}"', '[3, 5],"{}",strides=[1, 4]', '[],"{}"', '[0, 5],"{}"')
_BLOCK = 1 << 26
_WILD = 1 << 30
_PRODUCT = 'paddle.matmul(Tensor([1, 2],"float32"), Tensor([2, 1],"float32"))'


def perform(checker: Checker, step: str) -> Outcome:
    side = checker.sides.subject
    assert isinstance(side, Framework)
    return _STEPS[step](checker, side)


def _said(holds: bool, text: str = "") -> Outcome:
    return Outcome(Verdict.PASS if holds else Verdict.MISMATCH, Role.JUDGE.value, "" if holds else text)


def _case(checker: Checker, line: str) -> Case:
    case = checker.sides.prepare(parse(line), "", 0)
    assert isinstance(case, Case), case
    return case


def _hand_over(checker: Checker, side: Framework) -> Outcome:
    wrong = []
    for tensor in (layout.format(dtype) for dtype in _DTYPES for layout in _LAYOUTS):
        (item,) = _case(checker, f"paddle.assign(Tensor({tensor}))").inputs
        back = side.take(side.put(item, False)[0])
        wrong += [] if back is not None and same(back, item.value) else [tensor]
    return _said(not wrong, f"these came back changed: {'; '.join(wrong)}")


def _lend(checker: Checker, side: Framework) -> Outcome:
    case = _case(checker, 'paddle.reshape(Tensor([4, 6],"float32"), [24])')
    (item,) = case.inputs
    item.value, case.lent_to = side.room(item.value.shape, item.value.dtype).copy_(item.value), Role.SUBJECT
    if (result := side.run(case)).failure:
        return outcomes.unaided(case, result.failure)
    return _said(result.outputs[0].data_ptr() == item.value.data_ptr(), "the subject got a copy")


def _read_wild_memory(checker: Checker, side: Framework, line: str) -> Outcome:
    """Each input claims far more memory than it has, so the kernel faults."""
    case, real = _case(checker, line), torch.zeros(1, device="cuda")
    for item in case.inputs:
        claimed = torch._C._construct_storage_from_data_pointer(real.data_ptr(), real.device, 4 * _WILD)
        shape = [_WILD if size > 1 else 1 for size in item.spec.shape]
        item.value = real.new_empty(0).set_(claimed).view(shape)
    case.lent_to = Role.SUBJECT
    failure = side.run(case, backward=False).failure
    return outcomes.unaided(case, failure) if failure else _said(False, "the kernel did not fault")


def _fail_a_call(checker: Checker, side: Framework) -> Outcome:
    """A launch that fails leaves its error with the CUDA runtime, as any refused call of that does."""
    runtimes = set(re.findall(r"/\S+/libcudart\.so\S*", Path("/proc/self/maps").read_text()))
    for runtime in runtimes:
        ctypes.CDLL(runtime).cudaSetDevice(-1)
    try:
        side.sync()
    except Exception as error:
        failure = failure_of(error, "subject.forward")
        return _said(failure.kind is Kind.DEVICE, f"this was not read as a device fault: {failure.message}")
    return Outcome(Verdict.UNCHECKED, Role.JUDGE.value, "this build has a CUDA runtime of its own, out of our reach")


def _hold_nothing(checker: Checker, side: Framework) -> Outcome:
    paddle: Any = sys.modules["paddle"]
    before = paddle.device.cuda.memory_reserved(0)
    side.litter([_BLOCK], 1)
    kept = paddle.device.cuda.memory_reserved(0) - before
    return _said(kept < _BLOCK, f"it still holds {kept} bytes")


def _dirty_the_cache(checker: Checker, side: Framework) -> Outcome:
    side.litter([_BLOCK], 0x5A)
    side.sync()
    fresh = side.room([_BLOCK], torch.uint8)
    return _said(bool((fresh == 0x5A).all()), "a new tensor did not get the block that was just freed")


_STEPS: dict[str, Callable[[Checker, Framework], Outcome]] = {
    "hand over": _hand_over,
    "lend": _lend,
    "fault": partial(_read_wild_memory, line='paddle.sum(Tensor([2],"float32"))'),
    "fault in a library": partial(_read_wild_memory, line=_PRODUCT),
    "failed call": _fail_a_call,
    "no cache": _hold_nothing,
    "dirty cache": _dirty_the_cache,
}
