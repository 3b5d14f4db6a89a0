"""Where recordings are kept: a folder, or a prefix in S3-compatible storage."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import fsspec

from apitest.core.errors import UsageError
from apitest.core.interruptions import Postponed

# s3fs retries by itself, around botocore's own retries.
_S3 = {"config_kwargs": {"retries": {"total_max_attempts": 1}}, "use_listings_cache": False}
_ABOUT = b"Results recorded by apitest. Compare with them by --reference recorded:URL.\n"


class RecordingStore:
    """A store that fails at the start refuses the run. One that fails later leaves the case unfinished."""

    def __init__(self, url: str, writing: bool) -> None:
        self._url = url
        self._remote = url.startswith("s3://")
        with self._reaching(UsageError):
            self._files, self._root = fsspec.url_to_fs(url, **(_S3 if self._remote else {"auto_mkdir": True}))
            if writing:
                self._put("README.txt", _ABOUT)
            elif not self._files.isdir(self._root):
                self._files.info(self._root)  # says why
                raise NotADirectoryError("it is a file, not a folder of recordings")

    def read(self, name: str) -> bytes | None:
        with self._reaching(Postponed):
            try:
                return self._files.cat_file(f"{self._root}/{name}")
            except FileNotFoundError:
                return None

    def write(self, name: str, data: bytes) -> None:
        with self._reaching(Postponed):
            self._put(name, data)

    def _put(self, name: str, data: bytes) -> None:
        path = f"{self._root}/{name}"
        if self._remote:  # an object appears whole or not at all
            self._files.pipe_file(path, data)
            return
        partial = f"{path}.{secrets.token_hex(4)}.part"
        self._files.pipe_file(partial, data)
        self._files.mv(partial, path)

    @contextmanager
    def _reaching(self, kind: type[Exception]) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # The endpoint that the error names may hold a password.
            cause = re.sub(r"://\S*@", "://", f"{type(error).__name__}: {error}").splitlines()[0][:300]
            raise kind(f"the recordings at {self._url} cannot be reached: {cause}") from None
