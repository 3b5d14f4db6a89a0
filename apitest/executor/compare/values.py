"""Small questions about the values of tensors, answered without much memory however large those are."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor

from apitest.catalog.kit.draw import CHUNK
from apitest.catalog.kit.dtypes import widest

_MIXER = 0x2545F4914F6CDD1D
BITS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


def chunks(*tensors: Tensor) -> Iterator[tuple[Tensor, ...]]:
    """Flat parts in row order, which the shape alone decides. Of a strided view, only one part is copied at a time."""
    first = tensors[0]
    if first.numel() <= CHUNK:
        return iter([tuple([tensor.reshape(-1) for tensor in tensors])])
    rows = CHUNK * len(first) // first.numel()
    blocks = zip(*(tensor.split(rows) if rows else tensor.unbind() for tensor in tensors), strict=True)
    return (part for block in blocks for part in chunks(*block))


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
    if first.numel() > CHUNK and first.shape == second.shape:
        return all(identical(*parts) for parts in chunks(first, second))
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


def count_nonzero(values: Tensor) -> int:
    return sum(int(part.count_nonzero()) for (part,) in chunks(values))


def fingerprint(values: Tensor) -> list[int]:
    """Of a tensor's bits, in row order. It changes with any one value, and when two change places."""
    flat = torch.view_as_real(values) if values.is_complex() else values
    bits = flat.view(BITS[flat.itemsize])
    # Odd, so that no single change is lost; scrambled, so that no regular pattern of changes cancels.
    places = torch.arange(1, min(bits.numel(), CHUNK) + 1, device=bits.device).mul_(_MIXER)
    weights, sums = places.bitwise_xor_(places >> 29).mul_(_MIXER).bitwise_or_(1), []
    for (part,) in chunks(bits):
        # Without the shift, two changed signs of float64 would cancel in a sum that wraps.
        words = (part >> 32).bitwise_xor_(part) if part.itemsize == 8 else part
        sums.append((words * weights[: len(part)]).sum())
    return torch.stack(sums).tolist()
