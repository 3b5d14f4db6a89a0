"""Hands out a round's shards, while the next one is fetched and decoded in the background.

It is decoded to disk, so that the script waits for neither, and only the shard in use is in memory.
"""

import hashlib
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import BinaryIO

from apitest.core.interruptions import Interrupted, Postponed
from apitest.workloads import download
from apitest.workloads.cache import Cache
from apitest.workloads.errors import Rejected
from apitest.workloads.script.channel import SHARD
from apitest.workloads.spec import Spec, shard_link
from apitest.workloads.unpack import decoded


@dataclass
class _Fetch:
    index: int
    cancel: Event
    done: Future[None]


class Shards:
    def __init__(self, spec: Spec, links: dict[str, str], lineage: str, cache: Cache, root: Path, limit: int) -> None:
        self.sources = spec.shards
        self.links = links
        self.lineage = lineage
        self.cache = cache
        self.limit = limit
        self.next = root / f"next-{SHARD}"
        self.pool = ThreadPoolExecutor(1, "prefetch")
        self.fetch: _Fetch | None = None

    def prefetch(self, index: int) -> Future[None]:
        if self.fetch is None or self.fetch.index != index:
            self._drop()
            cancel = Event()
            self.fetch = _Fetch(index, cancel, self.pool.submit(self._prepare, index, cancel))
        return self.fetch.done

    def stage(self, index: int, cancel: Event) -> None:
        """Waits until the shard is ready."""
        done = self.prefetch(index)
        while not wait([done], 0.05).done:
            if cancel.is_set():
                raise Interrupted
        done.result()

    def hand_over(self, index: int, cancel: Event) -> None:
        """Puts the shard where the script can read it."""
        self.stage(index, cancel)
        self.next.replace(self.next.with_name(SHARD))
        self.fetch = None
        if len(self.sources) > 1:
            self.prefetch((index + 1) % len(self.sources))

    def close(self) -> None:
        self._drop()
        self.pool.shutdown()

    def _drop(self) -> None:
        if self.fetch:
            self.fetch.cancel.set()

    def _prepare(self, index: int, cancel: Event) -> None:
        shard = self.sources[index]
        # Without a hash, nothing says that a URL still holds what another run found there.
        key = (shard.sha256 or hashlib.sha256(f"{self.lineage} {index}".encode()).hexdigest()).lower()
        try:
            with self._open(index, key, cancel) as file, self.next.open("wb") as plain:
                plain.writelines(decoded(file, self.limit, cancel))
        except Rejected as error:
            # A shard that is damaged today may be mended at its source.
            self.cache.forget(key)
            raise Rejected(f"shard {index} ({shard.source}) is refused: {error}") from None

    def _open(self, index: int, key: str, cancel: Event) -> BinaryIO:
        shard = self.sources[index]
        location = self.links.get(shard_link(index), shard.source)

        def fill(file: BinaryIO, allow: Callable[[int], None]) -> None:
            download.fetch(location, file, cancel, allow)
            download.verify(file, shard.sha256, cancel)

        if "://" in location:
            return self.cache.open(key, fill, cancel)
        try:
            with Path(location).open("rb") as file:
                download.verify(file, shard.sha256, cancel)
            return Path(location).open("rb")
        except OSError as error:
            raise Postponed(f"this worker cannot read the shard {location}: {error.strerror}") from None
