"""Programs that stand in for a vendor's smi and for compute-sanitizer. The tables are our own, not captured ones."""

import sys

KUNLUN = """\
+-----------------------------------------------------------------------------+
| XPU-SMI               Driver Version: 5.0.21       XPU-RT Version: 5.0.21   |
|-------------------------------+----------------------+----------------------+
| XPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |
| Fan  Temp  Perf  Pwr:Usage/Cap|         Memory-Usage | XPU-Util  Compute M. |
|===============================+======================+======================|
|   0  P800 OAM           N/A   | 00000000:03:00.0 N/A |                    0 |
| N/A   37C  N/A     86W / 400W |    512MiB / 98304MiB |      0%      Default |
|                               |      0MiB /    96MiB |             Disabled |
+-------------------------------+----------------------+----------------------+
|   1  P800 OAM           N/A   | 00000000:05:00.0 N/A |                    0 |
| N/A   40C  N/A     90W / 400W |      0MiB / 98304MiB |      0%      Default |
+-------------------------------+----------------------+----------------------+
| Processes:                                                                  |
|   2  N/A  N/A    4711   C   python                         512MiB / 512MiB  |
"""

ILUVATAR = """\
| GPU  Name                     | Bus-Id               | Clock-SM  Clock-Mem  |
|===============================+======================+======================|
| 0    Iluvatar BI-V150         | 00000000:45:00.0     | 1500MHz   1600MHz    |
| 0%   33C   P0    N/A / N/A    | 116MiB / 32768MiB    | 0%        Default    |
| 1    Iluvatar BI-V150         | 00000000:48:00.0     | ERR!      ERR!       |
| 2    Iluvatar BI-V150         | 00000000:4E:00.0     | 1500MHz   1600MHz    |
| 0%   35C   P0    N/A / N/A    | 2048MiB / 32768MiB   | 0%        Default    |
"""


def install(folder, name, script):
    """Puts a shell script where `folder/bin` on the PATH finds it."""
    path = folder / "bin" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path.parent


def install_smi(folder, name, table):
    (folder / "table").write_text(table)
    return install(folder, name, f"exec /bin/cat {folder / 'table'}")


def install_sanitizer(folder):
    return install(folder, "compute-sanitizer", f'exec {sys.executable} {__file__} "$@"')


def _sanitize(command):
    """Like the real one, it prints from a process of its own, and sets its exit code at the end."""
    import os
    import subprocess

    def report(*lines):
        print("".join(f"========= {line}\n" for line in (*lines, "")), end="", flush=True)

    report("COMPUTE-SANITIZER")
    report("Program hit CUDA_ERROR_INVALID_VALUE (error 1) on CUDA API call to cuGetProcAddress_v2.")
    reading, writing = os.pipe()
    os.set_inheritable(writing, True)
    child = subprocess.Popen(command, env=os.environ | {"SANITIZER_PIPE": str(writing)}, close_fds=False)
    os.close(writing)
    while when := os.read(reading, 3):
        if when == b"end":
            child.wait()
        report("Invalid __global__ write of size 4 bytes", "    at overrun+0x80")
    child.wait()
    report("ERROR SUMMARY: some errors")
    sys.exit(86)


if __name__ == "__main__":
    _sanitize(sys.argv[4:])
