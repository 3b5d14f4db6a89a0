"""Sorts what a framework raises."""

from dataclasses import dataclass
from enum import Enum, auto

from apitest.catalog.kit import Refused, Unjudged
from apitest.core import framework_messages

_MAX_MESSAGE = 2000
# These are slips in the code that raised them, where that is a reference. The rest are refusals.
_SLIPS = (TypeError, AttributeError, NameError, KeyError, NotImplementedError, ImportError, RecursionError)


class Kind(Enum):
    REFUSAL = auto()
    SLIP = auto()
    DOCUMENTED = auto()  # the catalog says that the API refuses the call
    UNJUDGED = auto()
    UNBOUND = auto()
    NO_INPUTS = auto()
    NO_KERNEL = auto()
    MEMORY = auto()
    DEVICE = auto()


@dataclass(slots=True)
class Failure:
    """An exception without its traceback, which would keep a side's tensors alive past its stage."""

    kind: Kind
    stage: str
    message: str


class Unsupported(Exception):
    """The build lacks the operator."""


class NotPermitted(Exception):
    """The line names nothing that it may call."""


def failure_of(error: Exception, stage: str) -> Failure:
    text = str(error).strip()
    if isinstance(error, Refused | Unjudged):
        return Failure(Kind.DOCUMENTED if isinstance(error, Refused) else Kind.UNJUDGED, stage, text)
    if "Error Message Summary:" in text:
        text = framework_messages.BANNER.sub("", text)
    text = framework_messages.TRACED_AT.sub("\n", text)
    if isinstance(error, MemoryError) or framework_messages.OUT_OF_MEMORY.search(text):
        kind = Kind.MEMORY
    elif framework_messages.DEVICE_FAULT.search(text):
        kind = Kind.DEVICE
    elif isinstance(error, Unsupported) or framework_messages.NO_KERNEL.search(text):
        kind = Kind.NO_KERNEL
    else:
        kind = Kind.SLIP if isinstance(error, _SLIPS) else Kind.REFUSAL
    return Failure(kind, stage, f"{type(error).__name__}: {text}"[:_MAX_MESSAGE])
