"""Sorts what a framework raises."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from apitest.catalog.kit import Refused, Unjudged

_MAX_MESSAGE = 2000
_MEMORY = re.compile(
    r"ResourceExhausted|[Oo]ut of memory|can't allocate memory|bad_alloc|_STATUS_ALLOC_FAILED"
    r"|Fail to alloc memory"
)
_DEVICE = re.compile(
    r"CUDA error|cudaError|CUDA_ERROR|device-side assert|illegal memory access"
    r"|(XPU|HIP|Hip) (Runtime )?[Ee]rror"
    r"|CU(BLAS|DNN|SOLVER|SPARSE|FFT)_(STATUS_)?(EXEC(UTION)?_FAILED|INTERNAL_ERROR|MAPPING_ERROR)"
)
_NO_KERNEL = re.compile(
    r"[Tt]he kernel .{0,200}is not registered|no kernels? (which are|is) registered"
    r"|not implemented for (data type )?['`]"
    r"|Could not run '.*' with arguments from|[Uu]nsupported dtype (Half|BFloat16)"
    r"|[Ll]ow precision dtypes not supp"
    r"|not supported (on|for|in) (the )?CPU|(on|for) (the )?CPU is not supported"
    r"|[Nn]ot support (\w+ for cpu|CPU.{0,12}) kernel"
    r"|eager\.ops\.legacy' has no attribute|Flag FLAGS_cudnn\w+ cannot get its value"
    r"|The data type of [^,]{0,60} must be (one of )?[\[(]"
    r"|Unsupported kFloat bits 8|DLDataType code <\d+> is illegal"  # an older build cannot be handed float8
    r"|Check data type error for op|Can't find .* in Eager OpMetaInfoMap|(?i:only supports? (on )?(GPU|CUDA))"
)
_BANNER = re.compile(r".*Error Message Summary:\s*-*\s*", re.DOTALL)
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
        text = _BANNER.sub("", text)
    if isinstance(error, MemoryError) or _MEMORY.search(text):
        kind = Kind.MEMORY
    elif _DEVICE.search(text):
        kind = Kind.DEVICE
    elif isinstance(error, Unsupported) or _NO_KERNEL.search(text):
        kind = Kind.NO_KERNEL
    else:
        kind = Kind.SLIP if isinstance(error, _SLIPS) else Kind.REFUSAL
    return Failure(kind, stage, f"{type(error).__name__}: {text}"[:_MAX_MESSAGE])
