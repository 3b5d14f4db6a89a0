"""Sees which of its kernels Paddle launches."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from paddle import _C_ops, _legacy_C_ops
from paddle.base import core

from apitest.cases.kernels import Launch, plain_name
from apitest.cases.model import ITEM_BYTES, Call, DType, TensorSpec

_EVENT = re.compile(r"(\w+) (?:kernel launch|compute)")
_SHAPES = re.compile(r"(\w+) infer_meta")
_OPERATOR = re.compile(r"(\w+) dygraph")
_GRADIENT = re.compile(r"Global_(\w+?)(?:Double|Triple)?GradNode\w*")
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
    launches: list[Launch] = []
    with _profiling() as profile:
        yield launches
    given = [
        each if type(each) is str else each.name if type(each) is DType else each.dtype
        for each, _ in call.values(str, DType, TensorSpec)
    ]
    for name in sorted({event[1] for thread in profile.threads for event in _events(thread)}):
        dtypes = registered(name, device)
        if dtype := next((each for each in (*given, "float32") if each in dtypes), None):
            launches.append(Launch.of(name, dtype, dtypes))


@contextmanager
def watching_operators(within: dict[str, set[str]], sparse: bool) -> Iterator[None]:
    """Adds what ran within each operator and its gradient, and under "" all kernels and operators that ran."""
    with _profiling() as profile:
        yield
    for thread in profile.threads:
        within.setdefault("", set()).update(_names(thread, within, sparse))


def _names(node: Any, within: dict[str, set[str]], sparse: bool) -> set[str]:
    inner = {name for child in node.children_node for name in _names(child, within, sparse)}
    if event := _EVENT.fullmatch(node.name) or _SHAPES.fullmatch(node.name):
        return inner | {plain_name(event[1])}
    operator, gradient = _OPERATOR.fullmatch(node.name), _GRADIENT.fullmatch(node.name)
    name = plain_name(operator[1]) if operator else _by_letters().get(gradient[1].lower()) if gradient else None
    if name and not sparse:
        within.setdefault(name, set()).update(inner)
    if not (name and operator):
        return inner
    # A sparse operator goes by the name of its dense twin, and the profiler does not see its kernel.
    is_sparse = not inner and f"sparse_{name}" in operators() and (sparse or name not in operators())
    return inner | {f"sparse_{name}" if is_sparse else name}


@cache
def operators() -> frozenset[str]:
    return frozenset(map(plain_name, (*vars(_C_ops), *vars(_legacy_C_ops))))


@cache
def _by_letters() -> dict[str, str]:
    return {name.replace("_", ""): name for name in sorted(operators())}


@dataclass
class _Profile:
    # It owns the events, and must outlive them.
    result: Any = None
    threads: list[Any] = field(default_factory=list)


@contextmanager
def _profiling() -> Iterator[_Profile]:
    options, profile = core.ProfilerOptions(), _Profile()
    options.trace_switch = _HOST_EVENTS
    # Its Python wrapper would cost 30 ms a case; this costs 0.2.
    if (profiler := core._Profiler.create(options, [])) is None:  # the user's own is running
        yield profile
        return
    profiler.prepare()
    profiler.start()
    try:
        yield profile
    finally:
        # A call that loops in Python may leave more events than fit its lease. Its kernels then go uncounted.
        with suppress(MemoryError):
            profile.result = profiler.stop()
            profile.threads = list(profile.result.get_data().values())


def _events(node: Any) -> Iterator[re.Match[str]]:
    if event := _EVENT.fullmatch(node.name):
        yield event
    for child in node.children_node:
        yield from _events(child)
