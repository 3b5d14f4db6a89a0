"""Makes a valid call from an entry's description."""

from functools import partial
from random import Random
from typing import Any

from apitest.cases.model import Call
from apitest.catalog import Entry
from apitest.catalog.kit.choices import Choices
from apitest.catalog.kit.entry import CUSTOM
from apitest.catalog.kit.forms import Form
from apitest.catalog.kit.signature import Purpose, Usage

# An operator of `_C_ops` takes no names, and has no defaults.
_BY_POSITION = "paddle._C_ops."


def choosing(entry: Entry, form: Form, dtype: str, random: Random) -> Choices:
    return Choices(partial(_argument, entry, form), dtype, random)


def _argument(entry: Entry, form: Form, choices: Choices, name: str) -> Any:
    described, defaults = form.arguments.get(name), entry.signature.defaults
    if described is None:
        return choices.fresh_size(name[0].isupper())
    given = choices.chance(choices.richness) if described.given is None else described.given
    return described.make(choices) if given or name not in defaults else defaults[name]


def call_of(entry: Entry, values: dict[str, Any]) -> Call:
    """What has its default is left out. The other optional arguments go by name."""
    if entry.usage:
        return _with_object(entry, entry.usage, values)
    signature = entry.signature
    api, _, operator = entry.api.partition(" ")
    args, kwargs = [operator] * (api == CUSTOM), {}
    for name, value in values.items():
        default = signature.defaults.get(name, signature)
        if name == signature.rest:
            args += value or ()
        elif name in signature.positional and (default is signature or api.startswith(_BY_POSITION)):
            args.append(value)
        elif value is not default:
            kwargs[name] = value
    return Call(api, tuple(args), kwargs)


def _with_object(entry: Entry, usage: Usage, values: dict[str, Any]) -> Call:
    def passing(api: str, names: tuple[str, ...]) -> Call:
        signature, args, kwargs = entry.signature, [], {}
        for name in filter(None, names):
            if name == signature.rest:
                args += values[name]
            elif name not in signature.defaults and len(args) == names.index(name):
                args.append(values[name])
            elif values[name] is not signature.defaults.get(name, signature):
                kwargs[usage.spelled.get(name, name)] = values[name]
        return Call(api, tuple(args), kwargs)

    owner, _, method = entry.api.rpartition(".") if usage.purpose is Purpose.METHOD else (entry.api, "", "")
    built = passing(owner, usage.made)
    used = tuple(name for name in usage.used if not name or name not in usage.made)
    return built if usage.purpose is Purpose.OPTIMIZER else built.then(passing(method, used))


def values_of(entry: Entry, call: Call) -> dict[str, Any]:
    """By parameter. Raises `Unbound` if the reference does not take the call's arguments."""
    signature = entry.signature
    bound = signature.bind(signature.plan(call.args, call.kwargs), [*call.args, *call.kwargs.values()])
    return {name: bound[name] for name in signature.names}
