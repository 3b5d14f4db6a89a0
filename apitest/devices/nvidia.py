"""NVIDIA GPUs, through NVML. It starts no CUDA context, so it costs the card nothing."""

import os
from contextlib import suppress

import pynvml

from apitest.devices.model import GPU, Sample, visible


def samples(host: str) -> list[Sample]:
    """The GPUs that CUDA_VISIBLE_DEVICES allows. None without a driver; one that is lost is left out."""
    try:
        pynvml.nvmlInit()
        uuids = [_uuid(index) for index in range(pynvml.nvmlDeviceGetCount())]
    except pynvml.NVMLError:
        return []
    found = []
    for number, index in enumerate(visible(uuids, os.environ.get("CUDA_VISIBLE_DEVICES"))):
        with suppress(pynvml.NVMLError):
            handle = pynvml.nvmlDeviceGetHandleByIndex(index)
            name, memory = pynvml.nvmlDeviceGetName(handle), pynvml.nvmlDeviceGetMemoryInfo(handle)
            found.append(Sample(f"{GPU}.{uuids[index]}", host, GPU, number, name, memory.total, memory.free))
    return found


def troubles() -> list[str]:
    """Why `samples` leaves out GPUs that this machine has, or may have."""
    setting = os.environ.get("CUDA_VISIBLE_DEVICES")
    try:
        pynvml.nvmlInit()
        uuids = [_uuid(index) for index in range(pynvml.nvmlDeviceGetCount())]
    except pynvml.NVMLError as error:
        absent = error.value == pynvml.NVML_ERROR_LIBRARY_NOT_FOUND or (setting or "").startswith("-") or setting == ""
        return [] if absent else [f"NVML cannot see the GPUs: {error}"]
    found = []
    for number, index in enumerate(visible(uuids, setting)):
        try:
            pynvml.nvmlDeviceGetMemoryInfo(pynvml.nvmlDeviceGetHandleByIndex(index))
        except pynvml.NVMLError as error:
            found.append(f"GPU {number} does not answer: {error}")
    return found


def driver_version() -> str | None:
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        return pynvml.nvmlSystemGetDriverVersion()
    return None


# A card that is lost no longer tells its UUID, but must keep its place among the others.
_UUIDS: dict[int, str] = {}


def _uuid(index: int) -> str:
    with suppress(pynvml.NVMLError):
        _UUIDS[index] = pynvml.nvmlDeviceGetUUID(pynvml.nvmlDeviceGetHandleByIndex(index))
    return _UUIDS.get(index, "")
