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
from apitest.workloads import limits, sandbox
from apitest.workloads.conversation import Conversation, Ended, copy_output
from apitest.workloads.journal import Journal
from apitest.workloads.keeper import kill_all
from apitest.workloads.scratch import Scratch
from apitest.workloads.shards import Shards
from apitest.workloads.spec import Spec

REAP_SECONDS = 30.0
_POLL = 0.05


@dataclass(frozen=True)
class Place:
    """Where a round runs, and what it may use there."""

    host: str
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
    limit: limits.Limit | None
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
        ours, theirs = socket.socketpair()
        # Shutting the writer is the request to stop: unlike a signal, no framework takes it over.
        reader, writer = socket.socketpair()
        writer.setblocking(False)
        with ours, writer, ThreadPoolExecutor(1, "conversation") as pool:
            with theirs, reader:
                keeper = self._start(script, job, theirs.fileno(), reader.fileno())
            output = Thread(target=copy_output, args=(keeper.stderr, self.journal), daemon=True)
            output.start()
            meter = limits.Meter(self.spec, self.host_memory, self.scratch.path / "work", keeper.pid, writer)
            talk = Conversation(self.journal, self.shards, stop, meter.last_look)
            served = pool.submit(talk.serve, ours)
            watch = _Watch(self, keeper, talk, served, meter)
            try:
                timed_out = watch.until_ended()
                if not meter.exceeded and watch.running():
                    self.journal.stage = "stopping"
                    stop.set()
                    writer.shutdown(socket.SHUT_WR)
                    watch.wait(self.spec.grace)
            finally:
                stop.set()
                try:
                    status = watch.reap()
                finally:
                    ours.shutdown(socket.SHUT_RDWR)
                    self.journal.taken = 0
                    meter.close()
            output.join()
        with keeper:
            if self.cancel.is_set():
                raise Interrupted
        served.result()
        limit = "timeout" if timed_out else meter.exceeded
        if not talk.started and limit is None and status is not None:
            raise Postponed(f"the script could not be started: {self.journal.output()[-500:]}")
        figures = {"script_seconds": watch.seconds, "waited_seconds": talk.waited, **meter.peaks}
        return Ending(status, talk.ended, limit, talk.last_shard, figures)

    def _start(self, script: str, job: dict[str, Any], channel: int, stop: int) -> subprocess.Popen[bytes]:
        root, place = self.scratch.path, self.place
        for name in ("work/tmp", "lib"):
            (root / name).mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            (root / "lib/apitest").symlink_to(sandbox.PACKAGE)
        seen = sandbox.INSIDE if self.spec.sandbox else root
        order = {"script": script, "channel": channel, "stop": stop, "job": job}
        order["backstops"] = limits.backstops(self.spec, self.host_memory)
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


@dataclass
class _Watch:
    execution: Execution
    keeper: subprocess.Popen[bytes]
    talk: Conversation
    served: Future[None]
    meter: limits.Meter
    seconds: float = 0.0

    def running(self) -> bool:
        return self.keeper.poll() is None and not (self.served.done() and self.served.exception())

    def until_ended(self) -> bool:
        """Whether it ran out of time."""
        began = time.monotonic()
        while self.running() and not self.execution.cancel.is_set() and self._fits():
            self.seconds = time.monotonic() - began
            if self.seconds - self.talk.waited > self.execution.spec.timeout:
                return True
            time.sleep(_POLL)
        return False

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
        if self.keeper.returncode > 0 and not (self.talk.started or self.meter.processes):
            return self.keeper.returncode  # It failed before it started anything.
        kill_all(self.meter.processes)
        # A sandbox ends with its first process. Without one, an orphan could be anywhere by now.
        if not self.execution.spec.sandbox or not _all_end(self.meter.processes):
            raise SlotLost("a workload's keeper was killed, so its processes may live on")
        return None

    def _fits(self) -> bool:
        fits = self.meter.fits(survey=not self.talk.started)
        if not self.execution.place.gpu:
            self.execution.journal.taken = self.meter.memory
        return fits


def _all_end(processes: list[psutil.Process]) -> bool:
    deadline = time.monotonic() + REAP_SECONDS
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    return False
                time.sleep(_POLL)
    return True
