"""Tells a kernel that a build has lost from one that it was never meant to have."""

import re

from apitest import catalog
from apitest.core import framework_messages
from apitest.executor.failures import Failure
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Side

# What a device should have, if the API documents it. Half precision on the CPU is documented for GPUs only.
_EVERYWHERE = frozenset({"float32", "float64", "int32", "int64", "bool", "complex64", "complex128"})
_EXPECTED = {"cpu": _EVERYWHERE, "gpu": _EVERYWHERE | {"float16"}}
_DTYPE = re.compile(r"\b(b?float|u?int|complex)_?(\d+)\b|\bbool\b")
# In a docstring's `Args`: a parameter, and the lines that are indented below it.
_PARAMETER = r"(?m)^( +){} *\(.*(?:\n\1 +.*)*"


def is_lost(side: Side, case: Case, failure: Failure) -> bool:
    missing = framework_messages.UNREGISTERED_KERNEL.search(failure.message)
    text, entry = side.documentation(case.call.api), case.entry
    if not missing or text is None or entry is None:
        return False
    if not entry.function.__module__.startswith(catalog.__name__):
        return False  # a plugin's operator need not be in every build
    if entry.gpu_only and side.setup.device != "gpu":
        return False
    dtypes = [item.spec.dtype for item in case.inputs] or [str(case.bound.get("dtype") or "float32")]
    dtype = missing["dtype"] if missing["dtype"] in dtypes else dtypes[0]
    # A sparse tensor of booleans cannot even be made.
    due = _EXPECTED.get(side.setup.device, frozenset()) - {"bool" for item in case.inputs if item.sparse}
    if not {dtype, *dtypes} <= due:
        return False
    names = {item.parameter for item in case.inputs if item.spec.dtype == dtype} or {"dtype"}
    parts = [found[0] for name in names if (found := re.search(_PARAMETER.format(re.escape(name)), text))]
    listed = [{match[0].replace("_", "") for match in _DTYPE.finditer(part.lower())} for part in parts or [""]]
    # Where the documentation lists no dtype, or only names bool to rule it out, float32 is still meant.
    return all(dtype in each or (dtype == "float32" and each <= {"bool"}) for each in listed)
