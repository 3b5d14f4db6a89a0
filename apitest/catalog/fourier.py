"""Discrete Fourier transforms, and the short-time transform with its framing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from apitest.catalog.along import reduced, require_axis
from apitest.catalog.kit import (
    Args,
    F,
    Tensor,
    TensorSpec,
    anything,
    arg,
    between,
    describe,
    floating,
    inexact,
    numel,
    reference,
    refuse_if,
    torch,
)
from apitest.catalog.operands import Holds, require_kind, require_rank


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


def _transform(name: str, x: Tensor, s: Sequence[int] | None, axes: Sequence[int] | None, norm: str) -> Tensor:
    from_real, to_real = name in ("rfft", "ihfft"), name in ("irfft", "hfft")
    require_kind(Holds.REAL if from_real else Holds.NUMBER, x)
    refuse_if(norm not in ("backward", "forward", "ortho"), "unknown norm")
    axes = list(range(-(x.ndim if s is None else len(s)), 0) if axes is None else axes)
    refuse_if(not axes, "there is no axis to transform")
    require_axis(x, *axes)
    lengths = [x.shape[axis] for axis in axes] if s is None else list(s)
    if s is None and to_real:
        lengths[-1] = 2 * (lengths[-1] - 1)
    refuse_if(len(lengths) != len(axes) or min(lengths) < 1, "each axis must have a positive length")
    x = floating(x)
    if to_real and not x.is_complex():
        x = x + 0j
    if x.numel():
        return getattr(torch.fft, name + "n")(x, lengths, axes, norm)
    # Torch's libraries take no empty input. An empty axis that is padded holds zeros.
    shape = list(x.shape)
    for axis, length in zip(axes, lengths, strict=True):
        shape[axis] = length // 2 + 1 if from_real and axis == axes[-1] else length
    return (x.sum().real if to_real else x.sum() + 0j).expand(shape).clone()


def _enter_transforms(name: str) -> None:
    # Infinities meet in another order in each algorithm, so special values have no one result.
    options = {"x": anything, "terms": _stages, "size": _size}

    @reference(f"fft.{name}", **options)
    def one(x: Tensor, n: int | None = None, axis: int = -1, norm: str = "backward") -> Tensor:
        return _transform(name, x, None if n is None else [n], [axis], norm)

    @reference(f"fft.{name}2", **options)
    def two(
        x: Tensor, s: list[int] | None = None, axes: Sequence[int] | None = (-2, -1), norm: str = "backward"
    ) -> Tensor:
        refuse_if(any(each is not None and len(each) != 2 for each in (s, axes)), "s and axes must be pairs")
        return _transform(name, x, s, axes, norm)

    @reference(f"fft.{name}n", **options)
    def many(x: Tensor, s: list[int] | None = None, axes: list[int] | None = None, norm: str = "backward") -> Tensor:
        return _transform(name, x, s, axes, norm)


for _name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"):
    _enter_transforms(_name)


@reference("fft.fftfreq", size=lambda a: a.n, terms=1)
def fftfreq(n: int, d: float = 1.0, dtype: torch.dtype | None = None) -> Tensor:
    refuse_if(n < 1 or d == 0, "n must be positive, and d not 0")
    refuse_if(dtype is not None and not inexact(dtype), "frequencies are not whole numbers")
    return torch.fft.fftfreq(n, d, dtype=dtype)


@reference("fft.rfftfreq", size=lambda a: a.n // 2, terms=1)
def rfftfreq(n: int, d: float = 1.0, dtype: torch.dtype | None = None) -> Tensor:
    refuse_if(n < 1 or d == 0, "n must be positive, and d not 0")
    refuse_if(dtype is not None and not inexact(dtype), "frequencies are not whole numbers")
    return torch.fft.rfftfreq(n, d, dtype=dtype)


def _shifted(x: Tensor, axes: int | list[int] | None, direction: int) -> Tensor:
    refuse_if(not x.ndim, "a 0-D tensor has no axis")
    refuse_if(axes in ([], ()), "no axes may mean all of them or none")
    chosen = reduced(x, axes)
    return x.roll([direction * (x.shape[axis] // 2) for axis in chosen], chosen)


@reference("fft.fftshift", exact=True)
def fftshift(x: Tensor, axes: int | list[int] | None = None) -> Tensor:
    return _shifted(x, axes, 1)


@reference("fft.ifftshift", exact=True)
def ifftshift(x: Tensor, axes: int | list[int] | None = None) -> Tensor:
    return _shifted(x, axes, -1)


@reference("signal.frame", exact=True, size=lambda a: numel(a.x) * a.frame_length // a.hop_length)
def frame(x: Tensor, frame_length: int, hop_length: int, axis: int = -1) -> Tensor:
    refuse_if(axis not in (0, -1), "axis must be 0 or -1")
    require_axis(x, axis)
    refuse_if(hop_length < 1 or not 0 < frame_length <= x.shape[axis], "frames must fit the axis, and advance")
    frames = x.unfold(axis, frame_length, hop_length)
    return frames.movedim(-1, 1) if axis == 0 else frames.mT


def _overlap(args: Args) -> float:
    return args.x.shape[1 if args.axis == 0 else -2] / args.hop_length


@reference("signal.overlap_add", terms=_overlap, size=lambda a: numel(a.x) / _overlap(a))
def overlap_add(x: Tensor, hop_length: int, axis: int = -1) -> Tensor:
    refuse_if(axis not in (0, -1) or hop_length < 1 or x.ndim < 2, "axis must be 0 or -1 of frames that advance")
    frames = x.movedim((0, 1), (-1, -2)) if axis == 0 else x
    *batch, length, count = frames.shape
    refuse_if(hop_length > length or not count, "there must be frames, with no gaps between them")
    places = torch.arange(length, device=x.device)[:, None] + hop_length * torch.arange(count, device=x.device)
    total = x.new_zeros(*batch, (count - 1) * hop_length + length)
    return total.index_add(-1, places.flatten(), frames.flatten(-2)).movedim(-1, axis)


def _hop(args: Args) -> int:
    return args.n_fft // 4 if args.hop_length is None else args.hop_length


def _short_time(args: Args) -> float:
    return 2 * math.log2(2 + args.n_fft) + args.n_fft / _hop(args)


def _window(window: Tensor | None, length: int | None, n_fft: int, x: Tensor) -> Tensor:
    """As a column of `n_fft` weights."""
    length = n_fft if length is None else length
    refuse_if(not 0 < length <= n_fft, "win_length must be positive, and at most n_fft")
    window = x.real.new_ones(length) if window is None else window
    refuse_if(window.shape != (length,), "the window must have win_length elements")
    require_kind(Holds.INEXACT, window)
    before = (n_fft - length) // 2
    return F.pad(window, (before, n_fft - length - before)).unsqueeze(-1)


@reference(
    "signal.stft",
    x=anything,
    window=between(0.3, 1),
    terms=_short_time,
    size=lambda a: 4 * numel(a.x) * a.n_fft // _hop(a),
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
    require_kind(Holds.INEXACT, x)
    require_rank((1, 2), x)
    window = _window(window, win_length, n_fft, x)
    if center:
        refuse_if(pad_mode not in ("constant", "reflect", "replicate", "circular"), "unknown pad_mode")
        refuse_if(pad_mode != "constant" and n_fft // 2 >= x.shape[-1], "x is too short to pad in this way")
        x = F.pad(x.unsqueeze(-2), (n_fft // 2, n_fft // 2), pad_mode).squeeze(-2)
    frames = frame(x, n_fft, n_fft // 4 if hop_length is None else hop_length) * window
    half = not frames.is_complex() if onesided is None else onesided
    return _transform("rfft" if half else "fft", frames, None, [-2], "ortho" if normalized else "backward")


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
    require_kind(Holds.COMPLEX, x)
    require_kind(Holds.INEXACT if return_complex else Holds.FLOAT, window)
    require_rank((2, 3), x)
    refuse_if(not x.numel(), "x must not be empty")  # a stated limit of Paddle's and of Torch's
    refuse_if(x.shape[-2] != (n_fft // 2 + 1 if onesided else n_fft), "x must have a row for each frequency")
    refuse_if(return_complex and onesided, "half a spectrum stands for a real signal")
    refuse_if(length is not None and length < 1, "length must be positive")
    hop = n_fft // 4 if hop_length is None else hop_length
    refuse_if(hop > (win_length or n_fft), "the windows must leave no gaps")
    window = _window(window, win_length, n_fft, x)
    frames = _transform("ifft" if return_complex else "irfft", x, [n_fft], [-2], "ortho" if normalized else "backward")
    signal, weight = overlap_add(frames * window, hop), overlap_add(window.square().expand(-1, x.shape[-1]), hop)
    start = n_fft // 2 if center else 0
    kept = slice(start, len(weight) - start if length is None else start + length)
    refuse_if(not len(weight[kept]), "no sample is left once the padding is cut off")
    refuse_if(bool((weight[kept] == 0).any()), "a sample lies under no window")
    signal = signal[..., kept] / weight[kept]
    return signal if length is None else F.pad(signal, (0, length - signal.shape[-1]))


def _real_window(c: arg.Choices) -> TensorSpec:
    return TensorSpec((c.win_length or c.n_fft,), "float64" if c.shared == "complex128" else "float32")


def _describe_transforms(kind: str) -> None:
    dtypes = ("float32", "float64") if kind in ("rfft", "ihfft") else ("complex64", "complex128", "float32")
    common: dict[str, Any] = {"norm": ("backward", "forward", "ortho"), "dtypes": dtypes}
    points = arg.either(arg.at_least(1, 12), (16, 17, 31, 64))
    describe(f"fft.{kind}", x="* N", n=points, **common)
    describe(f"fft.{kind}2", x="* M N", s=arg.each(2, points), axes=arg.axes(least=2, most=2), **common)
    lengths = arg.each(lambda c: len(c.axes or c.x.shape), arg.at_least(1, 6))
    describe(f"fft.{kind}n", x="* N", s=lengths, axes=arg.axes(), **common)


for _kind in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"):
    _describe_transforms(_kind)
describe("fft.fftfreq", "fft.rfftfreq", n=arg.size("N", 1), dtype=("float32", "float64"))
# The documentation offers a tuple of axes, but no list.
describe("fft.fftshift", "fft.ifftshift", x="* N", axes=arg.either(arg.axis(), lambda c: tuple(arg.axes().make(c))))
_ENDS = {"axis": arg.Argument(lambda c: c.pick((0, -1)), lambda c, _: [1, -2]), "hop_length": arg.at_least(1, 6)}
describe("signal.frame", x="* N", frame_length=arg.within(1, arg.length()), **_ENDS)
_HOP = arg.within(1, lambda c: c.x.shape[1 if c.axis == 0 else -2])
describe("signal.overlap_add", x="* M N", **_ENDS | {"hop_length": _HOP})
_WINDOWED = {
    "n_fft": (4, 5, 8, 15, 16, 32),
    "win_length": arg.within(lambda c: c.n_fft // 2 + 1, lambda c: c.n_fft),
    "window": arg.tensor(lambda a: [a.win_length or a.n_fft]),
}
describe(
    "signal.stft",
    x=arg.tensor(lambda c: (*c.pick(((), ("B",))), c.n_fft + c.T)),
    hop_length=arg.at_least(1, 6),
    pad_mode=("reflect", "constant"),
    onesided=lambda c: c.shared not in arg.COMPLEX and c.chance(0.5),
    **_WINDOWED,
)
describe(
    "signal.istft",
    x=arg.tensor(lambda a: "B {0} T|{0} T".format(a.n_fft // 2 + 1 if a.onesided else a.n_fft)),
    hop_length=arg.at_least(1, 2),
    length=arg.at_least(1, 4),
    return_complex=lambda c: not c.onesided,
    **_WINDOWED | {"window": arg.never, "win_length": arg.never},
    dtypes=arg.COMPLEX,
)
# Centred, a window over half of n_fft leaves no sample without weight.
describe(
    "signal.istft",
    x=arg.tensor(lambda a: "B {0} T|{0} T".format(a.n_fft // 2 + 1 if a.onesided else a.n_fft)),
    hop_length=arg.within(1, lambda c: c.n_fft // 4),
    center=arg.never,
    length=arg.never,
    return_complex=lambda c: not c.onesided,
    **_WINDOWED | {"window": _real_window},
    dtypes=arg.COMPLEX,
)
