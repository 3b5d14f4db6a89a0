"""Jacobians and Hessians.

A line gives `ys` as tensors of their own, which do not depend on `xs` unless they are the same. So nearly every
derivative is zero, and what is judged is the nesting, the shapes and those zeros.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from apitest.catalog.kit import Draw, Tensor, arg, describe, numel, reference, refuse_if, torch
from apitest.catalog.operands import Holds, require_kind


def _for_each(tensors: Tensor | Sequence[Tensor], function: Callable[[Tensor], Any]) -> Any:
    return function(tensors) if isinstance(tensors, torch.Tensor) else tuple(map(function, tensors))


def _evaluated(result: Any) -> Any:
    """Paddle returns lazy objects, which are computed when they are used. A 0-D one cannot be indexed."""
    return tuple(map(_evaluated, result)) if isinstance(result, list | tuple) else result * 1


def _require_one_batch(y: Tensor, x: Tensor, batch_axis: int | None) -> None:
    refuse_if(batch_axis == 0 and y.shape[:1] != x.shape[:1], "ys and xs must have one batch size")


def _zeros(y: Tensor, x: Tensor, batch_axis: int | None) -> Tensor:
    require_kind(Holds.INEXACT, y, x)
    refuse_if(batch_axis not in (None, 0), "batch_axis must be None or 0")
    batched = int(batch_axis == 0)
    refuse_if(any(each.ndim - batched not in (0, 1) for each in (x, y)), "ys and xs must hold numbers or vectors")
    _require_one_batch(y, x, batch_axis)
    return x.new_zeros(y.shape + x.shape[batched:])


def _derivative(y: Tensor, x: Tensor, batch_axis: int | None) -> Tensor:
    zeros, sample = _zeros(y, x, batch_axis), x.shape[batch_axis == 0 :]
    return zeros + torch.eye(sample.numel(), dtype=x.dtype, device=x.device).view(sample * 2) if y is x else zeros


def _require_tracked(draw: Draw) -> dict[str, Tensor]:
    xs = draw.specs.xs if isinstance(draw.specs.xs, list | tuple) else [draw.specs.xs]
    refuse_if(any(x.stop_gradient for x in xs), "nothing is derived from a tensor that stops gradients")
    return {}


_LAZY: dict[str, Any] = {"exact": True, "evaluate": _evaluated, "together": _require_tracked}


@reference("autograd.jacobian", **_LAZY, size=lambda a: numel(a.ys) * a.xs.shape[-1])
def jacobian(ys: Tensor | Sequence[Tensor], xs: Tensor | Sequence[Tensor], batch_axis: int | None = None) -> Any:
    return _for_each(ys, lambda y: _for_each(xs, lambda x: _derivative(y, x, batch_axis)))


@reference("autograd.hessian", **_LAZY, size=lambda a: numel(a.xs) * a.xs.shape[-1])
def hessian(ys: Tensor, xs: Tensor | Sequence[Tensor], batch_axis: int | None = None) -> Any:
    require_kind(Holds.INEXACT, ys)
    refuse_if(ys.shape[batch_axis == 0 :].numel() != 1, "ys must be one number for each sample")
    _for_each(xs, lambda x: _require_one_batch(ys, x, batch_axis))
    return _for_each(xs, lambda y: _for_each(xs, lambda x: _zeros(y, x, batch_axis)))


describe("autograd.jacobian", ys="a", xs="b", batch_axis=arg.never)
describe("autograd.jacobian", ys="n a", xs="n b", batch_axis=arg.exactly(0))
describe("autograd.hessian", ys="1", xs="b", batch_axis=arg.never)
