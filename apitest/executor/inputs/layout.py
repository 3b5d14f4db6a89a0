"""Tensors with the strides that a line states."""

import torch
from torch import Tensor

from apitest.cases.model import ITEM_BYTES, TensorSpec
from apitest.catalog.kit import Draw


def laid_out(values: Tensor, spec: TensorSpec, draw: Draw) -> Tensor:
    """The gaps hold other values, so that a kernel which ignores the strides reads the wrong ones."""
    assert spec.strides is not None
    storage = draw.ordinary((spec.nbytes // ITEM_BYTES[spec.dtype],), values.dtype)
    view = storage.as_strided(spec.shape, spec.strides)
    if not overlaps(spec.shape, spec.strides):
        return view.copy_(values)
    # Of the elements that share a place, the last one gives it its value, on any device.
    places = torch.arange(len(storage), device=values.device).as_strided(spec.shape, spec.strides).flatten()
    order = torch.arange(spec.numel, device=values.device)
    last = places.new_zeros(len(storage)).scatter_reduce_(0, places, order, "amax")
    storage[places] = values.flatten()[last[places]]
    return view


def overlaps(shape: tuple[int, ...], strides: tuple[int, ...]) -> bool:
    reach = 0
    for step, size in sorted(zip(strides, shape, strict=True)):
        if size > 1 and step <= reach:
            return 0 not in shape
        reach += step * (size - 1)
    return False


def packed(values: Tensor, device: torch.device) -> Tensor:
    """A contiguous copy."""
    if values.device == device:  # the usual case, in which `clone` is the quicker
        return values.clone(memory_format=torch.contiguous_format)
    return values.to(device, memory_format=torch.contiguous_format)


def copy_of(values: Tensor, device: torch.device, dtype: torch.dtype | None = None) -> Tensor:
    """A copy with the same strides, gaps and overlaps included."""
    if values.is_contiguous():
        return packed(values, device) if dtype is None else values.to(device, dtype, copy=True)
    return stored(values).to(device, dtype, copy=True).as_strided(values.shape, values.stride()).detach()


def stored(tensor: Tensor) -> Tensor:
    """The memory under a strided tensor, gaps included."""
    return tensor.as_strided((span(tensor),), (1,))


def span(tensor: Tensor) -> int:
    steps = zip(tensor.shape, tensor.stride(), strict=True)
    return tensor.numel() and 1 + sum((size - 1) * step for size, step in steps)


def real_parts(values: Tensor) -> Tensor:
    """A view in which a complex number is two real ones."""
    return torch.view_as_real(values) if values.is_complex() else values
