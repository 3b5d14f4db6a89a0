"""Turns a call that went wrong in a running script into a line that shows the same."""

import cmath
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from apitest.cases.model import Call, TensorSpec
from apitest.cases.printing import print_call
from apitest.cases.sources import to_case
from apitest.core.verdicts import Outcome
from apitest.executor.checker import Checker
from apitest.executor.dump import as_array
from apitest.executor.inputs.case import Case

# So many numbers surely fit a line.
_MOST_STATED = 32_768


def is_finite(values: list[Any]) -> bool:
    return all(bool(each.isfinite().all()) for each in values if isinstance(each, Tensor) and each.itemsize > 1)


def has_only_finite(case: Case, values: list[Any]) -> bool:
    """A script that asks for an infinity, as a mask does, has not gone wrong."""
    return is_finite(values) and all(cmath.isfinite(number) for number, _ in case.call.values(float, complex))


def case_of(checker: Checker, case: Case, fault: Outcome | None, made: list[Any]) -> tuple[str, str | None]:
    """A line that fails as `fault` did, or without one, that makes a NaN or an infinity too.

    Where no line can hold the values that this takes, it also gives a file with them.
    """
    for call in _candidates(case, fault, made):
        if _shows(checker, line := print_call(call), fault):
            return line, None
    with tempfile.NamedTemporaryFile(prefix="apitest-inputs-", suffix=".npz", delete=False) as file:
        np.savez(file, **{item.label: as_array(item.value) for item in case.inputs})  # type: ignore[arg-type]
    return print_call(case.call), file.name


def _candidates(case: Case, fault: Outcome | None, made: list[Any]) -> Iterator[Call]:
    """The shortest first."""
    yield from [case.call] if fault else ()
    values = {item.spec: item.value for item in case.inputs}
    if (place := _first_place(fault, made)) and values:
        whole = max(values.values(), key=Tensor.numel).shape
        for axes in (len(place), *range(len(place) - 1, 0, -1)) if len(place) == len(whole) else ():
            yield from _stated(case.call, {spec: _part(value, whole, place[:axes]) for spec, value in values.items()})
    yield from _stated(case.call, values)


def _first_place(fault: Outcome | None, made: list[Any]) -> tuple[int, ...] | None:
    if fault:
        return fault.finding.index if fault.finding else None
    first = next(each for each in made if not is_finite([each]))
    return tuple(torch.nonzero(~first.isfinite())[0].tolist())


def _part(value: Tensor, whole: torch.Size, place: tuple[int, ...]) -> Tensor:
    """The slice at that place, along the first axes, of a tensor that has those axes."""
    for axis, at in enumerate(place) if value.ndim == len(whole) else ():
        value = value.narrow(axis, at, 1) if at < value.size(axis) == whole[axis] else value
    return value


def _stated(call: Call, values: dict[TensorSpec, Tensor]) -> Iterator[Call]:
    def stating(spec: TensorSpec, _: Any) -> TensorSpec:
        value = values[spec]
        strides = spec.strides if value.shape == spec.shape else None
        return replace(spec, shape=tuple(value.shape), strides=strides, values=tuple(value.flatten().tolist()) or None)

    if sum(each.numel() for each in values.values()) <= _MOST_STATED:
        yield call.changed(stating, TensorSpec)


def _shows(checker: Checker, line: str, fault: Outcome | None) -> bool:
    parsed = to_case(line)
    if parsed.call is None:
        return False
    if fault:
        again = checker.run(parsed.call, parsed.id)
        return again.verdict == fault.verdict and again.details.get("where") == fault.details.get("where")
    case = checker.draws(parsed.call, parsed.id).case()
    return isinstance(case, Case) and not is_finite(list(checker.sides.subject.run(case).named(case).values()))
