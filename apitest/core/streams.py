"""Stdout and stderr that cannot break a command: a closed pipe or a full disk gives no traceback, and stops no run."""

import errno
import io
import os
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from apitest.core.errors import UsageError


class _Outlet(io.FileIO):
    """After its first fault, it drops what it is given."""

    fault: OSError | None = None
    # Whether the output is all that the command is for, so that it may as well end with it.
    essential = False

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        while rest and not self.fault:
            try:
                rest = rest[os.write(self.fileno(), rest) :]
            except BlockingIOError:
                select.select([], [self], [])
            except OSError as error:
                self.fault = error
                if self.essential:
                    raise SystemExit(0) from None
        return len(data)


_outlets: dict[str, _Outlet] = {}


def guard() -> None:
    for name, descriptor in (("stdout", 1), ("stderr", 2)):
        old = getattr(sys, name)
        if old is None:  # closed, so the next file that is opened would take its place
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
            old = io.TextIOWrapper(io.BytesIO())
        elif old is not getattr(sys, f"__{name}__"):
            continue
        outlet = _outlets[name] = _Outlet(descriptor, "w", closefd=False)
        errors = "backslashreplace" if old.errors == "strict" else old.errors
        setattr(sys, name, io.TextIOWrapper(outlet, old.encoding, errors, None, old.line_buffering, old.write_through))


def end_with_stdout() -> None:
    """From now on, the command ends as soon as its output can go nowhere."""
    if outlet := _outlets.get("stdout"):
        outlet.essential = True


@contextmanager
def delivering() -> Iterator[None]:
    """Output that was lost is an error, whatever else happened. A reader that has had enough is none."""
    stdout = sys.stdout
    try:
        yield
    finally:
        sys.stdout = stdout
        if outlet := _outlets.get("stdout"):
            outlet.essential = False
            stdout.flush()
            if outlet.fault and outlet.fault.errno not in (errno.EPIPE, errno.ECONNRESET):
                raise UsageError(f"stdout cannot be written: {outlet.fault.strerror}")


def is_stdout(path: Path) -> bool:
    with suppress(OSError):
        return path != Path(os.devnull) and os.path.samestat(path.stat(), os.fstat(1))
    return False


def reserve_stdout() -> None:
    """A report is to have stdout to itself, so all that is printed goes to stderr."""
    sys.stdout.flush()
    sys.stdout = sys.stderr


@contextmanager
def reserved_stdout() -> Iterator[TextIO]:
    stream = io.TextIOWrapper(_outlets.get("stdout") or _Outlet(1, "w", closefd=False), "utf-8")
    try:
        yield stream
    finally:
        stream.detach()
