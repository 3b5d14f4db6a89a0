"""Discrete Fourier transforms, and the short-time transform with its framing."""

from __future__ import annotations

import math
from collections.abc import Sequence

from apitest.catalog.kit import (
    Args,
    Tensor,
    anything,
    between,
    floating,
    numel,
    reference,
    refuse_if,
    torch,
)


def _size(args: Args) -> int:
    """A transform may pad its axes to the lengths that the call states."""
    shape = args.x.shape
    if hasattr(args, "n"):
        lengths, axes = [args.n or 0], [args.axis]
    else:
        lengths = args.s or []
        axes = args.axes or list(range(-len(lengths), 0))
    return 2 * numel(args.x) * math.prod(max(1, n / shape[axis]) for n, axis in zip(lengths, axes, strict=False))


def _stages(args: Args) -> float:
    """Each halving of the length rounds a sum and a product."""
    return 2 * math.log2(2 + _size(args)) if args.x.numel() else 1


def _enter_transforms(name: str) -> None:
    # Infinities meet in another order in each algorithm, so special values have no one result.
    options = {"x": anything, "terms": _stages, "size": _size}

    def transform(x: Tensor, s: Sequence[int] | None, axes: Sequence[int] | None, norm: str) -> Tensor:
        refuse_if(any(length < 1 for length in s or ()), "a length must be positive")
        x = floating(x)
        if name in ("irfft", "hfft") and not x.is_complex():
            x = x + 0j
        return getattr(torch.fft, name + "n")(x, s, axes, norm)

    @reference(f"fft.{name}", **options)
    def one(x: Tensor, n: int | None = None, axis: int = -1, norm: str = "backward") -> Tensor:
        return transform(x, None if n is None else [n], [axis], norm)

    @reference(f"fft.{name}2", **options)
    def two(
        x: Tensor, s: list[int] | None = None, axes: Sequence[int] | None = (-2, -1), norm: str = "backward"
    ) -> Tensor:
        refuse_if(any(each is not None and len(each) != 2 for each in (s, axes)), "s and axes must be pairs")
        return transform(x, s, axes, norm)

    @reference(f"fft.{name}n", **options)
    def many(x: Tensor, s: list[int] | None = None, axes: list[int] | None = None, norm: str = "backward") -> Tensor:
        return transform(x, s, axes, norm)


for _name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"):
    _enter_transforms(_name)


@reference("fft.fftfreq", size=lambda a: a.n, terms=1)
def fftfreq(n: int, d: float = 1.0, dtype: torch.dtype | None = None) -> Tensor:
    refuse_if(n * d == 0, "n and d must not be 0")
    return torch.fft.fftfreq(n, d, dtype=dtype)


@reference("fft.rfftfreq", size=lambda a: a.n // 2, terms=1)
def rfftfreq(n: int, d: float = 1.0, dtype: torch.dtype | None = None) -> Tensor:
    refuse_if(n * d == 0, "n and d must not be 0")
    return torch.fft.rfftfreq(n, d, dtype=dtype)


@reference("fft.fftshift", exact=True)
def fftshift(x: Tensor, axes: int | list[int] | None = None) -> Tensor:
    return torch.fft.fftshift(x, axes)


@reference("fft.ifftshift", exact=True)
def ifftshift(x: Tensor, axes: int | list[int] | None = None) -> Tensor:
    return torch.fft.ifftshift(x, axes)


@reference("signal.frame", exact=True, size=lambda a: numel(a.x) * a.frame_length // a.hop_length)
def frame(x: Tensor, frame_length: int, hop_length: int, axis: int = -1) -> Tensor:
    refuse_if(axis not in (0, -1), "axis must be 0 or -1")
    frames = x.unfold(axis, frame_length, hop_length)
    return frames.movedim(-1, 1) if axis == 0 else frames.mT


def _overlap(args: Args) -> float:
    return args.x.shape[1 if args.axis == 0 else -2] / args.hop_length


@reference("signal.overlap_add", terms=_overlap, size=lambda a: numel(a.x) / _overlap(a))
def overlap_add(x: Tensor, hop_length: int, axis: int = -1) -> Tensor:
    refuse_if(axis not in (0, -1) or hop_length < 1 or x.ndim < 2, "axis must be 0 or -1 of frames that advance")
    frames = x.movedim((0, 1), (-1, -2)) if axis == 0 else x
    *batch, length, count = frames.shape
    places = torch.arange(length, device=x.device)[:, None] + hop_length * torch.arange(count, device=x.device)
    total = x.new_zeros(*batch, (count - 1) * hop_length + length)
    return total.index_add(-1, places.flatten(), frames.flatten(-2)).movedim(-1, axis)


def _hop(args: Args) -> int:
    return args.n_fft // 4 if args.hop_length is None else args.hop_length


def _short_time(args: Args) -> float:
    return 2 * math.log2(2 + args.n_fft) + args.n_fft / _hop(args)


def _window(window: Tensor | None, length: int, x: Tensor) -> Tensor:
    return x.real.new_ones(length) if window is None else window


@reference(
    "signal.stft",
    x=anything,
    window=between(0.3, 1),
    terms=_short_time,
    size=lambda a: 4 * numel(a.x) * a.n_fft // _hop(a),
    unshared="c_op",
)
def stft(
    x: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
) -> Tensor:
    window = _window(window, win_length or n_fft, x)
    return torch.stft(x, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided, True)


@reference("signal.istft", x=anything, window=between(0.3, 1), terms=_short_time, size=lambda a: 4 * numel(a.x))
def istft(
    x: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool = True,
    length: int | None = None,
    return_complex: bool = False,
) -> Tensor:
    window = _window(window, win_length or n_fft, x)
    return torch.istft(x, n_fft, hop_length, win_length, window, center, normalized, onesided, length, return_complex)
