"""The sizes of a call that its entry's description ties together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, NamedTuple

from apitest import catalog
from apitest.cases.model import Call, TensorSpec, Where
from apitest.catalog import Entry
from apitest.catalog.kit import patterns
from apitest.catalog.kit.forms import Form, forms_of
from apitest.catalog.kit.signature import Unbound
from apitest.generate.construct import values_of
from apitest.generate.mutations import Size, resized

Tie = frozenset[Size]
# Patterns with several runs fit in many ways, and a line may hold thousands of tensors.
_MOST_SHAPES = 64


class _Shaped(NamedTuple):
    pattern: str
    shape: Sequence[int]
    where: Where
    # 0 for a list of numbers.
    rank: int


def ties(call: Call) -> list[Tie]:
    return described_ties(call) or []


def described_ties(call: Call) -> list[Tie] | None:
    """By the first form that the call fits. None if there is no such form."""
    if entry := catalog.entry_for(call):
        with suppress(Unbound):
            fits = (fitted(entry, form, call) for form in forms_of(entry))
            return next((each for each in fits if each is not None), None)
    return None


def fitted(entry: Entry, form: Form, call: Call) -> list[Tie] | None:
    """The call's ties, if its shapes fit the form."""
    shapes = list(_shapes(entry, form, call))
    for _, names in _fits(shapes, {}) if len(shapes) <= _MOST_SHAPES else ():
        found: dict[Any, list[Size]] = defaultdict(list)
        for shaped, axes in zip(shapes, names, strict=True):
            for axis, name in enumerate(axes):
                found[name] += [Size((*shaped.where, axis), shaped.shape[axis], shaped.rank)] * bool(name)
        # A size of 1 beside larger ones is broadcast, and stays.
        tied = [[size for size in each if size.value != 1] or each for each in found.values() if each]
        return [*map(frozenset, tied)]
    return None


def with_size(call: Call, tie: Tie, size: int) -> Call:
    """Its least size becomes `size`, and the multiples of that follow."""
    least = min(each.value for each in tie)
    return resized(call, {each: each.value // least * size if least > 0 else size for each in tie})


def _shapes(entry: Entry, form: Form, call: Call) -> Iterator[_Shaped]:
    plan, specs = entry.signature.plan(call.args, call.kwargs), SimpleNamespace(**values_of(entry, call))
    for value, where in call.values(TensorSpec, list, tuple):
        described = form.arguments.get(plan[where[0]])
        is_tensor = type(value) is TensorSpec
        if not (described and described.rule) or is_tensor == (plan[where[0]] in entry.signature.plain):
            continue
        if is_tensor or all(type(each) is int and each >= 0 for each in value):
            with suppress(Exception):  # a computed shape rests on sizes that only a generated call has
                shape = value.shape if is_tensor else value
                yield _Shaped(described.rule.pattern(specs), shape, where, len(shape) * is_tensor)


def _fits(shapes: Sequence[_Shaped], known: patterns.Known) -> Iterator[tuple[patterns.Known, list[Any]]]:
    if not shapes:
        yield known, []
        return
    for words in patterns.alternatives(shapes[0].pattern):
        # Ways that add nothing to what is known would only repeat the search.
        ways = {repr(more): (more, names) for more, names in patterns.matches(words, shapes[0].shape, known)}
        for more, names in ways.values():
            for found, later in _fits(shapes[1:], more):
                yield found, [names, *later]
            if more == known:
                return
