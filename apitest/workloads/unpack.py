"""Undoes zstd and archives, within a limit. A file's kind is told by its content, since URLs hide names."""

import gzip
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from threading import Event
from typing import IO, Any, BinaryIO, cast

import zstandard

from apitest.core.units import MIB
from apitest.workloads.download import chunks
from apitest.workloads.errors import Rejected

MAX_MEMBERS = 10_000
# zstd expands up to 32,768 times, so this bounds what one step can put in memory.
_FEED = 2048
_SKIPPABLE = b"\x2a\x4d\x18"  # A frame of metadata, which pzstd writes first.
# RuntimeError is zipfile's word for a password, or a method that it lacks.
_UNREADABLE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
)

_Member = tuple[str, bool, int, Callable[[], IO[bytes] | None]]


def decoded(file: BinaryIO, limit: int, cancel: Event) -> Iterator[bytes]:
    """The content of a plain or zstd file, in pieces."""
    magic = file.read(4)
    file.seek(0)
    packed = magic == zstandard.FRAME_HEADER or (magic[1:] == _SKIPPABLE and magic[0] >> 4 == 5)
    return limited(_frames(file, cancel) if packed else chunks(file, cancel), limit)


def limited(pieces: Iterable[bytes], limit: int) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > limit:
            raise Rejected(f"it unpacks to more than the limit of {limit:,} bytes")
        yield piece


def _frames(file: BinaryIO, cancel: Event) -> Iterator[bytes]:
    # Not stream_reader, which takes a file that is cut short for a whole one.
    decompressor = zstandard.ZstdDecompressor()
    frame = decompressor.decompressobj()
    try:
        for chunk in chunks(file, cancel, _FEED):
            while chunk:
                if frame.eof:
                    frame = decompressor.decompressobj()
                if piece := frame.decompress(chunk):
                    yield piece
                chunk = frame.unused_data
    except zstandard.ZstdError as error:
        raise Rejected(f"its zstd data is damaged ({error})") from None
    if not frame.eof:
        raise Rejected("its zstd data is cut short")


def extract(path: Path, folder: Path, limit: int, cancel: Event) -> bool:
    """Unpacks `path` if it is a tar or zip archive, and says whether it was."""
    try:
        if tar := _open_tar(path):
            with tar:
                _write(_tar_members(tar), folder, limit, cancel)
            return True
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                # torch.save writes a zip too.
                if not any(name.endswith("/data.pkl") for name in archive.namelist()):
                    _write(_zip_members(archive), folder, limit, cancel)
                    return True
    except _UNREADABLE as error:
        raise Rejected(f"the archive cannot be read ({error})") from None
    except (FileExistsError, NotADirectoryError) as error:
        raise Rejected(f"the archive holds {Path(error.filename).name!r} twice") from None
    return False


class _Header(tarfile.TarInfo):
    def _proc_member(self, tar: tarfile.TarFile) -> tarfile.TarInfo:
        # tarfile's hook for subclasses. It would read a header of any stated size into memory.
        if not self.isfile() and self.size > MIB:
            raise Rejected("the archive has a header past the limit of 1 MiB")
        return super()._proc_member(tar)  # type: ignore[misc]


def _open_tar(path: Path) -> tarfile.TarFile | None:
    try:
        return tarfile.open(path, tarinfo=_Header)
    except tarfile.ReadError:
        return None


def _tar_members(tar: tarfile.TarFile) -> Iterator[_Member]:
    for info in tar:
        name = f"{info.name}/" if info.isdir() else info.name
        yield name, info.isfile() or info.isdir(), info.size, partial(tar.extractfile, info)


def _zip_members(archive: zipfile.ZipFile) -> Iterator[_Member]:
    for info in archive.infolist():
        plain = not stat.S_ISLNK(info.external_attr >> 16)
        yield info.filename, plain, info.file_size, partial(archive.open, info)


def _write(members: Iterator[_Member], folder: Path, limit: int, cancel: Event) -> None:
    total = 0
    for count, (name, plain, size, opened) in enumerate(members, 1):
        relative = PurePosixPath(name)
        if relative.is_absolute() or ".." in relative.parts:
            raise Rejected(f"the archive would write {name[:200]!r} outside its folder")
        if not plain:
            raise Rejected(f"the archive's {name[:200]!r} is a link or a device: pack the files themselves")
        # Both readers stop at a member's stated size.
        total += size
        if total > limit or count > MAX_MEMBERS:
            raise Rejected(f"the archive unpacks past the limit of {limit:,} bytes or {MAX_MEMBERS:,} files")
        if not name.endswith("/"):
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            with cast(Any, opened()) as member, (folder / relative).open("xb") as file:
                file.writelines(chunks(member, cancel))
