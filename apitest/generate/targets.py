"""Chooses the APIs of a hunt, and the examples that its sources add."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from fnmatch import fnmatchcase
from heapq import nsmallest

from apitest import catalog
from apitest.cases.model import Call
from apitest.cases.sources import Case
from apitest.catalog.kit import registry
from apitest.catalog.kit.signature import Unbound
from apitest.core.errors import UsageError
from apitest.core.globs import Globs
from apitest.generate.fuzz import MOST_ELEMENTS

_MOST_EXAMPLES = 64


def examples_in(cases: Iterable[Case]) -> dict[str, dict[str, Call]]:
    """By API and then by id: some of the small calls that the catalog knows. Their order does not matter."""
    found: dict[str, dict[str, Call]] = defaultdict(dict)
    for case in cases:
        entry = case.call and catalog.entry_for(case.call)
        if case.call and entry and sum(each.numel for each in case.call.tensors()) <= MOST_ELEMENTS // 4:
            with suppress(Unbound):
                entry.signature.plan(case.call.args, case.call.kwargs)
                found[entry.api][case.id] = case.call
                if len(found[entry.api]) > 2 * _MOST_EXAMPLES:
                    found[entry.api] = _first(found[entry.api])
    return {api: _first(calls) for api, calls in found.items()}


def _first(calls: dict[str, Call]) -> dict[str, Call]:
    return dict(nsmallest(_MOST_EXAMPLES, calls.items()))


def chosen(wanted: Sequence[str], excluded: Sequence[str], with_examples: Iterable[str] | None) -> list[str]:
    """Without globs: the APIs of the sources, or if there are no sources, all."""
    catalog.entries()
    globs, unwanted = Globs(wanted), Globs(excluded)
    exact = [each for each in globs.patterns if not {*"*?["} & {*each} and catalog.lookup(each)]
    names = list(dict.fromkeys([*registry.names(), *exact, *sorted(with_examples or ())]))
    # A custom operator also goes by the API that runs it.
    apis = [api for api in names if globs.match(api) or globs.match(api.partition(" ")[0])]
    for pattern in sorted(globs.unused):
        similar = [api for api in names if fnmatchcase(api, f"*.{pattern}")] or get_close_matches(
            pattern, names, 1, 0.8
        )
        hint = f"did you mean {similar[0]}?" if similar else "it must match a whole name, and `apitest apis` lists them"
        raise UsageError(f"--api {pattern[:200]!r} matches no API of the catalog: {hint}")
    if not globs:
        apis = names if with_examples is None else sorted(with_examples)
        if not apis:
            raise UsageError("no line of the sources is a small call of an API in the catalog; see `apitest lint`")
    if not (left := [api for api in apis if not unwanted.match(api)]):
        raise UsageError("--exclude leaves no API to hunt in")
    return left
