"""Matches the arguments of a line to the parameters of a reference."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from apitest.cases.model import USE

# Paddle also takes Torch's names for its parameters.
_ALIASES = {
    "input": ("x", "arr", "values"),
    "tensors": ("x", "inputs"),
    "other": ("y",),
    "exponent": ("y",),
    "mat2": ("y",),
    "dim": ("axis", "axes"),
    "dims": ("axis", "axes", "repeat_times", "perm"),
    "dimension": ("axis",),
    "keepdims": ("keepdim",),
    "size": ("shape",),
    "sizes": ("shape",),
    "eps": ("epsilon",),
    "ord": ("p",),
    "target": ("label",),
    "start_dim": ("start_axis",),
    "end_dim": ("stop_axis",),
    "return_indices": ("return_mask",),
    "lambd": ("threshold", "lam"),
    "A": ("x", "input"),
    "B": ("y",),
}
# Arguments that do not bear on the result, unless they hold a tensor.
_INERT = frozenset({"name", "device", "place", "pin_memory", "requires_grad"})
_SEQUENCES = frozenset({"list", "tuple", "Sequence"})
_NUMBERS = frozenset({"int", "float", "bool", "complex"})
_PLAIN = _SEQUENCES | _NUMBERS | {"str", "None"}
IGNORED = ""
# Any API may be given a tensor to put its result in, without the reference knowing.
OUT = "out"
# The parameters of a class's reference that get its tensors by name, and whether it is in training mode.
STATE, TRAINING = "state", "training"


class Unbound(TypeError):
    """The reference has no such parameters."""


class Plain(Enum):
    """What a parameter that is not annotated as a tensor makes of one."""

    NUMBER = 1
    SEQUENCE = 2
    EITHER = 3


class Purpose(Enum):
    """What a line does with the object that it builds."""

    LAYER = auto()
    METHOD = auto()
    OPTIMIZER = auto()
    # It is only ever an argument of another object or of a function.
    PART = auto()


@dataclass(frozen=True)
class Usage:
    """For an API that is a class: which parameters of its reference the line gives, and where."""

    purpose: Purpose
    # Those of the constructor, and those of the method, in Paddle's order. `IGNORED` stands for a name or a device.
    made: tuple[str, ...]
    used: tuple[str, ...] = ()
    # Values in place of the reference's defaults.
    defaults: dict[str, Any] = field(default_factory=dict)
    # The tensors that no line gives, by their names: for each a shape, or a `TensorSpec` for a dtype of its own.
    # Its arguments' tensors are `TensorSpec`s.
    state: Callable[[Any], dict[str, Any]] | None = None
    # The class's own names for parameters of a reference that it shares with a function.
    spelled: dict[str, str] = field(default_factory=dict)


class Signature:
    def __init__(
        self, function: Callable[..., Any], aliases: dict[str, str], skipped: int, usage: Usage | None = None
    ) -> None:
        """The first `skipped` positional arguments of a line are not passed to the function."""
        parameters = inspect.signature(function).parameters.values()
        self.names = tuple(each.name for each in parameters)
        self.positional = tuple(each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD)
        self.rest = next((each.name for each in parameters if each.kind == each.VAR_POSITIONAL), None)
        self.named = tuple(each.name for each in parameters if each.kind == each.KEYWORD_ONLY)
        self.defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
        self.annotations = {each.name: str(each.annotation) for each in parameters if each.annotation is not each.empty}
        self.plain: dict[str, Plain] = {}
        self.whole: set[str] = set()
        self.dtypes: list[str] = []
        for each in parameters:
            words = set(re.findall(r"\w+", str(each.annotation)))
            if each.name == "dtype" or "dtype" in words:
                self.dtypes.append(each.name)
            elif words <= _PLAIN:
                self.plain[each.name] = _plain(str(each.annotation))
                if words & _NUMBERS == {"int"}:
                    self.whole.add(each.name)
        self.tensors = tuple(each.name for each in parameters if each.annotation == "Tensor")
        self.defaults |= usage.defaults if usage else {}
        self._usage = usage
        self._skipped = (IGNORED,) * skipped
        self._aliases = aliases
        self._plans: dict[tuple[Any, ...], tuple[str, ...]] = {}

    def plan(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[str, ...]:
        """The parameter that takes each argument, positional ones first."""
        key = (len(args), *kwargs)
        plan = self._plans.get(key)
        if plan is None:
            plan = self._plans[key] = (self._plan_of_class if self._usage else self._plan)(len(args), kwargs)
        return plan

    def bind(self, plan: tuple[str, ...], values: list[Any]) -> dict[str, Any]:
        bound = self.defaults.copy()
        bound.update(zip(plan, values, strict=True))
        if self.rest:
            bound[self.rest] = tuple(v for name, v in zip(plan, values, strict=True) if name == self.rest)
        bound.pop(IGNORED, None)
        return bound

    def call(self, function: Callable[..., Any], bound: dict[str, Any]) -> Any:
        args = [bound[name] for name in self.positional]
        if self.rest:
            args += bound[self.rest]
        return function(*args, **{name: bound[name] for name in self.named})

    def _plan(self, count: int, kwargs: dict[str, Any]) -> tuple[str, ...]:
        plan = [*self._skipped, *self.positional][:count]
        extra = count - len(plan)
        if extra > 1 and not self.rest:  # one more is Paddle's trailing `name`
            raise Unbound(f"the reference takes {len(plan)} positional arguments, not {count}")
        plan += [self.rest or IGNORED] * extra
        plan += [self._parameter(key, (*self.positional, *self.named)) for key in kwargs]
        return self._checked(plan, (*self.positional, *self.named))

    def _plan_of_class(self, count: int, kwargs: dict[str, Any]) -> tuple[str, ...]:
        assert self._usage
        made, used = self._usage.made, self._usage.used
        plan, extra = list(made[:count]), count - len(made)
        if self.rest in plan:
            plan += [self.rest] * extra
        elif extra > 1:
            raise Unbound(f"the reference takes {len(made)} positional arguments, not {count}")
        plan += [IGNORED] * (count - len(plan))
        for key in kwargs:
            if key[0] != USE:
                plan.append(self._parameter(key, made))
            elif not key[1:].isdigit():
                plan.append(key[1:] and self._parameter(key[1:], used))
            elif int(key[1:]) < len(used):
                plan.append(used[int(key[1:])])
            else:
                raise Unbound(f"the method takes {len(used)} positional arguments")
        return self._checked(plan, (*made, *used) if USE in kwargs else made)

    def _checked(self, plan: list[str], wanted: tuple[str, ...]) -> tuple[str, ...]:
        for at, name in enumerate(plan):
            # A constructor and its method may both take a parameter. The method's value then wins.
            if name and name != self.rest and plan[:at].count(name) >= max(wanted.count(name), 1):
                raise Unbound(f"the argument {name} is given twice")
        for name in wanted:
            if name and name != self.rest and name not in plan and name not in self.defaults:
                raise Unbound(f"the argument {name} is missing")
        return tuple(plan)

    def _parameter(self, key: str, among: tuple[str, ...]) -> str:
        for name in (key, self._aliases.get(key), *_ALIASES.get(key, ())):
            if name and name in among:
                return name
        if key in _INERT or key == OUT:
            return OUT if key == OUT else IGNORED
        raise Unbound(f"the reference has no parameter {key}")


def _plain(annotation: str) -> Plain:
    outer = set(re.findall(r"\w+", re.sub(r"\[[^\]]*\]+", "", annotation)))
    if not outer & _SEQUENCES:
        return Plain.NUMBER
    return Plain.EITHER if outer & _NUMBERS else Plain.SEQUENCE
