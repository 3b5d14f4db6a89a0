"""Runs one script to its end, within its limits, and leaves no process behind."""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any

import psutil

from apitest.core.interruptions import Interrupted, Postponed, SlotLost
from apitest.core.units import MIB
from apitest.core.verdicts import Verdict
from apitest.workloads import sandbox
from apitest.workloads.conversation import Conversation, Ended, copy_output
from apitest.workloads.journal import Journal
from apitest.workloads.keeper import kill_all
from apitest.workloads.scratch import Scratch
from apitest.workloads.shards import Shards
from apitest.workloads.spec import Spec

REAP_SECONDS = 30.0
_POLL = 0.05
# Listing descendants reads all of /proc, so it is done less often than measuring them.
_POLLS_A_CENSUS = 5


@dataclass(frozen=True)
class Place:
    """Where a round runs, and what it may use there."""

    home: Path
    output: str
    python: str
    gpu: str | None
    memory: int
    links: dict[str, str]


@dataclass
class Ending:
    status: int | None  # None if the keeper itself was killed.
    said: Ended | None
    limit: Verdict | None  # `oom` or `timeout`, if it passed that limit.
    last_shard: int | None
    figures: dict[str, float]


@dataclass
class Execution:
    spec: Spec
    place: Place
    scratch: Scratch
    journal: Journal
    shards: Shards
    cancel: Event

    @property
    def host_memory(self) -> int:
        return self.spec.host_memory if self.place.gpu else self.place.memory

    def run(self, script: str, job: dict[str, Any]) -> Ending:
        """`script` is a path within the scratch folder; `job` holds the fields of its `Job`."""
        stop = Event()
        talk = Conversation(self.journal, self.shards, stop)
        ours, theirs = socket.socketpair()
        # Closing the writer is the request to stop: unlike a signal, no framework takes it over.
        reader, writer = socket.socketpair()
        with ours, writer, ThreadPoolExecutor(1, "conversation") as pool:
            with theirs, reader:
                keeper = self._start(script, job, theirs.fileno(), reader.fileno())
            output = Thread(target=copy_output, args=(keeper.stderr, self.journal), daemon=True)
            output.start()
            served = pool.submit(talk.serve, ours)
            watch = _Watch(self, keeper, talk, served)
            try:
                limit = watch.until_ended()
                if limit is not Verdict.OOM and watch.running():
                    self.journal.stage = "stopping"
                    stop.set()
                    writer.close()
                    watch.wait(self.spec.grace)
            finally:
                stop.set()
                try:
                    status = watch.reap()
                finally:
                    ours.shutdown(socket.SHUT_RDWR)
                    self.journal.taken = 0
            output.join()
        with keeper:
            if self.cancel.is_set():
                raise Interrupted
        served.result()
        if not talk.started and limit is None and status is not None:
            raise Postponed(f"the script could not be started: {self.journal.output()[-500:]}")
        figures = {"script_seconds": watch.seconds, "waited_seconds": talk.waited, "peak_memory": watch.peak}
        return Ending(status, talk.ended, limit, talk.last_shard, figures)

    def _start(self, script: str, job: dict[str, Any], channel: int, stop: int) -> subprocess.Popen[bytes]:
        root, place = self.scratch.path, self.place
        for name in ("work/tmp", "shm", "lib"):
            (root / name).mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            (root / "lib/apitest").symlink_to(sandbox.PACKAGE)
        seen = sandbox.INSIDE if self.spec.sandbox else root
        order = {"script": script, "channel": channel, "stop": stop, "job": job}
        (root / "job.json").write_text(json.dumps(order))
        environment = sandbox.environment(place.python, seen / "work", place.gpu)
        if place.gpu:
            environment["FLAGS_gpu_memory_limit_mb"] = str(place.memory // MIB)
        private = [place.home, Path(place.output)]
        confined = sandbox.command(root, place.python, bool(place.gpu), private) if self.spec.sandbox else []
        # The keeper gets the script's environment too: bwrap's own can be read from inside.
        return subprocess.Popen(
            [
                *(sys.executable, "-m", "apitest.workloads.keeper", str(root), json.dumps([channel, stop])),
                *(*confined, place.python, "-m", "apitest.workloads.script", str(seen)),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=root / "lib",
            env=environment,
            pass_fds=(channel, stop, self.scratch.lock),
            start_new_session=True,
        )


class _Watch:
    def __init__(
        self, execution: Execution, keeper: subprocess.Popen[bytes], talk: Conversation, served: Future[None]
    ) -> None:
        self.execution = execution
        self.keeper = keeper
        self.talk = talk
        self.served = served
        self.began = time.monotonic()
        self.seconds = 0.0
        self.peak = 0
        self.polls = 0
        self.processes: list[psutil.Process] = []

    def running(self) -> bool:
        return self.keeper.poll() is None and not (self.served.done() and self.served.exception())

    def until_ended(self) -> Verdict | None:
        while self.running() and not self.execution.cancel.is_set():
            if not self._fits():
                return Verdict.OOM
            self.seconds = time.monotonic() - self.began
            if self.seconds - self.talk.waited > self.execution.spec.timeout:
                return Verdict.TIMEOUT
            time.sleep(_POLL)
        return None

    def wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self.running() and self._fits() and time.monotonic() < deadline:
            time.sleep(_POLL)

    def reap(self) -> int | None:
        """Has everything killed, and gives the script's exit status; or raises `SlotLost`."""
        assert self.keeper.stdin and self.keeper.stdout
        with contextlib.suppress(BrokenPipeError):
            os.write(self.keeper.stdin.fileno(), b"k")
        try:
            self.keeper.wait(REAP_SECONDS)
        except subprocess.TimeoutExpired:
            raise SlotLost(f"a workload's processes do not end; their parent is {self.keeper.pid}") from None
        if told := re.search(rb"^-?\d+\n\Z", self.keeper.stdout.read(), re.MULTILINE):
            return int(told[0])
        if self.keeper.returncode > 0 and not (self.talk.started or self.processes):
            return self.keeper.returncode  # It failed before it started anything.
        kill_all(self.processes)
        # A sandbox ends with its first process. Without one, an orphan could be anywhere by now.
        if not self.execution.spec.sandbox or not _all_end(self.processes):
            raise SlotLost("a workload's keeper was killed, so its processes may live on")
        return None

    def _fits(self) -> bool:
        if self.polls % _POLLS_A_CENSUS == 0 or not self.talk.started:
            with contextlib.suppress(psutil.Error):
                self.processes = psutil.Process(self.keeper.pid).children(recursive=True) or self.processes
        self.polls += 1
        used = _private_bytes(self.processes, "status", "RssAnon|RssShmem|VmSwap")
        if used > self.execution.host_memory:
            # Forked workers share pages, which only this slower reading counts once.
            used = _private_bytes(self.processes, "smaps_rollup", "Pss_Anon|Pss_Shmem|SwapPss") or used
        self.peak = max(self.peak, used)
        if not self.execution.place.gpu:
            self.execution.journal.taken = used
        return used <= self.execution.host_memory


def _private_bytes(processes: list[psutil.Process], file: str, fields: str) -> int:
    """Leaves out libraries and mapped files, whose pages the kernel can take back."""
    total = 0
    for process in processes:
        with contextlib.suppress(OSError):
            text = Path(f"/proc/{process.pid}/{file}").read_text(errors="replace")
            total += 1024 * sum(map(int, re.findall(rf"^(?:{fields}):\s+(\d+)", text, re.MULTILINE)))
    return total


def _all_end(processes: list[psutil.Process]) -> bool:
    deadline = time.monotonic() + REAP_SECONDS
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    return False
                time.sleep(_POLL)
    return True
