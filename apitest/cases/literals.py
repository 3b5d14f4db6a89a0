"""Checks what a line gives after `values=`, and brings it to one form, so that its spelling does not matter."""

import math
from typing import Any

from apitest.cases.model import ITEM_BYTES, VALUE_KINDS

_LARGEST = {"float8_e4m3fn": 448.0, "float8_e5m2": 57344.0, "float16": 65504.0, "bfloat16": 3.39e38}
_LARGEST |= dict.fromkeys(("float32", "complex64"), 3.4028235e38)


def checked(given: Any, shape: tuple[int, ...], dtype: str) -> str | tuple[Any, ...] | None:
    """Raises ValueError with the cause."""
    if isinstance(given, str):
        if given not in VALUE_KINDS:
            raise ValueError(f"{given[:40]!r} is no kind of values; the kinds are {', '.join(VALUE_KINDS)}")
        return given
    numbers = list(given) if isinstance(given, list | tuple) else [given]
    if any(isinstance(each, list | tuple) for each in numbers):
        numbers = _flat(given, shape)
    if len(numbers) not in (1, count := math.prod(shape)):
        raise ValueError(f"{len(numbers):,} values are given for {count:,} elements: give one for each, or one for all")
    values = tuple(_number(each, dtype) for each in numbers)
    return (values[:1] if len(set(map(repr, values))) == 1 else values) if count else None


def _flat(given: Any, shape: tuple[int, ...]) -> list[Any]:
    rows = [given]
    for size in shape:
        if not all(isinstance(row, list | tuple) and len(row) == size for row in rows):
            raise ValueError(f"the nested values do not have the shape {list(shape)}")
        rows = [each for row in rows for each in row]
    return rows


def _number(value: Any, dtype: str) -> Any:
    if type(value) not in (bool, int, float, complex):
        raise ValueError("values= takes numbers, or the name of a kind of values")
    if isinstance(value, complex) and not dtype.startswith("complex"):
        raise ValueError(f"the complex value {value} does not fit {dtype}")
    if "float" in dtype or "complex" in dtype:
        largest = _LARGEST.get(dtype, 1.7976931348623157e308)
        if any(largest < abs(part) < math.inf for part in (value.real, value.imag)):
            raise ValueError(f"the value {value!s:.40} is outside the range of {dtype}, which ends at {largest:g}")
        return complex(value) if "complex" in dtype else float(value)
    bits = 1 if dtype == "bool" else 8 * ITEM_BYTES[dtype]
    low = -(1 << bits - 1) if dtype.startswith("int") else 0
    if not (low <= value < low + (1 << bits) and value == int(value)):
        raise ValueError(
            f"the value {value!s:.40} is no whole number from {low} to {low + (1 << bits) - 1}, as {dtype} needs"
        )
    return int(value)
