"""NVIDIA GPUs, through NVML. It starts no CUDA context, so it costs the card nothing."""

import os

import pynvml

from apitest.devices.model import GPU, Sample


def samples(host: str) -> list[Sample]:
    """The GPUs that CUDA_VISIBLE_DEVICES allows, numbered as CUDA would. None without a driver."""
    try:
        pynvml.nvmlInit()
        handles = [pynvml.nvmlDeviceGetHandleByIndex(index) for index in range(pynvml.nvmlDeviceGetCount())]
    except pynvml.NVMLError:
        return []
    uuids = [pynvml.nvmlDeviceGetUUID(handle) for handle in handles]
    found = []
    for number, index in enumerate(visible(uuids, os.environ.get("CUDA_VISIBLE_DEVICES"))):
        memory = pynvml.nvmlDeviceGetMemoryInfo(handles[index])
        name = pynvml.nvmlDeviceGetName(handles[index])
        found.append(Sample(f"{GPU}.{uuids[index]}", host, GPU, number, name, memory.total, memory.free))
    return found


def visible(uuids: list[str], setting: str | None) -> list[int]:
    """The indexes that the setting names. Like CUDA, it stops at the first entry that names no device."""
    if setting is None:
        return list(range(len(uuids)))
    chosen: list[int] = []
    for entry in map(str.strip, setting.split(",")):
        named = [i for i, uuid in enumerate(uuids) if entry == str(i) or (entry and uuid.startswith(entry))]
        if len(named) != 1 or named[0] in chosen:
            break
        chosen += named
    return chosen
