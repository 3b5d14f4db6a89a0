"""How much device memory a case will need, from its line alone."""

from typing import NamedTuple

from apitest import catalog
from apitest.cases.model import ITEM_BYTES, Call
from apitest.options import Check, Options
from apitest.settings import MIB

# With the margin, this asks for 1 GiB.
UNKNOWN_PEAK = 512 * MIB


class Estimate(NamedTuple):
    peak: int
    # What the subject needs for certain. A case whose floor exceeds every device is `oom` without running.
    floor: int = 0
    known: bool = True


def estimate(call: Call, options: Options) -> Estimate:
    inputs = largest = 0
    narrowest = 8
    for tensor in call.tensors():
        size = tensor.nbytes
        inputs += size
        if size > largest:
            largest, narrowest = size, ITEM_BYTES[tensor.dtype]
    ruled = catalog.output_bytes(call)
    output = largest if ruled is None else ruled
    # Each side holds the values and their gradients; a dispute adds a third side in float64.
    sides = 1 if options.check == Check.SMOKE else 2 + max(1, 8 // narrowest)
    peak = (inputs + output) * (1 + 2 * sides)
    floor = max(inputs, catalog.stated_bytes(call))
    known = catalog.lookup(call.api) is not None
    return Estimate(max(peak, floor, 0 if known else UNKNOWN_PEAK), floor, known)
