"""The results to which every piece adds a term: reductions, and the gradients of inputs that the pieces share."""

from dataclasses import replace
from typing import Any

from torch import Tensor

from apitest.catalog.kit import UNSPECIFIED, inexact
from apitest.core.verdicts import Outcome
from apitest.executor.big.case import BigCase
from apitest.executor.big.pieces import Piece
from apitest.executor.checks.judgement import Judgement
from apitest.executor.checks.probes import Probes
from apitest.executor.compare.values import widened
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Result
from apitest.executor.sides.torch import Variant


class Sums:
    """Adds up in the widest dtype, so that only the terms are rounded."""

    def __init__(self) -> None:
        # How many have added their terms.
        self.pieces = 0
        self._first = Result()
        self._outputs: dict[int, Tensor] = {}
        self._gradients: dict[int, Tensor] = {}

    def add(self, piece: Piece, result: Result) -> None:
        if not result.has_outputs:
            return
        self.pieces += 1
        # The gradients are not judged if any piece has none.
        self._first = replace(self._first if piece.number else result, failure=self._first.failure or result.failure)
        for index, output in enumerate(result.outputs):
            if piece.adds_to(index):
                term = widened(output) * piece.weight(index) if inexact(output.dtype) else output.long()
                self._outputs[index] = self._outputs.get(index, 0) + term
        for index, gradient in result.gradients.items():
            if gradient is not None and piece.shares(index):
                self._gradients[index] = self._gradients.get(index, 0) + widened(gradient)

    def result(self) -> Result:
        """That of the first piece, with the sums in the place of its terms."""
        return replace(
            self._first,
            outputs=[_like(self._outputs.get(at), each) for at, each in enumerate(self._first.outputs)],
            gradients={at: _like(self._gradients.get(at), each) for at, each in self._first.gradients.items()},
        )


def _like(total: Tensor | None, term: Any) -> Any:
    return term if total is None else total.to(term.dtype)


def judge(big: BigCase, subject: Result, sums: Sums) -> Outcome:
    """The usual judgement. The first piece stands for the case, and a further run of the reference takes all."""
    first, reference = big.pieces[0], sums.result()
    shared = {at: each for at, each in subject.gradients.items() if first.shares(at)}
    summed = replace(
        subject,
        outputs=[
            _beside(each, reference.outputs[at]) if first.adds_to(at) else UNSPECIFIED
            for at, each in enumerate(subject.outputs)
        ],
        gradients={at: _beside(x, reference.gradients.get(at)) for at, x in shared.items()},
        changed={},
        shared=None,
    )
    judgement = _OfSums(big, big.part(first), summed, reference)
    outcome = judgement.conclude(Judgement.everything)
    entry = judgement.case.entry
    if outcome.finding and entry and entry.held_as_float32:
        # A build that holds the attributes in full is right too.
        variant = Variant(rounded=False)
        unrounded = judgement.probes.run(judgement.case, variant)
        if not unrounded.failure:
            second = _OfSums(big, judgement.case, summed, unrounded, variant).conclude(Judgement.everything)
            return outcome if second.finding else second
    return outcome


def _beside(actual: Any, expected: Any) -> Any:
    """A sum that overflows is infinite or NaN, as the order of its terms has it."""
    if not (isinstance(actual, Tensor) and isinstance(expected, Tensor)):
        return actual
    actual = actual.to(expected.device)
    return actual.where(~(actual.isnan() & expected.isinf()), expected.to(actual.dtype))


class _OfSums(Judgement):
    def __init__(self, big: BigCase, first: Case, subject: Result, reference: Result, *variant: Variant) -> None:
        super().__init__(big.sides, first, subject, reference, *variant)
        self._count = len(big.pieces)
        self.probes = _OfAllPieces(big, self.probes)

    def terms(self, output: Tensor) -> float:
        return super().terms(output) * self._count

    def gradients_only_move(self) -> bool:
        return False

    def beyond_torch(self) -> None:
        """The pieces have been held to that."""


class _OfAllPieces(Probes):
    def __init__(self, big: BigCase, of_first: Probes) -> None:
        super().__init__(big.sides, of_first.case, of_first.reference, of_first.variant)
        self._big = big

    def run(self, case: Case, variant: Variant, backward: bool = True) -> Result:
        sums = Sums()
        for piece in self._big.pieces:
            if (result := super().run(self._big.part(piece), variant, backward)).failure:
                return result
            sums.add(piece, result)
        return sums.result()
