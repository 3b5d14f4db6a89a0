"""Finds how a big call can be cut, by trying each way on a miniature of it with the reference in float64.

Nothing is known of any API here. A way holds only if the pieces' outputs and gradients make up those of the whole.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from apitest.cases.model import Call, TensorSpec, Where
from apitest.catalog import most_elements
from apitest.catalog.kit import UNSPECIFIED, inexact
from apitest.catalog.kit.draw import CHUNK
from apitest.core.verdicts import Role
from apitest.executor import outcomes
from apitest.executor.big.case import BigCase
from apitest.executor.big.pieces import Dimension, Joint, Output, Piece, cut, within
from apitest.executor.compare import rounding
from apitest.executor.compare.rules import same
from apitest.executor.compare.values import widened
from apitest.executor.failures import Kind
from apitest.executor.inputs.case import Case, Spread
from apitest.executor.outcomes import Concluded
from apitest.executor.sides.base import Result
from apitest.executor.sides.pair import Sides
from apitest.executor.sides.torch import Variant

# The elements of a piece's largest tensor. A case is big if it would make more than two pieces.
PIECE = CHUNK
_MINIATURE_SHARE = 16
# A shrunk size keeps its remainder by this, and so its divisors, and is never smaller.
_MULTIPLE = 24
# A smaller number in a call is more likely an axis or a count than a size that it happens to equal.
_LEAST_NAMED = 65
_MOST_TRIES = 12
_TERMS = 1e4


def is_big(call: Call) -> bool:
    return most_elements(call) > 2 * PIECE


def pieces_of(sides: Sides, call: Call, case_id: str, seed: int) -> list[Piece]:
    """One piece, the whole, if no way to cut it holds."""
    if not _may_be_cut(sides.bare(call, case_id, seed), sides.options.states_tolerance):
        return [Piece()]
    for miniature, sizes in _miniatures(call):
        trial = _Trial(sides, miniature, case_id, seed)
        if growth := trial.growth():
            most = max(each.numel for each in call.tensors())
            return _cut(call, trial, sizes, math.ceil(max(most_elements(call), most * growth) / PIECE))
    return [Piece()]


def _may_be_cut(case: Case, states_tolerance: bool) -> bool:
    entry = case.entry
    if not (entry and case.bound and case.inputs) or entry.usage or case.call.values(Call):
        return False
    # A stated tolerance is about what Torch gives for the whole call, and a sum in pieces is rounded otherwise.
    if states_tolerance and not (entry.elementwise or entry.exact):
        return False
    for item in case.inputs:
        spec = item.spec
        # The value of such an attribute is drawn, so the miniature's would say nothing of the call's.
        attribute = item.parameter in entry.signature.plain and spec.dtype.startswith("int")
        if attribute or not spec.numel or spec.name or spec.values is not None or spec.strides is not None:
            return False
    return True


def _miniatures(call: Call) -> list[tuple[Call, dict[int, int]]]:
    """Each with its sizes by the call's, the smallest first. It may be invalid, where sizes are multiples of others."""
    taken = {size for each in call.tensors() for size in each.shape} | {number for number, _ in call.values(int)}
    found, sizes, miniature = [], dict[int, int](), call
    for size in sorted({size for each in call.tensors() for size in each.shape}, reverse=True):
        if size < 4 * _MULTIPLE or most_elements(miniature) <= 2 * PIECE // _MINIATURE_SHARE:
            break
        small = max(_MULTIPLE, size * PIECE // _MINIATURE_SHARE // most_elements(miniature))
        small += (size - small) % _MULTIPLE
        while small in taken:
            small += _MULTIPLE
        taken.add(small)
        sizes = sizes | {size: min(small, size)}
        found.append((miniature := _resized(call, sizes), sizes))
    found = found[::-1] or [(call, {})]
    return [each for each in found if most_elements(each[0]) <= CHUNK]


def _resized(call: Call, sizes: dict[int, int]) -> Call:
    def resized(value: Any, _: Where) -> Any:
        if isinstance(value, TensorSpec):
            return replace(value, shape=tuple(sizes.get(size, size) for size in value.shape))
        return sizes.get(value, value)

    return call.changed(resized, TensorSpec, int)


def _cut(call: Call, trial: _Trial, sizes: dict[int, int], wanted: int) -> list[Piece]:
    """Along the best dimension that holds, and along more like it while the pieces are too few."""
    ends: dict[Dimension, Any] = {}
    numbers = [abs(number) for number, _ in call.values(int) if number not in sizes]
    for guess in _guesses(call, wanted):
        small = sizes.get(guess.size, guess.size)
        # An offset that lies beyond the miniature has no effect there, but may have one in the call.
        if (small < guess.size and max(numbers, default=0) >= small) or not all(_apart(guess, each) for each in ends):
            continue
        outputs = trial.outputs(replace(guess, size=small))
        if outputs and all(_join_alike(outputs, each.outputs) for each in ends):
            parts = min(guess.size, wanted)
            ends[replace(guess, outputs=outputs)] = [guess.size * part // parts for part in range(parts + 1)]
            if (wanted := math.ceil(wanted / parts)) == 1:
                break
    return cut(ends)


def _guesses(call: Call, wanted: int) -> list[Dimension]:
    """Those that leave the least work to a piece come first."""
    tensors, numbers = call.tensors(), {number for number, _ in call.values(int)}
    total, work = wanted * PIECE, dict[Dimension, float]()
    for dimension in _dimensions(tensors):
        shared = sum(each.numel for each, axis in zip(tensors, dimension.axes, strict=True) if axis is None)
        if shared <= total / 4:
            for named in {False, dimension.size >= _LEAST_NAMED and dimension.size in numbers}:
                work[replace(dimension, named=named)] = max(total / min(dimension.size, wanted), shared)
    return sorted(work, key=lambda each: (work[each], not each.named, each.axes.count(None)))[:_MOST_TRIES]


def _dimensions(tensors: list[TensorSpec]) -> Iterator[Dimension]:
    """Each axis of each tensor: with the axes of its size in the others, and by itself."""
    for leader, spec in sorted(enumerate(tensors), key=lambda pair: -pair[1].numel):
        for axis, size in enumerate(spec.shape):
            if size > 1:
                yield Dimension(size, tuple(_matching(each.shape, spec.shape, axis) for each in tensors))
                yield Dimension(size, tuple(axis if at == leader else None for at in range(len(tensors))))


def _matching(shape: tuple[int, ...], leader: tuple[int, ...], axis: int) -> int | None:
    equal = [at for at, size in enumerate(shape) if size == leader[axis]]
    return next((at for at in (axis + len(shape) - len(leader), axis, *equal) if at in equal), None)


def _apart(first: Dimension, second: Dimension) -> bool:
    """Whether they cut the same inputs, along different axes."""
    pairs = zip(first.axes, second.axes, strict=True)
    return all(a is b is None or (None not in (a, b) and a != b) for a, b in pairs) and not first.named


def _join_alike(first: tuple[Output, ...], second: tuple[Output, ...]) -> bool:
    pairs = zip(first, second, strict=True)
    return all(a.joint is b.joint and (a.joint is not Joint.SIDE_BY_SIDE or a.axis != b.axis) for a, b in pairs)


class _Trial:
    """Runs a miniature. That is part of making the inputs, and must not count as either side's turn."""

    def __init__(self, sides: Sides, call: Call, case_id: str, seed: int) -> None:
        self._sides = sides.with_ordinary_inputs()
        self._given = call, case_id, seed, Spread.ORDINARY
        self._torch = sides.translator.varied(Variant(float64=True))
        self._torch.stages = (Role.INPUTS.value,) * 2

    def growth(self) -> float:
        """Its largest tensor over its largest input, or 0 if it is no valid call."""
        with suppress(_Fails):
            case = self._case(BigCase(self._sides, *self._given, [Piece()]))
            sizes = [each.numel() for each in self._run(case, False).outputs if isinstance(each, Tensor)]
            inputs = max(item.spec.numel for item in case.inputs)
            return 0 if any(item.sparse for item in case.inputs) else max([inputs, *sizes]) / inputs
        return 0

    def outputs(self, dimension: Dimension) -> tuple[Output, ...] | None:
        """How they join, if the miniature can be cut there. The pieces are uneven, so that no period fits them."""
        size = dimension.size
        ends = sorted({0, 1, min(1 + (size // 3 | 1), size), size})
        big = BigCase(self._sides, *self._given, cut({dimension: ends}))
        with suppress(_Fails):
            whole, parts = self._case(big), [self._case(big, piece) for piece in big.pieces]
            if any(big.pieces[0].shares(index) for index in parts[0].drawn_together):
                return None
            truth, results = self._run(whole, True), [self._run(part, False) for part in parts]
            if any(each.structure != truth.structure for each in results):
                return None
            outputs = tuple(
                self._joint(whole, big.pieces, output, [each.outputs[at] for each in results])
                for at, output in enumerate(truth.outputs)
            )
            self._require_gradients(whole, truth, cut({replace(dimension, outputs=outputs): ends}), parts)
            return outputs
        return None

    def _joint(self, whole: Case, pieces: list[Piece], output: Any, parts: list[Any]) -> Output:
        if output is None or output is UNSPECIFIED:
            return Output(Joint.SAME)
        if not all(isinstance(each, Tensor) and each.ndim == output.ndim for each in (output, *parts)):
            raise _Fails
        assert whole.entry
        lengths, size = [piece.spans[0].length for piece in pieces], pieces[0].spans[0].dimension.size
        for axis, scale in enumerate(parts[0].shape):
            if scale and [each.shape[axis] for each in (output, *parts)] == [scale * n for n in (size, *lengths)]:
                slices = output.split([scale * length for length in lengths], axis)
                _require(whole.entry.shape_only or all(map(_alike, slices, parts)))
                return Output(Joint.SIDE_BY_SIDE, axis)
        _require(all(each.shape == output.shape for each in parts))
        written = (item.value for item in whole.inputs if item.written and pieces[0].shares(item.index))
        if any(all(_alike(each, value.to(each.dtype)) for each in (output, *parts)) for value in written):
            return Output(Joint.SAME)
        # Zeros add up by chance, and a large sum would take as much memory as the whole.
        small = 4 * output.numel() <= max(item.spec.numel for item in whole.inputs)
        _require(self._may_add(whole) and small and output.dtype != torch.bool and bool(output.any()))
        if _alike(sum(parts[1:], parts[0]), output):
            return Output(Joint.SUM)
        # A mean may leave out some labels, and the miniature may have drawn none of those.
        _require(all(inexact(item.value.dtype) for item in whole.inputs) and inexact(output.dtype))
        terms = [each * (length / size) for each, length in zip(parts, lengths, strict=True)]
        _require(_alike(sum(terms[1:], terms[0]), output))
        return Output(Joint.MEAN)

    def _may_add(self, case: Case) -> bool:
        """A property judge needs whole results."""
        return not (case.entry and case.entry.judge) and not self._sides.options.states_tolerance

    def _require_gradients(self, whole: Case, truth: Result, pieces: list[Piece], parts: list[Case]) -> None:
        totals: dict[int, Tensor] = {}
        for piece, part in zip(pieces, parts, strict=True) if truth.gradients else ():
            part.fed = {at: within(fed, piece.in_output(at, fed)) * piece.weight(at) for at, fed in whole.fed.items()}
            for index, gradient in self._run(part, True).gradients.items():
                _require((gradient is None) == ((right := truth.gradients[index]) is None))
                if gradient is not None and piece.shares(index):
                    totals[index] = totals.get(index, 0) + gradient
                elif gradient is not None and right is not None:
                    _require(_alike(gradient, within(right, piece.in_input(index))))
        _require(not totals or self._may_add(whole))
        _require(all(_alike(total, truth.gradients[index]) for index, total in totals.items()))

    def _case(self, big: BigCase, piece: Piece | None = None) -> Case:
        case = big.part(piece) if piece else big.whole()
        case.lent_to = case.gradient_source = None
        return case

    def _run(self, case: Case, backward: bool) -> Result:
        result = self._torch.run(case, backward)
        if result.failure and result.failure.kind is Kind.DEVICE:
            raise Concluded(outcomes.of_failures(case, None, result.failure))
        _require(not result.failure)
        return result


class _Fails(Exception):
    """The way that is being tried does not hold."""


def _require(holds: bool) -> None:
    if not holds:
        raise _Fails


def _alike(first: Tensor, second: Tensor | None) -> bool:
    if second is None or first.shape != second.shape:
        return False
    if not inexact(first.dtype) or not first.numel():
        return same(first, second)
    return rounding.near(widened(first), widened(second), rounding.precision(torch.float64, _TERMS))
