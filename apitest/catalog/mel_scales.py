"""Between hertz and mels, and the bank of filters that spreads a spectrum over mels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from apitest.catalog import audio
from apitest.catalog.kit import F, Tensor, Unjudged, arg, between, describe, reference, refuse_if, torch


def _of_either(function: Callable[[Tensor, bool], Tensor], value: Any, htk: bool) -> Tensor:
    if not isinstance(value, Tensor):
        return function(torch.tensor(value, dtype=torch.float64), htk)
    refuse_if(not value.is_floating_point(), "a tensor must hold floats")
    return function(value, htk)


def _as_tensor(value: Any) -> Any:
    """A number for a number: as a tensor it is compared with a tolerance."""
    return torch.tensor(value, dtype=torch.float64).numpy(force=True) if isinstance(value, float) else value


@reference("audio.functional.hz_to_mel", freq=between(20, 4000), terms=8, evaluate=_as_tensor)
def hz_to_mel(freq: Tensor | float, htk: bool = False) -> Tensor:
    return _of_either(audio.to_mels, freq, htk)


@reference("audio.functional.mel_to_hz", mel=between(1, 45), terms=8, evaluate=_as_tensor)
def mel_to_hz(mel: Tensor | float, htk: bool = False) -> Tensor:
    return _of_either(audio.to_hertz, mel, htk)


@reference(
    "audio.functional.compute_fbank_matrix",
    size=lambda args: 3 * args.n_mels * args.n_fft // 2,
    # A filter's slope comes from the difference of two neighbouring frequencies.
    terms=lambda args: (4 * args.n_mels) ** 2,
)
def compute_fbank_matrix(
    sr: int,
    n_fft: int,
    n_mels: int = 64,
    f_min: float = 0.0,
    f_max: float | None = None,
    htk: bool = False,
    norm: str | float | None = "slaney",
    dtype: torch.dtype | None = None,
) -> Tensor:
    top = sr / 2 if f_max is None else f_max
    refuse_if(min(sr, n_fft, n_mels) < 1 or not 0 <= f_min < top, "a size or a frequency is out of range")
    refuse_if(isinstance(norm, str) and norm != "slaney", "norm must be slaney or a number")
    refuse_if(dtype is not None and not dtype.is_floating_point, "dtype must be a float")
    corners = audio.mel_frequencies(n_mels + 2, f_min, top, htk, torch.float64)[:, None]
    low, peak, high = corners[:-2], corners[1:-1], corners[2:]
    bins = audio.fft_frequencies(sr, n_fft, torch.float64)
    slopes = torch.minimum((bins - low) / (peak - low), (high - bins) / (high - peak))
    if isinstance(norm, int | float) and (slopes.masked_fill(bins == 0, -1).amax(-1).abs() < 1e-3).any():
        raise Unjudged("a filter meets the spectrum only at its edge, where rounding decides between 0 and 1")
    filters = slopes.clamp(min=0)
    if norm is not None:
        filters = filters * 2 / (high - low) if isinstance(norm, str) else F.normalize(filters, norm, -1)
    return filters.to(dtype or torch.get_default_dtype())


describe("audio.functional.hz_to_mel", freq=arg.either("*", (0.0, 440.0, 1000.0, 8000.0)))
describe("audio.functional.mel_to_hz", mel=arg.either("*", (0.0, 3.0, 15.0, 40.0)))
describe(
    "audio.functional.compute_fbank_matrix",
    sr=(8000, 16000, 22050),
    n_fft=(16, 63, 64, 400),
    n_mels=arg.at_least(1, 12),
    f_min=(0.0, 50.0, 1200.0),
    f_max=(3000.0, 4000.0),
    norm=("slaney", None, 1.0, 2.0),
)
