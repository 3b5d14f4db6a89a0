"""Finds what each element of a result is held to: its own size, or where terms cancel, the size of those terms."""

from collections.abc import Iterator

import torch
from torch import Tensor

from apitest.executor.checks.probes import Pick, Probes
from apitest.executor.compare import rounding
from apitest.executor.compare.values import widened
from apitest.executor.inputs.changes import SHAKE, shaken

# One shake may leave an element nearly where it was, by chance.
_SHAKES = 6


def terms_at_a_glance(probes: Probes, pick: Pick, expected: Tensor) -> Tensor | None:
    """The size of each element's terms, from one forward pass."""
    moved = probes.tensor(pick, expected, shaken, probes.case.seed, False, float64=False, backward=False)
    return None if moved is None else (moved - expected).abs().div_(SHAKE).nan_to_num_(torch.inf)


def measured(
    probes: Probes, pick: Pick, truth: Tensor, terms: float, backward: bool
) -> Iterator[tuple[Tensor, Tensor]]:
    """Ever larger sizes, each with the most by which Torch has been off nearby, in float32 or a narrower float.

    Terms of mixed sign show in how far an element moves when the inputs are shaken. Terms that cancel inside a formula,
    as in 1 - tanh(x)², show in the digits that Torch loses. Such an element gets no size of its own: inf.
    """
    truth = widened(truth)
    sizes, lost = truth.abs().nan_to_num_(0, 0, 0), torch.zeros(truth.shape, dtype=torch.float64, device=truth.device)
    for seed in range(probes.case.seed, probes.case.seed + _SHAKES * 100, 100):
        narrow = probes.tensor(pick, truth, shaken, seed, False, float64=False, backward=backward)
        wide = probes.tensor(pick, truth, shaken, seed, True, backward=backward)
        if narrow is None or wide is None:
            yield torch.full_like(sizes, torch.inf), lost
            return
        allowed, half = rounding.precision(narrow.dtype, terms), narrow.dtype.itemsize < 4
        # So much that an element may be off by what a few ulps of the inputs do to it.
        moved = (wide - truth).abs().div_(SHAKE if half else 4 * SHAKE).nan_to_num_(torch.inf, torch.inf)
        error, own = (widened(narrow) - wide).abs().nan_to_num_(0, 0), torch.maximum(wide.abs(), moved)
        cancels = (error > own.clamp(min=allowed.floor) * (allowed.rms if half else allowed.rms / 3)) | (wide == 0)
        sizes, lost = torch.maximum(sizes, moved).masked_fill_(cancels, torch.inf), torch.maximum(lost, error * cancels)
        yield sizes, lost
