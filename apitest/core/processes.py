"""How processes end: with their parents, as whole groups, in good order when asked, or with a trace of a crash."""

import ctypes
import faulthandler
import mmap
import os
import signal
import threading
from contextlib import suppress

_PR_SET_PDEATHSIG = 1
libc = ctypes.CDLL(None)

# Only the pages that a crash handler touches take memory.
_signal_stack = mmap.mmap(-1, 4 << 20, mmap.MAP_PRIVATE)


class _Stack(ctypes.Structure):
    _fields_ = (("start", ctypes.c_void_p), ("flags", ctypes.c_int), ("size", ctypes.c_size_t))


def die_with_parent(parent: int, signum: int = signal.SIGKILL) -> None:
    """The signal comes when the thread that started this process ends, and the request survives `exec`."""
    libc.prctl(_PR_SET_PDEATHSIG, int(signum))
    if os.getppid() != parent:
        os._exit(1)


def kill_group(leader: int, signum: int = signal.SIGKILL) -> None:
    with suppress(ProcessLookupError):
        os.killpg(leader, signum)


def trace_crashes() -> None:
    """A crash prints Python's stack, and then goes to the handler that was there before, such as Paddle's."""
    faulthandler.enable(all_threads=False)
    # Both run on the stack that Python takes from the heap, of about 16 KiB. Paddle's needs more to spell out C++
    # names, and would itself break the heap.
    start = ctypes.addressof(ctypes.c_char.from_buffer(_signal_stack))
    libc.sigaltstack(ctypes.byref(_Stack(start, 0, len(_signal_stack))), None)


def stop_signal() -> threading.Event:
    """An event that Ctrl-C or SIGTERM sets."""
    stop = threading.Event()
    for signum in (signal.SIGINT, signal.SIGTERM):
        # From a thread, since the handler may interrupt code that holds the event's lock.
        signal.signal(signum, lambda *_: threading.Thread(target=stop.set).start())
    return stop
