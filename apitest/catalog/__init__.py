"""All that is known about each API, one module a family. It loads without Torch or Paddle."""

import importlib
import pkgutil
from contextlib import suppress
from functools import cache, lru_cache

from apitest.cases.grammar import ParseError
from apitest.cases.model import ITEM_BYTES, USE, Call, Program, TensorSpec, steps_of
from apitest.cases.sources import Case
from apitest.catalog.kit import objects, registry, sizes
from apitest.catalog.kit.entry import CUSTOM, Entry
from apitest.catalog.kit.permitted import why_never
from apitest.catalog.kit.signals import Refused
from apitest.catalog.kit.signature import Purpose, Unbound
from apitest.core.errors import UsageError

__all__ = ["Entry"]


@cache
def entries() -> dict[str, Entry]:
    """The entries written out, by API. `lookup` also knows the forms that share them."""
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    return registry.ENTRIES


def load_plugin(module: str) -> None:
    """Imports a user's module, whose entries may replace the catalog's own."""
    entries()
    try:
        with registry.replacing():
            importlib.import_module(module)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise UsageError(f"--plugin {module} cannot be imported: {cause}") from None
    lookup.cache_clear()


@lru_cache(maxsize=8192)
def lookup(api: str) -> Entry | None:
    return entries().get(api) or registry.shared(api)


def entry_for(call: Call) -> Entry | None:
    """Like `lookup`, but also for a custom operator, whose name is an argument. A program has none."""
    if isinstance(call, Program):
        return None
    if call.api == CUSTOM and call.args:
        return entries().get(f"{CUSTOM} {call.args[0]}")
    return lookup(call.api)


def refusal(call: Call) -> str | None:
    """Why this can never be run; None if all that it calls is in the catalog or may be an operator."""
    for number, step in enumerate(steps_of(call), 1):
        if why := _refusal(step):
            return f"step {number}: {why}" if step is not call else why
    return None


def _refusal(call: Call) -> str | None:
    entry, method = lookup(call.api), call.kwargs.get(USE)
    purpose = entry and entry.usage and entry.usage.purpose
    if method is not None and purpose is not (Purpose.METHOD if method else Purpose.LAYER):
        return f"the catalog has no {f'method {method} of' if method else 'layer'} {call.callee}"
    if method is None and (purpose in (Purpose.LAYER, Purpose.METHOD) or call.api in registry.PARTS):
        return f"{call.api} only builds an object: call that or one of its methods, as in Class(...)(x)"
    if entry is None and (why := why_never(call.api)):
        return why
    nests = any(type(each) in (Call, list, tuple, slice) for each in (*call.args, *call.kwargs.values()))
    inner = [each for each, _ in call.values(Call)] if nests else []
    for each in inner:
        if not objects.entry_of_part(each.api):
            return f"{each.api} is not in the catalog as a class whose objects are arguments"
    # A constructor may look a name up among a module's attributes.
    if (purpose or inner) and any(text.startswith("_") for text, _ in call.values(str)):
        return "a text that is given to a class may not start with an underscore"
    return None


def screened(case: Case) -> Case:
    """The case, with a problem in place of its call if that names what can never be called."""
    why = case.call and refusal(case.call)
    return case._replace(call=None, problem=ParseError(why, 1)) if why else case


def tensors_of(call: Call) -> list[TensorSpec]:
    """Those of the line, and the parameters of its layers."""
    found = call.tensors()
    for step in steps_of(call):
        if (entry := lookup(step.api)) and entry.usage and not refusal(step):
            with suppress(Refused, Unbound):
                found += objects.state_of(entry, step).values()
    return found


def output_bytes(call: Call) -> int | None:
    """An estimate of the output and workspace, for an API where they can dwarf the inputs."""
    entry = entry_for(call)
    return sizes.estimate(entry, call) if entry and entry.size else None


def most_elements(call: Call) -> int:
    """Those of its largest tensor, as far as the line tells."""
    tensors = call.tensors()
    item_bytes = max((ITEM_BYTES[each.dtype] for each in tensors), default=8)
    return max([(output_bytes(call) or 0) // item_bytes, *(each.numel for each in tensors)])


def stated_bytes(call: Call) -> int:
    """What the output takes at the least, where the line states its size; else 0."""
    entry = entry_for(call)
    return (entry and entry.stated and sizes.estimate(entry, call, least=True)) or 0
