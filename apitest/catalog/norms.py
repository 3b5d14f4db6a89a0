"""Norms and distances."""

from __future__ import annotations

from collections.abc import Sequence

from apitest.catalog.along import cast, reduced
from apitest.catalog.kit import (
    Draw,
    Tensor,
    TensorSpec,
    broadcast,
    broadcast_numel,
    numel,
    reference,
    refuse_if,
    torch,
    usually,
)


@reference("linalg.vector_norm", held_as_float32="p")
def vector_norm(
    x: Tensor,
    p: float = 2.0,
    axis: int | list[int] | None = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
) -> Tensor:
    refuse_if(isinstance(p, str), "p must be a number")
    x = cast(x, dtype)
    return torch.linalg.vector_norm(x, p, reduced(x, axis), keepdim)


@reference("linalg.matrix_norm")
def matrix_norm(x: Tensor, p: float | str = "fro", axis: Sequence[int] = (-2, -1), keepdim: bool = False) -> Tensor:
    refuse_if(isinstance(axis, int) or len(axis) != 2, "a matrix norm takes two axes")
    return torch.linalg.matrix_norm(x, p, tuple(axis), keepdim)


@reference("linalg.norm", "norm", held_as_float32="p", unshared="c_op")
def norm(
    x: Tensor,
    p: float | str | None = None,
    axis: int | list[int] | None = None,
    keepdim: bool = False,
    out: None = None,
    dtype: torch.dtype | None = None,
) -> Tensor:
    x = cast(x, dtype)
    if p == "nuc" or (isinstance(axis, list | tuple) and len(axis) == 2):
        return matrix_norm(x, "fro" if p is None else p, reduced(x, None) if axis is None else axis, keepdim)
    return vector_norm(x, 2 if p is None or p == "fro" else p, axis, keepdim)


@reference("_C_ops.p_norm", held_as_float32="porder")
def p_norm(
    x: Tensor, porder: float = 2, axis: int = -1, epsilon: float = 1e-12, keepdim: bool = False, asvector: bool = False
) -> Tensor:
    return vector_norm(x, porder, None if asvector else axis, keepdim)


@reference("_C_ops.squared_l2_norm")
def squared_l2_norm(x: Tensor) -> Tensor:
    return x.square().sum().reshape(1)


@reference("dist", held_as_float32="p", size=broadcast("x", "y"), terms=lambda a: broadcast_numel(a.x, a.y))
def dist(x: Tensor, y: Tensor, p: float = 2) -> Tensor:
    return torch.dist(x, y, p)


@reference(
    "cdist",
    held_as_float32="p",
    terms=lambda a: a.x.shape[-1],
    size=lambda a: max(numel(a.x) * a.y.shape[-2], numel(a.y) * a.x.shape[-2]),
)
def cdist(x: Tensor, y: Tensor, p: float = 2.0, compute_mode: str = "use_mm_for_euclid_dist_if_necessary") -> Tensor:
    return torch.cdist(x, y, p, compute_mode)


@reference("pdist", held_as_float32="p", terms=lambda a: a.x.shape[-1], size=lambda a: numel(a.x) * a.x.shape[0])
def pdist(x: Tensor, p: float = 2.0) -> Tensor:
    return torch.pdist(x, p)


def _around_the_limit(draw: Draw, spec: TensorSpec) -> Tensor:
    """Slices whose norms lie on both sides of `max_norm`."""
    values, args = draw.normal(spec), draw.args
    if len(spec.shape) < 2 or not -len(spec.shape) <= args.axis < len(spec.shape) or not spec.numel:
        return values
    others = [i for i in range(len(spec.shape)) if i != args.axis % len(spec.shape)]
    norms = torch.linalg.vector_norm(values, args.p, others, keepdim=True)
    factors = draw.uniform(norms.shape, 0.3, 0.8) + draw.chance(norms.shape, 0.7)
    return values * (factors * (args.max_norm or 1) / norms).to(norms.dtype)


@reference(
    "renorm",
    x=usually(_around_the_limit),
    held_as_float32=("p", "max_norm"),
    terms=lambda a: numel(a.x) / max(a.x.shape[a.axis], 1),
)
def renorm(x: Tensor, p: float, axis: int, max_norm: float) -> Tensor:
    # Torch's own adds 1e-7 to the norm.
    slices = x.movedim(axis, 0).unsqueeze(-1)
    norms = torch.linalg.vector_norm(slices, p, list(range(1, slices.ndim)), keepdim=True)
    over = norms > max_norm
    return (slices * torch.where(over, max_norm / norms.where(over, 1), 1)).squeeze(-1).movedim(0, axis)
