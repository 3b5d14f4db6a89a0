"""Small questions about the values of tensors, answered without much memory however large those are."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor

from apitest.catalog.kit.draw import CHUNK
from apitest.catalog.kit.dtypes import widest


def chunks(*tensors: Tensor) -> Iterator[tuple[Tensor, ...]]:
    if tensors[0].numel() <= CHUNK:
        return iter([tuple([tensor.reshape(-1) for tensor in tensors])])
    return zip(*(tensor.reshape(-1).split(CHUNK) for tensor in tensors), strict=True)


def widened(values: Tensor) -> Tensor:
    return values.to(widest(values.dtype))


def dtype_name(tensor: Tensor) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def identical(first: Tensor, second: Tensor) -> bool:
    """Equal in shape, dtype and every value. A NaN makes it false."""
    if first.dtype != second.dtype:
        return False
    if first.dtype.itemsize == 1 and first.is_floating_point():  # Torch cannot compare float8
        first, second = first.view(torch.uint8), second.view(torch.uint8)
    return torch.equal(first, second if first.device == second.device else second.to(first.device))


def agree(first: Tensor, second: Tensor) -> Tensor:
    """Where they are equal, or both NaN. A complex infinity has no agreed parts, so any will do."""
    if first.is_complex():
        return (first == second) | ~(first.isfinite() | second.isfinite())
    return (first == second) | ((first != first) & (second != second))


def rms(values: Tensor, limit: float = math.inf) -> float:
    """Of the finite values, up to a limit on their size."""
    norm, count = 0.0, 0
    for (part,) in chunks(values):
        size = widened(part).abs().nan_to_num_(0, 0, 0)
        if limit < math.inf:
            size = size[size <= limit]
        peak = float(size.max()) if size.numel() else 0.0
        norm = math.hypot(norm, peak * float(torch.linalg.vector_norm(size / peak)) if peak else 0)
        count += size.numel()
    return min(norm / math.sqrt(max(count, 1)), 1e300)
