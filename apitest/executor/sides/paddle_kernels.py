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
def registered(device: str) -> dict[str, frozenset[str]]:
    """The dtypes of each kernel that the build has for this kind of device."""
    backends = {"cpu": ("CPU",), "gpu": ("GPU", "GPUDNN", "KPS")}.get(device, (device.upper(), "CUSTOM"))
    found = {}
    for name, keys in core._get_registered_phi_kernels("all").items():
        matches = filter(None, map(_KEY.fullmatch, keys))
        if dtypes := frozenset(key[2] for key in matches if key[1] in backends and key[2] in ITEM_BYTES):
            found[name] = dtypes
    return found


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
        result = profiler.stop()  # it owns the events, and must outlive them
    threads = result.get_data().values()
    given = [
        each if type(each) is str else each.name if type(each) is DType else each.dtype
        for each, _ in call.values(str, DType, TensorSpec)
    ]
    for name in sorted({event[1] for thread in threads for event in _events(thread)}):
        dtypes = registered(device).get(name, frozenset())
        if dtype := next((each for each in (*given, "float32") if each in dtypes), None):
            launches.append(Launch.of(name, dtype, dtypes))


def _events(node: Any) -> Iterator[re.Match[str]]:
    if event := _EVENT.fullmatch(node.name):
        yield event
    for child in node.children_node:
        yield from _events(child)
