"""The program that answers an `Oracle`: one JSON line for each that it reads. Its arguments are plugins."""

import json
import os
import resource
import signal
import sys
from contextlib import suppress
from typing import IO, Any

import psutil
import torch

from apitest import catalog
from apitest.cases.grammar import parse
from apitest.cases.model import Call
from apitest.cases.printing import case_id
from apitest.catalog.kit import dtype_named
from apitest.core.errors import UsageError
from apitest.core.options import Check, Options
from apitest.executor.checker import Checker
from apitest.executor.inputs.case import Case
from apitest.executor.sides.torch import TorchSide

# For one answer: seconds of CPU, which a busy machine does not use up, and bytes.
_SECONDS, _MEMORY = 3.0, 1 << 30


class Reference:
    """`run` and `infer` give the elements of the largest output, and raise or give None if the call is refused."""

    def __init__(self, plugins: list[str]) -> None:
        self._sides = Checker(Options(Check.SMOKE, "torch", plugins=plugins), "cpu", lambda stage: None).sides
        # Meta kernels import much on first use, which no answer's limits should pay for.
        torch.empty(1, device="meta").add(1).softmax(0)

    def parameters(self, call: Call) -> list[tuple[str, bool]] | None:
        """For each argument, its parameter, and whether a tensor given for it only stands for numbers."""
        if not (entry := catalog.entry_for(call)):
            return None
        return [(name, name in entry.signature.plain) for name in entry.signature.plan(call.args, call.kwargs)]

    def run(self, call: Call) -> int | None:
        case = self._sides.prepare(call, case_id(call), 0)
        if not isinstance(case, Case):
            return None
        result = self._sides.subject.run(case)
        return None if result.failure else _largest(result.outputs)

    def infer(self, call: Call) -> int:
        """On Torch's meta device, whose tensors have shapes and no values."""
        side = self._sides.subject
        assert isinstance(side, TorchSide)
        case = Case(call, "", catalog.entry_for(call), 0, torch.Generator())
        with torch.device("meta"):
            tensors = [torch.empty(item.spec.shape, dtype=dtype_named(item.spec.dtype)) for item in case.inputs]
            return _largest(side.bind(case, tensors)())


def _largest(value: Any) -> int:
    if isinstance(value, list | tuple):
        return max(map(_largest, value), default=0)
    return value.numel() if isinstance(value, torch.Tensor) else 0


def _serve(reference: Reference, answers: IO[str]) -> None:
    limit = psutil.Process().memory_info().data + _MEMORY
    with suppress(ValueError):  # there is a lower limit already
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for request in sys.stdin:
        question, line = json.loads(request)
        answer = None
        signal.setitimer(signal.ITIMER_PROF, _SECONDS)
        with suppress(Exception):
            answer = getattr(reference, question)(parse(line))
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps(answer), file=answers, flush=True)


def main(plugins: list[str]) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    try:
        reference = Reference(plugins)
    except UsageError as error:
        print(json.dumps(str(error)), file=answers, flush=True)
        return
    # None first says that all is ready. From then on it is the answer to a question that killed the child.
    while True:
        print(json.dumps(None), file=answers, flush=True)
        if not (child := os.fork()):
            try:
                _serve(reference, answers)
            finally:
                os._exit(0)
        if not os.waitpid(child, 0)[1]:
            os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1:])
