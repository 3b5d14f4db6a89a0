"""Sizes from shapes alone. The helpers take a `TensorSpec` as well as a tensor."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import zip_longest
from types import SimpleNamespace
from typing import Any

from apitest.cases.model import ITEM_BYTES, Call, DType
from apitest.catalog.kit.entry import Args, Entry
from apitest.catalog.kit.objects import Part


def numel(tensor: Any) -> int:
    return math.prod(tensor.shape)


def broadcast_numel(*values: Any) -> int:
    """The elements that these broadcast to. A value that is no tensor counts as one element."""
    shapes = (reversed(getattr(value, "shape", ())) for value in values)
    return math.prod(min(sizes) and max(sizes) for sizes in zip_longest(*shapes, fillvalue=1))


def broadcast(*names: str) -> Callable[[Args], int]:
    """A `size` rule: these parameters broadcast together."""
    return lambda args: broadcast_numel(*[getattr(args, name) for name in names])


def estimate(entry: Entry, call: Call, least: bool = False) -> int | None:
    """The bytes of the entry's `size`: in the dtype that the line states, else the likeliest or the least."""
    assert entry.size
    try:
        plan = entry.signature.plan(call.args, call.kwargs)
        given = [*call.args, *call.kwargs.values()]
        bound = entry.signature.bind(plan, [Part.of(each) if type(each) is Call else each for each in given])
        elements = max(0, int(entry.size(SimpleNamespace(**bound))))
        dtype = bound.get("dtype")
        stated = ITEM_BYTES.get(dtype.name if isinstance(dtype, DType) else str(dtype))
    except Exception:  # a rule need not foresee invalid calls, or sizes given as tensors
        return None
    if stated or least:
        return elements * (stated or 1)
    return elements * max([ITEM_BYTES[spec.dtype] for spec in call.tensors()], default=8)
