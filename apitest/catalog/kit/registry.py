"""Enters APIs into the catalog, and finds the entry that a method, in-place form or `_C_ops` twin shares."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import wraps
from operator import attrgetter
from typing import Any, TypeVar

from apitest.catalog.kit import waivers
from apitest.catalog.kit.entry import CUSTOM, Entry
from apitest.catalog.kit.lazy import torch
from apitest.catalog.kit.signature import Purpose

Function = TypeVar("Function", bound=Callable[..., Any])

ENTRIES: dict[str, Entry] = {}
# The classes whose objects are only ever arguments.
PARTS: dict[str, Entry] = {}
_OTHER_NAMES: dict[str, str] = {}
_DERIVED = frozenset({"api", "function", "domains", "conditions", "presumed", "forms", "reasons"})
_OPTIONS = frozenset(each.name for each in fields(Entry)) - _DERIVED
_CONDITIONAL = ("exact", "no_grad", "overruns", "view", "not_derivative", "writes", "no_backward_in_evaluation")
_METHOD, _C_OP = "paddle.Tensor.", "paddle._C_ops."
_HOMES = ("paddle.", "paddle.linalg.", "paddle.nn.functional.", "paddle.signal.")
_replaceable: set[str] = set()


def reference(*apis: str, **options: Any) -> Callable[[Function], Function]:
    """Enters a function with Paddle's signature and documented meaning, written in Torch.

    A keyword is a field of `Entry`, or else the name of a parameter, with the domain of its values.
    A parameter that is named like a field gets its domain from `domains={...}`.
    """
    domains = dict(options.pop("domains", {}))
    writes_if = options.pop("writes_if", None)
    random_if = options.pop("random_if", None)
    domains |= {name: value for name, value in options.items() if name not in _OPTIONS}
    settings = {name: value for name, value in options.items() if name in _OPTIONS}
    if isinstance(settings.get("writes"), str):
        settings["writes"] = (settings["writes"],)
    reasons = {}
    for option in settings.keys() & waivers.OPTIONS:
        settings[option], reasons[option] = waivers.unpacked(settings[option])
    conditions = {name: settings.pop(name) for name in _CONDITIONAL if callable(settings.get(name))}
    if writes_if:
        conditions["writes"] = lambda specs: settings["writes"] if writes_if(specs) else ()
    if random_if:
        conditions["random"] = lambda specs: bool(random_if(specs))
        conditions["judge"] = lambda specs: settings["judge"] if random_if(specs) else None

    def enter(function: Function) -> Function:
        for api in map(full_name, apis):
            add(Entry(api, function, domains, conditions, reasons=reasons, **settings))
        return function

    return enter


def add(entry: Entry) -> None:
    table = PARTS if entry.usage and entry.usage.purpose is Purpose.PART else ENTRIES
    replaced = table.get(entry.api)
    if replaced and entry.api not in _replaceable:
        raise ValueError(f"{entry.api} is already entered, by {replaced.function.__module__}")
    if replaced and set(entry.signature.names) <= set(replaced.signature.names):
        entry = replace(entry, forms=entry.forms or replaced.forms)
    table[entry.api] = entry


def custom_operator(name: str, **options: Any) -> Callable[[Function], Function]:
    """Enters the reference of `paddle._C_ops._run_custom_op(name, ...)`. It takes what follows the name."""

    def enter(function: Function) -> Function:
        @wraps(function)
        def listed(*args: Any) -> Any:
            outputs = function(*args)
            return outputs if isinstance(outputs, list | tuple) else [outputs]

        reference(f"{CUSTOM} {name}", **options)(listed)
        return function

    return enter


def same(*apis: str, twin: str | None = None, takes: tuple[str, ...] = ("x",), **options: Any) -> None:
    """Enters APIs that mean what Torch's function of that name (or `twin`) does, given `takes` in order."""
    caller = inspect.currentframe().f_back.f_globals["__name__"]  # type: ignore[union-attr]
    for api in apis:
        function = _forward(twin or api.removeprefix("paddle."), takes)
        function.__module__ = caller
        reference(api, **options)(function)


def describe(*apis: str, only: Any = False, **arguments: Any) -> None:
    """Adds a form of valid call to these entries, and unless `only`, to those that share their references.

    A keyword is a parameter with one of the descriptions in `arg`, or `dtypes`: those that surely work.
    """
    named = {api: ENTRIES[api].function for api in map(full_name, apis)}
    functions = list(named.values())
    for api in named if only else [api for api, entry in ENTRIES.items() if entry.function in functions]:
        ENTRIES[api] = replace(ENTRIES[api], forms=(*ENTRIES[api].forms, arguments))


def other_name(*apis: str, of: str) -> None:
    """Enters further names of one function. They follow its entry, wherever that is written or replaced."""
    for api in apis:
        _OTHER_NAMES[full_name(api)] = full_name(of)


def full_name(name: str) -> str:
    return name if name.startswith("paddle.") else f"paddle.{name}"


def _forward(name: str, takes: tuple[str, ...]) -> Callable[..., Any]:
    find = attrgetter(name)

    def function(*args: Any) -> Any:
        return find(torch)(*args)

    parameters = [inspect.Parameter(each, inspect.Parameter.POSITIONAL_OR_KEYWORD) for each in takes]
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return function


@contextmanager
def replacing() -> Iterator[None]:
    _replaceable.update(ENTRIES, PARTS)
    try:
        yield
    finally:
        _replaceable.clear()


def names() -> Iterator[str]:
    """The APIs that are entered, and then the methods and in-place forms that Paddle may have of them."""
    yield from (*ENTRIES, *_OTHER_NAMES)
    for api, entry in ENTRIES.items():
        home, _, name = api.rpartition(".")
        first = entry.signature.names[:1]
        if first and not entry.usage and first[0] not in (*entry.signature.plain, *entry.signature.dtypes):
            forms = [f"{api}_", f"{_METHOD}{name}_"] if home == "paddle" or entry.elementwise else []
            forms += [_METHOD + name] * (home in ("paddle", "paddle.linalg", "paddle.signal"))
            yield from (each for each in forms if not (each in ENTRIES or name.endswith("_")) and shared(each))


def shared(api: str) -> Entry | None:
    """The entry of an API that has none of its own."""
    if entry := ENTRIES.get(_OTHER_NAMES.get(api, "")):
        return replace(entry, api=api)
    home, _, name = api.rpartition(".")
    home += "."
    form = {_METHOD: "method", _C_OP: "c_op"}.get(home)
    homes = (home, *_HOMES, _METHOD) if form else (home, _METHOD) if home == "paddle." else (home,)
    spellings = [(name, {form})]
    if name.endswith("_") and not name.endswith("__"):
        spellings.append((name[:-1], {form, "in_place"}))
    for spelling, forms in spellings:
        for each in homes:
            entry = ENTRIES.get(each + spelling)
            # Only in-place methods have functions of the same name: paddle.to or paddle.cpu is none.
            if entry and not entry.usage and (each != _METHOD or home == _METHOD or spelling.endswith("_")):
                return None if forms & {*entry.unshared} else replace(entry, api=api, presumed=form == "c_op")
    return None
