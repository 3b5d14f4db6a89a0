"""The operators that a checkout defines in YAML, and the operators that a kernel belongs to."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from apitest.cases.kernels import plain_name
from apitest.changes.checkout import Checkout
from apitest.changes.macros import WORD

# A parser of YAML would take seconds over these files.
_START = re.compile(r"^- +(?:backward_)?op *: *['\"]?(\w+)", re.MULTILINE)
_FORWARD = re.compile(r"^ +forward *: *(\w+)", re.MULTILINE)
_CODE = re.compile(r"^( +)(?:func|spmd_rule|invoke) *:(.*(?:\n\1 +.*)*)", re.MULTILINE)
_BRACKETS = re.compile(r"\{[^{}]*\}|\([^()]*\)")
_GRADIENT = re.compile(r"(_double|_triple|_grad)?_grad(?=_|$).*")
_VARIANT = re.compile(r"_(raw|sr|strided|infer|array|with_\w+)$")
_SPARSE = re.compile(r"(?:^|_)(?:coo|csr)(?:_|$)")


class Definition(NamedTuple):
    name: str
    # The operator that it is the gradient of, or else its own name.
    forward: str
    # Its kernels, its function that infers shapes, and the operator that it hands its work to.
    uses: frozenset[str]


def definitions_in(path: str, data: bytes) -> list[Definition]:
    prefix = "sparse_" * path.rpartition("/")[2].startswith("sparse_")
    _, *pieces = _START.split(data.decode("utf-8-sig", errors="replace"))
    found = []
    for name, block in zip(pieces[::2], pieces[1::2], strict=True):
        forward = forward[1] if (forward := _FORWARD.search(block)) else name
        uses = WORD.findall(_BRACKETS.sub(" ", " ".join(text for _, text in _CODE.findall(block))))
        found.append(Definition(prefix + plain_name(name), prefix + _stem(forward), frozenset(uses)))
    return found


class Definitions:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout

    @cached_property
    def all(self) -> list[Definition]:
        paths = [path for path in self._checkout.native_files if path.endswith(".yaml")]
        return [each for path in paths for each in definitions_in(path, self._checkout.read(path))]

    def using(self, names: set[str]) -> list[Definition]:
        return [each for each in self.all if not names.isdisjoint(each.uses)]

    def names_for(self, kernel: str, known: Collection[str]) -> set[str]:
        """What is seen when the kernel runs, or may run: the profiler does not name every kernel."""
        stem = _stem(kernel)
        if found := names_of(self.using({kernel}), known) | ({plain_name(kernel), stem} & {*known}):
            return found
        if _SPARSE.search(stem):
            operator = f"sparse_{_SPARSE.split(stem)[0]}"
            return {operator} if operator in known else {name for name in known if name.startswith("sparse_")}
        return {_VARIANT.sub("", stem)} & {*known}


def names_of(definitions: Iterable[Definition], known: Collection[str]) -> set[str]:
    return {name for each in definitions for name in (each.name, each.forward) if name in known}


def _stem(name: str) -> str:
    return plain_name(_GRADIENT.sub("", name))
