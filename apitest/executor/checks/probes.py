"""Runs the reference again, in float64 or on changed inputs, to learn what a result of it can be held to."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from torch import Tensor

from apitest.executor import outcomes
from apitest.executor.failures import Kind
from apitest.executor.inputs.case import Case
from apitest.executor.inputs.changes import Change, tamed, untied
from apitest.executor.outcomes import Concluded
from apitest.executor.sides.base import Result
from apitest.executor.sides.pair import Sides
from apitest.executor.sides.torch import Variant

# Takes one tensor, such as an output or a gradient, from any run's result.
Pick = Callable[[Result], Tensor]


class Probes:
    """Each run is made once. A run that fails, or gives results of another form, counts as None."""

    def __init__(self, sides: Sides, case: Case, reference: Result, variant: Variant) -> None:
        self.sides = sides
        self.case = case
        self.reference = reference
        self.variant = variant
        # Whether a run did not fit even the whole device.
        self.too_big = False
        self._results: dict[Hashable, Result | None] = {}

    @property
    def possible(self) -> bool:
        return bool(self.case.entry and not (self.case.entry.random and not self.variant.function))

    def result(
        self, make: Callable[..., Change] | None = None, *how: Hashable, float64: bool = True, backward: bool = True
    ) -> Result | None:
        """With the inputs changed by `make(*how)`."""
        key = (make, how, float64, backward)
        if self.possible and key not in self._results:
            # An API that only moves values may read its input's strides.
            parted = make in (untied, tamed) and not (self.case.entry and self.case.entry.exact)
            variant = replace(self.variant, float64=float64, change=make and make(*how), parted=parted)
            result = self.run(self.case, variant, backward)
            if result.failure and result.failure.kind is Kind.MEMORY:
                if not self.sides.has_whole_device:
                    raise Concluded(outcomes.of_failures(self.case, None, result.failure))
                self.too_big = True
            self._results[key] = None if result.failure or result.structure != self.reference.structure else result
        return self._results.get(key)

    def tensor(
        self, pick: Pick, like: Tensor, make: Callable[..., Change] | None = None, *how: Hashable, **more: bool
    ) -> Tensor | None:
        result = self.result(make, *how, **more)
        value = result and pick(result)
        return value if isinstance(value, Tensor) and value.shape == like.shape else None

    def run(self, case: Case, variant: Variant, backward: bool = True) -> Result:
        result = self.sides.translator.varied(variant).run(case, backward and bool(self.reference.gradients))
        self.sides.announce("judge")
        if result.failure and result.failure.kind is Kind.DEVICE:
            raise Concluded(outcomes.of_failures(case, None, result.failure))
        return result
