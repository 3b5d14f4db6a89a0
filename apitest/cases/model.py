"""A parsed config line.

An argument is one of the classes here, or a plain `None`, bool, int, float, complex, str, list, tuple,
slice or `Ellipsis`.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

ITEM_BYTES = {
    "bool": 1,
    "int8": 1,
    "uint8": 1,
    "int16": 2,
    "uint16": 2,
    "int32": 4,
    "uint32": 4,
    "int64": 8,
    "uint64": 8,
    "float8_e4m3fn": 1,
    "float8_e5m2": 1,
    "float16": 2,
    "bfloat16": 2,
    "float32": 4,
    "float64": 8,
    "complex64": 8,
    "complex128": 16,
}

# What may stand in `type(...)`, and the dtype that NumPy takes it for.
PYTHON_TYPES = {
    "bool": "bool",
    "int": "int64",
    "float": "float64",
    "complex": "complex128",
    "numpy.bool_": "bool",
    **{f"numpy.{name}": name for name in ITEM_BYTES if not name.startswith(("bfloat", "float8"))},
}


@dataclass(frozen=True, slots=True)
class Place:
    kind: str
    index: int | None = None


@dataclass(frozen=True, slots=True)
class DType:
    """`Dtype(x)`, `VarType(x)` or `type(x)`. The form is kept, since Paddle handles each apart."""

    form: str
    spelling: str

    @property
    def name(self) -> str:
        return PYTHON_TYPES[self.spelling] if self.form == "type" else self.spelling


@dataclass(frozen=True, slots=True)
class TensorSpec:
    """A tensor without its values. Equal specs may be one object, so identity says nothing."""

    shape: tuple[int, ...]
    dtype: str
    place: Place | None = None
    strides: tuple[int, ...] | None = None

    @property
    def numel(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The size of its storage, gaps between strides included."""
        span = self.numel
        if span and self.strides is not None:
            span = 1 + sum((size - 1) * step for size, step in zip(self.shape, self.strides, strict=True))
        return span * ITEM_BYTES[self.dtype]


@dataclass(slots=True)
class Call:
    api: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def tensors(self) -> Iterator[TensorSpec]:
        """Every tensor among the arguments, however deep, from left to right."""
        return tensors_in((*self.args, *self.kwargs.values()))


def tensors_in(values: list[Any] | tuple[Any, ...]) -> Iterator[TensorSpec]:
    for value in values:
        kind = type(value)
        if kind is TensorSpec:
            yield value
        elif kind is list or kind is tuple:
            yield from tensors_in(value)
        elif kind is slice:
            yield from tensors_in((value.start, value.stop, value.step))
