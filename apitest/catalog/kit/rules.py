"""The shapes and dtypes of an operator's tensors, with shapes in the patterns of `patterns.py`.

Given to `requiring`, they are what the documentation demands, and a call that breaks one is refused before any value is
drawn. Given to `describe`, they only say how calls are generated.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

from apitest.cases.model import Call, TensorSpec
from apitest.catalog.kit import patterns
from apitest.catalog.kit.draw import Draw
from apitest.catalog.kit.entry import Args
from apitest.catalog.kit.lazy import Tensor
from apitest.catalog.kit.signals import Refused, refuse_if

# A pattern, or a function of the arguments that gives one, or its words.
Shape = str | Callable[[Args], Any]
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

    def pattern(self, specs: Args) -> str:
        shape = self.shape(specs) if callable(self.shape) else self.shape
        return shape if isinstance(shape, str) else " ".join(map(str, shape))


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


@dataclass(frozen=True)
class Requirements:
    rules: dict[str, Rule]
    then: Together | None

    def __call__(self, draw: Draw) -> dict[str, Any]:
        sizes: patterns.Known = {}
        common = None
        for name, rule in self.rules.items():
            for spec in Call("", (getattr(draw.specs, name, None),), {}).tensors():
                dtype = "bfloat16" if spec.dtype == "uint16" else spec.dtype
                if rule.dtypes and dtype not in rule.dtypes:
                    raise Refused(f"{name} must be {' or '.join(rule.dtypes)}")
                if rule.shared and (common, dtype) not in rule.beside:
                    common = common or dtype
                    refuse_if(dtype != common, f"{name} must be {common}, like the tensors before it")
                sizes = _fitted(name, spec.shape, rule.pattern(draw.specs), sizes)
        return self.then(draw) if self.then else {}


def requiring(then: Together | None = None, /, **rules: Rule) -> Requirements:
    """An entry's `together`, so that no domain meets a call that is ruled out. `then` is the one that it would have."""
    return Requirements(rules, then)


def _fitted(name: str, shape: tuple[int, ...], pattern: str, sizes: patterns.Known) -> patterns.Known:
    """The known sizes, with those that this shape adds."""
    forms = patterns.alternatives(pattern)
    for words in forms:
        for found, _ in patterns.matches(words, shape, sizes):
            return found
    wanted = " or ".join(f"[{', '.join(words)}]" for words in forms)
    known = ", ".join(
        f"{word} is {list(size) if patterns.is_run(word) else size}"
        for word, size in sizes.items()
        if any(word in words for words in forms)
    )
    raise Refused(f"{name} must have the shape {wanted}" + (f", where {known}" if known else ""))
