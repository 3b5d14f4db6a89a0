"""Small changes to the inputs. How the reference answers one tells the judgement what kind of result it has."""

from collections.abc import Callable

import torch
from torch import Tensor

from apitest.executor.inputs import special
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.layout import real_parts

# Takes a float input and a flat copy of its memory, which it may overwrite.
Change = Callable[[Input, Tensor], Tensor]

# How far `shaken` moves a value at the most, relative to its size.
SHAKE = 2.0**-6
_AT_ONCE = 1 << 20
_MIXERS = (0x2545F4914F6CDD1D, 0x5851F42D4C957F2D)
_NARROWER = {torch.float64: torch.float32, torch.complex128: torch.complex64}


def nudged(way: int, reach: float = 1.0, step: float = 0.0) -> Change:
    """Moves each float64 by `step` of its size: by default an ulp of its input, up to `reach`.

    The direction is a hash of the magnitude, so ties and symmetry survive. Ways come in opposite pairs. Whole numbers,
    which may be labels, stay; so do the values that `--inputs special` plants.
    """

    def change(item: Input, values: Tensor) -> Tensor:
        info = torch.finfo(item.value.dtype)
        signed = (step or min(info.eps, reach)) * (-1 if way % 2 else 1)
        for part in real_parts(values).split(_AT_ONCE):
            size = part.abs()
            moves = (size > info.tiny) & (size.frac() > 0)
            bits = size.view(torch.int64)
            up = (bits ^ (bits >> 29)).mul_(_MIXERS[way // 2]) < 0
            part.add_(torch.where(moves, torch.where(up, part, -part), 0), alpha=signed)
        return values

    return change


def untied(way: int, reach: float = 1.0) -> Change:
    """Like `nudged`, but each stated value moves by itself: a sum of equal terms is rounded like any other."""

    def change(item: Input, values: Tensor) -> Tensor:
        if not item.stated:
            return nudged(way, reach)(item, values)
        return values.mul_(
            _signed_shares(values, way, item).sign_().mul_(min(torch.finfo(item.value.dtype).eps, reach)) + 1
        )

    return change


def _signed_shares(like: Tensor, way: int, item: Input) -> Tensor:
    """From -1 to 1. Ways come in opposite pairs."""
    generator = torch.Generator(like.device).manual_seed(way // 2 + 2 * item.index)
    shares = torch.empty(like.shape, dtype=torch.float64, device=like.device).uniform_(-1, 1, generator=generator)
    return -shares if way % 2 else shares


def shaken(seed: int, widened: bool) -> Change:
    """Moves each float by its own random share, far enough to round anew, to a number that float32 holds."""

    def change(item: Input, values: Tensor) -> Tensor:
        narrow = _NARROWER.get(item.value.dtype, item.value.dtype)
        generator = torch.Generator(values.device).manual_seed(seed + item.index)
        factors = torch.empty(values.shape, dtype=torch.float32, device=values.device)
        moved = (values.to(narrow) * factors.uniform_(1 - SHAKE, 1 + SHAKE, generator=generator)).to(narrow)
        return moved.to(values.dtype) if widened else moved

    return change


def tamed(way: int) -> Change:
    """Puts ordinary numbers in the place of NaN and huge ones, and moves the other special values a little.

    Neighbours and inputs move in opposite ways, so that ties are broken too. In ways 2 and 3, inputs move
    alike, and past any threshold. Stated values all move a little.
    """
    reach = 0.9 if way < 2 else 1e3

    def change(item: Input, values: Tensor) -> Tensor:
        parts = real_parts(values).view(-1)
        signs = (
            torch.arange(len(parts), device=parts.device)
            .add_(way + item.index * (way < 2))
            .remainder_(2)
            .mul_(2)
            .sub_(1)
        )
        planted = special.planted(parts, item.value.real.dtype) & item.planted
        moved = torch.where(parts.abs() <= 1, parts + signs * 1e-6, 0.4 + signs * (reach + 0.01 * item.index))
        parts.copy_(moved.where(planted, parts))
        if item.stated:
            parts.add_(_signed_shares(parts, way, item) * (parts.abs() + 1) * 1e-10)
        return values

    return change


def off_zero(sign: int) -> Change:
    """Moves each zero a little: to the side of its own sign, or with -1, to the other side."""

    def change(item: Input, values: Tensor) -> Tensor:
        parts = real_parts(values)
        parts.copy_(torch.full_like(parts, 2.0**-10).copysign(parts).mul_(sign).where(parts == 0, parts))
        return values

    return change
