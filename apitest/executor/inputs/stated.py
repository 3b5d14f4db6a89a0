"""The values that a line states. A named kind is made from those that the input's domain drew."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from apitest.cases.model import TensorSpec
from apitest.catalog import Entry
from apitest.catalog.kit import Draw, inexact
from apitest.executor.inputs import special
from apitest.executor.inputs.layout import real_parts

_TIED = 3


def values_of(spec: TensorSpec, drawn: Tensor, draw: Draw, entry: Entry | None) -> Tensor:
    if isinstance(spec.values, tuple):
        # Through the widest of its kind, which every dtype can be cast from.
        wide = torch.tensor(spec.values, dtype=torch.float64 if drawn.is_floating_point() else drawn.dtype)
        return wide.to(drawn).expand(spec.numel).contiguous()
    if not spec.numel:
        return drawn
    if spec.values == "special":
        special.plant([drawn := drawn.clone()], draw.integer(0, 1 << 30), entry)
        return drawn
    narrow = drawn.is_floating_point() and drawn.itemsize == 1
    return _KINDS[str(spec.values)](drawn.float() if narrow else drawn.clone(), draw).to(drawn.dtype)


def is_special(values: Tensor) -> bool:
    """Whether it holds what `--inputs special` plants, other than 0 and 1, or values as extreme."""
    if not inexact(values.dtype):
        return False
    info, parts = torch.finfo(values.dtype), real_parts(values.contiguous()).double()
    size = parts.abs()
    return bool((~(size < info.max / 4) | ((size <= info.tiny) & ((size > 0) | parts.signbit()))).any())


def _few(count: int) -> Callable[[Tensor, Draw], Tensor]:
    return lambda x, draw: x.flatten()[draw.integers(x.shape, 0, min(count, x.numel()))]


def _sorted(x: Tensor, draw: Draw) -> Tensor:
    return x.flatten()[x.flatten().real.double().argsort()]


def _negative(x: Tensor, draw: Draw) -> Tensor:
    """An index within a size becomes one that counts from its end."""
    if inexact(x.dtype):
        return -x.abs()
    return x.where(x < 0, -1 - x) if x.dtype.is_signed else x


def _halves(x: Tensor, draw: Draw) -> Tensor:
    if inexact(x.dtype):
        real_parts(x).mul_(2).round_().div_(2).add_(0.0)
    return x


def _large_mean(x: Tensor, draw: Draw) -> Tensor:
    """The spread keeps about half of the digits."""
    if not inexact(x.dtype):
        return x if x.itemsize < 4 else x + (1 << 25 if x.itemsize == 4 else 1 << 54)
    return x / 4 + draw.uniform((), 0.5, 1).item() * torch.finfo(x.dtype).eps ** -0.45


def _scaled(power: float) -> Callable[[Tensor, Draw], Tensor]:
    """Squares and short sums of them stay within the dtype."""

    def kind(x: Tensor, draw: Draw) -> Tensor:
        if inexact(x.dtype):
            return x * (2.0 if x.dtype == torch.float16 else 2.0**14) ** power
        return x if x.dtype == torch.bool else x * (1 << 4 * x.itemsize - 4) if power > 0 else x.sign()

    return kind


def _singular(x: Tensor, draw: Draw) -> Tensor:
    """The last row of each matrix repeats the first."""
    if x.ndim < 2 or x.shape[-2] < 2:
        return torch.zeros_like(x)
    x[..., -1, :] = x[..., 0, :]
    return x


def _some(*choices: float) -> Callable[[Tensor, Draw], Tensor]:
    def kind(x: Tensor, draw: Draw) -> Tensor:
        if not (inexact(x.dtype) or not any(choices)):
            return x
        chosen = draw.chance(x.shape, 0.2)
        chosen.view(-1)[draw.integer(0, x.numel())] = True
        return torch.where(chosen, draw.tensor(choices)[draw.integers(x.shape, 0, len(choices))].to(x.dtype), x)

    return kind


_KINDS: dict[str, Callable[[Tensor, Draw], Tensor]] = {
    "ties": _few(_TIED),
    "constant": _few(1),
    "sorted": _sorted,
    "reversed": lambda x, draw: _sorted(x, draw).flip(0),
    "negative": _negative,
    "some_zeros": _some(0.0, -0.0),
    "halves": _halves,
    "large_mean": _large_mean,
    "tiny": _scaled(-1),
    "huge": _scaled(1),
    "singular": _singular,
    "some_nan": _some(math.nan),
    "some_inf": _some(math.inf, -math.inf),
}
