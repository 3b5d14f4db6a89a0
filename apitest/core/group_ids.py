"""Names what went wrong, so that the cases of one bug share an id.

Baselines and known-failures files hold these ids, so nothing that is hashed here can change.
"""

import re
from functools import lru_cache
from hashlib import blake2b

from apitest.core import framework_messages
from apitest.core.findings import Finding
from apitest.core.findings import FindingKind as Kind
from apitest.core.verdicts import FAILING, Flaky, Outcome, Verdict

# Below this share of the values' size, a fault is one of precision, which is seldom the same bug as a wrong result.
SLIGHT = 3e-5
CORRUPTS = "corrupts the heap"
_LONGEST_TEXT = 2000
_LONGEST_CAUSE = 200

# These read like messages, but they are a stored format and are never shown. A kind without one goes by its name.
_SIDES = {"judge": "the comparison", "inputs": "making the inputs", "config": "the executor"}
_KEYS = {
    Kind.STRUCTURE: "the result has the wrong structure",
    **dict.fromkeys((Kind.TYPE, Kind.SHAPE, Kind.DTYPE), "{result} has the wrong {kind}"),
    Kind.PYTHON_VALUE: "{result} has the wrong value",
    Kind.VALUES: "{result} has wrong values",
    Kind.FINITENESS: "{result} is {it.finiteness[0]} where it should be {it.finiteness[1]}",
    Kind.OVER_TOLERANCE: "{result} differs by more than the stated tolerance",
    Kind.MISSING: "{result} is missing",
    Kind.NOT_WRITTEN: "{text} does not hold the result after an in-place call",
    Kind.INPUT_CHANGED: "the call changed its input {text}",
    Kind.PROPERTY: "{text}",
    Kind.OVERRUN: "the call wrote past the end of an output or a gradient",
    Kind.SLOW: "the {text} pass takes over # times as long as the reference's",
    Kind.VARIES: "{result} differs between two runs",
    Kind.VARIES_WITH_ONE_SEED: "{result} differs between two runs, under the same seed",
    Kind.STRUCTURE_VARIES: "the result has another structure in a second run",
    Kind.RAISES_ONCE: "only one of two runs raised",
    Kind.SIGNAL: "died of {text}",
    Kind.EXIT: "exited with status #",
    Kind.HANG: "ran past the limit of # s",
    Kind.HANG_IN_CRASH_HANDLER: "hung in its crash handler",
    Kind.KILLED_FOR_MEMORY: "was killed by the kernel for want of memory",
    Kind.DEVICE_FAULT: "met a device fault ({text})",
    Kind.TOO_LARGE: "the case needs at least {actual}, and the largest device has {expected}",
    Kind.NO_REFERENCE: "the catalog has no reference for this API",
    Kind.OTHER_RESULTS: "it returns other results than its public twin",
    Kind.UNDOCUMENTED: "the subject accepts a call that has no documented result: {text}",
    Kind.UNSPECIFIED: "the call gives no specified value to compare",
    Kind.REFERENCE_IMPRECISE: "{result} is ill-conditioned: the reference itself is far from #",
    Kind.SENSITIVE_TO_INPUTS: "{result} is ill-conditioned: moving the inputs by one ulp explains the gap",
    Kind.TOO_SMALL_TO_TELL: "{result} is ill-conditioned: "
    "its values are so small that rounding at the size of the inputs explains the gap",
    Kind.NO_ROOM_FOR_FLOAT64: "{result} is in dispute, and # does not fit the device",
    Kind.NO_ROOM_FOR_INPUTS: "its inputs fit {expected}, but making their values does not: {text}",
    Kind.NO_ROOM_FOR_CHECK: "the subject fits {expected}, but checking it does not: {text}",
    Kind.NOISY_TIMINGS: "the {text} pass takes over # times as long as the reference's, "
    "but by less than the timings scatter",
}

# The grammar names more of them now than this format does.
_FIELDS_OF_A_TENSOR = ("is_contiguous, strides, offset, values or stop_gradient", "is_contiguous or strides")
# It says this too.
NOT_DEFINED = ", a name that no earlier step defines"

_NAMESPACE = re.compile(r"^paddle\.(Tensor\.|linalg\.|_C_ops\.)?")
# A private function whose first argument is a name runs the custom operator of that name.
_CUSTOM = re.compile(r'[\w.]+\._[a-z]\w*\s*\(\s*"(\w+)"')
EMPTY_TENSOR = re.compile(r"Tensor\((?:paddle\.Size\()?\[(?:\s*\d+\s*,)*\s*0\s*[,\]]")
# A kernel checks both of its operands alike.
_OPERAND = re.compile(r"\b[XYxy]\b")
_PARTICULARS = [
    (re.compile(r"\s*\(at \S+:\d+\)"), ""),
    (re.compile(r"(?<![\w/])(?:/[\w.+-]+){2,}"), "#"),
    (re.compile(r"\b(?:(?:b?float|u?int|complex)\d\w*|bool|float|double)\b", re.IGNORECASE), "#"),
    (re.compile(r"0x[\da-fA-F]+|[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?|-?\b(?:nan|inf)\b"), "#"),
    (re.compile(r"#(?:[ ,x]*#)*,?"), "#"),
    (re.compile(r"\[#?\]|\(#?\)"), "#"),
    (re.compile(r"#(?:[ ,]*#)+"), "#"),
]


def group_id(api: str, line: str, outcome: Outcome) -> str:
    """A function shares its groups with its method and its `_C_ops` twin, which run the same kernel.

    A program's fault goes by its step, so it is in one group with that call alone.
    """
    api, line = outcome.details.get("api", api), outcome.details.get("call", line)
    custom = _CUSTOM.match(line)
    operator = _NAMESPACE.sub("", api) + (f" {custom[1]}" if custom else "")
    found = cause(line, outcome)
    key = "\n".join((operator, outcome.verdict, "" if found == CORRUPTS else outcome.stage, found))
    return blake2b(key.encode(errors="replace"), digest_size=5, person=b"apitest group 1").hexdigest()


def cause(line: str, outcome: Outcome) -> str:
    """What went wrong, without all that differs between two cases of one bug.

    An outcome without a finding quotes an exception, whose text then stands for the cause.
    """
    if outcome.flaky == Flaky.UNEXPLAINED or (outcome.flaky and outcome.verdict not in FAILING):
        return f"dies now and then: {outcome.flaky}"
    finding, line = outcome.finding, outcome.details.get("call", line)
    if outcome.output and outcome.verdict in (Verdict.CRASH, Verdict.REFERENCE_ERROR):
        # A process dies of a broken heap wherever it next uses the heap, so its frames and its stage say nothing.
        hung = finding and finding.kind == Kind.HANG_IN_CRASH_HANDLER
        if hung or framework_messages.BROKEN_HEAP.search(outcome.output):
            return CORRUPTS
        if frames := framework_messages.crash_frames(outcome.output):
            return " < ".join(frames)
    key = _key(finding) if finding else outcome.message.replace(*_FIELDS_OF_A_TENSOR).replace(NOT_DEFINED, "")
    if finding and finding.result and finding.kind in (Kind.VALUES, Kind.FINITENESS):
        if EMPTY_TENSOR.search(line):
            # Such values are mostly memory that was never written, and are NaN only by chance.
            return f"{finding.result.split()[0]} has wrong values for an empty input"
        if finding.error is not None and finding.error < SLIGHT:
            key = f"{finding.result} is imprecise"
    return _general(key.partition("\n")[0][:_LONGEST_TEXT], outcome.verdict != Verdict.MISMATCH)


def _key(finding: Finding) -> str:
    key = _KEYS.get(finding.kind, "{kind} {result}").format(it=finding, **vars(finding))
    return f"{_SIDES.get(finding.side, f'the {finding.side}')} {key}" if finding.side else key


@lru_cache(maxsize=4096)
def _general(text: str, raised: bool) -> str:
    if raised:
        text = _OPERAND.sub("#", text)
    for pattern, replacement in _PARTICULARS:
        text = pattern.sub(replacement, text)
    return text[:_LONGEST_CAUSE]
