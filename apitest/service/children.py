"""Child processes that are restarted when they die, and never outlive us."""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from apitest.core.processes import die_with_parent, kill_group

log = logging.getLogger(__name__)

_RESTART_SECONDS = 1.0


def apitest_command(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "apitest", *arguments]


class Child:
    """It leads a session of its own, so that Ctrl-C reaches only us and we choose the order of stopping."""

    def __init__(self, name: str, command: Sequence[str], env: Mapping[str, str] = {}) -> None:
        self.name = name
        self._command = command
        self._env = os.environ | env
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        self.process = subprocess.Popen(
            self._command,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            start_new_session=True,
            preexec_fn=partial(die_with_parent, os.getpid()),
        )

    def keep_alive(self) -> None:
        if self.process.poll() is not None and self.age > _RESTART_SECONDS:
            log.warning("%s ended with status %s, and is started again", self.name, self.process.returncode)
            self.restart()

    def restart(self) -> None:
        kill_group(self.process.pid)
        self.process.wait()
        self._start()

    @property
    def age(self) -> float:
        return time.monotonic() - self._started


def stop_all(children: Iterable[Child], patience: float) -> None:
    """Asks them all to stop, and kills what is left of them after `patience` seconds."""
    processes = [child.process for child in children]
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + patience
    for process in processes:
        try:
            process.wait(max(0.0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            kill_group(process.pid)
            process.wait()
