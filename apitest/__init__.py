"""Finds the bugs in a deep-learning framework's operators. docs/how-to/use-python.md describes these names."""

import importlib
from typing import TYPE_CHECKING

__all__ = ["Finding", "FindingKind", "Result", "Session", "StoredRun", "UsageError", "Verdict", "check", "read_run"]

if TYPE_CHECKING:
    from apitest.api.session import Session, check
    from apitest.api.stored import StoredRun, read_run
    from apitest.core.errors import UsageError
    from apitest.core.findings import Finding, FindingKind
    from apitest.core.results import Result
    from apitest.core.verdicts import Verdict
else:
    _HOMES = {
        **dict.fromkeys(("Session", "check"), "api.session"),
        **dict.fromkeys(("StoredRun", "read_run"), "api.stored"),
        **dict.fromkeys(("Finding", "FindingKind"), "core.findings"),
        "UsageError": "core.errors",
        "Result": "core.results",
        "Verdict": "core.verdicts",
    }

    def __getattr__(name):
        # On first use, since executors, workloads and every command import this package too.
        if name not in _HOMES:
            raise AttributeError(f"module 'apitest' has no attribute {name!r}")
        return getattr(importlib.import_module(f"apitest.{_HOMES[name]}"), name)
