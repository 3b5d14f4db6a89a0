"""One slot's executor, kept from batch to batch and replaced when it is dead, spent or wrong for the run."""

import logging
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

from apitest.core import framework_messages
from apitest.core.interruptions import SlotLost
from apitest.core.units import GIB
from apitest.devices.model import CPU, GPU
from apitest.executor import memory_caps
from apitest.executor.protocol import Job, Launch, output_since, read_output
from apitest.supervisor.process import ExecutorProcess
from apitest.supervisor.watch import Death, End, Finish, Observer, Watch

log = logging.getLogger(__name__)

# How many of the cases before an unexplained death are replayed.
_REMEMBERED = 200
# An executor that has grown by this much while idle is leaking, and is replaced.
_LEAK = {CPU: GIB // 2, GPU: 4 * GIB}
# An idle executor's context holds a GPU's memory outside any lease, so it is kept no longer than this.
_IDLE_SECONDS = 5.0
_SANITIZER_EXIT_SECONDS = 60.0


class Slot:
    def __init__(self, fork_server: str, start_seconds: float) -> None:
        self._fork_server = fork_server
        self._start_seconds = start_seconds
        self._process: ExecutorProcess | None = None
        # Paddle's GPU build cannot be imported before the fork and keeps its first cap, so the next one starts early.
        self._spare: ExecutorProcess | None = None
        self._paddle_cap: int | None = None
        self._idle: threading.Timer | None = None
        self._options: dict[str, Any] = {}
        # The latest cases that the executor has finished with these options.
        self.history: deque[Any] = deque(maxlen=_REMEMBERED)
        self.starts = 0

    def perform(self, launch: Launch, job: Job, timeout: float, observer: Observer, finish: Finish) -> Death | None:
        process = self._executor(launch, job.memory)
        if job.options != self._options:
            self._options = job.options
            self.history.clear()
        death = Watch(process, job, timeout, observer, finish).follow()
        return _last_word(process, death, observer) if launch.prefix else death

    @property
    def case_index(self) -> int:
        """Of the case that the executor was last at, in its job."""
        return self._process.board.index if self._process else 0

    def _executor(self, launch: Launch, memory: int) -> ExecutorProcess:
        self._end_idling()
        cap = memory_caps.paddle_cap_mib(memory) if launch.device == GPU and "paddle" in launch.frameworks else None
        if self._process and self._process.usable and _serves(self._process, launch) and cap == self._paddle_cap:
            return self._process
        self.replace()
        self.history.clear()
        self.starts += 1
        spare, self._spare, self._paddle_cap = self._spare, None, cap
        if spare and not _serves(spare, launch):
            spare.close()
            spare = None
        self._process = spare or self._start(launch)
        if cap:
            self._spare = self._start(launch)
        return self._process

    def _start(self, launch: Launch) -> ExecutorProcess:
        return ExecutorProcess(self._fork_server, launch, self._start_seconds)

    def memory_in_use(self) -> int:
        return self._process.memory_in_use() if self._process and self._process.alive else 0

    def host_memory_in_use(self) -> int:
        """What an executor on a GPU holds of its host."""
        return self._process.growth() if self._process and self._process.launch.device == GPU else 0

    def tidy(self) -> None:
        """Ends an executor that should not outlive its lease."""
        self._end_idling()
        process = self._process
        if process and (not process.usable or process.growth() > _LEAK[process.launch.device]):
            self.replace()
        elif process and process.launch.device == GPU:
            self._idle = threading.Timer(_IDLE_SECONDS, self._dismiss)
            self._idle.daemon = True
            self._idle.start()

    def _dismiss(self) -> None:
        self.starts -= 1  # the next start is no restart
        try:
            self.replace()
        except SlotLost as error:
            log.error("an idle slot's memory is not back: %s", error)

    def _end_idling(self) -> None:
        if self._idle:
            self._idle.cancel()
            self._idle.join()
            self._idle = None

    def replace(self) -> None:
        """Ends the executor, so that the next job gets a fresh one."""
        process, self._process = self._process, None
        if process:
            process.close()

    def close(self) -> None:
        self._end_idling()
        spare, self._spare = self._spare, None
        if spare:
            spare.close()
        self.replace()


def _serves(process: ExecutorProcess, launch: Launch) -> bool:
    return process.alive and process.launch == launch


def _last_word(process: ExecutorProcess, death: Death | None, observer: Observer) -> Death | None:
    """Lets a sanitizer end: it prints from another process, so only then is it sure to have said everything."""
    process.usable = False
    if death is None or death.end == End.DEVICE_FAULT:
        with suppress(OSError):
            process.channel.link.shutdown(socket.SHUT_WR)
        deadline = time.monotonic() + _SANITIZER_EXIT_SECONDS
        while process.alive and time.monotonic() < deadline:
            process.wait()
            observer.on_tick(0)
    printed = output_since(process.output)[0]
    cause = framework_messages.sanitizer_report(printed)
    if not (cause or death or process.code == 0 or framework_messages.SANITIZER_NOISE.search(printed)):
        cause = "the sanitizer did not end" if process.alive else f"the sanitizer exited with status {process.code}"
    if not cause:
        return death
    if death and death.end == End.DEVICE_FAULT and death.finding.text == cause:
        return death
    stage, seconds = (death.stage, death.seconds) if death else (process.board.stage, 0.0)
    return Death.of_device(cause, stage, read_output(process.output), seconds)
