"""What a regression test may need and NumPy has in no single call. Tests quote these, so each stands alone."""

from typing import Any

import numpy as np


def values_of(x: Any) -> Any:
    if isinstance(x, np.ndarray):
        return x
    x = x.to_dense() if x.is_sparse() else x
    return (x.astype("float32") if "bfloat16" in str(x.dtype) else x).numpy()


def sorted_along(x: Any, axis: int = -1, descending: bool = False, stable: bool = True) -> Any:
    order = np.argsort(np.flip(x, axis) if descending else x, axis, kind="stable")
    order = x.shape[axis] - 1 - np.flip(order, axis) if descending else order
    return np.take_along_axis(x, order, axis), order


def largest(x: Any, axis: int | None = None, keepdims: bool = False) -> Any:
    found = np.max(x, axis, keepdims=keepdims)
    return found if axis is None else (found, np.argmax(x, axis, keepdims=keepdims))


def smallest(x: Any, axis: int | None = None, keepdims: bool = False) -> Any:
    found = np.min(x, axis, keepdims=keepdims)
    return found if axis is None else (found, np.argmin(x, axis, keepdims=keepdims))


def total(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    return np.sum(x, tuple(axis) if isinstance(axis, list) else axis, keepdims=keepdims)


def clamped(x: Any, min: Any = None, max: Any = None) -> Any:
    return np.clip(x, min, max)


def finite(x: Any, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Any:
    return np.nan_to_num(x, nan=nan, posinf=posinf, neginf=neginf)


def gathered(x: Any, axis: int, index: Any) -> Any:
    places = list(np.indices(index.shape))
    places[axis] = index
    return x[tuple(places)]


def selected(x: Any, axis: int, index: Any) -> Any:
    return np.take(x, index, axis)


def scattered(x: Any, axis: int, index: Any, values: Any, add: bool = False) -> Any:
    x, own = np.array(x), tuple(np.indices(index.shape))
    places, values = list(own), values[own] if np.ndim(values) else values
    places[axis] = index
    if add:
        np.add.at(x, tuple(places), values)
    else:
        x[tuple(places)] = values
    return x


def assigned(x: Any, index: Any, values: Any, accumulate: bool = False) -> Any:
    x = np.array(x)
    if accumulate:
        np.add.at(x, index, values)
    else:
        x[index] = values
    return x


def places_among(rows: Any, values: Any, side: str) -> Any:
    if rows.ndim == 1:
        return np.searchsorted(rows, values, "right" if side == "right" else "left")
    rows, values = rows[..., None, :], np.asarray(values)[..., None]
    return np.sum(rows <= values if side == "right" else rows < values, -1)


def bits_as(x: Any, dtype: str) -> Any:
    return np.array(x, order="C").view(dtype)


def filled(x: Any, mask: Any, value: Any) -> Any:
    return np.where(mask, value, x)


def between(start: Any, end: Any, weight: Any) -> Any:
    return start + weight * (end - start)


def adjoint(x: Any) -> Any:
    return np.conj(np.swapaxes(x, -1, -2))


def parts(x: Any) -> Any:
    return np.stack([x.real, x.imag], -1)


def on_diagonal(x: Any) -> Any:
    return np.where(np.eye(x.shape[-1], dtype=bool), x[..., None], 0)


def length(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    return np.sqrt(np.sum(np.abs(x) ** 2, axis, keepdims=keepdims))


def error_function(x: Any, complement: bool = False) -> Any:
    import math

    return np.vectorize(math.erfc if complement else math.erf, ["float64"])(x)


def normal_cdf(x: Any) -> Any:
    import math

    return np.vectorize(math.erfc, ["float64"])(-x / math.sqrt(2)) / 2


def logistic(x: Any) -> Any:
    return (1 + np.tanh(x / 2)) / 2
