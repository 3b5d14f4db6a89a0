"""Hands out a round's shards, while the next one is fetched in the background."""

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import BinaryIO

from apitest.isolation.errors import Interrupted, Postponed
from apitest.workloads import download
from apitest.workloads.cache import Cache
from apitest.workloads.errors import Rejected
from apitest.workloads.spec import Spec, shard_link
from apitest.workloads.unpack import decoded


@dataclass
class _Fetch:
    index: int
    cancel: Event
    file: Future[BinaryIO]


class Shards:
    def __init__(self, spec: Spec, links: dict[str, str], lineage: str, cache: Cache, limit: int) -> None:
        self.sources = spec.shards
        self.links = links
        self.lineage = lineage
        self.cache = cache
        self.limit = limit
        self.pool = ThreadPoolExecutor(1, "prefetch")
        self.fetch: _Fetch | None = None

    def prefetch(self, index: int) -> _Fetch:
        if self.fetch is None or self.fetch.index != index:
            self._drop()
            cancel = Event()
            self.fetch = _Fetch(index, cancel, self.pool.submit(self._open, index, cancel))
        return self.fetch

    def stage(self, index: int, cancel: Event) -> BinaryIO:
        """Waits until the shard is on disk."""
        file = self.prefetch(index).file
        while not wait([file], 0.05).done:
            if cancel.is_set():
                raise Interrupted
        try:
            return file.result()
        except Rejected as error:
            raise self._named(index, error) from None

    def read(self, index: int, cancel: Event) -> Iterator[bytes]:
        file = self.stage(index, cancel)
        self.fetch = None
        with file:
            try:
                yield from decoded(file, self.limit, cancel)
            except Rejected as error:
                # A shard that is damaged today may be mended at its source.
                self.cache.forget(self._key(index))
                raise self._named(index, error) from None
        if len(self.sources) > 1:
            self.prefetch((index + 1) % len(self.sources))

    def close(self) -> None:
        self._drop()
        self.pool.shutdown()

    def _drop(self) -> None:
        if self.fetch:
            self.fetch.cancel.set()
            if self.fetch.file.exception() is None:
                self.fetch.file.result().close()
            self.fetch = None

    def _named(self, index: int, error: Rejected) -> Rejected:
        return Rejected(f"shard {index} ({self.sources[index].source}) is refused: {error}")

    def _key(self, index: int) -> str:
        # Without a hash, nothing says that a URL still holds what another run found there.
        shard = self.sources[index]
        return (shard.sha256 or hashlib.sha256(f"{self.lineage} {index}".encode()).hexdigest()).lower()

    def _open(self, index: int, cancel: Event) -> BinaryIO:
        shard = self.sources[index]
        location = self.links.get(shard_link(index), shard.source)

        def fill(file: BinaryIO, allow: Callable[[int], None]) -> None:
            download.fetch(location, file, cancel, allow)
            download.verify(file, shard.sha256, cancel)

        if "://" in location:
            return self.cache.open(self._key(index), fill, cancel)
        try:
            if shard.sha256:
                with Path(location).open("rb") as file:
                    download.verify(file, shard.sha256, cancel)
            return Path(location).open("rb")
        except OSError as error:
            raise Postponed(f"this worker cannot read the shard {location}: {error.strerror}") from None
