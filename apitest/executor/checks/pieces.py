"""Cuts a big case into smaller ones, so that float64 is needed only where the sides differ, and a piece at a time.

A cut is a guess that the operator treats the slices along one axis apart. Whoever uses a piece must test that guess.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import torch
from torch import Tensor

from apitest.catalog.kit import inexact
from apitest.catalog.kit.draw import CHUNK
from apitest.core.findings import Finding
from apitest.executor.inputs.case import Case


@dataclass(frozen=True)
class Piece:
    """The slices `start` to `stop` along `axis` of a result that has the shape `whole`."""

    whole: torch.Size
    axis: int
    start: int
    stop: int

    def of(self, tensor: Tensor) -> Tensor:
        """Its part of any tensor of the case. One that has no axis of that length belongs to every piece."""
        axes = [axis for axis, size in enumerate(tensor.shape) if size == self.whole[self.axis]]
        if not axes:
            return tensor
        broadcast = self.axis + tensor.ndim - len(self.whole)
        return tensor.narrow(broadcast if broadcast in axes else axes[0], self.start, self.stop - self.start)

    def placed(self, finding: Finding) -> Finding:
        """A finding in the piece, as one in the whole result."""
        index = tuple(at + self.start * (axis == self.axis) for axis, at in enumerate(finding.index or ()))
        return replace(finding, index=index, shape=tuple(self.whole), piece=(self.axis, self.start, self.stop))

    def case(self, case: Case) -> Case:
        part = case.copied()
        for item in part.inputs:
            item.value = self.of(item.value).contiguous()
            item.spec = replace(item.spec, shape=tuple(item.value.shape), strides=None)
        part.fed = {index: self.of(gradient) for index, gradient in case.fed.items()}
        return part


def cuts(case: Case, result: Tensor) -> Iterator[list[Piece]]:
    """The ways to cut a case along an axis of one of its results, the most promising first."""
    count = math.ceil(max((result.numel(), *(item.spec.numel for item in case.inputs))) / CHUNK)
    if count < 2 or not _divisible(case):
        return
    for axis in sorted(range(result.ndim), key=lambda axis: -min(result.shape[axis], count)):
        size = result.shape[axis]
        if any(size in item.spec.shape for item in case.inputs) and (parts := min(size, count)) > 1:
            ends = [size * part // parts for part in range(parts + 1)]
            yield [Piece(result.shape, axis, start, stop) for start, stop in pairwise(ends)]


def _divisible(case: Case) -> bool:
    entry = case.entry
    if (
        entry is None
        or entry.usage
        or case.weights
        or entry.judge
        or entry.random
        or case.special
        or any(item.sparse for item in case.inputs)
    ):
        return False
    # An index that points outside its piece would be a device fault.
    tensors = (item.value for item in case.inputs if item.parameter not in entry.signature.plain)
    return entry.elementwise or all(inexact(each.dtype) or each.dtype == torch.bool for each in tensors)
