"""Takes ordinary inputs to other magnitudes, where kernels lose digits, overflow or change their method."""

import math
import random
from functools import cache

import torch
from torch import Tensor

# A tensor of fewer elements has no room for both ordinary values and every range.
FEW = 8
_MOST_PLACES = 256
_OFFSETS = 16
# Exponents of 2. The tiny ones come first, since a tensor may have only one element.
_RANGES = ((-40, -20), (3, 7), (-19, -5), (8, 20))
_HALF_RANGES = ((-10, -7), (1, 2), (-6, -2), (3, 4))
# Nothing specifies which part of a complex number overflows.
_COMPLEX_RANGES = ((-40, -20), (-4, -1), (-19, -5), (1, 1))


@cache
def _factors(dtype: torch.dtype, first_input: bool) -> Tensor:
    """Powers of two, which change no digit. Two inputs meet in every pair of ranges, equal ones first."""
    ranges = _COMPLEX_RANGES if dtype.is_complex else _HALF_RANGES if dtype.itemsize < 4 else _RANGES
    chooser, count = random.Random(first_input), len(ranges)
    places = range(_MOST_PLACES + _OFFSETS * count**2)
    return torch.tensor(
        [2.0 ** chooser.randint(*ranges[(at if first_input else at + at // count) % count]) for at in places]
    )


def swept(
    values: Tensor, dtype: torch.dtype, seed: int, first_input: bool, low: float, high: float, whole: bool
) -> Tensor:
    """Scales every other element, or with `whole` each one, in place. One that would leave its bounds stays."""
    if dtype.itemsize < 2 or not (whole or values.numel() >= FEW):
        return values
    places = values.view(-1)[:: 1 if whole else max(2, values.numel() // _MOST_PLACES)][:_MOST_PLACES]
    start = seed % _OFFSETS * len(_RANGES) ** 2
    factors = _factors(dtype, first_input)[start : start + len(places)].to(values.device)
    if (low, high) != (-math.inf, math.inf):
        scaled = (places * factors).real
        factors = factors.where((scaled > low) & (scaled < high), 1)
    places.mul_(factors)
    return values


def evened(values: Tensor) -> Tensor:
    """Between 1 and 2 in size. In half precision, a sum can lose a much smaller term unseen."""
    return values.sgn() + values / 10
