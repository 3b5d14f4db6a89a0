"""Tiny valid calls of an API, as varied as its description allows, which need no verdicts to be made."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

from apitest import catalog
from apitest.cases.model import ITEM_BYTES, Call, TensorSpec
from apitest.catalog import Entry
from apitest.catalog.kit.forms import forms_of
from apitest.generate import construct, varying
from apitest.generate.fuzz import is_small

_MOST_ELEMENTS = 4096
# After so many attempts in a row that gave no such call, the description has none.
_MOST_MISSES = 50
# The search for other classes and words ends after so many vain calls for each that is known, or so many in all.
_PATIENCE, _MOST_TRIES = 10, 600


def sample(entry: Entry, count: int) -> Iterator[Call]:
    """So many calls, and then those that bring another class or word, since such an argument chooses other code."""
    calls, known, idle = _tiny_calls(entry), set[str](), 0
    for call in islice(calls, count):
        known |= _choosers(call)
        yield call
    for call in islice(calls, _MOST_TRIES if known or entry.usage else 0):
        new = _choosers(call) - known
        idle = 0 if new else idle + 1
        if idle > _PATIENCE * (1 + len(known)):
            return
        known |= new
        yield from [call] * bool(new)


def _choosers(call: Call) -> set[str]:
    found = set()
    for value, _ in call.values(str, Call):
        found |= {value.api, *_choosers(value)} if isinstance(value, Call) else {value}
    # A text with signs, such as an equation, has no end of spellings.
    return {word for word in found - ITEM_BYTES.keys() if word.replace(".", "").isidentifier()}


def _tiny_calls(entry: Entry) -> Iterator[Call]:
    """The forms take turns. No tensor is empty or goes without its gradient, since many kernels die of that."""
    random, made, misses = Random(entry.api), 0, 0
    while (misses := misses + 1) <= _MOST_MISSES:
        call = None
        with suppress(Exception):  # a hunt reports a faulty description
            call = _call(entry, made + misses // 8, random)
        if call:
            made, misses = made + 1, 0
            yield call


def _call(entry: Entry, number: int, random: Random) -> Call | None:
    forms = forms_of(entry)
    turn, form = number // len(forms), forms[number % len(forms)]
    dtype = form.sure[0] if turn == 0 else random.choice(form.possible if turn % 3 == 2 else form.sure)
    choices = construct.choosing(entry, form, dtype, random)
    call = construct.call_of(entry, {name: getattr(choices, name) for name in entry.signature.names})
    if turn:
        # We would give an input its offset with an operator, which is not the API's.
        call = varying.varied(entry, call, choices, plain=True).changed(
            lambda each, _: replace(each, offset=0), TensorSpec
        )
    return (
        call if all(0 < each.numel <= _MOST_ELEMENTS for each in catalog.tensors_of(call)) and is_small(call) else None
    )
