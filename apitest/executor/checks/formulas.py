"""Holds a few elements of an elementwise function to its formula, computed by mpmath with 40 digits."""

import math
from contextlib import suppress

import mpmath
import torch
from torch import Tensor

from apitest.core.findings import Finding, FindingKind
from apitest.executor.compare.rounding import Precision
from apitest.executor.inputs.case import Case
from apitest.executor.outcomes import mismatch

_ELEMENTS = 8
_DIGITS = 40


def judge(case: Case, actual: Tensor, allowed: Precision) -> None:
    """An element may be off by its allowance, and by what one ulp of the inputs does to it."""
    assert case.entry and case.entry.formula
    formula, info = case.entry.formula, torch.finfo(actual.dtype)
    given = [case.argument(name) for name in case.entry.signature.names]
    columns = [
        each.expand(actual.shape).reshape(-1)[:_ELEMENTS].tolist() if isinstance(each, Tensor) else None
        for each in given
    ]
    for at, found in enumerate(actual.reshape(-1)[:_ELEMENTS].tolist()):
        # A pole, an argument outside the domain, or an infinite one is left to the reference.
        with mpmath.workdps(_DIGITS), suppress(ValueError, TypeError, ZeroDivisionError, OverflowError):
            if any(column and not info.tiny < abs(column[at]) < 1 / info.eps for column in columns):
                continue
            right, moved = (
                float(
                    formula(
                        mpmath, *(mpmath.mpf(c[at]) * factor if c else x for c, x in zip(columns, given, strict=True))
                    )
                )
                for factor in (1, 1 + mpmath.mpf(info.eps))
            )
            size = max(abs(right), allowed.floor)
            room = allowed.worst * size + 4 * abs(moved - right)
            if abs(right) < info.max / 2 and not abs(found - right) <= room:
                error = {"error": abs(found - right) / size, "allowance": room / size} if math.isfinite(found) else {}
                values = {"actual": repr(found), "expected": repr(right)}
                finding = Finding(FindingKind.OFF_FORMULA, "output 0", **values, **error)  # type: ignore[arg-type]
                mismatch(finding, (actual.reshape(-1)[at].double() - right).abs() <= room)
