"""Runs a finished script, to see whether it shows its fault."""

import runpy
import traceback
import unittest

from apitest.core import framework_messages
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor import heap
from apitest.executor.checker import Checker
from apitest.executor.failures import Kind, failure_of

_STAGE = "subject.forward"
_CHECKERS = ("unittest.", "numpy.testing.")
_VERDICTS = {Kind.MEMORY: Verdict.OOM, Kind.DEVICE: Verdict.DEVICE_ERROR}


def perform(checker: Checker, path: str, zeroed: bool, method: str = "") -> Outcome:
    """With `zeroed`, new memory is as clean as a fresh process may find it. Of a regression test, `method` is run."""
    heap.fill_new_memory(zeroed, 0)
    checker.sides.announce(_STAGE)
    try:
        for value in runpy.run_path(path, run_name="test" if method else "__main__").values():
            if method and isinstance(value, type) and issubclass(value, unittest.TestCase):
                value(method).debug()
    except SystemExit:
        pass
    except Exception as error:
        cause = error
        # A graph puts the traced code's frames before the cause, which alone makes the case's group.
        while framework_messages.TRACED.match(str(cause)) and isinstance(cause.__context__, Exception):
            cause = cause.__context__
        failure = failure_of(cause, _STAGE)
        details = {"check_failed": True} if _is_its_check(error, path) else {}
        return Outcome(_VERDICTS.get(failure.kind, Verdict.ERROR), _STAGE, failure.message, details)
    return Outcome(Verdict.PASS, _STAGE, "it ran to its end")


def _is_its_check(error: Exception, path: str) -> bool:
    """A script may fail for a reason of its own, and that shows nothing."""
    frame = [*traceback.walk_tb(error.__traceback__)][-1][0]
    its_own = frame.f_code.co_filename == path or frame.f_globals.get("__name__", "").startswith(_CHECKERS)
    return isinstance(error, AssertionError) and (its_own or bool(framework_messages.UNEQUAL_VALUES.search(str(error))))
