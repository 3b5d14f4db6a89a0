"""The supervisor's end of a script's socket. Nothing that comes over it is trusted."""

import socket
import time
from collections.abc import Callable
from threading import Event
from typing import Annotated, BinaryIO, Literal

import msgspec
from msgspec import Meta, Struct

from apitest.core.interruptions import Interrupted
from apitest.workloads.journal import MAX_LINE, Journal
from apitest.workloads.script.channel import MAX_MESSAGE
from apitest.workloads.shards import Shards

_Whole = Annotated[int, Meta(ge=0, le=2**53)]


class Started(Struct, tag=True):
    pass


class Log(Struct, tag=True):
    text: str


class Statistics(Struct, tag=True):
    step: _Whole
    values: dict[str, float]
    taken: _Whole


class Shard(Struct, tag=True):
    index: _Whole


class Ended(Struct, tag=True):
    cause: Literal["exit", "exception", "memory", "disk", "device"]
    message: str


# Not strict, so that a NaN can come as text.
_DECODER = msgspec.json.Decoder(Started | Log | Statistics | Shard | Ended, strict=False)


class Violation(Exception):
    """The script sent what the protocol does not allow."""


class Conversation:
    def __init__(self, journal: Journal, shards: Shards, stop: Event, on_end: Callable[[], None]) -> None:
        self.journal = journal
        self.shards = shards
        self.stop = stop
        self.on_end = on_end
        self.started = False
        self.ended: Ended | None = None
        self.last_shard: int | None = None
        # When the present wait for a shard began, and the seconds of the earlier ones.
        self._wait: tuple[float | None, float] = (None, 0.0)

    @property
    def waited(self) -> float:
        """The seconds for which the script has stood still for data, which are not its own time."""
        since, earlier = self._wait
        return earlier if since is None else earlier + time.monotonic() - since

    def serve(self, peer: socket.socket) -> None:
        with peer.makefile("rb") as lines:
            try:
                while line := lines.readline(MAX_MESSAGE + 1):
                    if len(line) > MAX_MESSAGE:
                        raise Violation("the script sent a message over the limit of 1 MiB")
                    if line.endswith(b"\n"):  # Otherwise it died while it wrote.
                        self._answer(line, peer)
            except ConnectionError:
                pass

    def _answer(self, line: bytes, peer: socket.socket) -> None:
        try:
            message = _DECODER.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise Violation(f"the script sent a message that is not valid ({error})") from None
        match message:
            case Started():
                self.started = True
            case Log():
                self.journal.log(message.text)
            case Statistics():
                self.journal.record(message.step, message.values)
                self.journal.taken = message.taken or self.journal.taken
            case Shard():
                self._send(message.index, peer)
            case Ended():
                self.ended = message
                self.on_end()
                peer.sendall(b"\n")

    def _send(self, index: int, peer: socket.socket) -> None:
        if index >= len(self.shards.sources):
            raise Violation(f"the script asked for shard {index}, of {len(self.shards.sources)}")
        self._wait = (time.monotonic(), self.waited)
        try:
            self.shards.hand_over(index, self.stop)
        except Interrupted:
            peer.shutdown(socket.SHUT_WR)
            return
        finally:
            self._wait = (None, self.waited)
        self.last_shard = index
        peer.sendall(b"\n")


def copy_output(stream: BinaryIO, journal: Journal) -> None:
    """Logs what the script prints. Of a long line only the start is kept."""
    continued = False
    while line := stream.readline(4 * MAX_LINE):
        # A progress bar redraws one line for ever.
        if not continued or b"\r" in line:
            journal.log(line.decode(errors="replace"))
        continued = not line.endswith(b"\n")
