"""Reads in an API's docstring whether the subject was allowed to refuse a call."""

import re

from apitest import catalog
from apitest.cases.model import ITEM_BYTES
from apitest.core import framework_messages
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.failures import Failure
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case
from apitest.executor.sides.base import Side

# What a device should have, if the API documents it. Half precision on the CPU is documented for GPUs only.
_EVERYWHERE = frozenset({"float32", "float64", "int32", "int64", "bool", "complex64", "complex128"})
_EXPECTED = {"cpu": _EVERYWHERE, "gpu": _EVERYWHERE | {"float16"}}
_DTYPE = re.compile(r"\b(b?float|u?int|complex)_?(\d+)\b|\bbool\b")
# In a docstring's `Args`: a parameter, and the lines that are indented below it.
_PARAMETER = r"(?m)^( +){} *\(.*(?:\n\1 +.*)*"
# Many kernels are compiled for each rank up to this one, and say so of a higher one.
_EVERY_RANK = 6
_A_TENSOR = "(?i)tensor"
_TENSORS_IN_A_LIST = r"(?is)(elements?|items?|each|contains?|list of|list\[)\b.*tensor"
# How a docstring may speak of a kind of value.
_WORDS: dict[type, str] = {list: "list|sequence|shape|like", tuple: "tuple|sequence|shape|like"}


def promises_kernel(side: Side, case: Case, failure: Failure) -> bool:
    """Tells a kernel that a build has lost from one that it was never meant to have."""
    missing = framework_messages.UNREGISTERED_KERNEL.search(failure.message)
    text, entry = side.documentation(case.call.api), case.entry
    if not missing or text is None or entry is None or case.weights:
        return False
    if not entry.function.__module__.startswith(catalog.__name__):
        return False  # a plugin's operator need not be in every build
    if (entry.gpu_only and side.setup.device != "gpu") or not side.is_meant_to_have(missing["kernel"]):
        return False
    dtypes = [item.spec.dtype for item in case.inputs] or [str(case.bound.get("dtype") or "float32")]
    dtype = missing["dtype"] if missing["dtype"] in dtypes else dtypes[0]
    # A sparse tensor of booleans cannot even be made.
    due = _EXPECTED.get(side.setup.device, frozenset()) - {"bool" for item in case.inputs if item.sparse}
    if not {dtype, *dtypes, *{missing["dtype"]} & ITEM_BYTES.keys()} <= due:
        return False
    # An in-place form borrows the dtypes of its function, which may take integers only by making floats of them.
    borrowed = entry.overwritten and not entry.function.__name__.endswith("_")
    if borrowed and not dtype.startswith(("float", "complex")):
        return False
    names = {item.parameter for item in case.inputs if item.spec.dtype == dtype} or {"dtype"}
    listed = [_dtypes(part) for name in names if (part := _part(text, name))] or [set()]
    # Where the documentation lists no dtype, float32 is still meant.
    return all(dtype in each if each else dtype == "float32" for each in listed)


def reconsidered(side: Side, case: Case, error: Outcome) -> Outcome:
    """In place of an `error`, what it is if the call uses something that the docstring does not offer."""
    text, entry = side.documentation(case.call.api), case.entry
    ranks = [len(item.spec.shape) for item in case.inputs]
    highest = max([*ranks, *map(int, framework_messages.RESULT_RANK.findall(error.message))], default=0)
    if highest > _EVERY_RANK and framework_messages.RANK_LIMIT.search(error.message):
        return Outcome(Verdict.UNSUPPORTED, error.stage, error.message)
    if any(item.also and item.written for item in case.inputs) and error.stage.endswith("backward"):
        return _excused(error, Verdict.UNSUPPORTED, "a gradient for an operand that the call overwrites")
    if (keyword := framework_messages.UNKNOWN_KEYWORD.search(error.message)) and keyword[1] in case.kwargs:
        offered = _part(text or "", keyword[1])
        return error if offered else _excused(error, Verdict.INVALID, f"the argument {keyword[1]}")
    if not (entry and case.bound):
        return error
    if entry.usage and framework_messages.TOO_MANY_ARGUMENTS.match(error.message):
        return _excused(error, Verdict.INVALID, "so many arguments by position")
    if item := unoffered_tensor(side, case):
        return _excused(error, Verdict.INVALID, f"a tensor for {item.label}")
    if not (text and re.search("Args:|Parameters:", text)):
        return error
    dtypes = {item.parameter: item.spec.dtype for item in case.inputs if item.parameter not in entry.signature.plain}
    dtypes |= {name: getattr(case.bound[name], "name", case.bound[name]) for name in entry.signature.dtypes}
    for name, dtype in dtypes.items():
        if isinstance(dtype, str) and (listed := _dtypes(_part(text, name))) and dtype not in {*listed, "float32"}:
            return _excused(error, Verdict.UNSUPPORTED, f"{dtype} for {name}")
    for name in filter(str.isidentifier, case.kwargs):
        if error.message.startswith(TypeError.__name__) and not re.search(rf"\b{name}\b", text):
            return _excused(error, Verdict.INVALID, f"the argument {name}")
    for name, value in case.bound.items():
        if (
            (part := _part(text, name))
            and value is not entry.signature.defaults.get(name)
            and name != entry.signature.rest
        ):
            if type(value) is str and value.isalpha() and value.lower() not in text.lower():
                return _excused(error, Verdict.INVALID, f"{value!r} for {name}")
            if not re.search(_WORDS.get(type(value), ""), part, re.IGNORECASE):
                return _excused(error, Verdict.INVALID, f"a {type(value).__name__} for {name}")
    return error


def unoffered_tensor(side: Side, case: Case) -> Input | None:
    """One that stands for an attribute, or for an item of one, which is not documented to be a tensor."""
    text, plain = side.documentation(case.call.api), case.entry.signature.plain if case.entry else ()
    for item in (item for item in case.inputs if item.parameter in plain):
        part, whole = _part(text or "", item.parameter), item.label == item.parameter
        # A recorded call shows that Paddle takes it, unless the docstring says otherwise.
        known = part or item.spec.values is not None
        if known and not re.search(
            _A_TENSOR if whole else _TENSORS_IN_A_LIST, part.partition(":")[0] if whole else part
        ):
            return item
    return None


def _excused(error: Outcome, verdict: Verdict, what: str) -> Outcome:
    return Outcome(verdict, error.stage, f"{error.message}\nThe documentation does not offer {what}.")


def _part(text: str, parameter: str) -> str:
    found = re.search(_PARAMETER.format(re.escape(parameter)), re.split("Returns?:", text)[0])
    return found[0] if found else ""


def _dtypes(part: str) -> set[str]:
    """Bool alone is named only to rule it out, or as the type of a flag."""
    named = {match[0].replace("_", "") for match in _DTYPE.finditer(part.lower())}
    if re.search(r"\bfloat, double\b", part):
        named |= {"float32", "float64"}
    return set() if named == {"bool"} else named
