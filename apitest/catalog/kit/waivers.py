"""Waivers: what an entry leaves unchecked, and why. tests/catalog/test_waivers.py holds each to its claim."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from apitest.catalog.kit.entry import Args

OPTIONS = ("no_grad", "held_as_float32", "unshared")
# In place of a name, for a `no_grad` that is True or a function of the arguments.
WHOLE = "*"


@dataclass(frozen=True)
class Waiver:
    what: tuple[str, ...] | bool | Callable[[Args], Any]
    reason: str


def waive(*names: str, because: str, when: Callable[[Args], Any] | None = None) -> Waiver:
    """A value for `no_grad`, `held_as_float32` or `unshared`. A tuple of them gives each name its own reason.

    For `no_grad`, no names mean all parameters, and `when` keeps it to some calls; its tensors are `TensorSpec`s.
    """
    what = names or True
    return Waiver((lambda specs: what if when(specs) else ()) if when else what, because)


def float_attributes(*names: str) -> Waiver:
    """The usual `held_as_float32`."""
    return waive(*names, because="the operator declares the attribute as a C++ float, whatever the tensors' dtype")


# The usual `unshared`.
OTHER_C_OP = waive("c_op", because="the operator in _C_ops gives its arguments another order or meaning")


def unpacked(value: Any) -> tuple[Any, dict[str, str]]:
    """An option as `Entry` holds it, and the reason for each name that has one."""
    if isinstance(value, Waiver):
        return value.what, dict.fromkeys(value.what if isinstance(value.what, tuple) else (WHOLE,), value.reason)
    if isinstance(value, str):
        return (value,), {}
    if not isinstance(value, tuple | list):
        return value, {}
    parts = [unpacked(each) for each in value]
    if not all(isinstance(names, tuple) for names, _ in parts):
        raise ValueError("a waiver without names, or with `when`, must stand alone")
    return sum((names for names, _ in parts), ()), {name: why for _, given in parts for name, why in given.items()}
