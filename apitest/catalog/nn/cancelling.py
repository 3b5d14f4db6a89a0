"""The terms that cancel in the gradient of a normalisation.

Scaling a row leaves its result the same, so over one or two elements only the share of epsilon is left of the gradient.
The rounding errors are still those of the terms. Each function gives their size, for an output's gradient of 1.
"""

from __future__ import annotations

from apitest.catalog.kit import Tensor, torch
from apitest.catalog.nn.windows import from_channels_first, to_channels_first

# In a longer row, the gradient is about as large as its terms.
_SHORT = 3


def in_rows(name: str, x: Tensor, length: float, weight: Tensor | None, epsilon: float) -> dict[str, Tensor]:
    """Where each run of `length` elements is standardised."""
    if not (x.numel() and length <= _SHORT):
        return {}
    rows = x.double().reshape(-1, int(length))
    variance, mean = torch.var_mean(rows, 1, correction=0, keepdim=True)
    gain = 1.0 if weight is None else float(weight.abs().max())
    # The mean is rounded before it is taken away, and one term holds the square of what is left.
    terms = gain * (variance + epsilon).rsqrt() * (1 + mean.abs() * variance.sqrt() / (variance + epsilon))
    return {name: terms.expand_as(rows).reshape(x.shape)}


def in_groups(
    name: str, x: Tensor, groups: int, weight: Tensor | None, epsilon: float, data_format: str
) -> dict[str, Tensor]:
    x = to_channels_first(x, data_format)
    found = in_rows(name, x, x.shape[1:].numel() / max(groups, 1), weight, epsilon)
    return {key: from_channels_first(terms, data_format) for key, terms in found.items()}


def in_batch(name: str, x: Tensor, weight: Tensor | None, epsilon: float, data_format: str) -> dict[str, Tensor]:
    x = to_channels_first(x, data_format).transpose(0, 1)
    found = in_rows(name, x, x.shape[1:].numel(), weight, epsilon)
    return {key: from_channels_first(terms.transpose(0, 1), data_format) for key, terms in found.items()}


def in_directions(axis: int, **vectors: Tensor) -> dict[str, Tensor]:
    """Where vectors are divided by their lengths."""
    shape = torch.broadcast_shapes(*(x.shape for x in vectors.values()))
    if not shape or not 0 < shape[axis] <= _SHORT:
        return {}
    lengths = {name: x.abs().double().expand(shape).norm(dim=axis, keepdim=True) for name, x in vectors.items()}
    return {name: (1 / lengths[name]).expand(shape).sum_to_size(x.shape) for name, x in vectors.items()}
