"""Holds gradients to finite differences of the reference's outputs, which do not rest on Torch's backward pass."""

import math
from collections.abc import Iterator
from contextlib import suppress

import torch
from torch import Tensor

from apitest.catalog.kit import inexact
from apitest.executor.checks.probes import Probes
from apitest.executor.compare.values import rms, widened
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case, Spread
from apitest.executor.inputs.changes import Change, nudged
from apitest.executor.inputs.layout import real_parts
from apitest.executor.sides.base import Result

_STEP = 2.0**-22
# Beside a value outside these sizes, a step is too long for the function, or too short for float64.
_MODERATE = (2.0**-8, 16.0)
# The noise of a float64 output, relative to its size, and the error of a difference, relative to the gradients'.
_NOISE, _LEAST_ERROR = 1e-14, 1e-5
_LEAP = 1e-3
MOST_ELEMENTS = 1 << 20
_NARROW = (torch.float16, torch.bfloat16, torch.float32, torch.complex64)


def _along(case: Case, moving: tuple[Input, ...], way: int) -> Change:
    move, extreme = nudged(way, step=_STEP), None
    if case.spread in (Spread.MIXED, Spread.SWEPT):
        sizes = [item.value.abs() for item in case.inputs if inexact(item.value.dtype)]
        with suppress(RuntimeError):  # an input that is no operand need not broadcast
            extreme = torch.as_tensor(sum((size < _MODERATE[0]) | (size > _MODERATE[1]) for size in sizes))

    def change(item: Input, values: Tensor) -> Tensor:
        if item not in moving or extreme is None:
            return move(item, values) if item in moving else values
        moves = extreme.sum_to_size(item.value.shape).reshape(-1).to(values.device) == 0
        return move(item, values.clone()).where(moves, values)

    return change


class Slope:
    """How fast the outputs, weighted by their gradients, grow as some inputs move in one direction."""

    def __init__(self, probes: Probes, moving: tuple[Input, ...], runs: list[Result]) -> None:
        self._directions, change = {}, _along(probes.case, moving, 0)
        for item in moving:
            values = widened(item.value).contiguous()
            moved = change(item, values.clone().view(-1)).view_as(values)
            self._directions[item.index] = ((moved - values) / _STEP).nan_to_num(0, 0, 0)
        self.value, self._doubt = 0.0, _NOISE / _STEP  # an output near 0 may be what is left of terms near 1
        for fed, middle, up, down in _weighted(probes, runs):
            moved = (up != down) & (up - down).isfinite()
            self.value += float(real_parts(fed).mul(real_parts((up - down).where(moved, 0))).sum()) / (2 * _STEP)
            # At a kink or a jump, the two halves of the step differ.
            doubt = (up + down - 2 * middle).abs() + middle.abs() * _NOISE
            self._doubt += float((fed.abs() * doubt).where(moved, 0).sum()) / _STEP
            if bool((doubt > _LEAP * (1 + middle.abs())).any()):
                self._doubt = math.inf  # the step may have crossed a pole, beside which no slope is too steep

    def fits(self, result: Result, allowed: float) -> Tensor:
        """Whether the gradients in this result predict it, within `allowed` of the size of the terms."""
        sums, sizes = [], []
        for index, direction in self._directions.items():
            gradient = result.gradients.get(index)
            gradient = torch.zeros_like(direction) if gradient is None else widened(gradient)
            terms = real_parts(gradient.where(direction != 0, 0)) * real_parts(direction)
            sums.append(terms.sum())
            sizes.append(terms.abs().sum() + min(rms(gradient), 1) * direction.abs().sum())
        gap = (sum(sums[1:], sums[0]) - self.value).abs()
        return ~(gap > max(allowed, _LEAST_ERROR) * sum(sizes) + self._doubt)


def slope(probes: Probes, *moving: Input) -> Slope | None:
    """None where the gradient is not meant to be the derivative, or where that cannot be measured."""
    case = probes.case
    entry = case.entry
    # What a call writes to its inputs is mostly written outside the graph.
    if not entry or entry.not_derivative or entry.random or entry.writes:
        return None
    if case.special or case.doubtful or any(item.sparse or item.spec.strides for item in moving):
        return None
    if not 0 < sum(each.spec.numel for each in case.inputs) <= MOST_ELEMENTS:
        return None
    runs = [
        probes.result(backward=False),
        *(probes.result(_along, case, moving, way, backward=False) for way in (0, 1)),
    ]
    for output in (each for run in runs if run for each in run.outputs):
        # A cast to a narrow dtype swallows the step. Outside its domain, where a step may end, a function has no slope.
        if isinstance(output, Tensor) and (output.dtype in _NARROW or bool(output.isnan().any())):
            return None
    forms = {tuple(getattr(each, "shape", None) for each in run.outputs) if run else None for run in runs}
    return Slope(probes, moving, [run for run in runs if run]) if len(forms) == 1 and None not in forms else None


def _weighted(probes: Probes, runs: list[Result]) -> Iterator[list[Tensor]]:
    for index, fed in probes.case.fed.items():
        outputs = [run.outputs[index] for run in runs]
        if isinstance(outputs[0], Tensor) and inexact(outputs[0].dtype) and outputs[0].shape == fed.shape:
            yield [widened(each) for each in (fed, *outputs)]
