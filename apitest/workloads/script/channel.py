"""The script's end of its socket: JSON lines go out, and a byte comes back when a shard or the end is ready."""

import json
import os
import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

MAX_MESSAGE = 2**20
# Beside the script's folder.
SHARD = "shard"
# What a script leaves in its folder.
WEIGHTS = "model.safetensors"
REPORT = "report.json"

T = TypeVar("T")


class Stopped(Exception):
    """The round was told to stop while the script waited for a shard."""


class Channel:
    def __init__(self, descriptor: int, stop: int, root: Path) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._shard = root / SHARD
        self._stop = stop
        self._lock = threading.RLock()
        self.owner = os.getpid()

    def stop_asked(self) -> bool:
        poll = select.poll()
        poll.register(self._stop, select.POLLIN)
        return bool(poll.poll(0))

    def send(self, kind: str, **fields: Any) -> None:
        if os.getpid() != self.owner:
            raise RuntimeError("only the script's main process may use its job: read shards before you fork")
        line = json.dumps({"type": kind, **fields}, ensure_ascii=False).encode(errors="replace")
        with self._lock:
            self._socket.sendall(line + b"\n")

    def shard(self, index: int, read: Callable[[BinaryIO], T]) -> T:
        with self._lock:
            self.send("Shard", index=index)
            if not self._socket.recv(1):
                raise Stopped("the round was told to stop")
            with self._shard.open("rb") as file:
                return read(file)

    def start(self) -> None:
        # The sandbox's System V segments can be listed only through a file that was opened inside it.
        with (
            suppress(OSError),
            Path("/proc/sysvipc/shm").open("rb") as segments,
            socket.socket(fileno=os.dup(self._stop)) as link,
        ):
            socket.send_fds(link, [b"s"], [segments.fileno()])
        self.send("Started")

    def end(self, cause: str, message: str) -> None:
        """Waits until the supervisor has measured what the script still holds."""
        with self._lock:
            self.send("Ended", cause=cause, message=message)
            self._socket.recv(1)
