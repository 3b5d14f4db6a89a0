"""Follows an executor through one job: gathers outcomes, holds the time limit, and sees how it dies."""

import json
import logging
import os
import select
import signal
import socket
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import psutil

from apitest.core import framework_messages, wording
from apitest.core.findings import Finding
from apitest.core.findings import FindingKind as Kind
from apitest.core.interruptions import DeviceDown, Postponed, Refused, StartFailed
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.devices import host
from apitest.devices.model import CPU
from apitest.executor.protocol import Job, forget_middle, read_output
from apitest.supervisor.process import TICK, ExecutorProcess

# Where the stacks of an executor that overran its start go.
stacks_log = logging.getLogger("apitest.stacks")

# An executor that stays stopped this long counts as killed from outside.
_FROZEN_SECONDS = 10.0
# Paddle's crash handler allocates, and so can hang on the very heap that the fault broke.
_DYING_SECONDS = 5.0
_SANITIZED_MIB = 64
# The least seconds for making the inputs and for judging. A hunt's cases are small, and its budget is short.
_OURS, _OURS_IN_A_HUNT = 600, 30
_OUTSIDE_SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class End(Enum):
    CRASH = auto()
    # It lives, but a device fault has made it useless, or the sanitizer has a finding.
    DEVICE_FAULT = auto()
    HANG = auto()
    OUT_OF_MEMORY = auto()
    OUTSIDE = auto()


@dataclass(frozen=True)
class Death:
    end: End
    finding: Finding
    stage: str
    output: str = ""
    seconds: float = 0.0
    # The step of a program that was running, as an outcome's details name it.
    step: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of_device(cls, report: str, *rest: Any) -> "Death":
        return cls(End.DEVICE_FAULT, Finding(Kind.DEVICE_FAULT, text=report), *rest)

    @property
    def role(self) -> Role:
        return Role.of(self.stage)

    @property
    def cause(self) -> str:
        return wording.headline(self.finding)


class Observer:
    """Is told how a job goes. Each method may raise, to end the job."""

    def on_ready(self, build: str, plugin_digest: str) -> None:
        pass

    def on_out_of_memory(self, memory_in_use: int) -> None:
        """Called while the executor still holds what it had."""

    def on_tick(self, memory_in_use: int) -> None:
        """Called several times a second."""


Finish = Callable[[Outcome], None]


class Watch:
    """Follows one job. Time is counted in ticks, so a pause of either process is charged to nobody."""

    def __init__(self, process: ExecutorProcess, job: Job, timeout: float, observer: Observer, finish: Finish) -> None:
        process.usable = False  # until it says that it is done
        self.process = process
        self.job = job
        self.timeout = timeout
        self.observer = observer
        self.finish = finish
        self.unsent = memoryview(json.dumps({"kind": "job", "job": vars(job)}).encode() + b"\n")
        self.ready = self.done = False
        self.fault: Death | None = None
        self.spent: defaultdict[str, float] = defaultdict(float)
        self.oom_kills = host.oom_kills()

    def follow(self) -> Death | None:
        """To the job's end, or to the executor's. A death is that of the first case without an outcome."""
        process = self.process
        ticked = time.monotonic()
        while True:
            self.feed()
            process.wait()
            alive = process.alive
            self.read()
            if self.done or self.fault:
                return self.fault
            if not alive:
                return self.died(*self.how_it_ended())
            if (elapsed := time.monotonic() - ticked) >= TICK:
                if overrun := self.charge(min(elapsed, 5 * TICK)):
                    return self.died(*overrun)
                self.observer.on_tick(process.memory_in_use())
                ticked = time.monotonic()

    def feed(self) -> None:
        """Sends what the socket takes of the job: an executor that is still starting reads nothing."""
        link = self.process.channel.link
        room = select.poll()
        room.register(link, select.POLLOUT)
        with suppress(OSError):
            while self.unsent and room.poll(TICK * 1000):
                self.unsent = self.unsent[link.send(self.unsent, socket.MSG_DONTWAIT) :]

    def read(self) -> None:
        for message in self.process.channel.receive(wait=False):
            kind = message["kind"]
            if kind == "outcome":
                verdict, *rest = message["outcome"]
                self.spent.clear()
                if verdict == Verdict.OOM:
                    self.observer.on_out_of_memory(self.process.memory_in_use())
                self.finish(Outcome(Verdict(verdict), *rest))
            elif kind == "ready":
                self.ready = True
                self.spent.clear()
                self.process.resting_memory = self.process.resting_memory or self.process.resident()
                self.observer.on_ready(message["build"], message["plugin_digest"])
            elif kind == "done":
                self.done = True
                self.process.usable = not message["spent"]
            elif kind == "device_fault":
                self.fault = Death.of_device(*message["death"])
            elif kind == "down":
                raise DeviceDown(message["message"])
            elif kind == "refused":
                raise Refused(message["message"])
            else:
                raise Postponed(message["message"])

    def charge(self, seconds: float) -> tuple[End, Finding] | None:
        """Books a tick to whoever has the executor, and says if that is one too many."""
        process = self.process
        if not process.launch.prefix:
            forget_middle(process.output)
        elif os.fstat(process.output).st_size > _SANITIZED_MIB << 20:
            raise Postponed(f"it printed over {_SANITIZED_MIB} MiB under the sanitizer, whose output is never cut")
        if process.status() == psutil.STATUS_STOPPED:
            account, limit = "frozen", _FROZEN_SECONDS
            overrun = End.OUTSIDE, Finding(Kind.STOPPED)
        elif not self.ready:
            account, limit = "start", process.start_seconds
            overrun = End.HANG, Finding(Kind.NOT_READY, text=f"{limit:g}")
        elif framework_messages.DYING.search(read_output(process.output)):
            account, limit = "dying", _DYING_SECONDS
            overrun = End.CRASH, Finding(Kind.HANG_IN_CRASH_HANDLER)
            # Asleep, it is waiting for a lock that it holds itself.
            seconds *= 10 if process.status() == psutil.STATUS_SLEEPING else 1
        else:
            account = process.board.role
            # The limit is the user's for the two sides. Our own steps must not fail a case that is merely large.
            theirs = account in (Role.SUBJECT, Role.REFERENCE) or self.job.sync_late
            limit = (
                self.timeout if theirs else max(self.timeout, _OURS_IN_A_HUNT if self.job.options["hunt"] else _OURS)
            )
            overrun = End.HANG, Finding(Kind.HANG, text=f"{limit:g}")
        self.spent[account] += seconds
        if self.job.uncapped and process.growth() > self.job.memory and process.launch.device == CPU:
            return End.OUT_OF_MEMORY, Finding(Kind.OVER_LEASE)
        # A framework that cannot start a thread, or get memory for one, may wait for it for ever.
        if self.ready and overrun[0] == End.HANG and self.spent[account] > limit and process.at_its_cap():
            return End.OUT_OF_MEMORY, Finding(Kind.OVER_LEASE)
        return overrun if self.spent[account] > limit else None

    def how_it_ended(self) -> tuple[End, Finding]:
        code = self.process.code
        if code is None:
            return End.OUTSIDE, Finding(Kind.LOST_FORK_SERVER)
        if code >= 0:
            return End.CRASH, Finding(Kind.EXIT, text=str(code))
        if code == -signal.SIGKILL and host.oom_kills() > self.oom_kills:
            return End.OUT_OF_MEMORY, Finding(Kind.KILLED_FOR_MEMORY)
        name = signal.Signals(-code).name if -code in tuple(signal.Signals) else f"signal {-code}"
        return End.OUTSIDE if -code in _OUTSIDE_SIGNALS else End.CRASH, Finding(Kind.SIGNAL, text=name)

    def died(self, end: End, finding: Finding) -> Death:
        process = self.process
        output = read_output(process.output)
        if not self.ready and end != End.OUTSIDE:
            cause, last = wording.headline(finding), output.strip().rpartition("\n")[2][:300]
            if end == End.HANG and stacks_log.isEnabledFor(logging.INFO):
                process.print_stacks()
                stacks_log.info("an executor %s:\n%s", cause, read_output(process.output) or "it printed nothing")
            raise StartFailed(f"the executor {cause} while starting{f': {last}' if last else ''}")
        if end == End.CRASH and framework_messages.DIED_OF_MEMORY.search(output):
            end = End.OUT_OF_MEMORY
        elif end == End.CRASH and (fault := framework_messages.fault_before_abort(output)):
            end, finding = End.DEVICE_FAULT, Finding(Kind.DEVICE_FAULT, text=fault)
        stage = process.board.stage if self.ready else Role.CONFIG
        return Death(end, finding, stage, output, sum(self.spent.values()), process.board.step)
