"""The shapes and dtypes that an operator's tensors must have, stated once and checked before any value is drawn.

A shape is written as in the documentation, such as "N C H W". A name is one size wherever it stands, a number is
itself, and `_` is any size. `*` is any run of sizes, and `*S` the same run wherever it stands. `|` parts alternatives.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

from apitest.cases.model import Call
from apitest.catalog.kit import Args, Draw, Refused, Tensor, TensorSpec, refuse_if

Shape = str | Callable[[Args], str]
Together = Callable[[Draw], dict[str, Any]]

HALF = ("float16", "bfloat16")
WIDE = ("float32", "float64")
FLOATS = (*HALF, *WIDE)
COMPLEX = ("complex64", "complex128")
INTEGERS = ("int32", "int64")


@dataclass(frozen=True)
class Rule:
    shape: Shape
    # None allows any.
    dtypes: tuple[str, ...] | None
    # One kernel reads all the tensors that are marked so, and they must have one dtype.
    shared: bool = False
    # The pairs of the shared dtype and its own that it may have all the same.
    beside: tuple[tuple[str | None, ...], ...] = ()


def floats(shape: Shape = "*", *others: str) -> Rule:
    """Real floats, or one of the `others`, in the shared dtype."""
    return Rule(shape, (*FLOATS, *others), shared=True)


def alike(shape: Shape = "*") -> Rule:
    """In the shared dtype, whichever that is."""
    return Rule(shape, None, shared=True)


def parameters(shape: Shape) -> Rule:
    """In the shared dtype, or in float32 beside half precision."""
    return Rule(shape, FLOATS, shared=True, beside=tuple(product(HALF, ["float32"])))


def castable(shape: Shape = "*") -> Rule:
    """Like `floats`, but a mix of half precision and float32 is left to `require_cast`."""
    return Rule(shape, FLOATS, shared=True, beside=tuple(product([*HALF, "float32"], repeat=2)))


def require_cast(*tensors: Tensor | None) -> None:
    """Automatic mixed precision makes a mix valid, so only the reference refuses it: it then runs again in float32."""
    dtypes = {each.dtype for each in tensors if each is not None}
    refuse_if(len(dtypes) > 1, "without automatic mixed precision, the tensors must have one dtype")


def typed(shape: Shape, *dtypes: str) -> Rule:
    """In one of these dtypes, whatever the other tensors have."""
    return Rule(shape, dtypes or None)


def promoted(shape: Shape = "*") -> Rule:
    return typed(shape, *FLOATS)


def integers(shape: Shape = "*") -> Rule:
    return typed(shape, *INTEGERS)


def extents(name: str, *others: str) -> Rule:
    """For a parameter that is a list of sizes: one tensor stands for the list, or each for one size in it."""
    return typed(lambda specs: "_" if isinstance(getattr(specs, name), TensorSpec) else "|1", *INTEGERS, *others)


def requiring(then: Together | None = None, /, **rules: Rule) -> Together:
    """An entry's `together`, so that no domain meets a call that is ruled out. `then` is the one that it would have."""

    def check(draw: Draw) -> dict[str, Any]:
        sizes: dict[str, Any] = {}
        common = None
        for name, rule in rules.items():
            for spec in Call("", (getattr(draw.specs, name, None),), {}).tensors():
                dtype = "bfloat16" if spec.dtype == "uint16" else spec.dtype
                if rule.dtypes and dtype not in rule.dtypes:
                    raise Refused(f"{name} must be {' or '.join(rule.dtypes)}")
                if rule.shared and (common, dtype) not in rule.beside:
                    common = common or dtype
                    refuse_if(dtype != common, f"{name} must be {common}, like the tensors before it")
                sizes = _fitted(name, spec.shape, rule.shape(draw.specs) if callable(rule.shape) else rule.shape, sizes)
        return then(draw) if then else {}

    return check


def _fitted(name: str, shape: tuple[int, ...], pattern: str, sizes: dict[str, Any]) -> dict[str, Any]:
    """The known sizes, with those that this shape adds."""
    forms = [form.split() for form in pattern.split("|")]
    for words in forms:
        if (found := _matched(shape, words, sizes)) is not None:
            return found
    wanted = " or ".join(f"[{', '.join(words)}]" for words in forms)
    known = ", ".join(f"{word} is {size}" for word, size in sizes.items() if any(word in words for words in forms))
    raise Refused(f"{name} must have the shape {wanted}" + (f", where {known}" if known else ""))


def _matched(shape: tuple[int, ...], words: list[str], sizes: dict[str, Any]) -> dict[str, Any] | None:
    parts: list[Any] = list(shape)
    for at, word in enumerate(words):
        if word[0] == "*" and len(shape) >= len(words) - 1:
            end = at + len(shape) - len(words) + 1
            parts[at:end] = [parts[at:end]]
    if len(parts) != len(words):
        return None
    found = dict(sizes)
    for word, size in zip(words, parts, strict=True):
        if word not in ("_", "*") and size != (int(word) if word.isdigit() else found.setdefault(word, size)):
            return None
    return found
