"""Holds an executor to its lease, so that a case that outgrows its estimate harms no neighbour, and measures it."""

import os
import re
import resource
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from apitest.core.options import Check
from apitest.core.processes import libc
from apitest.core.verdicts import Role
from apitest.devices.model import CPU
from apitest.executor.protocol import Job, Launch

_REPORT_SECONDS = 0.2
# Paddle's cap is rounded down to this, so that one executor serves leases of nearly the same size.
_PADDLE_STEP_MIB = 256


def paddle_cap_mib(lease: int) -> int:
    return max(1, (lease >> 20) // _PADDLE_STEP_MIB) * _PADDLE_STEP_MIB


class Cap:
    """For a card whose memory no framework here can limit or count."""

    def open(self, job: Job) -> None:
        """Called once, before anything is allocated."""

    def apply(self, job: Job) -> None:
        """Allows the job's memory more than the idle executor holds."""

    def lift(self) -> None:
        """Gives back what the batch left cached, since its lease is about to end."""

    def report(self) -> None:
        """Shows the supervisor what is in use, where it cannot see for itself."""

    def exceeded(self) -> bool:
        """Whether an uncapped job has asked for more than the cap would have allowed."""
        return False

    def start_measuring(self) -> None:
        pass

    def begin_stage(self, stage: str) -> None:
        """Called only while it is measuring."""

    def peaks(self) -> dict[str, int]:
        """The most in use since `start_measuring`: the `peak`, and perhaps that of the `subject`'s stages."""
        return {}


class HostCap(Cap):
    def apply(self, job: Job) -> None:
        self._most_mapped = _status("VmSize") + job.memory if job.uncapped else None
        self._limit(None) if job.uncapped else self._allow(job.memory)

    def exceeded(self) -> bool:
        return self._most_mapped is not None and _status("VmPeak") > self._most_mapped

    def _allow(self, size: int) -> None:
        data_pages = int(Path("/proc/self/statm").read_text().split()[5])
        self._limit(data_pages * resource.getpagesize() + size)

    def lift(self) -> None:
        self._limit(None)
        libc.malloc_trim(0)

    def _limit(self, size: int | None) -> None:
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        soft = hard if size is None or 0 <= hard < size else size
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))

    def start_measuring(self) -> None:
        self._resting: int | None = None
        libc.malloc_trim(0)
        # Some sandboxes cannot reset the high-water mark.
        with suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")
            self._resting = _status("VmHWM")

    def peaks(self) -> dict[str, int]:
        peak = self._resting and _status("VmHWM") - self._resting
        return {"peak": peak} if peak else {}


def _status(name: str) -> int:
    found = re.search(rf"{name}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(found[1]) << 10 if found else 0


class CudaCap(Cap):
    """Paddle's cap is fixed when the process starts. So in a large case, Torch gives way to it at each stage."""

    def __init__(self, launch: Launch, show: Callable[[int], None]) -> None:
        self._cuda: Any = sys.modules["torch"].cuda
        paddle: Any = sys.modules["paddle"] if "paddle" in launch.frameworks else None
        self._paddle = paddle if paddle and paddle.is_compiled_with_cuda() else None
        self._cards = range(launch.cards)
        self._show = show
        self._lease = 0
        self._in_subject = False
        self._peaks: dict[str, int] = {}

    def open(self, job: Job) -> None:
        self._set_flag("FLAGS_gpu_memory_limit_mb", paddle_cap_mib(job.memory))
        for card in self._cards:
            self._cuda.synchronize(card)  # starts the context, so that a card that is out of order fails here
        # A thread costs small cases nothing, and goes on reporting while a long kernel runs.
        threading.Thread(target=self._keep_reporting, daemon=True).start()

    def _set_flag(self, name: str, value: object) -> None:
        if self._paddle and name not in os.environ:
            self._paddle.set_flags({name: value})

    def _keep_reporting(self) -> None:
        while True:
            time.sleep(_REPORT_SECONDS)
            self.report()

    def report(self) -> None:
        paddle = self._paddle.device.cuda.memory_reserved(0) if self._paddle else 0
        self._show(self._cuda.memory_reserved(0) + paddle)

    def apply(self, job: Job) -> None:
        if self._paddle:
            # Without its cache, Paddle holds nothing while Torch has its turn. But Torch is timed with a cache,
            # and only a cache can hand out memory that the stability check has dirtied.
            cached = job.options["check"] in (Check.PERFORMANCE, Check.STABILITY)
            self._set_flag("FLAGS_use_system_allocator", not cached)
        self._lease = job.memory
        for card in self._cards:
            self._allow_torch(job.memory, card)

    def _allow_torch(self, size: int, card: int) -> None:
        total = self._cuda.get_device_properties(card).total_memory
        self._cuda.set_per_process_memory_fraction(min(1.0, max(0, size) / total), card)

    def lift(self) -> None:
        self._cuda.empty_cache()
        if self._paddle:
            self._paddle.device.cuda.empty_cache()
        libc.malloc_trim(0)
        self.report()

    def start_measuring(self) -> None:
        self._take_peak()
        self._peaks, self._in_subject = {"peak": 0, "subject": 0}, False

    def begin_stage(self, stage: str) -> None:
        in_subject = Role.of(stage) is Role.SUBJECT
        if self._paddle or in_subject != self._in_subject:
            self.peaks()
        self._in_subject = in_subject
        if self._paddle:
            # Neither can use what the other has cached.
            self._cuda.empty_cache() if in_subject else self._paddle.device.cuda.empty_cache()
            self._allow_torch(self._lease - self._paddle.device.cuda.memory_reserved(0), 0)

    def peaks(self) -> dict[str, int]:
        peak = self._take_peak()
        for name in ("peak", "subject")[: 1 + self._in_subject]:
            self._peaks[name] = max(self._peaks[name], peak)
        return self._peaks

    def _take_peak(self) -> int:
        """That since it was last taken."""
        peak = max(map(self._cuda.max_memory_allocated, self._cards))
        for card in self._cards:
            self._cuda.reset_peak_memory_stats(card)
        if self._paddle:
            peak += self._paddle.device.cuda.max_memory_reserved(0)
            self._paddle.device.cuda.reset_max_memory_reserved(0)
        return peak


def for_launch(launch: Launch, show: Callable[[int], None]) -> Cap:
    """Call it once the frameworks are imported."""
    if launch.device == CPU:
        return HostCap()
    uses_cuda = sys.modules["torch"].version.cuda and os.environ["CUDA_VISIBLE_DEVICES"]
    return CudaCap(launch, show) if uses_cuda else Cap()
