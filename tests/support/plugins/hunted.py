"""A plugin of faults that only a hunt meets, and of entries with no description or a faulty one."""

import ctypes

import paddle

from apitest.catalog.kit import Tensor, describe, reference, torch

_cumsum, _cos, _tile = paddle.cumsum, paddle.cos, paddle.tile


def cumsum(x, axis=None, dtype=None, **more):
    """Wrong along a last axis that is no multiple of 16, and longer."""
    out = _cumsum(x, axis, dtype, **more)
    rare = isinstance(axis, int) and axis == -1 and x.shape[-1:] > [16] and x.shape[-1] % 16
    return out + out if rare else out


def cos(x, **more):
    """Dies on every tensor of float64, and has another fault behind that."""
    if x.dtype == paddle.float64:
        ctypes.string_at(0)
    return _cos(x, **more) * (2 if x.ndim == 5 else 1)


def tile(x, repeat_times):
    """Takes 8 GB for a call that it should refuse."""
    return paddle.ones([2**31]) if min(map(int, repeat_times), default=1) < 0 else _tile(x, repeat_times)


paddle.cumsum, paddle.cos, paddle.tile = cumsum, cos, tile
paddle.plain_operator = lambda x, y, gain=2.0, axis=-1: paddle.flip(x * gain + y, axis) if x.ndim else x * gain + y
paddle.misdescribed = paddle.abs


@reference("plain_operator")
def plain_operator(x: "Tensor", y: "Tensor", gain: float = 2.0, axis: int = -1) -> Tensor:
    return torch.flip(x * gain + y, [axis])


@reference("misdescribed")
def misdescribed(x: "Tensor") -> Tensor:
    return x.abs()


describe("misdescribed", x=lambda c: 1 / 0)
