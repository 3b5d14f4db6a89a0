"""Paddle's dtypes and its rules of promotion."""

from __future__ import annotations

from functools import cache
from typing import Any

from apitest.cases.model import ITEM_BYTES
from apitest.catalog.kit.lazy import Tensor, torch
from apitest.catalog.kit.signals import Refused

# NumPy has no bfloat16, so Paddle spells it uint16 too. The rest are NumPy's names.
_SPELLINGS = {
    "uint16": "bfloat16",
    "float": "float64",
    "double": "float64",
    "half": "float16",
    "int": "int64",
}


@cache
def dtype_named(name: str) -> torch.dtype:
    name = _SPELLINGS.get(name, name)
    if name not in ITEM_BYTES:
        raise Refused(f"{name!r} is no dtype")
    return getattr(torch, name)


def inexact(dtype: torch.dtype) -> bool:
    return dtype.is_floating_point or dtype.is_complex


def widest(dtype: torch.dtype) -> torch.dtype:
    return torch.complex128 if dtype.is_complex else torch.float64


def floating(x: Tensor) -> Tensor:
    """Integers and booleans as the default float, which is float64 during a dispute."""
    return x if inexact(x.dtype) else x.to(torch.get_default_dtype())


def promote(x: Any, y: Any) -> tuple[Tensor, Tensor]:
    """Both operands as tensors of the dtype that Paddle computes in. One may be a Python number.

    Tensors of different dtypes promote only among floats, with a complex one, or if one has no dimensions.
    """
    if not isinstance(y, torch.Tensor):
        return _with_number(x, y)
    if not isinstance(x, torch.Tensor):
        y, x = _with_number(y, x)
        return x, y
    if x.dtype == y.dtype:
        return x, y
    floats = x.is_floating_point() and y.is_floating_point()
    if not (floats or x.is_complex() or y.is_complex() or x.ndim == 0 or y.ndim == 0):
        raise Refused(f"{x.dtype} and {y.dtype} do not promote")
    # Convention: between a complex and a real tensor, one without dimensions counts in full (type_promotion.h).
    mixed = x.is_complex() != y.is_complex()
    dtype = torch.promote_types(x.dtype, y.dtype) if mixed else torch.result_type(x, y)
    return x.to(dtype), y.to(dtype)


def _with_number(x: Tensor, number: Any) -> tuple[Tensor, Tensor]:
    if not isinstance(x, torch.Tensor) or not isinstance(number, int | float | complex):
        raise Refused("the operands must be tensors, or a tensor and a number")
    dtype = torch.result_type(x, number)
    if dtype == torch.complex32:
        dtype = torch.complex64
    if inexact(dtype) and dtype.itemsize < 8:  # a number out of range becomes infinite, which full() refuses
        return x.to(dtype), torch.full((), number, dtype=widest(dtype), device=x.device).to(dtype)
    return x.to(dtype), torch.full((), number, dtype=dtype, device=x.device)
