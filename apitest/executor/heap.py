"""Makes a CPU kernel's misuse of memory show, and in the same way whatever ran before it. It needs glibc's malloc."""

import ctypes
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_libc = ctypes.CDLL(None)
_libc.malloc.restype = ctypes.c_void_p
_libc.malloc.argtypes = [ctypes.c_size_t]
_libc.free.argtypes = [ctypes.c_void_p]

_M_TOP_PAD, _M_MMAP_THRESHOLD, _M_PERTURB = -2, -3, -6
_USUAL_TOP_PAD, _USUAL_THRESHOLD = 128 << 10, 32 << 20
# As a float this is huge but finite, so that memory which a kernel only multiplies by zero does no harm.
FILL = 0x5A
# As floats, both are of a size that survives being added to.
OTHER_FILLS = (0x41, 0xC5)
_filling: list[int] = []
# Paddle aligns every buffer to a page. malloc therefore asks for more than a page, and fills a little past its end.
_PAGE, _FILLED_PAST = 4096, 48
_HEADER, _IS_MAPPED = 16, 2


def fill_new_memory(on: bool, byte: int = FILL) -> None:
    """A result that is never written is then wrong for certain, and not just unless the memory held zeros."""
    _libc.mallopt(_M_PERTURB, byte ^ 0xFF if on else 0)


@contextmanager
def filled_with(byte: int | None) -> Iterator[None]:
    """Inside another such block it changes nothing, so that a check may choose the byte for a side."""
    if byte is None or _filling:
        yield
        return
    _filling.append(byte)
    fill_new_memory(True, byte)
    try:
        yield
    finally:
        fill_new_memory(False)
        _filling.clear()


def filling(byte: int = FILL) -> str:
    """Lines that make a script do the same."""
    return f"# Fills new memory with {byte:#x}.\nctypes.CDLL(None).mallopt({_M_PERTURB}, {byte ^ 0xFF})"


def _is_mapped(block: int) -> bool:
    return bool(ctypes.c_size_t.from_address(block - _HEADER // 2).value & _IS_MAPPED)


@contextmanager
def fenced() -> Iterator[Callable[[], None]]:
    """Gives each of Paddle's buffers pages of its own, so that a small overrun hits nothing else and can be seen.

    malloc maps a block only if the heap has no room for it. What is yielded takes that room, and is to be called
    just before each kernel.
    """
    _libc.mallopt(_M_TOP_PAD, 0)
    _libc.mallopt(_M_MMAP_THRESHOLD, _PAGE)
    plugs = []

    def plug() -> None:
        fill_new_memory(False)
        for size in (_PAGE << 8, _PAGE << 4, _PAGE):
            while block := _libc.malloc(size):
                plugs.append(block)
                if _is_mapped(block):
                    break
        fill_new_memory(True)

    plug()
    try:
        yield plug
    finally:
        fill_new_memory(False)
        _libc.mallopt(_M_TOP_PAD, _USUAL_TOP_PAD)
        _libc.mallopt(_M_MMAP_THRESHOLD, _USUAL_THRESHOLD)
        for block in plugs:
            _libc.free(block)


def buffer_size(tensor: Any) -> int:
    """Of a dense Paddle tensor. Paddle 3.0 does not tell it, so there it is taken to be no larger than it must be."""
    if hasattr(tensor, "_holder_size"):
        return tensor._holder_size()
    return math.prod(tensor.shape) * tensor.element_size() * tensor.is_contiguous()


def overrun(start: int, size: int) -> bool:
    """Whether the bytes just behind a buffer that was made while `fenced` have been written."""
    if not size or start % _PAGE or not _is_mapped(start):
        return False
    return ctypes.string_at(start + size, _FILLED_PAST) != bytes([FILL]) * _FILLED_PAST
