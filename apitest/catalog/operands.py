"""What the numeric families require of their operands. Each rule raises `Refused`.

A dtype is held to its kind, not to the list in a docstring: a dispute widens the floats, and a width that has no
kernel is `unsupported`.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from enum import Flag, auto
from typing import Any

from apitest.catalog.kit import Refused, Tensor, promote, refuse_if, torch


class Holds(Flag):
    BOOL = auto()
    SHORT = auto()  # integers of 8 or 16 bits
    LONG = auto()
    FLOAT = auto()
    COMPLEX = auto()
    INTEGER = SHORT | LONG
    REAL = INTEGER | FLOAT
    INEXACT = FLOAT | COMPLEX
    NUMBER = REAL | COMPLEX
    ORDERED = BOOL | REAL
    ANY = BOOL | NUMBER


def _kind(dtype: torch.dtype) -> Holds:
    if dtype.is_floating_point:
        return Holds.FLOAT
    if dtype.is_complex:
        return Holds.COMPLEX
    return Holds.BOOL if dtype == torch.bool else Holds.SHORT if dtype.itemsize < 4 else Holds.LONG


def require_kind(kinds: Holds, *operands: object) -> None:
    """Operands that are not tensors, such as those left out, are passed over."""
    for each in operands:
        if isinstance(each, torch.Tensor) and _kind(each.dtype) not in kinds:
            raise Refused(f"{each.dtype} is not among the documented dtypes")


def require_alike(kinds: Holds, *operands: object) -> None:
    """For an API that does not promote."""
    require_kind(kinds, *operands)
    dtypes = {each.dtype for each in operands if isinstance(each, torch.Tensor)}
    refuse_if(len(dtypes) > 1, "the operands must have one dtype")


def require_index_dtype(dtype: torch.dtype | None) -> None:
    refuse_if(dtype not in (None, torch.int32, torch.int64), "dtype must be int32 or int64")


def require_rank(ranks: Sequence[int], *operands: Tensor) -> None:
    for each in operands:
        if each.ndim not in ranks:
            raise Refused(f"an operand has {each.ndim} dimensions, not {' or '.join(map(str, ranks))}")


def require_matrices(*operands: Tensor) -> None:
    refuse_if(any(each.ndim < 2 for each in operands), "an operand is no matrix, nor a batch of them")


def require_square(x: Tensor) -> None:
    refuse_if(x.ndim < 2 or x.shape[-1] != x.shape[-2], "the matrices must be square")


def common_shape(*shapes: Sequence[int]) -> tuple[int, ...]:
    """What the shapes broadcast to."""
    common = []
    for sizes in itertools.zip_longest(*map(reversed, shapes), fillvalue=1):
        stretched = set(sizes) - {1}
        refuse_if(len(stretched) > 1, "the shapes do not broadcast")
        common.append(max(stretched, default=1))
    return tuple(reversed(common))


def require_broadcast_to(shape: Sequence[int], other: Sequence[int]) -> None:
    refuse_if(common_shape(shape, other) != tuple(shape), "an operand is larger than the shape that it must take")


def paired(x: Any, y: Any) -> tuple[Tensor, Tensor]:
    """The operands of an arithmetic operator, promoted. One may be a number, and a 0-D tensor counts as one."""
    for tensor, number in (x, y), (y, x):
        if type(number) is int and isinstance(tensor, torch.Tensor) and _kind(tensor.dtype) in Holds.INTEGER:
            most = torch.iinfo(tensor.dtype).max
            refuse_if(not -most - 1 <= number <= most, f"the number does not fit {tensor.dtype}")
    x, y = promote(x, y)
    if x.shape != y.shape and y.ndim:
        common_shape(x.shape, y.shape)
    return x, y


def promote_tensors(x: Any, y: Any) -> tuple[Tensor, Tensor]:
    """Outside the arithmetic operators, a 0-D tensor promotes like any other."""
    # Convention: only the operators in `support_promotion_ops` of Paddle's type_promotion.h take it for a number.
    refuse_if(not (isinstance(x, torch.Tensor) and isinstance(y, torch.Tensor)), "the operands must be tensors")
    if x.dtype == y.dtype:
        return x, y
    dtype = promote(x.new_empty(1), y.new_empty(1))[0].dtype
    return x.to(dtype), y.to(dtype)
