"""Paddle's sparse tensors, to and from dense ones in Torch."""

from collections.abc import Callable
from typing import Any

import paddle
import torch
from torch import Tensor

from apitest.catalog.kit import sparse

View = Callable[[Any], Any]
Native = Callable[[Tensor], Any]


def from_dense(dense: Tensor, form: sparse, native: Native) -> Any:
    kept = dense != 0
    places = (kept.flatten(-form.dense_dims).any(-1) if form.dense_dims else kept).nonzero().T
    if form.repeated and form.layout == "coo" and places.numel():
        values = dense[tuple(places)]
        rest = values if values.dtype == torch.bool else -values
        places, values = torch.cat([places.flip(1), places], 1), torch.cat([(values + values).flip(0), rest])
        return paddle.sparse.sparse_coo_tensor(native(places), native(values), list(dense.shape))
    return _build(form.layout == "coo", places, dense, native)


def like(model: Any, dense: Tensor, view: View, native: Native) -> Any:
    """The elements of `dense` at the places that `model` stores."""
    places = _places(model, view).to(dense.device)
    if not dense.ndim or not model.values().shape:
        values = native(dense.reshape(model.values().shape))
        return paddle._C_ops.sparse_sparse_coo_tensor(values, model.indices(), model.shape)
    return _build(model.is_sparse_coo(), places, dense, native)


def _build(coo: bool, places: Tensor, dense: Tensor, native: Native) -> Any:
    values, shape = native(dense[tuple(places)]), list(dense.shape)
    if coo and not places.numel():  # the public constructor takes the largest of the indices
        return paddle._C_ops.sparse_sparse_coo_tensor(values, native(places), shape)
    if coo:
        return paddle.sparse.sparse_coo_tensor(native(places.contiguous()), values, shape)
    counts = places.new_zeros((*shape[:-2], shape[-2] + 1))
    counts.index_put_((*places[:-2], places[-2] + 1), places.new_ones(()), accumulate=True)
    rows, columns = counts.cumsum(-1).flatten(), places[-1].contiguous()
    return paddle.sparse.sparse_csr_tensor(native(rows), native(columns), values, shape)


def _places(tensor: Any, view: View) -> Tensor:
    if tensor.is_sparse_coo():
        return torch.atleast_2d(view(tensor.indices()).long())
    height = tensor.shape[-2]
    rows = torch.repeat_interleave(view(tensor.crows()).long().reshape(-1, height + 1).diff().flatten())
    places = [rows // height, rows % height, view(tensor.cols()).long()]
    return torch.stack(places[3 - len(tensor.shape) :])


def pattern(tensor: Any, view: View) -> Tensor:
    places = _places(tensor, view)
    stored = torch.zeros(tensor.shape, dtype=torch.bool, device=places.device)
    stored[tuple(places[: stored.ndim])] = True
    return stored


def to_dense(tensor: Any, view: View) -> Tensor | None:
    if tensor.is_selected_rows():
        rows = tensor.get_selected_rows()
        values = view(tensor._get_tensor_from_selected_rows())
        dense = values.new_zeros((rows.height(), *values.shape[1:]))
        return dense.index_add_(0, torch.tensor(rows.rows(), dtype=torch.int64, device=values.device), values)
    if not tensor.is_sparse():
        return None
    values = view(tensor.values())
    if values is None:
        return None
    dense = values.new_zeros(tensor.shape)
    if not values.numel():
        return dense
    places = _places(tensor, view)
    if not dense.ndim:
        return values.sum(dtype=values.dtype)
    return dense.index_put_(tuple(places), values.reshape(-1, *dense.shape[len(places) :]), accumulate=True)
