"""Warm processes, which spare the tests most imports: a command's take 0.5 s, and a fork server's 3 s.

The tests start commands and fork servers as usual. `plugins/sitecustomize.py` then sends a new interpreter's arguments,
environment, folder, limits and open files here, and a fork of a process that has the imports behind it does the work.
Where the imports could have come out otherwise, the new interpreter does the work itself.

A command is handed over only if `Site.__call__` waits for it. A fork server that was handed over is no descendant of
the process that started it, so a test that looks at the tree of processes needs the marker `cold`. `TEST_WARM=` turns
all of this off.
"""

import ctypes
import gc
import importlib
import io
import json
import os
import pkgutil
import re
import resource
import runpy
import secrets
import select
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from apitest.core.processes import die_with_parent

# The names by which `sitecustomize` asks: for a fork server, its frameworks. The last is `apitest-engine`'s.
KINDS = {"command": {}, "torch": {}, "paddle-torch": {}, "paddle-torch uncached": {"FLAGS_use_system_allocator": "1"}}
# What commands import as they go: our packages, and libraries that those import only when they need them.
_PACKAGES = ("cli", "bugs", "reports", "runs", "scheduling", "store", "supervisor")
_LIBRARIES = ("alembic.command", "psycopg", "pynvml", "sqlalchemy.dialects.postgresql", "sqlalchemy.dialects.sqlite")
# The variables that are read as a process starts, or as a framework is imported.
_READ_AT_START = r"PYTHON(?!PATH)|LD_|LC_|LANG|TZ|MALLOC_|GLIBC_"
_READ_BY_FRAMEWORKS = r"FLAGS_|GLOG_|OMP_|MKL_|OPENBLAS_|(PY)?TORCH_|ATEN_|PADDLE_|CUSTOM_DEVICE_|NVIDIA_"
# `Site.processes` reads it in /proc, which shows the bytes that a process was started with. So they are overwritten.
_MARK, _ROOM = "TEST_SITE", "-" * 64
_HIGH_DESCRIPTOR = 500


@contextmanager
def serving():
    """Starts one process of each kind, and gives the value for `TEST_WARM`. Each imports at its first request."""
    from apitest.supervisor.launcher import executor_environment

    name = f"apitest-warm-{secrets.token_hex(8)}"
    with ExitStack() as started:
        for kind, extra in KINDS.items():
            env = os.environ if kind == "command" else executor_environment(extra)
            role, flags = ("command", []) if kind == "command" else ("forkserver", ["-u"])
            with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
                listener.bind(f"\0{name}-{kind}")
                listener.listen(128)
                process = subprocess.Popen(
                    [sys.executable, "-P", *flags, __file__, role, kind, str(os.getpid()), str(listener.fileno())],
                    env={**env, _MARK: _ROOM, "PYTHONPATH": str(Path(__file__).parents[2])},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    pass_fds=[listener.fileno()],
                    start_new_session=True,
                )
            started.callback(process.wait)
            started.callback(process.kill)
        yield name


def _warm_up(kind):
    gc.disable()
    if kind == "command":
        for library in _LIBRARIES:
            importlib.import_module(library)
        importlib.import_module("apitest.compat.running")
        for package in (importlib.import_module(f"apitest.{name}") for name in _PACKAGES):
            for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                importlib.import_module(module.name)
        sys.modules["apitest.catalog"].entries()
        sys.modules["apitest.cli"].application()(["lint", "--help"], standalone_mode=False)
    else:
        importlib.import_module("apitest.executor.forkserver").preload(set(kind.split()[0].split("-")))
    gc.freeze()
    gc.enable()


def _would_import_the_same(order, started_with):
    read = f"{_READ_AT_START}|{_READ_BY_FRAMEWORKS}" if "torch" in sys.modules else _READ_AT_START
    # The value may also be one that an import sets, here as in the process of the tests.
    changed = [
        name
        for name in {*order["env"], *started_with}
        if re.match(read, name) and order["env"].get(name) not in (started_with.get(name), os.environ.get(name))
    ]
    ahead = [entry for entry in order["path"] if entry not in sys.path]
    shadowing = {module.name for module in pkgutil.iter_modules(ahead)} - {"sitecustomize"}
    return order["python"] == sys.executable and not changed and shadowing.isdisjoint(sys.modules)


def _reap(*_):
    """Unlike ignoring the signal, this lets `time` count the forks' work."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _next_order(listener, started_with):
    """Returns only in a fork that is to do the work."""
    signal.signal(signal.SIGCHLD, _reap)
    while True:
        link = listener.accept()[0]
        if not os.fork():
            break
        link.close()
    listener.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    user = link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)[4:8]
    text, files, *_ = socket.recv_fds(link, 1 << 18, 64)
    order = json.loads(text)
    if int.from_bytes(user, sys.byteorder) != os.geteuid() or not _would_import_the_same(order, started_with):
        os._exit(0)
    link.send(b"taken")
    watcher = os.getpid()
    if not (worker := os.fork()):
        die_with_parent(watcher)
        link.close()
        return order, files
    for file in files:
        os.close(file)
    # If the stand-in is gone, this process ends too, and that is the end of the worker's parent.
    ended = os.pidfd_open(worker)
    with suppress(OSError, IndexError):
        while ended not in select.select([link, ended], [], [])[0]:
            os.kill(worker, link.recv(1)[0])
        link.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]))
    os._exit(0)


def _become(order, files, started_with):
    os.setsid()
    for offset, file in enumerate(files):
        os.dup2(file, _HIGH_DESCRIPTOR + offset)
        os.close(file)
    for offset, number in enumerate(order["files"]):
        os.dup2(_HIGH_DESCRIPTOR + offset, number)
        os.close(_HIGH_DESCRIPTOR + offset)
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_void_p
    mark = order["env"].get(_MARK, "")[: len(_ROOM)].encode() + b"\0"
    ctypes.memmove(getenv(_MARK.encode()), mark, len(mark))
    # What the imports added stays, as it would in a new process.
    for name in started_with.keys() - order["env"].keys():
        del os.environ[name]
    os.environ.update({name: value for name, value in order["env"].items() if value != started_with.get(name)})
    os.chdir(order["cwd"])
    os.umask(order["umask"])
    for limit, values in order["limits"].items():
        resource.setrlimit(int(limit), values)
    sys.path[:] = [*order["path"], *(entry for entry in sys.path if entry not in order["path"])]
    importlib.invalidate_caches()


def _open_streams():
    """The old ones remember what kind of file they were opened on."""
    for name in ("stdin", "stdout", "stderr"):
        old = getattr(sys, name)
        unbuffered = old.write_through and name != "stdin"
        file = open(old.fileno(), f"{old.mode}b", 0 if unbuffered else -1, closefd=False)  # noqa: SIM115
        new = io.TextIOWrapper(file, old.encoding, old.errors, "\n", old.line_buffering, old.write_through)
        new.mode = old.mode
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)


def main(role, kind, parent, descriptor):
    die_with_parent(int(parent))
    started_with, listener = dict(os.environ), socket.socket(fileno=int(descriptor))
    select.select([listener], [], [])
    _warm_up(kind)
    order, files = _next_order(listener, started_with)
    _become(order, files, started_with)
    if role == "command":
        _open_streams()
        sys.argv = order["argv"]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.modules["apitest.executor.forkserver"].main(str(os.getppid()), *order["argv"][1:])


if __name__ == "__main__":
    main(*sys.argv[1:])
