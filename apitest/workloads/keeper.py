"""The parent of everything that a script starts, and the proof that all of it has ended.

`python -m apitest.workloads.keeper FOLDER DESCRIPTORS COMMAND...` runs the command until it exits or until
this process's input speaks or closes. It then kills every descendant, and prints the command's exit status
only when the kernel says that no child is left. Orphans come to it, so none can slip away by a new session.
"""

import contextlib
import ctypes
import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from apitest.workloads.scratch import remove

_PR_SET_CHILD_SUBREAPER = 36


def kill_all(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def main(folder: str, descriptors: str, *command: str) -> None:
    if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        sys.exit("this kernel cannot hand a script's orphans to its keeper")
    # A signal to the whole service must not take the keeper before the script.
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    passed = json.loads(descriptors)
    child = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=sys.stderr, pass_fds=passed, start_new_session=True
    )
    for descriptor in passed:
        os.close(descriptor)
    while child.poll() is None and not select.select([sys.stdin], [], [], 0.02)[0]:
        pass
    if child.returncode is None:
        os.killpg(child.pid, signal.SIGKILL)
    status = child.wait()
    with contextlib.suppress(ChildProcessError):
        while True:
            kill_all(psutil.Process().children(recursive=True))
            os.wait()
    if select.select([sys.stdin], [], [], 0)[0] and not os.read(0, 1):
        remove(Path(folder))  # The supervisor is dead, and cannot.
    else:
        print(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
