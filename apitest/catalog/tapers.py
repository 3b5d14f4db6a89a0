"""The window functions that take Torch's arguments."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from apitest.catalog.kit import Tensor, Unjudged, arg, describe, reference, refuse_if, torch


def more_than_ends(window: Tensor) -> Tensor:
    if window.abs().max() < 1e-12:
        raise Unjudged("the window is only its two ends, where nothing but rounding is left of its terms")
    return window


def _window(shape: Callable[[Tensor], Tensor], length: int, periodic: bool, dtype: torch.dtype | None) -> Tensor:
    """`shape` is a function of the places from -1 to 1."""
    refuse_if(length < 1, "window_length must be positive")
    refuse_if(dtype is not None and not dtype.is_floating_point, "dtype must be a float")
    places = torch.linspace(-1, 1, length + periodic, dtype=torch.float64)[:length]
    return (more_than_ends(shape(places)) if length > 1 else torch.ones(1)).to(dtype or torch.get_default_dtype())


_WINDOW: dict[str, Any] = {"size": lambda args: args.window_length, "terms": 8}


def _enter_window(name: str, shape: Callable[[Tensor], Tensor]) -> None:
    @reference(f"{name}_window", **_WINDOW)
    def window(
        window_length: int, periodic: bool = True, *, dtype: torch.dtype | None = None, layout: str | None = None
    ) -> Tensor:
        return _window(shape, window_length, periodic, dtype)


_enter_window("hann", lambda at: 0.5 + 0.5 * (math.pi * at).cos())
_enter_window("blackman", lambda at: 0.42 + 0.5 * (math.pi * at).cos() + 0.08 * (2 * math.pi * at).cos())
_enter_window("bartlett", lambda at: 1 - at.abs())


@reference("hamming_window", **_WINDOW)
def hamming_window(
    window_length: int,
    periodic: bool = True,
    alpha: float = 0.54,
    beta: float = 0.46,
    *,
    dtype: torch.dtype | None = None,
    layout: str | None = None,
) -> Tensor:
    if window_length == 1 and not math.isclose(alpha + beta, 1):
        raise Unjudged("a window of one point may be 1, or the peak")
    return _window(lambda at: alpha + beta * (math.pi * at).cos(), window_length, periodic, dtype)


@reference("kaiser_window", **_WINDOW | {"terms": lambda args: 8 + args.beta**2})
def kaiser_window(
    window_length: int,
    periodic: bool = True,
    beta: float = 12.0,
    *,
    dtype: torch.dtype | None = None,
    layout: str | None = None,
) -> Tensor:
    return _window(
        lambda at: (beta * (1 - at**2).sqrt()).i0() / at.new_tensor(beta).i0(), window_length, periodic, dtype
    )


describe(
    "hann_window",
    "blackman_window",
    "bartlett_window",
    "hamming_window",
    "kaiser_window",
    window_length=arg.size("N", 1),
)
