"""What passes between a supervisor and its executor: messages, the board and the captured output."""

import ctypes
import json
import mmap
import os
import socket
import struct
from dataclasses import dataclass, field
from enum import auto
from typing import Any, NamedTuple

from apitest.core.enums import StrEnum
from apitest.core.processes import libc
from apitest.core.verdicts import Role

# Of a case's output, this much is kept from its start, and as much from its end.
OUTPUT_PART = 8192
# FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE
_PUNCH_HOLE = 3
MAX_MESSAGE = 4000


class Action(StrEnum):
    CANARY = auto()
    SELF_TEST = auto()
    DRAFT_SCRIPT = auto()
    RUN_SCRIPT = auto()
    DUMP = auto()
    LIST_APIS = auto()
    PARAMETERS = auto()
    RUN_SHAPES = auto()
    INFER_SHAPES = auto()
    OBSERVE = auto()


@dataclass(frozen=True)
class Launch:
    """How an executor is started. One executor serves any run that has the same."""

    device: str
    env: dict[str, str] = field(default_factory=dict)
    # The command to start it under, such as a sanitizer.
    prefix: list[str] = field(default_factory=list)
    plugins: list[str] = field(default_factory=list)
    frameworks: list[str] = field(default_factory=list)
    # How many GPUs it sees.
    cards: int = 0


@dataclass(frozen=True)
class Job:
    """Cases to run, as [id, line]. No new one is begun after `seconds`."""

    options: dict[str, Any]
    cases: list[list[str]]
    memory: int
    seconds: float
    only: str | None = None
    # Whether each case's peak memory is wanted.
    measure: bool = False
    # Whether `memory` is all that the device has, so that no larger lease can follow.
    whole_device: bool = False
    # Whether Torch waits for the GPU only at a case's end. The stage of a fault or a hang then says nothing.
    sync_late: bool = False
    # Whether allocations past `memory` succeed on the host. The supervisor then watches what is really used.
    uncapped: bool = False
    # What takes the place of the check.
    action: Action | None = None
    arguments: dict[str, Any] = field(default_factory=dict)


class Descriptors(NamedTuple):
    """The open files that the two share. The bell is rung when messages should be read without delay."""

    channel: int
    bell: int
    board: int
    output: int


class Channel:
    """JSON objects over a socket, one a line."""

    def __init__(self, link: socket.socket) -> None:
        self.link = link
        self.closed = False
        self._partial = bytearray()

    def send(self, kind: str, **content: Any) -> None:
        self.link.sendall(json.dumps({"kind": kind, **content}).encode() + b"\n")

    def receive(self, wait: bool) -> list[dict[str, Any]]:
        """The whole messages that have come. With `wait`, at least one, unless the other end has closed."""
        while not self.closed:
            try:
                data = self.link.recv(1 << 18, 0 if wait else socket.MSG_DONTWAIT)
            except BlockingIOError:
                break
            except ConnectionResetError:
                data = b""
            self.closed = not data
            self._partial += data
            wait = wait and b"\n" not in data
        whole, _, self._partial = self._partial.rpartition(b"\n")
        return json.loads(b"[" + whole.replace(b"\n", b",") + b"]")


class Board:
    """Shared memory where the executor shows its case and stage: no system call, and readable after its death."""

    SIZE = 256
    _CASE = struct.Struct("i")
    _STAGE = struct.Struct("40s")
    _STEP = struct.Struct("i180s")
    _MEMORY = struct.Struct("q")
    _ROLES = {role.encode()[0]: role for role in Role}  # noqa: RUF012

    def __init__(self, descriptor: int) -> None:
        self._memory = mmap.mmap(descriptor, self.SIZE)

    def begin(self, index: int) -> None:
        self.announce(Role.CONFIG)
        self._CASE.pack_into(self._memory, 0, index)
        self.show_step(0, "")

    def show_step(self, number: int, api: str) -> None:
        self._STEP.pack_into(self._memory, 64, number, api.encode())

    def announce(self, stage: str) -> None:
        self._STAGE.pack_into(self._memory, 16, stage.encode())

    def show_device_memory(self, size: int) -> None:
        self._MEMORY.pack_into(self._memory, 8, size)

    @property
    def index(self) -> int:
        return self._CASE.unpack_from(self._memory, 0)[0]

    @property
    def role(self) -> Role:
        # One byte, which a write in progress cannot tear.
        return self._ROLES.get(self._memory[16], Role.CONFIG)

    @property
    def stage(self) -> str:
        stage = self._STAGE.unpack_from(self._memory, 16)[0].rstrip(b"\0").decode(errors="replace")
        return stage if stage.partition(".")[0] == self.role else self.role

    @property
    def step(self) -> dict[str, Any]:
        """The step of a program that is running, as an outcome's details name it."""
        number, api = self._STEP.unpack_from(self._memory, 64)
        return {"step": number, "api": api.rstrip(b"\0").decode(errors="replace")} if number else {}

    @property
    def device_memory(self) -> int:
        return self._MEMORY.unpack_from(self._memory, 8)[0]

    def close(self) -> None:
        self._memory.close()


def read_output(descriptor: int) -> str:
    """The start and the end of what was printed."""
    size = os.lseek(descriptor, 0, os.SEEK_END)
    if size <= 2 * OUTPUT_PART:
        return os.pread(descriptor, size, 0).decode(errors="replace") if size else ""
    start, end = (os.pread(descriptor, OUTPUT_PART, offset) for offset in (0, size - OUTPUT_PART))
    return (start + b"\n[... output cut ...]\n" + end).decode(errors="replace")


def forget_middle(descriptor: int) -> None:
    """Frees what `read_output` would leave out. The file keeps its size, so a writer's last words are never lost."""
    if (middle := os.fstat(descriptor).st_size - 2 * OUTPUT_PART) > 0:
        libc.fallocate(descriptor, _PUNCH_HOLE, ctypes.c_int64(OUTPUT_PART), ctypes.c_int64(middle))


def output_since(descriptor: int, start: int = 0) -> tuple[str, int]:
    """What has been printed from an offset on, and where that ends."""
    size = os.fstat(descriptor).st_size
    start = start if start <= size else 0
    printed = os.pread(descriptor, size - start, start)
    return printed.decode(errors="replace"), start + len(printed)
