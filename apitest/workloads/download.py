"""Copies a path or URL into a file: retrying, resuming, and stopping when told to."""

import asyncio
import hashlib
import logging
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from threading import Event
from typing import BinaryIO

import fsspec
import httpx

from apitest.core.interruptions import Interrupted, Postponed
from apitest.core.units import MIB
from apitest.workloads.errors import Rejected
from apitest.workloads.spec import public

# The waits after each failure in a row that brought no new byte.
PAUSES = (0.0, 0.2, 1.0, 3.0, 8.0)
_SILENCE = 60.0
_POLL = 0.05
_PASSING = {408, 425, 429}

# It logs each request's URL, signature and all.
logging.getLogger("httpx").setLevel(logging.WARNING)
_tls = cache(httpx.create_ssl_context)


class _Broken(Exception):
    """A failure that another try may mend."""


def is_http(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def chunks(file: BinaryIO, cancel: Event, size: int = MIB) -> Iterator[bytes]:
    while chunk := file.read(size):
        if cancel.is_set():
            raise Interrupted
        yield chunk


def digest(path: Path, cancel: Event) -> str:
    with path.open("rb") as file:
        return _digest(file, cancel)


def _digest(file: BinaryIO, cancel: Event) -> str:
    total = hashlib.sha256()
    for chunk in chunks(file, cancel):
        total.update(chunk)
    return total.hexdigest()


def verify(file: BinaryIO, sha256: str | None, cancel: Event) -> None:
    """Checks the whole file against its hash, if it has one, and rewinds it."""
    file.seek(0)
    if sha256 and (found := _digest(file, cancel)) != sha256.lower():
        raise Rejected(f"its sha256 is {found}, not {sha256}: it is damaged or was changed")
    file.seek(0)


def fetch(location: str, file: BinaryIO, cancel: Event, allow: Callable[[int], None]) -> None:
    """Fills `file`. Before it grows to a size, `allow` is called with that size, and may refuse or wait."""
    transfer = _Transfer(location, file, cancel, allow)
    failures = furthest = 0
    while True:
        try:
            asyncio.run(transfer.until_cancelled()) if is_http(location) else transfer.copy()
        except (httpx.InvalidURL, UnicodeError):
            raise Rejected("its URL is not valid") from None
        except (_Broken, httpx.RequestError) as error:
            failures = 0 if file.tell() > furthest else failures + 1
            furthest = max(furthest, file.tell())
            if failures == len(PAUSES):
                cause = str(error) if isinstance(error, _Broken) else type(error).__name__
                raise Postponed(f"cannot download {public(location)} ({cause})") from None
            if cancel.wait(PAUSES[failures]):
                raise Interrupted from None
        else:
            file.truncate()
            file.flush()
            return


class _Transfer:
    def __init__(self, location: str, file: BinaryIO, cancel: Event, allow: Callable[[int], None]) -> None:
        self.location = location
        self.file = file
        self.cancel = cancel
        self.allow = allow
        self.version: str | None = None

    def write(self, chunk: bytes) -> None:
        self.allow(self.file.tell() + len(chunk))
        self.file.write(chunk)

    def copy(self) -> None:
        try:
            with fsspec.open(self.location, expand=False) as remote:
                remote.seek(self.file.tell())
                for chunk in chunks(remote, self.cancel):
                    self.write(chunk)
        except (FileNotFoundError, PermissionError, ImportError) as error:
            raise Postponed(f"cannot read {public(self.location)} ({type(error).__name__})") from None
        except (Interrupted, Rejected, Postponed):
            raise
        except Exception as error:  # Each kind of storage has errors of its own.
            raise _Broken(type(error).__name__) from None

    async def until_cancelled(self) -> None:
        # As a task, since a blocking read from a silent server could not be stopped.
        task = asyncio.create_task(self.request())
        while not (await asyncio.wait([task], timeout=_POLL))[0]:
            if self.cancel.is_set():
                raise Interrupted
        task.result()

    async def request(self) -> None:
        headers = {"Accept-Encoding": "identity"}
        if self.file.tell():
            headers["Range"] = f"bytes={self.file.tell()}-"
        async with (
            httpx.AsyncClient(verify=_tls(), follow_redirects=True, timeout=_SILENCE) as client,
            client.stream("GET", self.location, headers=headers) as response,
        ):
            total = self.accept(response)
            self.allow(total)
            async for chunk in response.aiter_raw():
                self.write(chunk)
        if self.file.tell() < total:
            raise _Broken("the reply ended early")

    def accept(self, response: httpx.Response) -> int:
        """Puts the file where this reply's bytes belong. Returns the whole size, or 0 if it is not told."""
        status, headers, name = response.status_code, response.headers, public(self.location)
        version = headers.get("ETag") or headers.get("Last-Modified")
        if status == httpx.codes.OK:
            if headers.get("Content-Encoding", "identity") not in ("identity", "zstd"):
                raise Rejected("it is served with a Content-Encoding: serve it plain, or as a zstd file")
            self.version = version
            self.file.seek(0)
            return int(headers.get("Content-Length", 0))
        if status in (httpx.codes.PARTIAL_CONTENT, httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE):
            span = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", headers.get("Content-Range", ""))
            if span and int(span[1]) <= self.file.tell() and version in (self.version, None):
                self.file.seek(int(span[1]))
                return int(span[2])
            self.file.seek(0)
            raise _Broken("the file changed, or the server sent another range")
        if status in _PASSING or response.is_server_error:
            raise _Broken(f"HTTP {status}")
        raise Postponed(f"{name} answers HTTP {status}: if its URL has expired, put a fresh one in the spec")
