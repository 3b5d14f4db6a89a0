"""A model as its difference from an earlier one, in float16, compressed with zstd.

Float16 cannot hold every difference of two float32 numbers, so a round's model is *defined* as its base plus
the delta. That way both roads to it, the delta and the full file, give the same bytes.

Inside the zstd stream: `_MAGIC`, the base's sha256, the result's safetensors header, a record for each block
of each tensor, and the result's sha256.
"""

import hashlib
import struct
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from threading import Event

import numpy as np
import zstandard
from numpy.typing import NDArray

from apitest.core.interruptions import Interrupted
from apitest.workloads.download import digest
from apitest.workloads.weights import LENGTH, Entry, Weights, entries

DELTA = "delta.zst"
# A weight that the delta would move by more than this share of its value is stored as it is.
PRECISION = 2.0**-10

_MAGIC = b"apitest delta 1\n"
_SAME, _WHOLE, _HALF = b"S", b"W", b"H"
_COUNT = struct.Struct("<I")
_MAX_HEADER = 100_000_000  # safetensors' own limit


class DeltaMismatch(Exception):
    """The delta is damaged, or is not from this base to the wanted result."""


def make(base: Path, saved: Path, result: Path, delta: Path, cancel: Event) -> None:
    """Writes the delta from `base` to `saved`, and as `result` the model that applying it gives."""
    total = hashlib.sha256()
    with ExitStack() as files:
        old, new = (Weights(files.enter_context(path.open("rb"))) for path in (base, saved))
        model = files.enter_context(result.open("wb"))
        compressor = zstandard.ZstdCompressor(write_checksum=True)
        stream = files.enter_context(zstandard.open(delta, "wb", compressor))
        header = LENGTH.pack(len(new.header)) + new.header
        stream.write(_MAGIC + bytes.fromhex(digest(base, cancel)) + header)
        model.write(header)
        total.update(header)
        for entry in new.entries.values():
            for span in entry.spans():
                if cancel.is_set():
                    raise Interrupted
                record, block = _encode(_before(old, entry, span), new.read(entry, *span), entry.dtype)
                stream.write(record)
                model.write(block)
                total.update(block)
        stream.write(total.digest())


def apply(model: Path, delta: Path, wanted: str, cancel: Event) -> None:
    """Replaces `model`, atomically, by the one whose sha256 is `wanted`; or leaves it as it is."""
    updated = model.with_name(f"{model.name}.new")
    try:
        with ExitStack() as files:
            stream = files.enter_context(zstandard.open(delta, "rb"))

            def read(size: int) -> bytes:
                if len(data := stream.read(size)) != size:
                    raise DeltaMismatch("it is cut short")
                return data

            if read(len(_MAGIC)) != _MAGIC:
                raise DeltaMismatch("it is no delta of a known version")
            if read(32).hex() != digest(model, cancel):
                raise DeltaMismatch("it was made for another base")
            old = Weights(files.enter_context(model.open("rb")))
            with updated.open("wb") as file:
                _rebuild(old, read, file.write, cancel)
            if not read(32).hex() == digest(updated, cancel) == wanted:
                raise DeltaMismatch("its result has the wrong hash")
        updated.replace(model)
    except (zstandard.ZstdError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise DeltaMismatch(f"it is damaged ({type(error).__name__})") from None
    finally:
        updated.unlink(missing_ok=True)


def _rebuild(old: Weights, read: Callable[[int], bytes], write: Callable[[bytes], int], cancel: Event) -> None:
    header = read(min(*LENGTH.unpack(read(LENGTH.size)), _MAX_HEADER))
    write(LENGTH.pack(len(header)) + header)
    for entry in entries(header):
        for span in entry.spans():
            if cancel.is_set():
                raise Interrupted
            kind, before = read(1), _before(old, entry, span)
            if kind == _WHOLE:
                write(read(span[1]))
            elif before is None or kind not in (_SAME, _HALF):
                raise DeltaMismatch("it is damaged")
            elif kind == _SAME:
                write(before)
            else:
                values = _moved(np.frombuffer(before, "<f4"), np.frombuffer(read(span[1] // 2), "<f2"))
                size = 4 * min(*_COUNT.unpack(read(_COUNT.size)), len(values))
                places = np.frombuffer(read(size), "<u4")
                values[places] = np.frombuffer(read(size), "<f4")
                write(values.tobytes())


def _before(old: Weights, entry: Entry, span: tuple[int, int]) -> bytes | None:
    earlier = old.entries.get(entry.name)
    alike = earlier and (earlier.dtype, earlier.shape) == (entry.dtype, entry.shape)
    return old.read(earlier, *span) if earlier and alike else None


def _moved(before: NDArray[np.float32], step: NDArray[np.float16]) -> NDArray[np.float32]:
    with np.errstate(all="ignore"):
        return before + step.astype(np.float32)


def _encode(before: bytes | None, after: bytes, dtype: str) -> tuple[bytes, bytes]:
    """A block's record, and the bytes that the record decodes to."""
    if before == after:
        return _SAME, after
    if before is None or dtype != "F32":
        return _WHOLE + after, after
    old, new = np.frombuffer(before, "<f4"), np.frombuffer(after, "<f4")
    with np.errstate(all="ignore"):
        step = (new - old).astype("<f2")
        values = _moved(old, step)
        near = np.isfinite(new) & (np.abs(values - new) <= PRECISION * np.abs(new))
    places = np.flatnonzero(~near).astype("<u4")
    if 4 * len(places) >= len(new):
        return _WHOLE + after, after
    values[places] = new[places]
    record = (_HALF, step.tobytes(), _COUNT.pack(len(places)), places.tobytes(), new[places].tobytes())
    return b"".join(record), values.tobytes()
