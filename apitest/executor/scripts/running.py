"""Runs a finished script, to see whether it shows its fault."""

import runpy
import traceback

from apitest.core import framework_messages
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor import heap
from apitest.executor.checker import Checker
from apitest.executor.failures import Kind, failure_of

_STAGE = "subject.forward"
_VERDICTS = {Kind.MEMORY: Verdict.OOM, Kind.DEVICE: Verdict.DEVICE_ERROR}


def perform(checker: Checker, path: str, zeroed: bool) -> Outcome:
    """With `zeroed`, new memory is as clean as a fresh process may find it."""
    heap.fill_new_memory(zeroed, 0)
    checker.sides.announce(_STAGE)
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit:
        pass
    except Exception as error:
        failure = failure_of(error, _STAGE)
        details = {"check_failed": True} if _is_its_check(error, path) else {}
        return Outcome(_VERDICTS.get(failure.kind, Verdict.ERROR), _STAGE, failure.message, details)
    return Outcome(Verdict.PASS, _STAGE, "it ran to its end")


def _is_its_check(error: Exception, path: str) -> bool:
    """A script may fail for a reason of its own, and that shows nothing."""
    its_own = traceback.extract_tb(error.__traceback__)[-1].filename == path
    return isinstance(error, AssertionError) and (its_own or bool(framework_messages.UNEQUAL_VALUES.search(str(error))))
