"""Windows, and the scales of frequency and power."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from apitest.catalog.kit import Tensor, arg, describe, positive, reference, refuse_if, torch
from apitest.catalog.operands import Holds, require_kind
from apitest.catalog.tapers import more_than_ends


def _require_float(dtype: torch.dtype | None) -> None:
    refuse_if(dtype is not None and not dtype.is_floating_point, "dtype must be a float")


def _cosines(*weights: float) -> Callable[[Tensor], Tensor]:
    return lambda n: torch.stack([a * (k * math.pi * _centred(n)).cos() for k, a in enumerate(weights)]).sum(0)


def _offsets(n: Tensor) -> Tensor:
    return n - (len(n) - 1) / 2


def _centred(n: Tensor) -> Tensor:
    """From -1 to 1."""
    return _offsets(n) * 2 / (len(n) - 1)


def _bohman(n: Tensor) -> Tensor:
    far = _centred(n).abs()
    return (1 - far) * (math.pi * far).cos() + (math.pi * far).sin() / math.pi


def _tukey(n: Tensor, alpha: float = 0.5) -> Tensor:
    if alpha <= 0:
        return torch.ones_like(n)
    return (1 - (math.pi * ((1 - _centred(n).abs()) / min(alpha, 1)).clamp(max=1)).cos()) / 2


def _taylor(n: Tensor, nbar: int = 4, sll: float = 30, norm: bool = True) -> Tensor:
    a = math.acosh(10 ** (sll / 20)) / math.pi
    stretch = nbar**2 / (a**2 + (nbar - 0.5) ** 2)
    m = torch.arange(1, nbar, dtype=n.dtype)
    zeros = (1 - m[:, None] ** 2 / stretch / (a**2 + (m - 0.5) ** 2)).prod(1)
    poles = (1 - m[:, None] ** 2 / m**2).fill_diagonal_(1).prod(1)
    weights = (-1) ** (m + 1) * zeros / poles
    window = 1 + weights @ (2 * math.pi * m[:, None] * _offsets(n) / len(n)).cos()
    return window / (1 + weights.sum()) if norm else window


# Symmetric windows over the places n = 0, 1, ...
_WINDOWS: dict[str, Callable[..., Tensor]] = {
    "hann": _cosines(0.5, 0.5),
    "hamming": _cosines(0.54, 0.46),
    "blackman": _cosines(0.42, 0.5, 0.08),
    "nuttall": _cosines(0.3635819, 0.4891775, 0.1365995, 0.0106411),
    "general_cosine": lambda n, weights: _cosines(*weights)(n),
    "general_hamming": lambda n, alpha: _cosines(alpha, 1 - alpha)(n),
    "bartlett": lambda n: 1 - _centred(n).abs(),
    "triang": lambda n: 1 - _offsets(n).abs() / ((len(n) + 1) // 2),
    "cosine": lambda n: (math.pi * (n + 0.5) / len(n)).sin(),
    "gaussian": lambda n, std: (-((_offsets(n) / std) ** 2) / 2).exp(),
    "general_gaussian": lambda n, p, width: (-((_offsets(n) / width).abs() ** (2 * p)) / 2).exp(),
    "exponential": lambda n, center=None, tau=1.0: (-(_offsets(n) if center is None else n - center).abs() / tau).exp(),
    "kaiser": lambda n, beta: (beta * (1 - _centred(n) ** 2).sqrt()).i0() / n.new_tensor(beta).i0(),
    "bohman": _bohman,
    "tukey": _tukey,
    "taylor": _taylor,
}


@reference("audio.functional.get_window", size=lambda a: a.win_length, terms=8)
def get_window(
    window: str | tuple[Any, ...], win_length: int, fftbins: bool = True, dtype: torch.dtype | None = None
) -> Tensor:
    refuse_if(window in ("gaussian", "exponential", "kaiser"), "this window needs parameters")
    name, *parameters = (window,) if isinstance(window, str) else window
    refuse_if(name not in _WINDOWS, "unknown window")
    refuse_if(win_length < 0, "win_length must not be negative")
    _require_float(dtype)
    if win_length <= 1:
        return torch.ones(win_length, dtype=dtype or torch.float64)
    places = torch.arange(win_length + fftbins, dtype=torch.float64)
    return more_than_ends(_WINDOWS[name](places, *parameters)[:win_length]).to(dtype or torch.float64)


# Slaney's scale is linear up to the knee and logarithmic beyond it.
_HZ_PER_MEL, _KNEE_HZ, _KNEE_MEL, _LOG_STEP = 200 / 3, 1000, 15, math.log(6.4) / 27


def to_mels(hz: Tensor, htk: bool) -> Tensor:
    if htk:
        return 2595 * (1 + hz / 700).log10()
    return torch.where(
        hz > _KNEE_HZ, _KNEE_MEL + (hz.clamp(min=_KNEE_HZ) / _KNEE_HZ).log() / _LOG_STEP, hz / _HZ_PER_MEL
    )


def to_hertz(mel: Tensor, htk: bool) -> Tensor:
    if htk:
        return 700 * (10 ** (mel / 2595) - 1)
    return torch.where(mel > _KNEE_MEL, _KNEE_HZ * (_LOG_STEP * (mel - _KNEE_MEL)).exp(), mel * _HZ_PER_MEL)


@reference("audio.functional.mel_frequencies", size=lambda a: a.n_mels, terms=8)
def mel_frequencies(
    n_mels: int = 64, f_min: float = 0.0, f_max: float = 11025.0, htk: bool = False, dtype: torch.dtype | None = None
) -> Tensor:
    refuse_if(n_mels < 1, "n_mels must be positive")
    _require_float(dtype)
    low, high = to_mels(torch.tensor([f_min, f_max], dtype=torch.float64), htk).tolist()
    return to_hertz(torch.linspace(low, high, n_mels, dtype=dtype), htk)


@reference("audio.functional.fft_frequencies", size=lambda a: a.n_fft // 2)
def fft_frequencies(sr: int, n_fft: int, dtype: torch.dtype | None = None) -> Tensor:
    refuse_if(n_fft < 0, "n_fft must not be negative")
    _require_float(dtype)
    return torch.linspace(0, sr / 2, 1 + n_fft // 2, dtype=dtype)


@reference("audio.functional.create_dct", size=lambda a: a.n_mfcc * a.n_mels, terms=lambda a: a.n_mfcc**2)
def create_dct(n_mfcc: int, n_mels: int, norm: str | None = "ortho", dtype: torch.dtype | None = None) -> Tensor:
    refuse_if(n_mfcc < 1 or n_mels < 1, "a count is out of range")
    _require_float(dtype)
    refuse_if(norm not in (None, "ortho"), "norm must be ortho or None")
    orders = torch.arange(n_mfcc, dtype=dtype or torch.get_default_dtype())
    basis = (math.pi / n_mels * (torch.arange(n_mels, dtype=orders.dtype)[:, None] + 0.5) * orders).cos()
    return 2 * basis if norm is None else basis * ((1 + orders.sign()) / n_mels).sqrt()


@reference("audio.functional.power_to_db", spect=positive, terms=4)
def power_to_db(spect: Tensor, ref_value: float = 1.0, amin: float = 1e-10, top_db: float | None = 80.0) -> Tensor:
    # Convention: top_db defaults to 80, as in the signature and in librosa; the docstring says None.
    require_kind(Holds.FLOAT, spect)
    refuse_if(amin <= 0 or ref_value <= 0 or (top_db or 0) < 0, "a limit is out of range")
    refuse_if(top_db is not None and not spect.numel(), "an empty spectrum has no peak")
    decibels = 10 * (spect.clamp(min=amin).log10() - math.log10(max(ref_value, amin)))
    return decibels if top_db is None else decibels.maximum(decibels.max() - top_db)


_NAMED = ("hamming", "hann", "bartlett", "blackman", "bohman", "cosine", "triang", "nuttall", "taylor", "tukey")
_SHAPED = (
    ("gaussian", 3.0),
    ("general_gaussian", 1.5, 4.0),
    ("exponential", None, 2.0),
    ("kaiser", 6.0),
    ("tukey", 0.3),
)
describe("audio.functional.get_window", window=arg.either(_NAMED, _SHAPED), win_length=arg.size("N", 1))
describe(
    "audio.functional.mel_frequencies", n_mels=arg.size("N", 1), f_min=(0.0, 50.0, 1200.0), f_max=(4000.0, 11025.0)
)
describe("audio.functional.fft_frequencies", sr=(8000, 16000, 22050), n_fft=arg.size("N", 2))
describe("audio.functional.create_dct", n_mfcc=arg.size("m", 1), n_mels=arg.size("N", 1), norm=("ortho", None))
describe(
    "audio.functional.power_to_db", ref_value=arg.positive, amin=(1e-10, 1e-3, 1.0), top_db=(None, 0.0, 10.0, 80.0)
)
