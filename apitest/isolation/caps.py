"""Holds an executor to its lease, so that a case that outgrows its estimate harms no neighbour."""

import resource
from pathlib import Path
from typing import Protocol

from apitest.devices.model import CPU
from apitest.isolation.lifetime import libc


class Cap(Protocol):
    def apply(self, size: int) -> None:
        """Allows `size` bytes more than the idle executor holds."""

    def lift(self) -> None:
        """Gives back what the batch left cached, since its lease is about to end."""


class HostCap:
    def apply(self, size: int) -> None:
        data_pages = int(Path("/proc/self/statm").read_text().split()[5])
        self._limit(data_pages * resource.getpagesize() + size)

    def lift(self) -> None:
        self._limit(None)
        libc.malloc_trim(0)

    def _limit(self, size: int | None) -> None:
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        soft = hard if size is None or 0 <= hard < size else size
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


class GpuCap:
    def apply(self, size: int) -> None:
        import torch

        torch.cuda.set_per_process_memory_fraction(min(1.0, size / torch.cuda.get_device_properties(0).total_memory))

    def lift(self) -> None:
        import torch

        torch.cuda.empty_cache()


def for_device(kind: str) -> Cap:
    return HostCap() if kind == CPU else GpuCap()
