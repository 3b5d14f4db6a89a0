"""A plugin that plants faults in real executors: a tensor's length chooses what `paddle.tan` or `torch.tan` does."""

import ctypes
import mmap
import os
import signal
import time
from pathlib import Path

import paddle
import torch
from fault_kinds import Fault

from apitest.catalog.kit import same

_FOLDER = Path(os.environ["FAULTS_FOLDER"])
_corrupted = False


def _segfault():
    ctypes.string_at(0)


class _Deep(paddle.autograd.PyLayer):
    """Crashes under long C++ names. A handler that outgrows the signal stack dies at once, not by chance."""

    @staticmethod
    def forward(context, x):
        return x.clone()

    @staticmethod
    def backward(context, gradient):
        libc, stack = ctypes.CDLL(None), (ctypes.c_size_t * 3)()
        libc.sigaltstack(None, stack)
        lowest_whole_page = -(-stack[0] // mmap.PAGESIZE) * mmap.PAGESIZE
        assert libc.mprotect(ctypes.c_void_p(lowest_whole_page), mmap.PAGESIZE, 0) == 0
        _segfault()


def _stick_in_the_handler():
    os.write(2, b"Fatal Python error: Aborted\n")
    time.sleep(600)


def _first_time(name):
    path = _FOLDER / name
    first = not path.exists()
    path.touch()
    return first


def _corrupt():
    global _corrupted
    _corrupted = True


def _flood():
    for _ in range(3000):
        print("noise " * 1000)
    os.write(2, b"last words \x00 \xff \x1b[2J\n")
    time.sleep(0.3)  # the supervisor trims the flood meanwhile


def _wait_at_gate():
    (_FOLDER / f"at-gate-{os.getpid()}").touch()
    while not (_FOLDER / "gate-open").exists():
        time.sleep(0.02)


def _leave_child():
    if os.fork() == 0:
        time.sleep(600)
        os._exit(0)
    _segfault()


def _map_memory(if_refused):
    """Takes 640 MiB, like a kernel that does not expect an allocation to fail."""
    held = []
    try:
        held.extend(mmap.mmap(-1, 1 << 20, flags=mmap.MAP_PRIVATE) for _ in range(640))
    except (OSError, MemoryError):
        if_refused()


_SUBJECT = {
    Fault.DIES_AT_THE_CAP: lambda: _map_memory(_segfault),
    Fault.WAITS_AT_THE_CAP: lambda: _map_memory(lambda: time.sleep(600)),
    Fault.SEGFAULT: _segfault,
    Fault.HANG: lambda: time.sleep(600),
    Fault.EXIT: lambda: os._exit(7),
    Fault.NOISY: _flood,
    Fault.HUNGRY: lambda: paddle.empty([5 * 2**25], "float32"),
    Fault.GREEDY: lambda: paddle.empty([2**42], "float32"),
    Fault.KILLED_ONCE: lambda: _first_time("killed") and os.kill(os.getpid(), signal.SIGKILL),
    Fault.KILLED_ALWAYS: lambda: (_FOLDER / "spared").exists() or os.kill(os.getpid(), signal.SIGTERM),
    Fault.GATED: _wait_at_gate,
    Fault.CORRUPTS: _corrupt,
    Fault.VICTIM: lambda: _corrupted and _segfault(),
    Fault.DIES_ONCE: lambda: _first_time("died") and _segfault(),
    Fault.SLOW: lambda: time.sleep(0.08),
    Fault.SECRETS: lambda: print({name: value for name, value in os.environ.items() if name[:5] in ("APITE", "FLAGS")}),
    Fault.CHILD: _leave_child,
    Fault.DEEP_SEGFAULT: lambda: _Deep.apply(paddle.to_tensor(1.0, stop_gradient=False)).backward(),
    Fault.STUCK_HANDLER: _stick_in_the_handler,
}
_REFERENCE = {
    Fault.REFERENCE_SEGFAULT: _segfault,
    Fault.REFERENCE_HANG: lambda: time.sleep(600),
    Fault.REFERENCE_CORRUPTS: _corrupt,
    Fault.REFERENCE_VICTIM: lambda: _corrupted and _segfault(),
    Fault.REFERENCE_GREEDY: lambda: torch.empty(2**42),
}


def _plant(module, faults):
    real = module.tan

    def tan(x):
        if module is paddle and "FAULTS_CLOCK" in os.environ:
            with (_FOLDER / "clock").open("a") as clock:
                print(x.shape[0], time.time(), file=clock)
        faults.get(x.shape[0], lambda: None)()
        return real(x) * 1.01 if module is paddle and x.shape[0] == Fault.WRONG else real(x)

    module.tan = tan


_plant(paddle, _SUBJECT)
_plant(torch, _REFERENCE)


def _values(draw, spec):
    if spec.shape[0] == Fault.INPUTS_GREEDY:
        torch.empty(2**42)
    return draw.anything(spec)


same("tan", x=_values, elementwise=True)
