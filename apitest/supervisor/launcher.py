"""Starts a worker's fork server, and keeps it running."""

import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from apitest.core import builds
from apitest.core.errors import UsageError
from apitest.executor import boot

# The service's addresses and secrets. A case has no use for them, and its output is stored.
_PRIVATE = re.compile(r"(CELERY|FLOWER|POSTGRES|REDIS|REDISCLI)_.*|PG[A-Z]+|APITEST_.*(URL|AUTH|PASSWORD|SECRET|TOKEN)")
# A slot is one core: threads inside it would only fight the other slots.
_DEFAULTS = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# A small tensor cut from a huge cached block would keep all of it from the next huge one.
_DEFAULTS |= {"PYTORCH_CUDA_ALLOC_CONF": "max_split_size_mb:256"}
_FORCED = {"NVIDIA_TF32_OVERRIDE": "0"}
_POLL_SECONDS = 0.5


def executor_environment(extra: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not _PRIVATE.fullmatch(name)}
    return _DEFAULTS | inherited | dict(extra) | _FORCED


def program_and_build(python: str | None) -> tuple[str, str]:
    """The interpreter that `--python` or APITEST_PYTHON names, as a venv or a program, and its build."""
    python = python or os.environ.get("APITEST_PYTHON")
    program = shutil.which(Path(python, "bin", "python")) or shutil.which(python) if python else sys.executable
    if program is None:
        raise UsageError(f"--python {python}: this is neither a virtual environment nor a Python interpreter")
    program = str(Path(program).absolute())
    try:
        return program, builds.of_interpreter(program)
    except (OSError, subprocess.CalledProcessError):
        raise UsageError(f"--python {python}: it does not run as Python 3.10 or newer") from None


def interpreter(python: str | None) -> tuple[str, str]:
    """The same, of one that can run an executor."""
    program, build = program_and_build(python)
    if not builds.has(build, "torch"):
        raise UsageError(f"{program} has no Torch, which makes all inputs: `apitest doctor` says how to add it")
    return program, build


def environment(python: str | None, frameworks: Collection[str]) -> tuple[str, str]:
    """Like `interpreter`. One that `--python` names must have these frameworks."""
    if python is None:
        return program_and_build(None)
    program, build = interpreter(python)
    if "paddle" in frameworks and not builds.has(build, "paddle"):
        raise UsageError(f"--python {python}: Paddle is not installed in this environment; install its wheel there")
    return program, build


class ForkServer:
    """The listening socket is ours, so supervisors may connect while the server still imports, or restarts."""

    def __init__(self, frameworks: Collection[str], python: str = sys.executable, env: Mapping[str, str] = {}) -> None:
        self._frameworks = sorted(frameworks)
        self.python = python
        self._env = executor_environment(env)
        # An abstract address, which no kill can leave behind as a file. The server answers only its own user.
        self.address = f"\0apitest-{secrets.token_hex(8)}"
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(self.address)
        self._listener.listen(1024)
        self._closed = threading.Event()
        # The server dies with the thread that starts it, so that thread must be our own.
        self._keeper = threading.Thread(target=self._keep_running, daemon=True)
        self._keeper.start()

    def _start(self) -> subprocess.Popen[bytes]:
        listener = self._listener.fileno()
        return subprocess.Popen(
            boot.command(self.python, "forkserver", str(os.getpid()), str(listener), *self._frameworks),
            env=self._env,
            pass_fds=[listener],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def _keep_running(self) -> None:
        process = self._start()
        while not self._closed.wait(_POLL_SECONDS):
            if (code := process.poll()) not in (None, 0, -signal.SIGKILL, -signal.SIGTERM, -signal.SIGHUP):
                # An import killed it. Left to the executors, that becomes a failed start, with its output.
                self._frameworks = []
            if code is not None:
                process = self._start()
        process.send_signal(signal.SIGHUP)
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)
        process.kill()
        process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._keeper.join()
        self._listener.close()
