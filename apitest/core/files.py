"""Reads the text files that users name, and writes and locks those that they ask for."""

import fcntl
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from apitest.core import streams
from apitest.core.errors import UsageError
from apitest.core.units import amount


def entries(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is neither blank nor a comment, trimmed, after its place as `file:line`."""
    with reading(path), path.open(encoding="utf-8-sig") as stream:
        for number, line in enumerate(stream, 1):
            refuse_nul(path, number, line)
            if (text := trimmed(line)) and not text.startswith("#"):
                yield f"{path}:{number}", text


def trimmed(text: str) -> str:
    # A BOM also stands in mid-stream, where files were joined with `cat`.
    return text.lstrip("\ufeff").strip()


def refuse_nul(origin: Path | str, number: int, line: str) -> None:
    if "\0" in line:
        raise UsageError(f"{origin}:{number}: this is not UTF-8 text (it has NUL bytes); save it as UTF-8")


def read_text(path: Path, limit: int, decode: Callable[[bytes], str] = lambda data: data.decode("utf-8-sig")) -> str:
    """All of a file that has at most `limit` bytes."""
    with reading(path), path.open("rb") as file:
        if len(data := file.read(limit + 1)) > limit:
            raise UsageError(f"{path}: this is larger than the limit of {amount(limit)}")
        return decode(data)


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise UsageError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise UsageError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}") from None


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def check_writable(path: Path) -> None:
    """So that a wrong path is found before the work, not after it. If it is stdout, nothing else goes there."""
    if streams.is_stdout(path):
        return streams.reserve_stdout()
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            raise UsageError(f"{path}: this is a folder; name a file")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise UsageError(f"{path}: cannot be written: Permission denied")


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A file that takes the place of the old one only when it is whole."""
    check_writable(path)
    if streams.is_stdout(path):
        with streams.reserved_stdout() as stream:
            yield stream
        return
    with writing(path):
        # A pipe, or a file that the shell has opened, cannot be replaced.
        if (path.exists() and not path.is_file()) or str(path).startswith(("/dev/stderr", "/dev/fd/", "/proc/self/")):
            with suppress(BrokenPipeError), path.open("a", encoding="utf-8") as stream:
                yield stream
            return
        target = path.resolve()
        draft = target.with_name(f".apitest-{os.getpid()}.part")
        try:
            with draft.open("w", encoding="utf-8") as stream:
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"{path}: cannot be written: {error.strerror}") from None
