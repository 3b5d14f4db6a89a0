"""Starts a worker's fork server, and keeps it running."""

import os
import re
import secrets
import signal
import socket
import subprocess
import sys
from collections.abc import Collection, Mapping
from typing import Self

from apitest.executor import boot

# The service's addresses and secrets. A case has no use for them, and its output is stored.
_PRIVATE = re.compile(r"(CELERY|FLOWER|POSTGRES|REDIS|REDISCLI)_.*|PG[A-Z]+|APITEST_.*(URL|AUTH|PASSWORD|SECRET|TOKEN)")
# A slot is one core: threads inside it would only fight the other slots.
_DEFAULTS = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# A small tensor cut from a huge cached block would keep all of it from the next huge one.
_DEFAULTS |= {"PYTORCH_ALLOC_CONF": "max_split_size_mb:256"}
_FORCED = {"NVIDIA_TF32_OVERRIDE": "0"}


def executor_environment(extra: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not _PRIVATE.fullmatch(name)}
    return _DEFAULTS | inherited | dict(extra) | _FORCED


class ForkServer:
    """The listening socket is ours, so supervisors may connect while the server still imports, or restarts.

    The server dies with the thread that calls `keep_alive`.
    """

    def __init__(self, frameworks: Collection[str], python: str = sys.executable, env: Mapping[str, str] = {}) -> None:
        self._frameworks = sorted(frameworks)
        self._python = python
        self._env = executor_environment(env)
        # An abstract address, which no kill can leave behind as a file. The server answers only its own user.
        self.address = f"\0apitest-{secrets.token_hex(8)}"
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(self.address)
        self._listener.listen(1024)
        self._process = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        listener = self._listener.fileno()
        return subprocess.Popen(
            boot.command(self._python, "forkserver", str(os.getpid()), str(listener), *self._frameworks),
            env=self._env,
            pass_fds=[listener],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def keep_alive(self) -> None:
        code = self._process.poll()
        if code is None:
            return
        if code not in (0, -signal.SIGKILL, -signal.SIGTERM, -signal.SIGHUP):
            # An import killed it. Left to the executors, that becomes a failed start, with its output.
            self._frameworks = []
        self._process = self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.send_signal(signal.SIGHUP)
        try:
            self._process.wait(2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._listener.close()
