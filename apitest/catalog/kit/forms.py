"""An entry's forms of valid call: what `describe` said, and for other parameters, what their names and types say."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

from apitest.cases.model import Place
from apitest.catalog.kit import arg
from apitest.catalog.kit.arg import Argument
from apitest.catalog.kit.domains import sparse
from apitest.catalog.kit.entry import Entry
from apitest.catalog.kit.rules import WIDE, Requirements, Rule

_UNUSED = ("name", "place", "device", "out", "generator", "layout", "blocking", "non_blocking", "inplace", "more")
_BY_NAME: dict[str, Any] = {
    **dict.fromkeys(_UNUSED, arg.never),
    "reduction": ("mean", "sum", "none"),
    **dict.fromkeys(("epsilon", "eps"), (1e-12, 1e-8, 1e-5, 1e-3, 0.1)),
    **dict.fromkeys(("fill_value", "padding_value"), arg.number),
    "shape": arg.sizes("*"),
}
_OTHER_DTYPES = ("float32", "float64", "float64", "int64", "int32", "float16", "complex64")


@dataclass(frozen=True)
class Form:
    arguments: dict[str, Argument]
    # The shared dtypes that surely work, and those that are not ruled out.
    sure: tuple[str, ...]
    possible: tuple[str, ...]


_FORMS: dict[str, tuple[Entry, list[Form]]] = {}


def forms_of(entry: Entry) -> list[Form]:
    if _FORMS.get(entry.api, (None,))[0] is not entry:
        _FORMS[entry.api] = entry, [_form(entry, described) for described in entry.forms or [{}]]
    return _FORMS[entry.api][1]


def _form(entry: Entry, described: dict[str, Any]) -> Form:
    rules = entry.together.rules if isinstance(entry.together, Requirements) else {}
    rules = {name: rule for name, rule in rules.items() if name not in entry.signature.plain}
    arguments = {}
    for name in entry.signature.names:
        said = described.get(name, rules.get(name))
        if entry.usage and name not in (*entry.usage.made, *entry.usage.used):
            said = arg.never
        if isinstance(said, str) and name in rules:
            said = replace(rules[name], shape=said)
        arguments[name] = arg.of(_guessed(entry, name) if said is None else said)
    lead = next((each.rule for each in arguments.values() if each.rule), None)
    possible = tuple(each for each in arg.DTYPES if not (lead and lead.shared and lead.dtypes) or each in lead.dtypes)
    sure = described.get("dtypes") or tuple(each for each in WIDE if each in possible) or possible[:1]
    return Form(arguments, sure, possible)


def _guessed(entry: Entry, name: str) -> Any:
    signature = entry.signature
    words, default = set(re.findall(r"\w+", signature.annotations.get(name, ""))), signature.defaults.get(name)
    first = signature.names[0]
    has_tensor = first not in (*signature.plain, *signature.dtypes)
    if name in signature.dtypes:
        return (lambda c: c.pick((c.shared, *_OTHER_DTYPES))) if has_tensor else arg.always(lambda c: c.shared)
    if name == "place" and entry.api.startswith("paddle._C_ops."):
        return arg.exactly(Place("gpu"))  # a line's GPU is the executor's own device
    if name in _BY_NAME and "Tensor" not in words:
        return _BY_NAME[name]
    if name in ("axis", "axes", "dim") and has_tensor:
        return arg.either(arg.axes(first), arg.axis(first)) if words & {"list", "Sequence"} else arg.axis(first)
    if "Tensor" in words or (words <= {"Any"} and name not in signature.defaults):
        tensor = _tensor(entry, name)
        if words & {"float", "int"} or (name != first and entry.api.endswith("__") and entry.elementwise):
            return arg.either(tensor, arg.number)
        return arg.several(tensor) if "list" in words or name == signature.rest else tensor
    return _plain(words or {type(default).__name__}, default, name in signature.defaults)


def _tensor(entry: Entry, name: str) -> Rule:
    operands = [each for each in entry.signature.names if each not in entry.signature.defaults]
    shape = "~S" if entry.elementwise and len(operands) > 1 and name != entry.overwritten else "*S"
    if isinstance(entry.domains.get(name), sparse):
        shape = "N *S"
    if name in ("index", "indices"):
        return arg.integers("_")
    return arg.bools(shape) if name in ("mask", "condition") else arg.tensor(shape)


def _plain(words: set[str], default: Any, optional: bool) -> Any:
    if "bool" in words:
        return (False, True)
    if "tuple" in words and optional:
        return arg.never
    if words & {"list", "tuple", "Sequence"} and not optional and not words & {"None"}:
        return arg.several(arg.positive if "float" in words else range(1, 4), 1, 3)
    if words & {"float", "complex"}:
        return arg.proper_fraction.make if type(default) is float and 0 < default < 1 else arg.positive.make
    if "int" in words:
        return range(0 if default == 0 else 1, 4)
    return arg.never if optional else (None,)
