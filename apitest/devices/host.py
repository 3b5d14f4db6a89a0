"""The host as a device: its memory and cores, within the limits of its container."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

from apitest.devices.model import CPU, Sample, host_id

CGROUPS = Path("/sys/fs/cgroup")
# The limit, the use, and the part of the use that is only cache: for cgroup v2, then v1.
_MEMORY_FILES = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def sample(host: str, cgroups: Path = CGROUPS) -> Sample:
    memory = psutil.virtual_memory()
    total, free = memory.total, memory.available
    for folder in _own_cgroups(cgroups):
        for limit_file, use_file, cache_key in _MEMORY_FILES:
            limit = _words(folder / limit_file)
            if limit and limit[0].isdigit() and int(limit[0]) < memory.total:
                used = int(_words(folder / use_file)[0]) - _counters(folder / "memory.stat").get(cache_key, 0)
                total, free = min(total, int(limit[0])), min(free, max(0, int(limit[0]) - used))
    return Sample(host_id(host), host, CPU, 0, "host memory", total, free)


def cores(cgroups: Path = CGROUPS) -> int:
    quotas = (_words(folder / "cpu.max") for folder in _own_cgroups(cgroups))
    limits = [math.ceil(int(quota[0]) / int(quota[1])) for quota in quotas if quota and quota[0].isdigit()]
    return min([len(os.sched_getaffinity(0)), *limits])


def oom_kills() -> int:
    """How many processes the kernel has killed for want of memory since it started."""
    return _counters(Path("/proc/vmstat")).get("oom_kill", 0)


def _own_cgroups(root: Path) -> Iterator[Path]:
    """Our control groups and those above them, since the limit of any one binds."""
    for line in _words(Path("/proc/self/cgroup")):
        _, controllers, name = line.split(":", 2)
        if controllers in ("", "memory"):
            group = Path(name.lstrip("/"))
            yield from (root / controllers / folder for folder in (group, *group.parents))


def _words(path: Path) -> list[str]:
    return path.read_text().split() if path.exists() else []


def _counters(path: Path) -> dict[str, int]:
    words = _words(path)
    return dict(zip(words[::2], map(int, words[1::2]), strict=True))
