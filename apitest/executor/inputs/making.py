"""Gives the inputs of a case their values, from their domains and from what the line states."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from apitest.cases.model import USE, Call, TensorSpec
from apitest.catalog import Entry
from apitest.catalog.kit import (
    Domain,
    Refused,
    Unjudged,
    anything,
    axes,
    between,
    dtype_named,
    inexact,
    sparse,
    usually,
)
from apitest.catalog.kit.domains import Admitting
from apitest.catalog.kit.signature import OUT, Purpose
from apitest.executor.compare.values import dtype_name
from apitest.executor.inputs import special, stated, sweep
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case, Spread
from apitest.executor.inputs.layout import laid_out

# Nothing is known of an operator outside the catalog; these are likeliest to be valid as indices or sizes.
_MODEST = between(0, 1)
_SMALL = between(1, 4)


def make_inputs(
    case: Case,
    backward: bool,
    plant: bool,
    spread: Spread = Spread.ORDINARY,
    given: dict[str, Any] | None = None,
    supplied: Mapping[str, Tensor] | None = None,
    kept: Mapping[int, Tensor] = {},
) -> None:
    """`given` has values by parameter. `supplied` has them, with their strides, by the tensors' names.

    `kept` has them by index, as another case drew and planted them for the same input.
    """
    case.special = plant
    if not case.inputs:
        return
    with _Maker(case, restated=given is not None) as maker:
        for item in case.inputs if supplied else ():
            if supplied and (value := supplied.get(item.label if item.hidden else item.spec.name or "")) is not None:
                item.value, item.supplied = value, True
                maker.made.add(item.index)
        for index, value in kept.items():
            case.inputs[index].value = value
            maker.made.add(index)
        entry = case.entry if case.bound else None
        if entry and (spread is Spread.EVEN or (entry.elementwise and spread is not Spread.ORDINARY)):
            case.spread, maker.draw.sweep = spread, maker.swept
        try:
            if given is None and entry and entry.together and len(kept) < len(case.inputs):
                given = entry.together(maker.draw)
            for item in case.inputs if given else ():
                if given and item.parameter in given and not item.supplied:
                    case.drawn_together.add(item.index)
                    value = given[item.parameter]
                    maker.keep(item, value[item.position] if isinstance(value, list | tuple) else value)
        except Exception as error:
            case.obstruct(error)
        free = []
        for item in case.inputs:
            maker.value(item)
            if entry:
                maker.describe(item, entry)
            dtype = item.value.dtype
            item.wants_grad = backward and inexact(dtype) and dtype.itemsize > 1 and _tracked(item, entry)
            drawn = item.spec.values is None and not (item.also or item.supplied or (given and item.parameter in given))
            if plant and drawn and _plantable(item, item.parameter, entry):
                item.planted = True
                free += [item.value] * (item.index not in kept)
        if free:
            special.plant(free, case.seed, entry)
        for item in case.inputs:
            if item.spec.strides is not None:
                if (item.written or case.purpose is Purpose.OPTIMIZER) and item.repeats:
                    case.obstruct(Refused(f"it writes to {item.label}, whose elements share memory"))
                item.value = item.value if item.supplied else laid_out(item.value, item.spec, maker.draw)
            if item.stated:
                maker.admit(item, entry, given or {})


def varied(case: Case, changes: dict[str, Any]) -> Case:
    """The same call, forward only, with some arguments changed."""
    given: dict[str, Any] = {}
    for item in case.inputs:
        given.setdefault(item.parameter, []).append(item.value)
    args, kwargs = list(case.call.args), dict(case.call.kwargs)
    for name, value in changes.items():
        if isinstance(value, Tensor):
            given[name] = value
            value = TensorSpec(tuple(value.shape), dtype_name(value))
        at = case.plan.index(name) if name in case.plan else None
        if at is not None and at < len(args):
            args[at] = value
        elif at is not None:
            kwargs[list(kwargs)[at - len(args)]] = value
        else:
            used = case.entry and case.entry.usage and name in case.entry.usage.used
            kwargs[USE + name if used else name] = value
    other = Case(Call(case.call.api, tuple(args), kwargs), case.id, case.entry, case.seed, case.generator)
    make_inputs(other, backward=False, plant=False, given=given)
    return other.at(case.turn) if case.turn else other


class _Maker:
    def __init__(self, case: Case, restated: bool) -> None:
        self._case, self._restated = case, restated
        self.draw = case.draw()
        self.made: set[int] = set()

    def __enter__(self) -> _Maker:
        self._case.making = self.value
        return self

    def __exit__(self, *_: object) -> None:
        # Either cycle would leave the case's tensors to the collector.
        self._case.making = None
        del self.draw

    def admit(self, item: Input, entry: Entry | None, together: dict[str, Any]) -> None:
        if entry and item.parameter in entry.signature.plain:
            return
        if item.supplied and entry and entry.sees_storage:
            self._case.doubtful = item
        item.planted = True
        self._case.special |= stated.is_special(item.value)
        if (
            item.also
            and entry
            and any(isinstance(entry.domains.get(name), sparse) for name in (item.parameter, *item.also))
        ):
            self._case.obstruct(Unjudged(f"{item.label} is sparse for one parameter, and need not be for another"))
        for name in (*[item.parameter] * (item.spec.values is not None or item.supplied or item.repeats), *item.also):
            if entry and (name in together or self._overlaps(item, entry) or not self._admits(entry, name, item)):
                self._case.doubtful = self._case.doubtful or item

    def _overlaps(self, item: Input, entry: Entry) -> bool:
        """Whether what the call reads may depend on the order of its writes."""
        return bool(item.also and (entry.writes or (item.written and not entry.elementwise)))

    def _admits(self, entry: Entry, name: str, item: Input) -> bool:
        if item.inner and item.also:
            return False  # only one of its domains is known
        domain = item.inner or entry.domains.get(name)
        domain = domain.values if isinstance(domain, sparse) else domain
        if _plantable(item, name, entry):
            return True
        try:
            return isinstance(domain, Admitting) and bool(torch.as_tensor(domain.admits(self.draw, item.value)).all())
        except Exception as error:
            if isinstance(error, Refused):
                self._case.obstruct(error)
            return False

    def swept(self, values: Tensor, spec: TensorSpec, low: float, high: float) -> Tensor:
        if self._case.spread is Spread.EVEN:
            return sweep.evened(values) if (low, high) == (-math.inf, math.inf) else values
        first, whole = len(self.made) <= 1, self._case.spread is Spread.SWEPT
        return sweep.swept(values, dtype_named(spec.dtype), self._case.seed, first, low, high, whole)

    def describe(self, item: Input, entry: Entry) -> None:
        item.written = any(name == entry.overwritten or name in entry.writes for name in (item.parameter, *item.also))
        domain = entry.domains.get(item.parameter)
        if isinstance(domain, sparse):
            layout = domain.layout(self.draw.args) if callable(domain.layout) else domain.layout
            item.sparse = replace(domain, layout=layout) if layout else None

    def value(self, item: Input) -> Any:
        if item.index in self.made:
            # A domain that reads its own parameter, such as for its shape, finds the spec.
            return getattr(item, "value", item.spec)
        self.made.add(item.index)
        draw, domain = self.draw, self._domain(item)
        if domain is None and item.spec.values is None:
            item.value = draw.anything(item.spec)
            return item.value
        outer = draw.parameter, draw.position
        draw.parameter, draw.position = item.parameter, item.position
        try:
            self.keep(item, (domain or anything)(draw, item.spec))
        except Exception as error:
            self._case.obstruct(error)
            self.keep(item, 0)
        draw.parameter, draw.position = outer
        return item.value

    def _domain(self, item: Input) -> Domain | None:
        if not (self._case.entry and self._case.bound):
            return None if inexact(dtype_named(item.spec.dtype)) else _MODEST
        domain = item.inner or self._case.entry.domains.get(item.parameter)
        if domain is None and item.parameter in self._case.entry.signature.plain and item.spec.values is None:
            return axes(self._case.inputs[0].parameter) if item.parameter in ("axis", "axes", "dim") else _SMALL
        return domain

    def keep(self, item: Input, values: Any) -> None:
        spec = item.spec
        values = torch.as_tensor(values, dtype=dtype_named(spec.dtype), device=self._case.generator.device)
        if values.shape != spec.shape:
            values = values.reshape(spec.shape) if values.numel() == spec.numel else values.expand(spec.shape)
        item.value = values.resolve_conj().contiguous()
        if spec.values is not None and not self._restated:
            item.value = stated.values_of(spec, item.value, self.draw, self._case.entry).reshape(spec.shape)
        self.made.add(item.index)


def _tracked(item: Input, entry: Entry | None) -> bool:
    if entry is None or item.spec.stop_gradient:
        return not item.spec.stop_gradient
    if entry.no_grad is True or entry.shape_only or item.parameter == OUT:
        return False
    names = (item.parameter, *item.also)
    return not any(name in (entry.no_grad or ()) or name in entry.signature.plain for name in names)


def _plantable(item: Input, name: str, entry: Entry | None) -> bool:
    floats = inexact(item.value.dtype)
    if entry is None:
        return floats
    if name in entry.signature.plain or item.inner:
        return False
    domain = entry.domains.get(name)
    return domain is None or isinstance(domain, usually) or (floats and entry.elementwise and not item.sparse)
