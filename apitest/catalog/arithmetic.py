"""Elementwise arithmetic on two operands, as functions and as Python's operators."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from apitest.catalog.kit import Tensor, broadcast, floating, nonzero, promote, reference, torch

BINARY: dict[str, Any] = {"elementwise": True, "size": broadcast("x", "y")}


def _operator(name: str, function: Callable[[Tensor, Tensor], Tensor], **domains: Any) -> None:
    """Enters `x.__name__(y)`, and `x.__rname__(y)`, in which the operands and their domains change places."""
    swapped = {{"x": "y", "y": "x"}[parameter]: domain for parameter, domain in domains.items()}
    reference(f"Tensor.__{name}__", **BINARY, **domains)(lambda x, y: function(x, y))
    reference(f"Tensor.__r{name}__", **BINARY, **swapped)(lambda x, y: function(y, x))


@reference("paddle.add", aliases={"other": "y"}, **BINARY)
def add(x: Tensor, y: Tensor, *, alpha: float = 1) -> Tensor:
    x, y = promote(x, y)
    return x + (y if alpha == 1 else y * alpha)


@reference("paddle.multiply", "paddle.mul", **BINARY)
def multiply(x: Tensor, y: Tensor) -> Tensor:
    return torch.mul(*promote(x, y))


@reference("paddle.divide", y=nonzero, **BINARY)
def divide(x: Tensor, y: Tensor) -> Tensor:
    x, y = promote(x, y)
    return floating(x) / floating(y)


_operator("add", add)
_operator("mul", multiply)
_operator("truediv", divide, y=nonzero)
