"""log_inorder.log: one block for each case, in the form that PaddleAPITest's scripts split it by."""

import hashlib
import os
import re
import time
from collections.abc import Iterable
from pathlib import Path

from apitest.core import files
from apitest.core.logs import printable

NAME = "log_inorder.log"
_OPENS, _CLOSES = ">>> CASE", "<<< CASE"
_MARKER = re.compile(f"({_OPENS}|{_CLOSES}) ([0-9a-f]{{12}}) ".encode())
_OUTCOMES = {"pass": "PASS", "paddle_bitwise_knows": "PASS", "skip": "SKIP"}


def id_of(line: str) -> str:
    return hashlib.sha1(line.encode(errors="surrogateescape"), usedforsecurity=False).hexdigest()[:12]


def block(line: str, class_: str, text: str, build: str | None = None, gpu: int = 0, seconds: float = 0.0) -> str:
    """The line stands as it does in its class file, since scripts match the two."""
    now, id_, version = time.time(), id_of(line), re.match(r"paddle=([^@\s]+)", build or "")
    stamp = f"{time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(now))}.{int(now % 1 * 1000):03}"
    facts = f"{stamp} | Paddle {printable(version[1]) if version else 'unknown'} | GPU {gpu} | PID {os.getpid()}"
    # A script may split on the markers wherever they stand, so nothing that a case says may hold one.
    text = text.replace(_OPENS, "> > > CASE").replace(_CLOSES, "< < < CASE")
    return f"{_OPENS} {id_} | {facts}\n{line}\n{text}{_ending(id_, _OUTCOMES.get(class_, 'FAIL'), seconds)}"


def _ending(id_: str, outcome: str, seconds: float) -> str:
    return f"{_CLOSES} {id_} | {outcome} | {seconds * 1000:.0f} ms\n\n"


class Log:
    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME
        # What must be written first, if a kill has cut the last block short.
        self._mend = ""

    def read(self) -> set[str]:
        """The ids of its whole blocks. Call it before anything is appended."""
        found, row, unclosed = set[str](), b"\n", None
        if not self._path.exists():
            return found
        with files.reading(self._path), self._path.open("rb") as stream:
            for row in stream:
                if marker := _MARKER.match(row):
                    id_, opens = marker[2].decode(), marker[1].decode() == _OPENS
                    if not opens and id_ == unclosed:
                        found.add(id_)
                    unclosed = id_ if opens else None
        self._mend = "\n" * (not row.endswith(b"\n")) + (_ending(unclosed, "FAIL", 0) if unclosed else "")
        return found

    def append(self, blocks: Iterable[str]) -> None:
        with files.writing(self._path), self._path.open("a", encoding="utf-8", errors="surrogateescape") as stream:
            stream.write(self._mend)
            self._mend = ""
            stream.writelines(blocks)
