"""Makes a valid call break one rule of its description: in a shape, a dtype, an attribute or a value."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from apitest.cases.model import Call, TensorSpec, Where
from apitest.catalog import Entry
from apitest.catalog.kit import patterns
from apitest.catalog.kit.choices import Choices
from apitest.catalog.kit.forms import Form
from apitest.generate.construct import call_of
from apitest.generate.mutations import resized, with_value
from apitest.generate.ties import Tie, fitted
from apitest.generate.varying import is_float

# What is broken, and how to make the call that breaks it.
Break = tuple[str, Callable[[], Call]]


def broken(entry: Entry, form: Form, values: dict[str, Any], c: Choices) -> tuple[str, Call] | None:
    """None if the description has no rule that this call could break."""
    call = call_of(entry, values)
    ways = [*_attributes(entry, form, values, c), *_tensors(entry, form, call, c)]
    if not ways:
        return None
    what, make = c.pick(ways)
    return what, make()


def _attributes(entry: Entry, form: Form, values: dict[str, Any], c: Choices) -> Iterator[Break]:
    for name, described in form.arguments.items():
        value = values[name]
        if described.past and value is not entry.signature.defaults.get(name):
            wrong = described.past(c, value)
        elif type(value) is list and value and described.given is not False:
            wrong = [
                value[:-1],
                value + value[-1:],
                *[[*value[:-1], each] for each in (-1, 0, 1000) if type(value[-1]) is int],
            ]
        else:
            continue
        if wrong:
            at = c.pick(range(len(wrong)))
            yield from [(f"{name} {at}", partial(call_of, entry, values | {name: wrong[at]}))] * 2


def _tensors(entry: Entry, form: Form, call: Call, c: Choices) -> Iterator[Break]:
    plan, tensors = entry.signature.plan(call.args, call.kwargs), call.values(TensorSpec)
    tied = [tie for tie in fitted(entry, form, call) or () if len(tie) > 1]
    for tie in c.shuffled(tied)[:3]:
        yield _untied(call, plan, tie, c)
    for tensor, where in c.shuffled(tensors)[:3]:
        name = plan[where[0]]
        rule = form.arguments[name].rule
        pattern = rule.pattern(c) if rule else "*"
        if not all(map(patterns.is_run, patterns.alternatives(pattern)[0])) or (tied and "~" not in pattern):
            ranks = {"higher": (2, *tensor.shape), "lower": tensor.shape[1:], "flat": tensor.shape[-1:], "none": ()}
            how = c.pick(list(ranks))
            yield f"{name} rank {how}", partial(with_value, call, where, replace(tensor, shape=ranks[how]))
        if len(tensors) > 1 and not entry.elementwise:
            other = (
                c.pick(("int64", "float64" if tensor.dtype == "float32" else "float32"))
                if is_float(tensor)
                else "float32"
            )
            yield f"{name} dtype", partial(with_value, call, where, replace(tensor, dtype=other))
        if name in entry.domains and tensor.dtype in ("int32", "int64") and tensor.numel:
            yield from [_stray_index(call, name, tensor, where, c)] * 3


def _untied(call: Call, plan: tuple[str, ...], tie: Tie, c: Choices) -> Break:
    size = c.pick(sorted(tie))
    sizes = {"larger": size.value + 1, "double": 2 * size.value + 2, "empty": 0, "smaller": size.value - 1}
    how = c.pick(list(sizes)[: 2 + (size.value > 0) + (size.value > 2)])
    return f"{plan[size.where[0]]} size {how}", partial(resized, call, {size: sizes[how]})


def _stray_index(call: Call, name: str, tensor: TensorSpec, where: Where, c: Choices) -> Break:
    """Just past a size of the call, or far past all."""
    most = max(size for each in call.tensors() for size in (1, *each.shape))
    values = {"over": most, "under": -most - 1, "far over": 10_000_000, "far under": -10_000_000}
    how = c.pick(list(values))
    return f"{name} value {how}", partial(with_value, call, where, replace(tensor, values=(values[how],)))
