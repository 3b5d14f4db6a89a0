"""Plants NaN, infinities, zeros, subnormals and extremes among ordinary inputs."""

import math
import random
from functools import cache

import torch
from torch import Tensor

from apitest.catalog import Entry
from apitest.executor.inputs.layout import real_parts

_KINDS = 12


@cache
def _specials(dtype: torch.dtype, extremes: bool = True) -> Tensor:
    if not dtype.is_floating_point:
        low, high = torch.iinfo(dtype).min, torch.iinfo(dtype).max
        units = [0, 1, max(low, -1)]
        return torch.tensor((units + ([low, high, high - 1] if extremes else units)) * 2, dtype=dtype)
    info = torch.finfo(dtype)
    subnormal, largest = info.tiny / 4, info.max if extremes else 1
    values = [math.nan, math.inf, -math.inf, 0.0, -0.0, subnormal, -subnormal, info.tiny, largest, -largest, 1, -1]
    return torch.tensor(values, dtype=torch.float64).to(dtype)


def plant(tensors: list[Tensor], seed: int, entry: Entry | None) -> None:
    """Tensors of one size are planted at the same places: each value against itself, then the others."""
    elementwise = bool(entry and entry.elementwise)
    extremes = entry is None or elementwise or entry.exact or entry.takes_extremes
    chooser = random.Random(seed)
    kinds = chooser.sample(range(_KINDS), _KINDS)
    rows: list[tuple[int | None, int | None]] = [(kind, kind) for kind in kinds]
    if len(tensors) > 1:
        mixed = [(a, b) for a in (*kinds, None) for b in (*kinds, None) if a != b]
        chooser.shuffle(mixed)
        # Where elements are combined, so many would leave nothing but NaN to compare.
        rows += mixed if elementwise else mixed[:_KINDS]
    for turn, tensor in enumerate(tensors):
        if tensor.dtype == torch.bool:
            continue
        flat = real_parts(tensor).view(-1)
        count = min(len(rows), math.ceil(len(flat) * 0.75))
        places = random.Random(seed).sample(range(len(flat)), count)
        chosen = {place: row[turn % 2] for place, row in zip(places, rows, strict=False) if row[turn % 2] is not None}
        if chosen:
            flat[list(chosen)] = _specials(flat.dtype, extremes)[list(chosen.values())].to(flat.device)


def planted(parts: Tensor, dtype: torch.dtype) -> Tensor:
    """Where real numbers, widened from this dtype, hold one of its special values."""
    return torch.isin(parts, _specials(dtype).to(parts)) | parts.isnan()
