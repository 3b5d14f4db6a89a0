"""How processes end: with their parents, as whole groups, or in good order when asked."""

import ctypes
import os
import signal
import threading
from contextlib import suppress

_PR_SET_PDEATHSIG = 1
libc = ctypes.CDLL(None)


def die_with_parent(parent: int, signum: int = signal.SIGKILL) -> None:
    """The signal comes when the thread that started this process ends, and the request survives `exec`."""
    libc.prctl(_PR_SET_PDEATHSIG, int(signum))
    if os.getppid() != parent:
        os._exit(1)


def kill_group(leader: int, signum: int = signal.SIGKILL) -> None:
    with suppress(ProcessLookupError):
        os.killpg(leader, signum)


def stop_signal() -> threading.Event:
    """An event that Ctrl-C or SIGTERM sets."""
    stop = threading.Event()
    for signum in (signal.SIGINT, signal.SIGTERM):
        # From a thread, since the handler may interrupt code that holds the event's lock.
        signal.signal(signum, lambda *_: threading.Thread(target=stop.set).start())
    return stop
