"""A parsed config line.

An argument is one of the classes here, or a plain `None`, bool, int, float, complex, str, list, tuple,
slice or `Ellipsis`. A `Call` among the arguments builds an object, such as a recurrent layer's cell.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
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

# A line that builds an object and then uses it is one `Call`, whose `api` ends in the method's name. Among its named
# arguments, this key holds that name, or "" if the object itself is called. The method's arguments have it before
# their number or their name.
USE = "."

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


@dataclass(frozen=True, slots=True)
class Earlier:
    """What an earlier step of a program returned, or one item of that."""

    step: int
    item: int | None = None


@dataclass(slots=True)
class Call:
    api: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @property
    def callee(self) -> str:
        """The function, or the class of the object that is built."""
        return self.api.removesuffix(f".{self.kwargs[USE]}") if USE in self.kwargs else self.api

    def parted(self) -> "tuple[Call, Call | None]":
        """The call of the function or class, and then that of the object's method, whose name is its `api`."""
        if USE not in self.kwargs:
            return self, None
        used = {key[1:]: value for key, value in self.kwargs.items() if key[0] == USE and key != USE}
        args = tuple(used.pop(key) for key in sorted(filter(str.isdigit, used), key=int))
        own = {key: value for key, value in self.kwargs.items() if key[0] != USE}
        return Call(self.callee, self.args, own), Call(self.kwargs[USE], args, used)

    def then(self, use: "Call") -> "Call":
        """The opposite of `parted`."""
        used = {USE + str(key): value for key, value in (*enumerate(use.args), *use.kwargs.items())}
        return Call(f"{self.api}.{use.api}".rstrip("."), self.args, self.kwargs | {USE: use.api} | used)

    def changed(self, change: Callable[[Any, Where], Any], *kinds: type, at: Where = ()) -> "Call":
        """With `change` applied to each value of these kinds, or of any, however deep."""
        values = enumerate((*self.args, *self.kwargs.values()))
        given, count = [walk(value, change, kinds, (*at, place)) for place, value in values], len(self.args)
        return replace(self, args=tuple(given[:count]), kwargs=dict(zip(self.kwargs, given[count:], strict=True)))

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


@dataclass(slots=True)
class Program(Call):
    """Two or more steps. They are its `args`, so whatever walks a call walks them all. Its `api` is the last one's."""

    # For each step, into how many names its result is unpacked, or 0.
    unpacked: tuple[int, ...] = ()

    @staticmethod
    def of(steps: Sequence[Call], unpacked: Sequence[int]) -> Call:
        return Program(steps[-1].api, tuple(steps), {}, tuple(unpacked)) if len(steps) > 1 else steps[0]


def steps_of(call: Call) -> tuple[Call, ...]:
    return call.args if isinstance(call, Program) else (call,)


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
    elif kind is Call:
        value = value.changed(change, *kinds, at=where)
    return change(value, where) if kind in kinds or not kinds else value
