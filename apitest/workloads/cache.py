"""A folder of downloads that stays within a bound, shared by all of a machine's workloads.

A file that someone has open is locked, and is never evicted. A download takes its room before it writes.
"""

import fcntl
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import BinaryIO, cast

from apitest.core.files import try_lock
from apitest.core.interruptions import Interrupted, Postponed
from apitest.workloads.errors import Rejected

_PARTIAL = ".partial"
_PATIENCE = 600.0


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


class Cache:
    def __init__(self, folder: Path, bound: int) -> None:
        self.folder = folder
        self.bound = bound

    def open(self, key: str, fill: Callable[[BinaryIO, Callable[[int], None]], None], cancel: Event) -> BinaryIO:
        """The entry, kept until it is closed. If it is absent, `fill(file, allow)` writes it first."""
        path = self.folder / key
        with locked(self.folder):
            if path.exists():
                file: BinaryIO = path.open("rb")
                fcntl.flock(file, fcntl.LOCK_SH)
                _touch(path)
                return file
            descriptor, name = tempfile.mkstemp(_PARTIAL, dir=self.folder)
            file = cast(BinaryIO, os.fdopen(descriptor, "w+b"))
            fcntl.flock(file, fcntl.LOCK_SH)
        try:
            fill(file, lambda size: self._grow(file, size, cancel))
            with locked(self.folder):
                Path(name).replace(path)
                _touch(path)
        except BaseException:
            with locked(self.folder):
                Path(name).unlink(missing_ok=True)
            file.close()
            raise
        file.seek(0)
        return file

    def forget(self, key: str) -> None:
        with locked(self.folder):
            (self.folder / key).unlink(missing_ok=True)

    def _grow(self, file: BinaryIO, size: int, cancel: Event) -> None:
        if size > self.bound:
            raise Rejected(f"it is larger than the cache's {self.bound:,} bytes: raise `cache` in the spec")
        deadline = time.monotonic() + _PATIENCE
        while (more := size - os.fstat(file.fileno()).st_size) > 0:
            with locked(self.folder):
                if self._evict(more):
                    os.ftruncate(file.fileno(), size)
                    return
            if time.monotonic() > deadline:
                raise Postponed("other workloads fill the cache: raise `cache` in the spec, or let them end")
            if cancel.wait(0.2):
                raise Interrupted

    def _evict(self, wanted: int) -> bool:
        """Removes what dead processes left, then the least recently used, until `wanted` more bytes fit."""
        entries = [(path, path.stat()) for path in self.folder.iterdir()]
        excess = sum(info.st_size for _, info in entries) + wanted - self.bound
        for path, info in sorted(entries, key=lambda each: (each[0].suffix != _PARTIAL, each[1].st_mtime_ns)):
            if excess <= 0 and path.suffix != _PARTIAL:
                break
            with path.open("rb") as file:
                if try_lock(file.fileno()):
                    path.unlink()
                    excess -= info.st_size
        return excess <= 0


def _touch(path: Path) -> None:
    # The kernel's own stamps are too coarse to order uses that follow each other closely.
    now = time.time_ns()
    os.utime(path, ns=(now, now))
