"""Sees which of its kernels Paddle launches."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from paddle.base import core

from apitest.cases.kernels import Launch
from apitest.cases.model import ITEM_BYTES, Call, DType, TensorSpec

_EVENT = re.compile(r"(\w+) (?:kernel launch|compute)")
_KEY = re.compile(r"\((\w+), .*, (\w+)\)")
_HOST_EVENTS = 1


@cache
def all_keys() -> dict[str, list[str]]:
    """It takes 30 ms, so the fork server asks for it."""
    return core._get_registered_phi_kernels("all")


@cache
def registered(kernel: str, device: str) -> frozenset[str]:
    """The dtypes that the build has of a kernel, on this kind of device."""
    keys = filter(None, map(_KEY.fullmatch, all_keys().get(kernel, ())))
    return frozenset(key[2] for key in keys if key[1] in _backends(device) and key[2] in ITEM_BYTES)


@cache
def kernel_count(device: str) -> int:
    starts = tuple(f"({backend}," for backend in _backends(device))
    return sum(any(key.startswith(starts) for key in keys) for keys in all_keys().values())


def _backends(device: str) -> tuple[str, ...]:
    return {"cpu": ("CPU",), "gpu": ("GPU", "GPUDNN", "KPS")}.get(device, (device.upper(), "CUSTOM"))


@contextmanager
def watching(call: Call, device: str) -> Iterator[list[Launch]]:
    """The list is filled on leaving. The profiler names no dtype, so a kernel gets the call's first that it has."""
    options = core.ProfilerOptions()
    options.trace_switch = _HOST_EVENTS
    launches: list[Launch] = []
    # Its Python wrapper would cost 30 ms a case; this costs 0.2.
    if (profiler := core._Profiler.create(options, [])) is None:  # the user's own is running
        yield launches
        return
    profiler.prepare()
    profiler.start()
    try:
        yield launches
    finally:
        _result, threads = _stopped(profiler)  # the first owns the events, and must outlive them
    given = [
        each if type(each) is str else each.name if type(each) is DType else each.dtype
        for each, _ in call.values(str, DType, TensorSpec)
    ]
    for name in sorted({event[1] for thread in threads for event in _events(thread)}):
        dtypes = registered(name, device)
        if dtype := next((each for each in (*given, "float32") if each in dtypes), None):
            launches.append(Launch.of(name, dtype, dtypes))


def _stopped(profiler: Any) -> tuple[Any, list[Any]]:
    """A call that loops in Python may leave more events than fit its lease. Its kernels then go uncounted."""
    try:
        result = profiler.stop()
        return result, list(result.get_data().values())
    except MemoryError:
        return None, []


def _events(node: Any) -> Iterator[re.Match[str]]:
    if event := _EVENT.fullmatch(node.name):
        yield event
    for child in node.children_node:
        yield from _events(child)
