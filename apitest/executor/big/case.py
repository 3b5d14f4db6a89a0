"""A big case, whose inputs are those of its pieces side by side. So any part of them can be made again by itself."""

from __future__ import annotations

import copy
from functools import cached_property, partial

import torch
from torch import Tensor

from apitest.cases.model import Call
from apitest.catalog.kit import dtype_named
from apitest.catalog.kit.signature import Purpose
from apitest.core.verdicts import Outcome, Role
from apitest.executor import outcomes
from apitest.executor.big.pieces import Piece, within
from apitest.executor.compare.values import widened
from apitest.executor.inputs.case import Case, Spread
from apitest.executor.outcomes import Concluded
from apitest.executor.sides.pair import Sides

# Odd, since a CPU generator reads 32 bits of a seed: pieces that lie 2^32 elements apart must not be equal.
_SEED_STEP = 0x9E3779B1


class BigCase:
    """It holds no large tensor. Each method raises `Concluded` if the inputs cannot be made."""

    def __init__(self, sides: Sides, call: Call, case_id: str, seed: int, spread: Spread, pieces: list[Piece]) -> None:
        self.sides, self.pieces = sides, pieces
        self._spread = spread
        # The call with its arguments bound, and no values.
        self.bare = sides.bare(call, case_id, seed)
        # Each dtype has its own random numbers, so an output's gradient is always drawn in the first one asked for.
        self._fed_dtypes: dict[int, torch.dtype] = {}

    @property
    def is_cut(self) -> bool:
        return len(self.pieces) > 1

    @property
    def purpose(self) -> Purpose | None:
        return self.bare.purpose

    def at(self, turn: int) -> BigCase:
        later = copy.copy(self)
        later.bare = copy.copy(self.bare)
        later.bare.turn = turn
        return later

    def noted(self, outcome: Outcome) -> Outcome:
        return self.bare.noted(outcome)

    def part(self, piece: Piece) -> Case:
        """Torch gets the inputs themselves, since no reference writes to one unless its entry says so."""
        case = self._prepared(piece.call(self.bare.call), self._seed(piece), self._shared)
        case.lent_to = Role.REFERENCE if self.sides.options.reference.startswith("torch") else None
        case.gradient_source = partial(self._gradient, piece)
        return case

    def whole(self, lent: bool = False) -> Case:
        """With `lent`, the subject gets the inputs themselves and no copy, so the case serves for one run of it."""
        if self.is_cut:
            case = self._prepared(self.bare.call, self.bare.seed, self._joined_inputs())
        else:
            case = self._prepared(self.bare.call, self.bare.seed, {})
            for item in case.inputs if lent else ():
                item.value = self.sides.subject.adopted(item.value)
        # An optimizer writes to all that it is given.
        case.lent_to = Role.SUBJECT if lent and self.purpose is not Purpose.OPTIMIZER else None
        case.gradient_source = partial(self._joined_gradient, lent)
        return case

    def _gradient(self, piece: Piece, index: int, like: Tensor) -> Tensor:
        """That of an output of a piece. Its weight is applied in float64, so that it adds no rounding."""
        seed = self._seed(piece) if piece.output_axes(index) else self.bare.seed
        gradient = self.bare.drawn_gradient(seed, index, like.shape, self._fed_dtypes.setdefault(index, like.dtype))
        return gradient if piece.weight(index) == 1 else widened(gradient) * piece.weight(index)

    @cached_property
    def _shared(self) -> dict[int, Tensor]:
        """The values of the inputs that are not cut. The first piece is the shortest, so they fit every piece."""
        first = self.pieces[0]
        if not any(first.shares(item.index) for item in self.bare.inputs):
            return {}
        case = self._prepared(first.call(self.bare.call), self.bare.seed - _SEED_STEP, {})
        return {item.index: item.value for item in case.inputs if first.shares(item.index)}

    def _seed(self, piece: Piece) -> int:
        return self.bare.seed + piece.number * _SEED_STEP

    def _prepared(self, call: Call, seed: int, kept: dict[int, Tensor]) -> Case:
        case = self.sides.prepare(call, self.bare.id, seed, self._spread, kept=kept)
        if isinstance(case, Outcome):
            raise Concluded(case)
        return case.at(self.bare.turn) if self.bare.turn else case

    def _joined_inputs(self) -> dict[int, Tensor]:
        self.sides.announce(Role.INPUTS.value)
        try:
            room = self.sides.subject.room
            joined = {item.index: room(item.spec.shape, dtype_named(item.spec.dtype)) for item in self.bare.inputs}
        except (RuntimeError, MemoryError) as error:
            raise Concluded(outcomes.without_inputs(error)) from None
        for piece in self.pieces:
            for item in self.part(piece).inputs:
                if not (piece.number and piece.shares(item.index)):
                    within(joined[item.index], piece.in_input(item.index)).copy_(item.value)
        return joined

    def _joined_gradient(self, lent: bool, index: int, like: Tensor) -> Tensor:
        if not self._covers(index, like):
            gradient = self._gradient(Piece(), index, like)
            return self.sides.subject.adopted(gradient) if lent else gradient
        joined = self.sides.subject.room(like.shape, like.dtype) if lent else like.new_empty(like.shape)
        for piece in self.pieces:
            part = within(joined, piece.in_output(index, joined))
            part.copy_(self._gradient(piece, index, part))
        return joined

    def _covers(self, index: int, output: Tensor) -> bool:
        """Whether the pieces lie side by side in an output. One of a wrong shape gets a gradient all the same."""
        first = self.pieces[0]
        axes = first.output_axes(index) if self.is_cut and index < len(first.spans[0].dimension.outputs) else []
        return bool(axes) and all(at < output.ndim and not output.shape[at] % span.dimension.size for at, span in axes)
