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
from typing import TYPE_CHECKING, Any, NoReturn

from apitest.cases.grammar import parse
from apitest.errors import UsageError
from apitest.isolation import caps
from apitest.isolation.lifetime import die_with_parent, libc
from apitest.isolation.protocol import MAX_MESSAGE, Board, Channel, Descriptors, Job, Launch, read_output
from apitest.options import Options
from apitest.verdicts import Role, Verdict

if TYPE_CHECKING:
    from apitest.checks.checker import Checker

# Waking the supervisor costs about as much as a small case, so it is woken only before the socket can fill.
_MESSAGES_PER_BELL = 128
_UNBUFFERED = 2


def preload(frameworks: set[str]) -> None:
    from apitest.checks import checker

    checker.preload(frameworks)


def main(launch: str, descriptors: str, build: str) -> None:
    """The way in for an executor that is an interpreter of its own, perhaps under a sanitizer."""
    die_with_parent(os.getppid())
    serve(Launch(**json.loads(launch)), Descriptors(*json.loads(descriptors)), build)


def serve(launch: Launch, files: Descriptors, build: str) -> NoReturn:
    executor = _Executor(launch, files, build)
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
    faulthandler.enable(all_threads=False)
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
        self.cap = caps.for_device(launch.device)
        self.options: dict[str, Any] | None = None
        self.checker: Checker

    def tell(self, kind: str, **content: Any) -> None:
        self.channel.send(kind, **content)
        os.eventfd_write(self.files.bell, 1)

    def configure(self, options: dict[str, Any]) -> None:
        from apitest.checks.checker import Checker

        if self.options is None:
            preload(set(self.launch.frameworks))
            _prepare_to_die()
        self.checker = Checker(Options(**options), self.launch.device, self.board.announce)
        self.options = options
        self.take_output()

    def take_output(self) -> str:
        if output := read_output(self.files.output):
            os.ftruncate(self.files.output, 0)
        return output

    def do(self, job: Job) -> None:
        if job.options != self.options:
            try:
                self.configure(job.options)
            except UsageError as error:
                self.tell("refused", message=str(error))
                return
        self.cap.apply(job.memory)
        self.tell("ready", build=self.build, plugin_digest=_plugin_digest(self.launch.plugins))
        only = Role(job.only) if job.only else None
        began = time.perf_counter()
        for index, (case_id, line) in enumerate(job.cases):
            self.board.begin(index)
            if not self.judge(case_id, line, only, ring=(index + 1) % _MESSAGES_PER_BELL == 0):
                self.tell("done", spent=True)
                return
            if time.perf_counter() - began > job.seconds:
                break
        self.cap.lift()
        self.tell("done", spent=False)

    def judge(self, case_id: str, line: str, only: Role | None, ring: bool) -> bool:
        """Runs one case and reports it. False if this process should run no other."""
        began = time.perf_counter()
        try:
            outcome = self.checker.run(parse(line), case_id, only)
        except Exception:
            self.tell("fault", message=traceback.format_exc()[-MAX_MESSAGE:])
            return False
        poisoned = outcome.details.pop("poisoned", False)
        output = self.take_output()
        report = [outcome.verdict, outcome.stage, outcome.message[:MAX_MESSAGE], outcome.details]
        (self.tell if ring or output or outcome.message else self.channel.send)(
            "outcome", outcome=[*report, time.perf_counter() - began, output]
        )
        # A failed allocation can leave a framework half way through anything.
        return not poisoned and outcome.verdict != Verdict.OOM
