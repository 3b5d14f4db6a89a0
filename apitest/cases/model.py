"""A parsed config line.

An argument is one of the classes here, or a plain `None`, bool, int, float, complex, str, list, tuple,
slice or `Ellipsis`.
"""

import math
from collections.abc import Callable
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

# What `values=` may name. `executor/inputs/stated.py` makes them.
VALUE_KINDS = (
    *("ties", "constant", "sorted", "reversed", "negative", "some_zeros", "halves", "large_mean", "tiny", "huge"),
    *("singular", "special", "some_nan", "some_inf"),
)

# The way to a value in a call: the argument's place, and then places in lists and slices.
Where = tuple[int, ...]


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
    """A tensor as a line states it. Equal specs may be one object, so identity says nothing."""

    shape: tuple[int, ...]
    dtype: str
    place: Place | None = None
    strides: tuple[int, ...] | None = None
    # How many elements of its storage come before its first.
    offset: int = 0
    # One of `VALUE_KINDS`; or numbers in row order, or one for all. Without any, the catalog chooses them.
    values: str | tuple[Any, ...] | None = None
    stop_gradient: bool = False
    # Equal specs with one name are one tensor.
    name: str | None = None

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

    def changed(self, change: Callable[[Any, Where], Any], *kinds: type) -> "Call":
        """With `change` applied to each value of these kinds, or of any, however deep."""
        given = [walk(value, change, kinds, (at,)) for at, value in enumerate((*self.args, *self.kwargs.values()))]
        count = len(self.args)
        return Call(self.api, tuple(given[:count]), dict(zip(self.kwargs, given[count:], strict=True)))

    def values(self, *kinds: type) -> list[tuple[Any, Where]]:
        found: list[tuple[Any, Where]] = []

        def note(value: Any, where: Where) -> Any:
            found.append((value, where))
            return value

        for at, value in enumerate((*self.args, *self.kwargs.values())):
            walk(value, note, kinds, (at,))
        return found

    def tensors(self) -> list[TensorSpec]:
        return [tensor for tensor, _ in self.values(TensorSpec)]


def walk(value: Any, change: Callable[[Any, Where], Any], kinds: tuple[type, ...], where: Where = ()) -> Any:
    """An argument with each value of these kinds, or of any, changed: from left to right, a list after its items."""
    kind = type(value)
    if kind is list or kind is tuple:
        # Lists of plain numbers are most of what a line holds, so they cost no call.
        skipped = int if kinds and int not in kinds else None
        items = enumerate(value)
        value = kind([each if type(each) is skipped else walk(each, change, kinds, (*where, at)) for at, each in items])
    elif kind is slice:
        parts = enumerate((value.start, value.stop, value.step))
        value = slice(*[walk(each, change, kinds, (*where, at)) for at, each in parts])
    return change(value, where) if kind in kinds or not kinds else value
