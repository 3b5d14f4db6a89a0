"""The bytes of a safetensors file, for code that has no framework and must not hold a model in memory."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open

from apitest.core.units import MIB
from apitest.workloads.errors import Rejected

BLOCK = 4 * MIB
LENGTH = struct.Struct("<Q")

# Each float type as an integer, with its bits for infinity: any greater magnitude is a NaN.
_INFINITY = {
    "F16": ("<u2", 0x7C00),
    "BF16": ("<u2", 0x7F80),
    "F32": ("<u4", 0x7F80 << 16),
    "F64": ("<u8", 0x7FF0 << 48),
}


class Entry(NamedTuple):
    name: str
    dtype: str
    shape: list[int]
    start: int
    end: int

    def spans(self) -> Iterator[tuple[int, int]]:
        """The offset within the tensor, and the size, of each of its blocks."""
        size = self.end - self.start
        return ((offset, min(BLOCK, size - offset)) for offset in range(0, size, BLOCK))


def entries(header: bytes) -> list[Entry]:
    """The tensors in the order of their bytes, with offsets from the start of the file."""
    listed = json.loads(header)
    listed.pop("__metadata__", None)
    skip = LENGTH.size + len(header)
    found = [
        Entry(name, info["dtype"], info["shape"], *(skip + offset for offset in info["data_offsets"]))
        for name, info in listed.items()
    ]
    return sorted(found, key=lambda entry: (entry.start, entry.end))


def is_safetensors(path: Path) -> bool:
    try:
        with safe_open(path, "numpy"):
            return True
    except (SafetensorError, OSError):
        return False


class Weights:
    """An open safetensors file that `is_safetensors` has accepted."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.header = file.read(*LENGTH.unpack(file.read(LENGTH.size)))
        self.entries = {entry.name: entry for entry in entries(self.header)}

    def read(self, entry: Entry, offset: int, size: int) -> bytes:
        self.file.seek(entry.start + offset)
        return self.file.read(size)


def _tensors(*paths: Path) -> Iterator[tuple[Entry, Iterator[bytes]]]:
    """Each tensor of these files, with its blocks, which must be read before the next is asked for."""
    for path in paths:
        with path.open("rb") as file:
            weights = Weights(file)
            for entry in weights.entries.values():
                yield entry, (weights.read(entry, *span) for span in entry.spans())


def first_with_nan(path: Path) -> str | None:
    for entry, blocks in _tensors(path):
        if entry.dtype in _INFINITY:
            integer, infinity = _INFINITY[entry.dtype]
            magnitude = np.iinfo(integer).max >> 1
            if any((np.frombuffer(block, integer) & magnitude).max() > infinity for block in blocks):
                return entry.name
    return None


def merge(parts: list[Path], target: Path) -> None:
    """Writes the tensors of several safetensors files as one."""
    listed: dict[str, Any] = {"__metadata__": {"format": "pt"}}
    offset = 0
    for entry, _ in _tensors(*parts):
        if entry.name in listed:
            raise Rejected(f"the tensor {entry.name[:200]!r} is in two of its files")
        span = [offset, offset := offset + entry.end - entry.start]
        listed[entry.name] = {"dtype": entry.dtype, "shape": entry.shape, "data_offsets": span}
    header = json.dumps(listed).encode()
    header += b" " * (-len(header) % 8)
    with target.open("wb") as merged:
        merged.write(LENGTH.pack(len(header)) + header)
        for _, blocks in _tensors(*parts):
            merged.writelines(blocks)
