"""A finding in words, for a person. Nothing reads these back, so they may change freely."""

import math
from collections.abc import Iterator

from apitest.core.findings import Finding
from apitest.core.findings import FindingKind as Kind

SIDES = {
    "subject": "the subject",
    "reference": "the reference",
    "judge": "the comparison",
    "inputs": "making the inputs",
    "config": "the executor",
}
HEADLINES = {
    Kind.STRUCTURE: "the result has the wrong structure",
    Kind.TYPE: "{result} has the wrong type",
    Kind.SHAPE: "{result} has the wrong shape",
    Kind.DTYPE: "{result} has the wrong dtype",
    Kind.PYTHON_VALUE: "{result} has the wrong value",
    Kind.VALUES: "{result} has wrong values",
    Kind.SMALL_VALUES: "{result} has lost digits in its small values",
    Kind.FINITENESS: "{result} is {it.finiteness[0]} where it should be {it.finiteness[1]}",
    Kind.OVER_TOLERANCE: "{result} differs by more than the stated tolerance",
    Kind.MISSING: "{result} is missing",
    Kind.NOT_WRITTEN: "{text} does not hold the result after an in-place call",
    Kind.INPUT_CHANGED: "the call changed its input {text}",
    Kind.SHARES_MEMORY: "{result} shares memory with {text}, but should be a new tensor",
    Kind.NO_VIEW: "{result} is a copy, but should be a view of {text}",
    Kind.SIGN_OF_ZERO: "{result} has a zero of the wrong sign",
    Kind.OFF_DIFFERENCES: "{result} disagrees with finite differences, in Torch as well",
    Kind.OFF_FORMULA: "{result} disagrees with its formula in high precision, in Torch as well",
    Kind.PROPERTY: "{text}",
    Kind.OVERRUN: "the call wrote past the end of an output or a gradient",
    Kind.LOST_WRITE: "a tensor does not show what was written to its memory",
    Kind.STRAY_WRITE: "the call changed a tensor that it should have left alone",
    Kind.CHAIN_GRADIENT: "the program's gradient is not that of its steps put together",
    Kind.VIEW_GRADIENT: "the gradients overlook a write to memory that two tensors share",
    Kind.SLOW: "the {text} pass takes over {allowance:g} times as long as the reference's",
    Kind.VARIES: "{result} differs between two runs",
    Kind.VARIES_WITH_ONE_SEED: "{result} differs between two runs, under the same seed",
    Kind.STRUCTURE_VARIES: "the result has another structure in a second run",
    Kind.RAISES_ONCE: "only one of two runs raised\n{text}",
    Kind.UNWRITTEN: "{result} comes from memory that was never written",
    Kind.SIGNAL: "died of {text}",
    Kind.EXIT: "exited with status {text}",
    Kind.HANG: "ran past the limit of {text} s",
    Kind.HANG_IN_CRASH_HANDLER: "hung in its crash handler",
    Kind.KILLED_FOR_MEMORY: "was killed by the kernel for want of memory",
    Kind.OVER_LEASE: "needs more memory than its lease has",
    Kind.DEVICE_FAULT: "met a device fault ({text})",
    Kind.TOO_LARGE: "the case needs at least {actual}, and the largest device has {expected}",
    Kind.STOPPED: "was stopped by a signal",
    Kind.NOT_READY: "was not ready in {text} s",
    Kind.LOST_FORK_SERVER: "lost its fork server",
    Kind.NO_REFERENCE: "the catalog has no reference for this API",
    Kind.REFERENCE_OFF_DIFFERENCES: "{result} is right by finite differences, and the reference's is wrong",
    Kind.OTHER_RESULTS: "it returns other results than its public twin",
    Kind.NOT_FOLLOWED: "the program cannot be followed from here on: {text}",
    Kind.NOT_UNIQUE: "the gradients differ, but the call has more than one right answer",
    Kind.UNDOCUMENTED: "the call is ruled out, but the subject returns a result: {text}",
    Kind.UNSPECIFIED: "the call gives no specified value to compare",
    Kind.OUTSIDE_DOMAIN: "the sides differ, but the API may not be defined for the values of {result}\n{text}",
    Kind.TOO_LARGE_FOR_A_HUNT: "it needs more memory than a hunt gives a case",
    Kind.REFERENCE_IMPRECISE: "{result} is ill-conditioned: the reference itself is far from float64",
    Kind.SENSITIVE_TO_INPUTS: "{result} is ill-conditioned: moving the inputs by one ulp explains the gap",
    Kind.TOO_SMALL_TO_TELL: "{result} is ill-conditioned: it is so small that rounding the inputs explains the gap",
    Kind.NO_ROOM_FOR_FLOAT64: "{result} is in dispute, and float64 does not fit the device",
    Kind.NO_ROOM_FOR_INPUTS: "its inputs fit {expected}, but making their values does not: {text}",
    Kind.NO_ROOM_FOR_CHECK: "the subject fits {expected}, but checking it does not: {text}",
    Kind.NOISY_TIMINGS: "the {text} pass is over {allowance:g} times the reference's, but the timings scatter more",
}
_BETWEEN_RUNS = (Kind.VARIES, Kind.VARIES_WITH_ONE_SEED, Kind.UNWRITTEN)
_OF_FORM = {Kind.STRUCTURE, Kind.TYPE, Kind.SHAPE, Kind.DTYPE, Kind.PYTHON_VALUE, Kind.OFF_FORMULA}
_OF_FORM |= {Kind.LOST_WRITE, Kind.STRAY_WRITE}


def headline(finding: Finding, who: str | None = None) -> str:
    words = HEADLINES[finding.kind].format(it=finding, **vars(finding))
    return f"{who or SIDES[finding.side]} {words}" if finding.side else words


def message(finding: Finding, subject: str = "subject", reference: str = "reference", who: str | None = None) -> str:
    return "\n".join([headline(finding, who), *_particulars(finding, subject, reference)])


def _particulars(it: Finding, subject: str, reference: str) -> Iterator[str]:
    values = f"{subject} {it.actual}, {reference} {it.expected}" + (f", float64 {it.float64}" if it.float64 else "")
    if it.kind in _BETWEEN_RUNS:
        values = f"first {it.actual}, then {it.expected}"
    if it.index is None or it.shape is None:
        yield from [values] if it.kind in (*_OF_FORM, *_BETWEEN_RUNS) else []
        return
    place, size = f"{list(it.index)} of {list(it.shape)}", math.prod(it.shape)
    bounds = [it.piece[at : at + 3] for at in range(0, len(it.piece), 3)] if it.piece else []
    for axis, start, stop in bounds:
        size = size // it.shape[axis] * (stop - start)
    share = f"{it.count:,} of {size:,} elements"
    if it.kind == Kind.PROPERTY:
        yield f"first at {list(it.index)}; {share}"
    elif it.kind in _BETWEEN_RUNS:
        yield f"at {place}: {values}\n{share} differ"
    elif it.kind == Kind.OVER_TOLERANCE:
        yield f"first at {place}: {values}\n{share} are off by atol={it.atol:g}, rtol={it.rtol:g}"
    else:
        yield f"worst at {place}: {values}"
        amount = f"{it.error:.3g} of the values' size, where {it.allowance:.3g} is allowed" if it.error else ""
        yield f"the {it.measure} is {amount}" if it.measure else f"{share} are off{amount and '; that one by '}{amount}"
    if spans := " and ".join(f"{start}:{stop} of axis {axis}" for axis, start, stop in bounds):
        yield f"that is in {spans}, the first piece with a fault"
