"""Takes out of two results the differences that are no fault."""

from torch import Tensor

from apitest.catalog.kit import UNSPECIFIED
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Result
from apitest.executor.sides.pair import Sides


def left_open(sides: Sides, case: Case, result: Result) -> list[int]:
    """The outputs that the documentation leaves open, and so may hold anything."""
    if case.entry is None:
        return []
    translated = sides.translator.run(case, backward=False)
    sides.announce("judge")
    if translated.structure != result.structure:
        return []
    return [at for at, value in enumerate(translated.outputs) if value is UNSPECIFIED]


def allow_for_graph(graph: Result, other: Result) -> None:
    """A static graph returns a number as a tensor, and a bool in place of an optional output that it leaves out."""
    for at, (ours, theirs) in enumerate(zip(graph.outputs, other.outputs, strict=False)) if graph.from_graph else ():
        if isinstance(ours, Tensor) and isinstance(theirs, int | float | complex) and ours.numel() == 1:
            graph.outputs[at], graph.gradients = ours.item(), {}
        elif at and isinstance(ours, bool) and (theirs is None or isinstance(theirs, Tensor)):
            graph.outputs[at] = other.outputs[at] = UNSPECIFIED
