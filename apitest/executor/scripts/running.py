"""The action that runs a finished script, to see whether it shows its fault."""

import runpy

from apitest.core.verdicts import Outcome, Verdict
from apitest.executor import heap
from apitest.executor.checker import Checker
from apitest.executor.failures import Kind, failure_of

_STAGE = "subject.forward"
_VERDICTS = {Kind.MEMORY: Verdict.OOM, Kind.DEVICE: Verdict.DEVICE_ERROR}


def perform(checker: Checker, line: str, path: str, zeroed: bool) -> Outcome:
    """With `zeroed`, new memory is as clean as a fresh process may find it."""
    heap.fill_new_memory(zeroed, 0)
    checker.sides.announce(_STAGE)
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit:
        pass
    except Exception as error:
        failure = failure_of(error, _STAGE)
        return Outcome(_VERDICTS.get(failure.kind, Verdict.ERROR), _STAGE, failure.message)
    return Outcome(Verdict.PASS, _STAGE, "it ran to its end")
