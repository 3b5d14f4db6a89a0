"""Replaces several files of a folder as one change: whatever kills the process, the next one finds all or none."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO
from urllib.parse import quote, unquote

_DRAFT, _READY = ".apitest-draft", ".apitest-ready"


class Change:
    """Files take their places in the order in which they were drafted."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._drafts = folder / _DRAFT
        self._drafts.mkdir()
        self._steps = 0

    def _next(self, name: str, action: str) -> Path:
        self._steps += 1
        return self._drafts / f"{self._steps:03}.{action}.{quote(name, safe='')}"

    @contextmanager
    def replace(self, name: str) -> Iterator[TextIO]:
        with self._next(name, "put").open("w", encoding="utf-8", errors="surrogateescape", newline="") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())

    def remove(self, name: str) -> None:
        self._next(name, "remove").touch()

    def commit(self) -> None:
        self._drafts.rename(self._folder / _READY)
        settle(self._folder)


def settle(folder: Path) -> None:
    """Finishes a change that was committed, and drops one that was not."""
    shutil.rmtree(folder / _DRAFT, ignore_errors=True)
    if not (folder / _READY).is_dir():
        return
    for draft in sorted((folder / _READY).iterdir()):
        _, action, name = draft.name.split(".", 2)
        target = folder / unquote(name)
        if action == "put":
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)
        else:
            target.unlink(missing_ok=True)
            draft.unlink()
    (folder / _READY).rmdir()
