"""One slot's executor, kept from batch to batch and replaced when it is dead, spent or wrong for the run."""

import logging
import socket
import threading
import time
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from apitest.core.interruptions import Refused, SlotLost
from apitest.core.options import Options
from apitest.core.units import GIB
from apitest.core.verdicts import Role
from apitest.devices import vendors
from apitest.devices.model import CPU, GPU, kind_of
from apitest.executor import memory_caps
from apitest.executor.protocol import Job, Launch, read_output
from apitest.scheduling import pools
from apitest.store.fleet import Worker
from apitest.store.leases import Lease
from apitest.store.runs import StoredCase
from apitest.supervisor import sanitizer, watch
from apitest.supervisor.process import ExecutorProcess
from apitest.supervisor.watch import Death, End, Listener

log = logging.getLogger(__name__)

# How many of the cases before an unexplained death are replayed.
_REMEMBERED = 200
# An executor that has grown by this much while idle is leaking, and is replaced.
_LEAK = {CPU: GIB // 2, GPU: 4 * GIB}
# An idle executor's context holds a GPU's memory outside any lease, so it is kept no longer than this.
_IDLE_SECONDS = 5.0
_SANITIZER_EXIT_SECONDS = 60.0
# A sync_late case that takes longer is run again with the run's own limit, so that the right side is charged.
_SYNC_LATE_SECONDS = 30.0
# In an offloaded case a side's stages also hold our copies to and from the host, which are not its own time.
_COPYING_SECONDS = 300.0


@dataclass(frozen=True)
class Station:
    """Where a supervisor works: for which worker, and with which fork server and interpreter."""

    worker: Worker
    fork_server: str
    python: str


def launch_for(options: Options, device_id: str, held: Collection[str], canary: bool = False) -> Launch:
    gpus = sorted((name for name in held if kind_of(name) != CPU), key=lambda name: name != device_id)
    prefix = [] if canary else options.sanitizer
    env = options.env | vendors.visibility(gpus) | (sanitizer.ENVIRONMENT if prefix else {})
    return Launch(kind_of(device_id), env, prefix, options.plugins, sorted(options.frameworks), len(gpus))


class Slot:
    def __init__(self, fork_server: str, start_seconds: float) -> None:
        self._fork_server = fork_server
        self._start_seconds = start_seconds
        self._process: ExecutorProcess | None = None
        # Paddle's GPU build cannot be imported before the fork and keeps its first cap, so the next one starts early.
        self._spare: ExecutorProcess | None = None
        self._paddle_cap: int | None = None
        self._idle: threading.Timer | None = None
        self._run_id: int | None = None
        # The latest cases of this run that the executor has finished.
        self.history: deque[StoredCase] = deque(maxlen=_REMEMBERED)
        self.starts = 0

    def run(
        self,
        lease: Lease,
        cases: Sequence[StoredCase],
        listener: Listener,
        seconds: float,
        only: Role | None = None,
        sync_late: bool = False,
    ) -> Death | None:
        """With no cases, it runs the canary."""
        options = lease.run.options
        launch = launch_for(options, lease.device_id, lease.promised, canary=not cases)
        if launch.prefix and (refusal := sanitizer.refusal(launch.prefix, trusted=pools.is_local(lease.run.pool))):
            raise Refused(refusal)
        if self._run_id != lease.run.id:
            self._run_id = lease.run.id
            self.history.clear()
        job = Job(
            options.to_json(),
            [[case.id, case.line] for case in cases],
            lease.memory,
            seconds,
            only,
            measure=lease.batch.heavy,
            offloaded=lease.batch.offloaded,
            host_memory=sum(size for name, size in lease.promised.items() if kind_of(name) == CPU),
            sync_late=sync_late,
            canary=not cases,
        )
        limit = min(options.timeout, _SYNC_LATE_SECONDS) if sync_late else options.timeout
        if job.offloaded and launch.device == GPU:
            limit += _COPYING_SECONDS
        return self.perform(launch, job, limit, listener)

    def perform(self, launch: Launch, job: Job, timeout: float, listener: Listener) -> Death | None:
        process = self._executor(launch, job.memory)
        death = watch.run(process, job, timeout, listener)
        return _last_word(process, death, listener) if launch.prefix else death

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


def _last_word(process: ExecutorProcess, death: Death | None, listener: Listener) -> Death | None:
    """Lets a sanitizer end: it prints from another process, so only then is it sure to have said everything."""
    process.usable = False
    if death is None or death.end == End.DEVICE_FAULT:
        with suppress(OSError):
            process.channel.link.shutdown(socket.SHUT_WR)
        deadline = time.monotonic() + _SANITIZER_EXIT_SECONDS
        while process.alive and time.monotonic() < deadline:
            process.wait()
            listener.on_tick(0)
    printed = sanitizer.output_since(process.output)[0]
    cause = sanitizer.finding(printed)
    if not (cause or death or process.code == 0 or sanitizer.has_noise(printed)):
        cause = "the sanitizer did not end" if process.alive else f"the sanitizer exited with status {process.code}"
    if not cause:
        return death
    if death and death.end == End.DEVICE_FAULT and death.cause == cause:
        return death
    death = death or Death(End.DEVICE_FAULT, cause, process.board.stage, "", 0.0)
    return replace(death, end=End.DEVICE_FAULT, cause=cause, output=read_output(process.output))
