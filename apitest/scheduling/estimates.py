"""How much device memory a case will need: from its line alone."""

from typing import NamedTuple

from apitest import catalog
from apitest.cases.model import ITEM_BYTES, Call, Program, TensorSpec
from apitest.catalog import Entry
from apitest.catalog.kit.draw import CHUNK
from apitest.core.options import Check, Options
from apitest.core.units import GIB, MIB

# With the margin, this asks for 1 GiB.
UNKNOWN_PEAK = 512 * MIB
# A dispute's float64 run and comparison. A larger one is rare, and is left to the retry alone.
_DISPUTE_PER_ELEMENT, _LARGEST_DISPUTE = 96, 2 * GIB
# Copies of the inputs and of the outputs that a check holds at once, forward only and with gradients.
_COPIES: dict[str, tuple[tuple[int, int], tuple[int, int]]] = {
    Check.SMOKE: ((2, 1), (3, 3)),
    Check.ACCURACY: ((2, 2), (4, 4)),
    Check.STABILITY: ((2, 4), (6, 6)),
    Check.PERFORMANCE: ((3, 2), (5, 5)),
}
# Of a big case only the subject holds whole tensors, and it gets no copies.
_COPIES_IF_BIG = dict.fromkeys((Check.SMOKE, Check.ACCURACY), ((1, 1), (2, 2)))
# A program keeps each value for the plan, the subject, the shadow and the step's case, and most have gradients.
_PROGRAM_COPIES = 10
# The executors of a case's graphs, with their threads' stacks.
_GRAPH = 256 * MIB


class Estimate(NamedTuple):
    peak: int
    # What the subject needs for certain. A case whose floor exceeds every device is `oom` without running.
    floor: int = 0
    known: bool = True


def estimate(call: Call, options: Options) -> Estimate:
    found = _of_tensors(call, options)
    return found._replace(peak=found.peak + _GRAPH) if options.makes_graphs else found


def _of_tensors(call: Call, options: Options) -> Estimate:
    inputs = floats = 0
    largest: TensorSpec | None = None
    most = 0
    for tensor in catalog.tensors_of(call):
        size = tensor.nbytes
        inputs += size
        floats += size * tensor.dtype.startswith(("float", "bfloat", "complex"))
        if size > most:
            largest, most = tensor, size
    if isinstance(call, Program):
        return _of_program(call, inputs, most)
    entry, ruled = catalog.entry_for(call), catalog.output_bytes(call)
    output = most if ruled is None else ruled
    if not options.backward or (entry and entry.no_grad is True):
        floats = 0
    item_bytes = ITEM_BYTES[largest.dtype] if largest else 4
    big = max(most, output) // item_bytes > 2 * CHUNK and options.order == 1 and not options.uses_recordings
    forward, backward = (_COPIES | _COPIES_IF_BIG if big else _COPIES)[options.check]
    tensors = forward[0] * (inputs - floats) + backward[0] * floats + (backward if floats else forward)[1] * output
    peak = int(tensors * _workspace(entry, floats > 0, narrow=item_bytes < 4))
    if entry and largest:
        peak += entry.scratch * largest.numel
    if options.check != Check.SMOKE:
        peak += min(_DISPUTE_PER_ELEMENT * max(most, output) // item_bytes, _LARGEST_DISPUTE)
    floor = max(inputs, catalog.stated_bytes(call))
    return Estimate(max(peak, floor, 0 if entry else UNKNOWN_PEAK), floor, entry is not None)


def _of_program(program: Program, inputs: int, most: int) -> Estimate:
    """A line does not say how large a result is, so each is taken to be as large as the largest that is known."""
    most = max(most, *(catalog.output_bytes(step) or 0 for step in program.args))
    peak = _PROGRAM_COPIES * (inputs + len(program.args) * most) + min(
        _DISPUTE_PER_ELEMENT * most // 4, _LARGEST_DISPUTE
    )
    known = all(map(catalog.entry_for, program.args))
    return Estimate(max(peak, 0 if known else UNKNOWN_PEAK), max(map(catalog.stated_bytes, program.args)), known)


def _workspace(entry: Entry | None, gradients: bool, narrow: bool) -> float:
    """What temporaries multiply the tensors by. Fitted to measured peaks: see docs/reference/measurements.md."""
    if entry and entry.judge:
        return 1.8
    if entry and entry.elementwise:
        return 1.5 if gradients else 1.35
    if entry and entry.exact:
        return 1.4
    # Narrow floats and integers are often widened on the way.
    return 1.5 if gradients and not narrow else 1.9
