"""Holds a running script to its memory, disk, processes and threads, by measuring them several times a second."""

import contextlib
import os
import socket
import subprocess
import time
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Literal

import psutil

from apitest.core.units import MIB
from apitest.workloads.memory_use import Holdings, total
from apitest.workloads.spec import Spec

# The setting of the spec that a script went past. On the CPU, the host's memory is `memory`.
Limit = Literal["memory", "host_memory", "disk", "processes", "threads", "timeout"]

# Listing descendants reads all of /proc, so it is done less often than measuring them.
_SURVEY_SECONDS = 0.25
# A folder of very many files is walked for at most this share of the time.
_WALKING_SHARE = 0.1
# What even an empty file counts as, so that the limit also bounds their number.
_LEAST_FILE = 4096
_BWRAPS_OWN = 2


def backstops(spec: Spec, host_memory: int) -> dict[str, int]:
    """Resource limits that bound what can happen between two measurements. Each lies beyond the limit that it backs."""
    # The kernel may count all of the user's threads, in the sandbox or not.
    running = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
    return {
        "RLIMIT_FSIZE": max(spec.disk, host_memory) + MIB,
        "RLIMIT_NPROC": running + 2 * max(spec.threads, spec.processes, 4096),
    }


def folder_size(folder: Path) -> int:
    """A script may have nested it deeper than Python can walk, or locked a part."""
    command = ["find", str(folder), "-xdev", "-ignore_readdir_race", "-printf", "%i %b\n"]
    found = subprocess.run(command, capture_output=True, check=False)
    if found.returncode:
        subprocess.run(["chmod", "-R", "u+rX", "--", folder], stderr=subprocess.DEVNULL, check=False)
        found = subprocess.run(command, capture_output=True, check=False)
    blocks = dict(row.split() for row in found.stdout.splitlines())
    return sum(max(512 * int(count), _LEAST_FILE) for count in blocks.values())


class Meter:
    """`gift` is the socket on which the script's process hands over its list of shared memory segments."""

    def __init__(self, spec: Spec, host_memory: int, folder: Path, keeper: int, gift: socket.socket) -> None:
        self.spec = spec
        self.host_memory = host_memory
        self.folder = folder
        self.keeper = keeper
        self.gift = gift
        self.exceeded: Limit | None = None
        self.processes: list[psutil.Process] = []
        self.memory = 0
        self.peaks = {"peak_memory": 0, "peak_disk": 0, "peak_processes": 0}
        self._holdings = Holdings(folder, spec.sandbox)
        self._in_folder = 0
        self._surveyed = 0.0
        self._lock = Lock()
        self._closed = Event()
        # A long walk must not delay the next look at memory.
        self._walker = Thread(target=self._keep_walking, daemon=True)
        self._walker.start()

    def fits(self, survey: bool = False) -> bool:
        with self._lock:
            if survey or time.monotonic() - self._surveyed > _SURVEY_SECONDS:
                self._survey()
            if not self.exceeded:
                self.memory, unnamed = self._holdings.measure(self.host_memory)
                self._hold("memory", self.memory, self.host_memory)
                self._hold("disk", self._in_folder + unnamed, self.spec.disk)
            return not self.exceeded

    def last_look(self) -> None:
        """While the script's process waits to exit, so that a short script is measured at least once."""
        self._in_folder = folder_size(self.folder)
        self.fits(survey=True)

    def close(self) -> None:
        """Call it once no process is left."""
        self._closed.set()
        self._walker.join()
        with self._lock:
            self._hold("disk", folder_size(self.folder), self.spec.disk)
            if self._holdings.segment_list is not None:
                os.close(self._holdings.segment_list)  # It keeps the sandbox's segments alive.
                self._holdings.segment_list = None

    def _hold(self, name: Limit, used: int, limit: int) -> None:
        if (peak := f"peak_{name}") in self.peaks:
            self.peaks[peak] = max(self.peaks[peak], used)
        if used > limit:
            self.exceeded = self.exceeded or name

    def _survey(self) -> None:
        with contextlib.suppress(psutil.Error):
            self.processes = psutil.Process(self.keeper).children(recursive=True) or self.processes
        pids = [process.pid for process in self.processes]
        helpers = _BWRAPS_OWN * self.spec.sandbox
        self._hold("processes", len(pids) - helpers, self.spec.processes)
        self._hold("threads", total(pids, "status", "Threads") - helpers, self.spec.threads)
        if not self.exceeded:
            self._holdings.survey(pids)
        if self._holdings.segment_list is None and not self._closed.is_set():
            with contextlib.suppress(OSError, ValueError):
                (self._holdings.segment_list,) = socket.recv_fds(self.gift, 1, 1)[1]
        self._surveyed = time.monotonic()

    def _keep_walking(self) -> None:
        pause = _SURVEY_SECONDS
        while not self._closed.wait(pause):
            began = time.monotonic()
            self._in_folder = folder_size(self.folder)
            pause = max(_SURVEY_SECONDS, (time.monotonic() - began) / _WALKING_SHARE)
