"""Methods that move a tensor between forms of storage, or tell how it is stored."""

from __future__ import annotations

from typing import Any

from apitest.cases.model import ITEM_BYTES, Place
from apitest.catalog.kit import (
    Draw,
    Tensor,
    TensorSpec,
    Unjudged,
    any_finite,
    anything,
    arg,
    between,
    describe,
    dtype_named,
    nonzero,
    reference,
    refuse_if,
    sparse,
    torch,
    waive,
)

_COO, _CSR = sparse(nonzero), sparse(nonzero, "csr")


@reference("Tensor.cpu", exact=True)
def cpu(x: Tensor) -> Tensor:
    return x


# Within the range of every dtype, since a value outside it has no documented result.
@reference("Tensor.to", x=between(0, 100), exact=True)
def to(
    x: Tensor,
    *given: Any,
    device: Any = None,
    dtype: torch.dtype | None = None,
    other: Tensor | None = None,
    blocking: bool = True,
    non_blocking: bool = False,
    copy: bool = False,
) -> Tensor:
    for each in (*given, device, other):
        if isinstance(each, Tensor | torch.dtype):
            dtype = each.dtype if isinstance(each, Tensor) else each
        elif isinstance(each, str) and each in ITEM_BYTES:
            dtype = dtype_named(each)
        elif isinstance(each, str | Place) and getattr(each, "kind", each) != "cpu":
            raise Unjudged("which devices there are depends on the machine")
    refuse_if(not given and all(each is None for each in (device, dtype)), "it needs a dtype, a device or a tensor")
    if dtype is not None and x.is_complex() and not (dtype.is_complex or dtype == torch.bool):
        x = x.real
    return x.to(dtype or x.dtype, copy=copy)


@reference("Tensor.numpy", exact=True, sees_storage=True)
def numpy(x: Tensor) -> Tensor:
    """An array has no gradient. NumPy lacks bfloat16, so Paddle gives its bits."""
    return x.detach().view(torch.uint16) if x.dtype == torch.bfloat16 else x.detach()


@reference("Tensor.set_value", writes="x", exact=True)
def set_value(x: Tensor, value: Tensor) -> None:
    refuse_if(not isinstance(value, Tensor), "value must be a tensor")
    refuse_if((x.shape, x.dtype) != (value.shape, value.dtype), "value must have the shape and dtype of x")
    with torch.no_grad():
        x.copy_(value)


@reference("Tensor.stride")
def stride(x: Tensor, dim: int | None = None) -> Any:
    refuse_if(dim is not None and not -x.ndim <= dim < x.ndim, "dim is out of range")
    if min(x.shape, default=2) < 2:
        raise Unjudged("any stride is right along an axis of one element, or in an empty tensor")
    return x.stride() if dim is None else x.stride(dim)


reference("Tensor.get_strides")(lambda x: stride(x))


def _require_matrices(x: Tensor) -> None:
    refuse_if(x.ndim not in (2, 3), "a CSR tensor has 2 or 3 dimensions")


def _stored(x: Tensor) -> Tensor:
    if not x.ndim:
        raise Unjudged("a sparse tensor has at least one dimension")
    return x


@any_finite
def _half_zero(draw: Draw, spec: TensorSpec) -> Tensor:
    return anything(draw, spec) * draw.chance(spec, 0.5)


@reference("Tensor.to_dense", x=_COO, exact=True)
def to_dense(x: Tensor) -> Tensor:
    """A zero is not stored, so it has no sign."""
    return torch.where(x == 0, x + torch.zeros_like(x), x)


@reference("Tensor.to_sparse_coo", x=_half_zero, exact=True)
def to_sparse_coo(x: Tensor, sparse_dim: int) -> Tensor:
    refuse_if(not 1 <= sparse_dim <= x.ndim, "sparse_dim is out of range")
    return to_dense(x)


@reference(
    "Tensor.to_sparse_csr", x=_half_zero, exact=True, no_grad=waive(because="the conversion has no backward pass")
)
def to_sparse_csr(x: Tensor) -> Tensor:
    _require_matrices(x)
    return to_dense(x)


@reference("Tensor.values", x=_COO, exact=True)
def values(x: Tensor) -> Tensor:
    return _stored(x)[x != 0]


@reference("Tensor.indices", x=_COO, exact=True)
def indices(x: Tensor) -> Tensor:
    return _stored(x).nonzero().T


@reference("Tensor.crows", x=_CSR, exact=True)
def crows(x: Tensor) -> Tensor:
    _require_matrices(x)
    ends = (x != 0).sum(-1).cumsum(-1)
    return torch.cat([ends.new_zeros(*ends.shape[:-1], 1), ends], -1).flatten()


@reference("Tensor.cols", x=_CSR, exact=True)
def cols(x: Tensor) -> Tensor:
    _require_matrices(x)
    return x.nonzero()[:, -1]


reference("Tensor.nnz", x=_COO)(lambda x: int((_stored(x) != 0).sum()))
reference("Tensor.sparse_dim", x=_COO)(lambda x: _stored(x).ndim)
reference("Tensor.dense_dim")(lambda x: x.ndim)
reference("Tensor.is_same_shape", y=_COO)(lambda x, y: x.shape == y.shape)
reference("Tensor.is_sparse", "Tensor.is_sparse_coo", x=_COO)(lambda x: True)
reference("Tensor.is_sparse_csr", x=_COO)(lambda x: False)
reference("Tensor.is_dense")(lambda x: True)


describe("Tensor.to", given=arg.each(1, arg.any_dtype), dtype=arg.never, other=arg.never)
describe("Tensor.to_sparse_coo", x="N *", sparse_dim=arg.within(1, lambda c: len(c.x.shape)))
describe("Tensor.to_sparse_csr", "Tensor.crows", "Tensor.cols", "Tensor.is_sparse_csr", x="M N|B M N")
