"""The script's end of its socket: JSON lines go out, and a byte comes back when a shard is ready."""

import json
import os
import select
import socket
import threading
from pathlib import Path
from typing import Any

MAX_MESSAGE = 2**20
# Beside the script's folder.
SHARD = "shard"
# What a script leaves in its folder.
WEIGHTS = "model.safetensors"
REPORT = "report.json"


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

    def shard(self, index: int) -> bytes:
        with self._lock:
            self.send("Shard", index=index)
            if not self._socket.recv(1):
                raise Stopped("the round was told to stop")
            return self._shard.read_bytes()
