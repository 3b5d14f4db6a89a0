"""A supervisor's handle on one executor process: its start, its files, its memory and its end."""

import fcntl
import json
import os
import select
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from apitest.core.interruptions import SlotLost
from apitest.core.processes import kill_group
from apitest.devices.model import CPU
from apitest.executor.protocol import Board, Channel, Descriptors, Launch

TICK = 0.1
_REAP_SECONDS = 30.0
# What a few more threads would take.
_THREAD_BYTES = 32 << 20


class ExecutorProcess:
    def __init__(self, server: str, launch: Launch, start_seconds: float) -> None:
        self.launch = launch
        self.usable = True
        self.start_seconds = start_seconds
        self._pid: int | None = None
        self.code: int | None = None
        self.resting_memory: int | None = None
        ours, theirs = socket.socketpair()
        self.channel = Channel(ours)
        self._control = Channel(socket.socket(socket.AF_UNIX))
        self._bell = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        self.output = os.memfd_create("output")
        fcntl.fcntl(self.output, fcntl.F_SETFL, os.O_APPEND)
        self._events = select.poll()
        for source in (self._bell, self._control.link):
            self._events.register(source, select.POLLIN)
        with theirs, open(os.memfd_create("board"), "r+b") as board:  # noqa: PTH123
            board.truncate(Board.SIZE)
            self.board = Board(board.fileno())
            files = Descriptors(theirs.fileno(), self._bell, board.fileno(), self.output)
            try:
                self._control.link.connect(server)
                socket.send_fds(self._control.link, [json.dumps(vars(launch)).encode()], files)
            except OSError:
                self._control.closed = True

    @property
    def alive(self) -> bool:
        self._hear_server()
        return self.code is None and not self._control.closed

    def memory_in_use(self) -> int:
        """Of its device, above what it held when it was first ready."""
        return self.board.device_memory if self.launch.device != CPU else self.growth()

    def growth(self) -> int:
        """Of the host's memory, since it was first ready."""
        return 0 if self.resting_memory is None else max(0, self.resident() - self.resting_memory)

    def close(self) -> None:
        """Kills the whole group, and waits until it is reaped: only then is its memory free."""
        self.usable = False
        try:
            if self._pid is not None and self.code is None:
                kill_group(self._pid)
                self._await_reaping()
        finally:
            self.channel.link.close()
            self._control.link.close()
            self.board.close()
            os.close(self._bell)
            os.close(self.output)

    def _await_reaping(self) -> None:
        for _ in range(int(_REAP_SECONDS / TICK)):
            if not self.alive or self.status() in (psutil.STATUS_ZOMBIE, None):
                return
            self.wait()
        raise SlotLost(f"its executor (pid {self._pid}) cannot be killed; the device's driver may be stuck")

    def wait(self) -> None:
        self._events.poll(TICK * 1000)
        with suppress(BlockingIOError):
            os.eventfd_read(self._bell)

    def _hear_server(self) -> None:
        for message in self._control.receive(wait=False):
            self._pid = message.get("pid", self._pid)
            self.code = message.get("code", self.code)

    def _ask(self, question: Callable[[psutil.Process], Any]) -> Any:
        with suppress(psutil.Error):
            return question(psutil.Process(self._pid)) if self._pid else None
        return None

    def resident(self) -> int:
        # Shared pages are the frameworks' code, which a fresh fork maps in bit by bit.
        return self._ask(lambda process: (memory := process.memory_info()).rss - memory.shared) or 0

    def at_its_cap(self) -> bool:
        def full(process: psutil.Process) -> bool:
            return 0 <= process.rlimit(psutil.RLIMIT_DATA)[0] < process.memory_info().data + _THREAD_BYTES

        return bool(self._ask(full))

    def print_stacks(self) -> None:
        """Has it write every thread's Python stack to its output, which takes a moment."""
        self._ask(lambda process: process.send_signal(signal.SIGUSR1))
        time.sleep(5 * TICK)

    def status(self) -> str | None:
        return self._ask(psutil.Process.status)
