"""The process that runs cases. It may die at any moment, so it shows where it is before each step."""

import ctypes
import faulthandler
import hashlib
import json
import os
import resource
import signal
import socket
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from apitest.cases.grammar import parse
from apitest.core import framework_messages
from apitest.core.errors import UsageError
from apitest.core.findings import Finding, FindingKind
from apitest.core.interruptions import DeviceDown, Postponed
from apitest.core.options import Options
from apitest.core.processes import die_with_parent, libc, trace_crashes
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.executor import memory_caps
from apitest.executor.checker import Checker, preload
from apitest.executor.protocol import (
    MAX_MESSAGE,
    OUTPUT_PART,
    Board,
    Channel,
    Descriptors,
    Job,
    Launch,
    output_since,
    read_output,
)

# Waking the supervisor costs about as much as a small case, so it is woken only before the socket can fill.
_MESSAGES_PER_BELL = 128
# Paddle leaks objects with each graph that it traces, and they slow every later collection.
_MOST_GRAPHS = 200
_UNBUFFERED = 2
# Under a sanitizer, an executor stops before its output is so long that the supervisor would end it.
_SANITIZER_OUTPUT = 1 << 19


def main(launch: str, descriptors: str, build: str) -> None:
    """The way in for an executor that is an interpreter of its own, perhaps under a sanitizer."""
    die_with_parent(os.getppid())
    serve(Launch(**json.loads(launch)), Descriptors(*json.loads(descriptors)), build)


def serve(launch: Launch, files: Descriptors, build: str) -> NoReturn:
    faulthandler.register(signal.SIGUSR1)  # a start that overruns is asked for its stacks
    executor = _Executor(launch, files, build)
    # A spare has its imports behind it when its first job comes. A fault is met again then, and reported.
    with suppress(UsageError):
        preload(set(launch.frameworks))
    while messages := executor.channel.receive(wait=True):
        for message in messages:
            executor.do(Job(**message["job"]))
    os._exit(0)


def _prepare_to_die() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # When the host runs out of memory, the kernel should take an executor, not the database.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    # Paddle's handler would make a SIGTERM from outside look like a crash.
    for signum in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signum, signal.SIG_DFL)
    trace_crashes()
    # Buffered C output would be booked to a later case, or lost in a crash.
    libc.setvbuf(ctypes.c_void_p.in_dll(libc, "stdout"), None, _UNBUFFERED, 0)


def _plugin_digest(plugins: list[str]) -> str:
    files = (getattr(sys.modules.get(name), "__file__", None) for name in plugins)
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files if file)).hexdigest()[:16]


class _Executor:
    def __init__(self, launch: Launch, files: Descriptors, build: str) -> None:
        self.launch = launch
        self.files = files
        self.build = build
        self.channel = Channel(socket.socket(fileno=files.channel))
        self.board = Board(files.board)
        self.configured: dict[str, Any] | None = None
        self.cap: memory_caps.Cap
        self.checker: Checker
        self.measuring = False
        # Under a sanitizer: how much of the output has been read, what of it is this case's, and the first finding.
        self.read_to = 0
        self.printed = ""
        self.found: tuple[str, str] | None = None

    def tell(self, kind: str, **content: Any) -> None:
        self.channel.send(kind, **content)
        os.eventfd_write(self.files.bell, 1)

    def open(self, job: Job) -> None:
        preload(set(self.launch.frameworks))
        _prepare_to_die()
        self.cap = memory_caps.for_launch(self.launch, self.board.show_device_memory)
        try:
            self.cap.open(job)
        except RuntimeError as error:
            if self.launch.prefix or not framework_messages.device_is_at_fault(error):
                self.refuse_if_found()
                raise
            raise DeviceDown(f"it is unavailable: {str(error).splitlines()[0]}") from None

    def configure(self, job: Job) -> None:
        if self.configured is None:
            self.open(job)
        self.checker = Checker(Options(**job.options), self.launch.device, self.announce)
        self.checker.sides.show_step = self.board.show_step
        self.configured = job.options
        self.refuse_if_found()
        self.take_output()

    def refuse_if_found(self) -> None:
        self.listen()
        if self.found:
            raise UsageError(f"the sanitizer reports a fault before any case has run: {self.found[0]}")

    def announce(self, stage: str) -> None:
        self.listen()
        if self.measuring:
            self.cap.begin_stage(stage)
        self.board.announce(stage)

    def listen(self) -> None:
        """Books what the sanitizer has printed to the stage that is ending."""
        if self.launch.prefix:
            fresh, self.read_to = output_since(self.files.output, self.read_to)
            self.printed += fresh
            if fresh and not self.found and (finding := framework_messages.sanitizer_report(self.printed)):
                self.found = finding, self.board.stage

    def take_output(self) -> str:
        if self.launch.prefix:
            # The file is not emptied, since the sanitizer may write to it at any moment.
            self.listen()
            output, self.printed = self.printed, ""
            return output[: 2 * OUTPUT_PART]
        if output := read_output(self.files.output):
            os.ftruncate(self.files.output, 0)
        return output

    def do(self, job: Job) -> None:
        try:
            if job.options != self.configured:
                self.configure(job)
            self.checker.sides.sync_late, self.checker.sides.has_whole_device = job.sync_late, job.whole_device
            self.cap.apply(job)
        except (UsageError, DeviceDown) as error:
            self.tell("down" if isinstance(error, DeviceDown) else "refused", message=str(error))
            return
        self.tell("ready", build=self.build, plugin_digest=_plugin_digest(self.launch.plugins))
        began = time.perf_counter()
        for index, (case_id, line) in enumerate(job.cases):
            self.board.begin(index)
            if not self.judge(case_id, line, job, ring=(index + 1) % _MESSAGES_PER_BELL == 0):
                self.tell("done", spent=True)
                return
            if time.perf_counter() - began > job.seconds or self.read_to > _SANITIZER_OUTPUT:
                break
        self.cap.lift()
        self.tell("done", spent=False)

    def perform(self, case_id: str, line: str, job: Job) -> Outcome:
        if job.action:
            from apitest.executor.actions import PERFORMERS

            return PERFORMERS[job.action](self.checker, **job.arguments)
        return self.checker.run(parse(line), case_id, Role(job.only) if job.only else None)

    def judge(self, case_id: str, line: str, job: Job, ring: bool) -> bool:
        """Runs one case and reports it. False if this process should run no other."""
        self.measuring = job.measure
        if job.measure:
            self.cap.start_measuring()
        began = time.perf_counter()
        try:
            outcome = self.perform(case_id, line, job)
        except DeviceDown as error:
            self.tell("down", message=str(error))
            return False
        except Exception as error:
            ours = f"a fault in apitest itself: {traceback.format_exc()[-MAX_MESSAGE:]}"
            self.tell("fault", message=str(error) if isinstance(error, Postponed) else ours)
            return False
        seconds, output = time.perf_counter() - began, self.take_output()
        if self.found or outcome.details.pop("poisoned", False):
            cause, stage = self.found or (outcome.message, outcome.stage)
            self.tell("device_fault", death=[cause[:MAX_MESSAGE], stage, output, seconds])
            return False
        if self.cap.exceeded():
            role = job.only or Role.JUDGE.value
            outcome = Outcome.of(Verdict.OOM, Finding(FindingKind.OVER_LEASE, side=role), role)
        # A failed allocation can leave a framework half way through anything.
        spent = outcome.details.pop("spent", False) or outcome.verdict == Verdict.OOM
        spent |= self.checker.sides.subject.graphs_traced > _MOST_GRAPHS
        if job.measure and (peaks := self.cap.peaks()).get("peak"):
            outcome.details["memory"] = peaks
        if outcome.verdict == Verdict.OOM:
            self.cap.report()
        report = [outcome.verdict, outcome.stage, outcome.message[:MAX_MESSAGE], outcome.details]
        (self.tell if ring or output or outcome.message else self.channel.send)(
            "outcome", outcome=[*report, seconds, output]
        )
        return not spent
