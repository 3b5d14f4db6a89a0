"""All that is known about each API, one module a family. It loads without Torch or Paddle."""

import importlib
import pkgutil
from functools import cache, lru_cache

from apitest.cases.grammar import ParseError
from apitest.cases.model import Call
from apitest.cases.sources import Case
from apitest.catalog.kit import registry, sizes
from apitest.catalog.kit.entry import CUSTOM, Entry
from apitest.catalog.kit.permitted import why_never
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
    """Like `lookup`, but also for a custom operator, whose name is an argument."""
    if call.api == CUSTOM and call.args:
        return entries().get(f"{CUSTOM} {call.args[0]}")
    return lookup(call.api)


def refusal(api: str) -> str | None:
    """Why this name can never be called; None if it is in the catalog or may be an operator."""
    return None if lookup(api) else why_never(api)


def screened(case: Case) -> Case:
    """The case, with a problem in place of its call if that names what can never be called."""
    why = case.call and refusal(case.api)
    return case._replace(call=None, problem=ParseError(why, 1)) if why else case


def output_bytes(call: Call) -> int | None:
    """An estimate of the output and workspace, for an API where they can dwarf the inputs."""
    entry = entry_for(call)
    return sizes.estimate(entry, call) if entry and entry.size else None


def stated_bytes(call: Call) -> int:
    """What the output takes at the least, where the line states its size; else 0."""
    entry = entry_for(call)
    return (entry and entry.stated and sizes.estimate(entry, call, least=True)) or 0
