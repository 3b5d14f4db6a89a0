"""Writes out the steps of a log that lead to a finding, and no others."""

import ast
import builtins
import keyword
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from torch import Tensor

from apitest.executor.dump import as_array
from apitest.executor.scripts import literals, numpy_functions
from apitest.executor.scripts.literals import Unspellable
from apitest.executor.scripts.step_log import MENTION, Step, StepLog

# A computation of more steps gives way to its values: sooner if they are few, since else they need a second file.
_STEPS_FOR_FEW, _STEPS_FOR_MANY = 40, 200
_LONGEST_INLINED = 70
_TAKEN = {*keyword.kwlist, *vars(builtins), "np", "paddle", "torch", "nan", "inf", "saved", "os", "sys", "attempt"}
_TAKEN |= {"call", "ctypes", "dense", "faulthandler", "fence", "nesting", "resource", "result"}
_TAKEN |= {"Any", "asked", "built_in", "called", "given", "layer", "stepped", "with_state"}
_TAKEN |= {"self", "subprocess", "unittest", *vars(numpy_functions)}


@dataclass
class Listing:
    lines: list[str] = field(default_factory=list)
    # What the lines expect in the archive `saved`.
    arrays: dict[str, Any] = field(default_factory=dict)


def listing(log: StepLog, ends: Sequence[Step]) -> Listing:
    """Raises `Unspellable` if a step that is needed can be given neither as code nor by its values."""
    literal: set[Step] = set()
    for step in _leading_to(log, ends, literal):
        if step.value is not None and not step.tainted:
            way = _leading_to(log, [step], literal)
            limit = _STEPS_FOR_FEW if literals.is_small(step.value) else _STEPS_FOR_MANY
            if sum(not each.name for each in way) > limit or any(each.opaque for each in way if each not in literal):
                literal.add(step)
    steps = _leading_to(log, ends, literal)
    if opaque := [step for step in steps if step.opaque and step not in literal]:
        hint = f" without Torch ({opaque[0].text}); the plain script may show it" * log.for_test
        raise Unspellable(f"the judgement took a step that a script cannot repeat{hint}")
    return _Writer(steps, literal, literals.in_test if log.for_test else literals.in_torch).listing


def _leading_to(log: StepLog, ends: Sequence[Step], literal: set[Step]) -> list[Step]:
    needed, found = set(ends), []
    memory: set[int] = set()
    for step in reversed(log.steps[: max(end.number for end in ends) + 1]):
        if step in needed or step.changes & memory:
            found.append(step)
            if step not in literal:
                needed.update(step.needs)
                memory.update(each.memory for each in step.needs if each not in literal)
    return found[::-1]


class _Writer:
    def __init__(self, steps: list[Step], literal: set[Step], spell: Callable[..., str]) -> None:
        self.listing = Listing()
        self._names: dict[int, str] = {}
        # Expressions that are used once, and wait to be written where that is.
        self._waiting: dict[int, Step] = {}
        self._section = ""
        self._uses = Counter(int(at) for step in steps if step not in literal for at in MENTION.findall(step.text))
        # A step that only names another hands its name back, so that no line reads `expected = t3`.
        self._wished = {step.number: step.name for step in steps}
        self._aliases: dict[int, int] = {}
        for step in reversed(steps):
            source = step not in literal and MENTION.fullmatch(step.text)
            if source and not self._wished[int(source[1])]:
                self._wished[int(source[1])] = self._wished[step.number]
                self._aliases[step.number] = int(source[1])
        for step in (replace(each, name=self._wished[each.number], opaque=each in literal) for each in steps):
            if step.name and step.number in self._aliases:
                self._names[step.number] = self._names[self._aliases[step.number]]
            elif step.opaque and step.value is not None:
                self._assign(step, spell(step.value, self._outside))
            else:
                self._take(step)
        self._flush()

    def _take(self, step: Step) -> None:
        text = MENTION.sub(lambda found: self._mention(int(found[1])), step.text)
        if step.changes or step.statement or step.section != self._section:
            self._flush()  # they must not see what this step changes
        if step.statement or not (self._uses[step.number] or step.name):
            self._write(step, text)
        elif step.name or self._uses[step.number] > 1 or len(text) > _LONGEST_INLINED:
            self._assign(step, text)
        else:
            self._waiting[step.number] = replace(step, text=text)

    def _mention(self, number: int) -> str:
        waiting = self._waiting.get(number)
        if waiting and any(each.changes for each in self._waiting.values() if each is not waiting):
            self._flush()
        return self._waiting.pop(number).text if number in self._waiting else self._names[number]

    def _flush(self) -> None:
        waiting, self._waiting = self._waiting, {}
        for step in waiting.values():
            self._assign(step, step.text)

    def _assign(self, step: Step, text: str) -> None:
        stem = re.sub(r"\W+", "_", step.name or "t", flags=re.ASCII).strip("_")
        stem = "_" * stem[:1].isdigit() + stem  # such as a parameter of a list of layers
        taken = _TAKEN | {*self._names.values(), "t"}
        name = next(each for each in (f"{stem}{number if number else ''}" for number in count()) if each not in taken)
        self._names[step.number] = name
        self._write(step, f"{name} = {text}")

    def _write(self, step: Step, text: str) -> None:
        if step.section != self._section:
            self._section = step.section
            self.listing.lines += ["", f"# {step.section}"]
        # Parsing drops the brackets that are not needed. What spans lines is laid out already.
        self.listing.lines += (text if "\n" in text else ast.unparse(ast.parse(text))).split("\n")

    def _outside(self, tensor: Tensor) -> str:
        key = f"tensor {len(self.listing.arrays)}"
        self.listing.arrays[key] = as_array(tensor)
        return f"saved[{key!r}]"
