"""Python imports this as it starts. It hands a command or a fork server to a warm process: see tests/support/warm.py.

This process then only stands in for the fork that does the work: it passes signals on, and ends as that ends.
"""

import os
import sys


def _kind():
    if sys.orig_argv[1:3] in (["-m", "apitest"], ["-m", "apitest.compat"]):
        return "command" if os.environ.pop("TEST_WAITED_FOR", None) else None
    if sys.argv[1:2] == ["forkserver"] and not os.environ.get("TEST_COLD"):
        frameworks = "-".join(sys.argv[4:])  # They follow its parent and its socket.
        return f"{frameworks} uncached" if "FLAGS_use_system_allocator" in os.environ else frameworks
    return None


def _hand_over(kind):
    import ctypes
    import json
    import resource
    import signal
    import socket

    files = [int(name) for name in os.listdir("/proc/self/fd")]  # noqa: PTH208
    files = [number for number in files if os.path.exists(f"/proc/self/fd/{number}")]  # noqa: PTH110
    os.umask(umask := os.umask(0))
    here = os.getcwd()  # noqa: PTH109
    limits = [getattr(resource, name) for name in dir(resource) if name.startswith("RLIMIT_")]
    order = {
        "python": sys.executable,
        "argv": sys.orig_argv[2:] if kind == "command" else sys.argv[2:],
        "path": [here, *sys.path] if kind == "command" else sys.path,
        "env": dict(os.environ),
        "cwd": here,
        "umask": umask,
        "limits": {limit: resource.getrlimit(limit) for limit in limits},
        "files": files,
    }
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as link:
        if link.connect_ex(f"\0{os.environ['TEST_WARM']}-{kind}"):
            return
        socket.send_fds(link, [json.dumps(order).encode()], files)
        if link.recv(16) != b"taken":
            return
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: link.send(bytes([number])))
        if kind != "command":
            ctypes.CDLL(None).prctl(1, signal.SIGHUP)  # PR_SET_PDEATHSIG, as a fork server asks for.
            if os.getppid() != int(sys.argv[2]):
                os._exit(1)
        try:
            code = int(link.recv(16))
        except ConnectionResetError:  # A signal was passed on too late to be read, but the answer is still there.
            code = int(link.recv(16))
    if code < 0:
        if code != -signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)


if os.environ.get("TEST_WARM") and (_wanted := _kind()):
    _hand_over(_wanted)
