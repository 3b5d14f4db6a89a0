"""Asks the reference about calls, in a process of its own: Torch is slow to import, and some calls kill it."""

import json
import subprocess
import sys
from functools import lru_cache
from typing import Any, Self

from apitest.core.errors import UsageError
from apitest.supervisor.launcher import executor_environment


class Oracle:
    def __init__(self, plugins: list[str]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "apitest.executor.shapes", *plugins],
            env=executor_environment({"CUDA_VISIBLE_DEVICES": ""}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        # The searches from several sizes of one line meet the same calls.
        self.ask = lru_cache(maxsize=1024)(self._ask)
        if complaint := self._answer():
            raise UsageError(complaint)

    def _ask(self, question: str, line: str) -> Any:
        """What the method of `inference.Reference` with that name says of a line; None if it fails."""
        print(json.dumps([question, line]), file=self._process.stdin, flush=True)
        return self._answer()

    def _answer(self) -> Any:
        assert self._process.stdout
        if not (answer := self._process.stdout.readline()):
            raise UsageError("the process that runs Torch has ended: see `apitest doctor`")
        return json.loads(answer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
