"""What a script's processes hold: their own pages, shared memory in any form, and files that have lost their names.

Shared memory outlives its mappings, and need never be mapped. So it is counted by the object, not by the process.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

_Object = tuple[int, int]  # device and inode
_BLOCK = 512
_MAPPING = re.compile(r"^(\w+)-(\w+) \S+ \w+ (\w+):(\w+) (\d+) +(/(?!SYSV).*)$", re.MULTILINE)
_TMPFS = re.compile(r"^\d+ \d+ (\S+) \S+ (\S+) .* - tmpfs ", re.MULTILINE)


def _read(pid: int | str, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:  # It has ended.
        return ""


def total(pids: list[int], file: str, fields: str) -> int:
    """The sum of some fields in each process's `status` or `smaps_rollup`."""
    wanted = re.compile(rf"^(?:{fields}):\s+(\d+)", re.MULTILINE)
    return sum(int(value) for pid in pids for value in wanted.findall(_read(pid, file)))


class Holdings:
    def __init__(self, folder: Path, sandboxed: bool) -> None:
        self.sandboxed = sandboxed
        # The script's /proc/sysvipc/shm, which lists the segments of the namespace that it was opened in.
        self.segment_list: int | None = None
        with open(os.memfd_create("probe"), "rb") as probe:  # noqa: PTH123
            # The kernel keeps memfds and shared mappings without a file on one device.
            self._shared_devices = {os.fstat(probe.fileno()).st_dev}
        if not sandboxed:
            with contextlib.suppress(OSError):
                self._shared_devices.add(Path("/dev/shm").stat().st_dev)
        self._disk = folder.stat().st_dev
        self._pids: list[int] = []
        self._ever: set[int] = set()
        self._mounts: dict[str, str] = {}
        self._mapped: dict[_Object, int] = {}
        self._open: dict[_Object, int] = {}
        self._last_open: dict[_Object, int] = {}

    def survey(self, pids: list[int]) -> None:
        """The slow part of a measurement: what these processes have mapped and mounted."""
        self._pids = pids
        self._ever.update(pids)
        extents: dict[_Object, int] = {}
        for pid in pids:
            own: dict[_Object, int] = {}
            for key, size in self._mappings(pid):
                own[key] = own.get(key, 0) + size
            extents |= {key: size for key, size in own.items() if size > extents.get(key, 0)}
        self._mapped = extents
        self._last_open = {key: size for key, size in self._last_open.items() if key in extents or key in self._open}
        if self.sandboxed:
            ours = dict(_TMPFS.findall(_read("self", "mountinfo")))
            self._mounts = {
                device: f"/proc/{pid}/root{path}"
                for pid in reversed(pids)  # The oldest process is the likeliest to last.
                for device, path in _TMPFS.findall(_read(pid, "mountinfo"))
                if device not in ours
            }

    def measure(self, limit: int) -> tuple[int, int]:
        """Bytes of memory, and of disk that no name leads to. Libraries and mapped files can be taken back."""
        self._open = dict(each for pid in self._pids for each in self._descriptors(pid))
        self._last_open |= self._open
        # Only a descriptor tells how much of an object was written. Without one, all that is mapped counts.
        sizes = {key: max(size, self._last_open.get(key, 0)) for key, size in self._mapped.items()} | self._open
        shared = sum(size for (device, _), size in sizes.items() if device in self._shared_devices)
        unnamed = sum(sizes.values()) - shared
        shared += self._in_mounts() + self._in_segments()
        private = 1024 * total(self._pids, "status", "RssAnon|VmSwap")
        if private + shared > limit:
            # Forked workers share pages, which only this slower reading counts once.
            private = 1024 * total(self._pids, "smaps_rollup", "Pss_Anon|SwapPss") or private
        return private + shared, unnamed

    def _counts(self, device: int, unnamed: bool) -> bool:
        return device in self._shared_devices or (device == self._disk and unnamed)

    def _mappings(self, pid: int) -> Iterator[tuple[_Object, int]]:
        shared = (line for line in _read(pid, "maps").splitlines() if "s " in line[:40])
        for start, end, major, minor, inode, path in _MAPPING.findall("\n".join(shared)):
            if self._counts(device := os.makedev(int(major, 16), int(minor, 16)), path.endswith(" (deleted)")):
                yield (device, int(inode)), int(end, 16) - int(start, 16)

    def _descriptors(self, pid: int) -> Iterator[tuple[_Object, int]]:
        with contextlib.suppress(OSError), os.scandir(f"/proc/{pid}/fd") as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    info = entry.stat()
                    if self._counts(info.st_dev, not info.st_nlink):
                        yield (info.st_dev, info.st_ino), info.st_blocks * _BLOCK

    def _in_mounts(self) -> int:
        used = 0
        for device, path in self._mounts.items():
            with contextlib.suppress(OSError):
                # While the sandbox is being built, the path may lead elsewhere.
                if Path(path).stat().st_dev == os.makedev(*map(int, device.split(":"))):
                    room = os.statvfs(path)
                    used += (room.f_blocks - room.f_bfree) * room.f_frsize
        return used

    def _in_segments(self) -> int:
        if self.segment_list is None:
            return 0
        with open(self.segment_list, closefd=False) as file:
            file.seek(0)
            names, *rows = map(str.split, file)
        segments = (dict(zip(names, map(int, row), strict=True)) for row in rows)
        return sum(each["rss"] + each["swap"] for each in segments if self.sandboxed or each["cpid"] in self._ever)
