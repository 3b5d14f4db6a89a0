"""A line's values that are no tensors, as a reference gets them."""

import struct
from dataclasses import replace
from typing import Any

from torch import Tensor

from apitest.cases.model import Call, DType, Place
from apitest.catalog.kit import Refused, dtype_named, objects
from apitest.catalog.kit.signature import Plain


def as_plain(value: Any, kind: Plain, whole: bool) -> Any:
    if not isinstance(value, Tensor):
        return value
    if whole and value.is_floating_point():
        value = value.long()
    if kind is Plain.NUMBER:
        if value.numel() != 1:
            raise Refused("a tensor that stands for a number must have one element")
        return value.item()
    return value.reshape(-1).tolist() if kind is Plain.SEQUENCE and not value.ndim else value.tolist()


def in_torch(value: DType | Place | Call) -> Any:
    if not isinstance(value, Call):
        return unrounded(value)
    part = objects.Part.of(value)
    held = {name: part.bound.get(name) for name in part.entry.held_as_float32}
    return replace(part, bound=part.bound | {name: as_float32(x) for name, x in held.items() if type(x) is float})


def unrounded(value: DType | Place | Call) -> Any:
    if isinstance(value, Call):
        return objects.Part.of(value)
    return dtype_named(value.name) if isinstance(value, DType) else value


def as_float32(number: float) -> float:
    return struct.unpack("f", struct.pack("f", number))[0]
