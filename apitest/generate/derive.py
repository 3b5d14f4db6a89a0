"""For each size of a call, finds the fewest others that must change with it for the reference to accept."""

from collections.abc import Callable, Iterator
from typing import Any

from apitest.cases.model import Call
from apitest.cases.printing import print_call
from apitest.executor.protocol import Action
from apitest.generate.related_sizes import Group, Sizes

# In elements: what a stand-in for a big tensor aims at, what is run in preference to inferred, and what can be run.
_STAND_IN, _QUICK, _RUNNABLE = 1 << 13, 1 << 18, 1 << 23
# A big case whose output has this many times the elements asked for would fit no device.
_MOST_OUTPUT = 16

# Gives the reference's answer about a line, or None if that refuses it, dies on it or needs too much.
Ask = Callable[[Action, str], Any]


def derived(call: Call, ask: Ask, elements: int | None) -> Iterator[Call]:
    """Calls with a tensor of over so many elements, or without `elements`, with an empty one. Some may repeat."""
    parameters = ask(Action.PARAMETERS, print_call(call))
    if parameters is None:
        return
    search = _Search(call, Sizes(call, parameters), ask, elements)
    for seed in search.sizes.seeds:
        found = next(filter(None, map(search.attempt, search.sizes.groups(seed))), None)
        yield from filter(None, (found, search.attempt(search.sizes.aligned(seed))))


class _Search:
    def __init__(self, call: Call, sizes: Sizes, ask: Ask, elements: int | None) -> None:
        self.sizes = sizes
        self._line = print_call(call)
        self._ask = ask
        self._elements = elements

    @property
    def _inferable(self) -> bool:
        """A reference that reads values fails on the meta device whatever the shapes, the line's own included."""
        return self._ask(Action.INFER_SHAPES, self._line) is not None

    def attempt(self, group: Group) -> Call | None:
        if self._elements is None:
            call = self.sizes.scaled(group, 0)
            return None if self._output(call) is None else call
        factor = self.sizes.factor_for(group, self._elements)
        if factor < 2:
            return None
        call = self.sizes.scaled(group, factor)
        # Meta kernels leave out some checks, and a stand-in misses the bounds that only the true size passes.
        small = min(factor, max(2, self.sizes.factor_for(group, _STAND_IN)))
        stand_in = self.sizes.scaled(group, small)
        if self._inferable:
            output = self._ask(Action.INFER_SHAPES, print_call(call))
            fits = output is not None and output <= _MOST_OUTPUT * self._elements
            return call if fits and self._output(stand_in) is not None else None
        output = self._output(stand_in)
        largest = max([spec.numel for spec in stand_in.tensors()] + [_STAND_IN])
        return call if output is not None and output <= _MOST_OUTPUT * largest else None

    def _output(self, call: Call) -> int | None:
        """The elements of the largest output, or None if the reference refuses the call or cannot tell."""
        elements = sum(spec.numel for spec in call.tensors())
        if elements > _QUICK and self._inferable:
            return self._ask(Action.INFER_SHAPES, print_call(call))
        return self._ask(Action.RUN_SHAPES, print_call(call)) if elements <= _RUNNABLE else None
