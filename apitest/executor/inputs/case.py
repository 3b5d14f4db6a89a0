"""A call, bound to its reference, with its inputs: what every side is given. `making.py` gives those their values."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable
from enum import Enum, auto
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from apitest.cases.model import Call, Place, TensorSpec, Where, walk
from apitest.catalog import Entry
from apitest.catalog.kit import (
    Args,
    Draw,
    Refused,
    anything,
    dtype_named,
    objects,
)
from apitest.catalog.kit.signature import IGNORED, STATE, TRAINING, Plain, Purpose, Unbound
from apitest.core.options import JUDGE
from apitest.core.verdicts import PASSING, Outcome, Role
from apitest.executor.failures import Failure, Kind, failure_of
from apitest.executor.inputs.arguments import Input, filled
from apitest.executor.inputs.for_reference import as_float32, as_plain, in_torch, unrounded
from apitest.executor.inputs.layout import real_parts

_NESTED = (list, tuple, slice, TensorSpec, Call)


# A layer's calls, as a message names them.
TURNS = ("", "in the second call in training mode", "in evaluation mode, after two calls in training mode")


class Spread(Enum):
    """Over which magnitudes a case's floats lie."""

    ORDINARY = auto()
    # Half of them are far smaller or larger, if there are enough.
    MIXED = auto()
    SWEPT = auto()
    EVEN = auto()


class Case:
    def __init__(self, call: Call, case_id: str, entry: Entry | None, seed: int, generator: torch.Generator) -> None:
        self.call = call
        self.id = case_id
        self.entry = self._general = entry
        self.seed = seed
        self.inputs: list[Input] = []
        # Why the reference cannot be run: it has no such parameters, or a domain could make no values.
        self.obstacle: Failure | None = None
        self.special = False
        # An input with stated values that the API may not be defined for.
        self.doubtful: Input | None = None
        self.spread = Spread.ORDINARY
        # The version of the judge whose inputs it gets.
        self.judge = JUDGE
        # How many calls its layer has had before this one. The last of `TURNS` is in evaluation mode.
        self.turn = 0
        # In a pass of the second order: by the index of an output, the input that holds its gradient.
        self.weights: dict[int, Input] = {}
        # And the indices of the inputs whose first gradients take the place of the outputs.
        self.firsts: list[int] = []
        # The gradients that were made for outputs, by their index.
        self.fed: dict[int, Tensor] = {}
        # What makes such a gradient from an output's index and value, if the seed alone does not.
        self.gradient_source: Callable[[int, Tensor], Tensor] | None = None
        # The side that gets the values themselves in place of copies, and whose results are not copied either.
        self.lent_to: Role | None = None
        # The indices of the inputs whose values constrain each other.
        self.drawn_together: set[int] = set()
        # While the inputs are being made, a domain may ask for one that has no value yet. This then makes it.
        self.making: Callable[[Input], Any] | None = None
        given = [*call.args, *call.kwargs.values()]
        self.plan = self._planned(given)
        values = [
            self._marked(value, name) if type(value) in _NESTED else value
            for name, value in zip(self.plan, given, strict=True)
        ]
        # The line's arguments with an `Input` for each tensor: as written, and by the reference's parameters.
        self.args = values[: len(call.args)]
        self.kwargs = dict(zip(call.kwargs, values[len(call.args) :], strict=True))
        self.bound = entry.signature.bind(self.plan, values) if entry and not self.obstacle else {}
        self.generator = generator
        # An object's tensors that the line does not give, by their names.
        self.state = self._hidden(entry) if entry and entry.usage and self.bound else {}
        if self.state:
            self.bound[STATE] = self.state
        if entry and entry.conditions and self.bound:
            self.entry = entry.for_call(_Arguments(self._spec))

    def _planned(self, given: list[Any]) -> tuple[str, ...]:
        call = self.call
        if self.entry:
            try:
                plan = self.entry.signature.plan(call.args, call.kwargs)
                if IGNORED in plan:
                    _check_ignored(plan, given, len(call.args))
                if self.entry.usage or Call in map(type, given):
                    call.changed(lambda inner, _: objects.Part.of(inner), Call)
                return plan
            except Unbound as error:
                self.obstacle = Failure(Kind.UNBOUND, "reference.forward", str(error))
        return (*(f"argument {index}" for index in range(len(call.args))), *call.kwargs)

    def _hidden(self, entry: Entry) -> dict[str, Input]:
        try:
            specs = objects.state_of(entry, self.call)
        except Refused as error:
            self.obstruct(error)
            return {}
        first = len(self.inputs)
        for name, spec in specs.items():
            common = None if name in entry.domains else entry.domains.get(STATE)
            self.inputs.append(Input(spec, len(self.inputs), name, 0, name, hidden=True, inner=common))
        return {item.parameter: item for item in self.inputs[first:]}

    @property
    def purpose(self) -> Purpose | None:
        return self.entry.usage.purpose if self.entry and self.entry.usage else None

    @property
    def training(self) -> bool:
        return self.turn < len(TURNS) - 1

    @property
    def earlier_calls(self) -> int:
        """Those that a side makes first. A layer that works in place would spoil its own input with them."""
        return self.turn and self.turn * all(item.hidden for item in self.inputs if item.written)

    def noted(self, outcome: Outcome) -> Outcome:
        """Says which pass it was, of one that is not the first and did not hold."""
        if outcome.verdict not in PASSING and (self.turn or self.weights):
            outcome.message += "\nin the pass of the second order" if self.weights else f"\n{TURNS[self.turn]}"
            outcome.details |= {"order": 2} if self.weights else {"turn": self.turn}
        return outcome

    def copied(self) -> Case:
        """With the same values, and no gradient fed yet."""
        case = copy.copy(self)
        case.inputs, case.fed, case.weights = [*map(copy.copy, self.inputs)], {}, {}
        return case

    def at(self, turn: int) -> Case:
        """A later call of the same layer, on the same inputs."""
        case = self.copied()
        case.turn, case.id = turn, f"{self.id}-{turn}"
        case.bound = self.bound | ({TRAINING: case.training} if TRAINING in self.bound else {})
        if self._general and self._general.conditions and self.bound:
            case.entry = self._general.for_call(_Arguments(case._spec))
        if case.entry and case.entry.no_backward_in_evaluation and not case.training:
            for item in case.inputs:
                item.wants_grad = False
        return case

    def _marked(self, value: Any, parameter: str) -> Any:
        first = len(self.inputs)

        def mark(spec: TensorSpec | Call, where: Where) -> Input | Call:
            if isinstance(spec, Call):
                return spec if self.obstacle else _within_part(spec, parameter)
            for item in self.inputs if spec.name else ():
                if item.spec == spec:
                    item.also += (parameter,)
                    return item
            count, label = len(self.inputs), parameter + "".join([f"[{at}]" for at in where])
            self.inputs.append(Input(spec, count, parameter, count - first, label))
            return self.inputs[-1]

        return walk(value, mark, (TensorSpec, Call))

    def draw(self, stream: int = 0, generator: torch.Generator | None = None) -> Draw:
        """Random values that do not depend on what any other stream has drawn."""
        generator = generator or self.generator
        generator.manual_seed(self.seed + stream)
        return Draw(generator, _Arguments(self.argument), _Arguments(self._spec), self.judge)

    def obstruct(self, error: Exception) -> None:
        """The subject is still run, on zeros: even a call that has no valid inputs must not crash it."""
        failure = failure_of(error, "inputs")
        if failure.kind in (Kind.MEMORY, Kind.DEVICE):
            raise error
        if failure.kind not in (Kind.DOCUMENTED, Kind.UNJUDGED):
            failure.kind = Kind.NO_INPUTS
        self.obstacle = self.obstacle or failure

    def _value(self, item: Input) -> Any:
        return self.making(item) if self.making else item.value

    def _spec(self, name: str) -> Any:
        return filled(self.bound[name], lambda item: item.spec, lambda x: objects.Part.of(x) if type(x) is Call else x)

    def argument(self, name: str, tensor: Callable[[Input], Any] | None = None, rounded: bool = True) -> Any:
        """One argument as the reference gets it."""
        assert self.entry
        value, signature = self.bound[name], self.entry.signature
        kind = type(value)
        if kind is str:
            return dtype_named(value) if name in signature.dtypes else value
        if kind is float:
            return as_float32(value) if rounded and name in self.entry.held_as_float32 else value
        if name not in signature.plain:
            return filled(value, tensor or self._value, in_torch if rounded else unrounded)
        whole = name in signature.whole
        if kind is Input:
            return as_plain(self._value(value), signature.plain[name], whole)
        return filled(value, lambda item: as_plain(self._value(item), Plain.NUMBER, whole), in_torch)

    def form(self) -> Hashable:
        """What chooses the code of a call's reference, as against its sizes, widths and values."""
        switches = [(name, value) for name, value in self.bound.items() if type(value) in (bool, str, type(None))]
        kinds = {(item.parameter, item.value.is_complex(), item.wants_grad, item.stated) for item in self.inputs}
        return (
            self.entry and self.entry.function,
            bool(self.weights),
            self.spread is Spread.SWEPT,
            *switches,
            frozenset(kinds),
        )

    def lacks_a_tensor(self) -> bool:
        """Whether the line gives something else where the reference takes only a tensor."""
        names = self.entry.signature.tensors if self.entry and self.bound else ()
        return any(type(self.bound[name]) is not Input for name in names)

    def arguments(self) -> Args:
        return SimpleNamespace(**{name: self.argument(name) for name in self.bound})

    def output_gradient(self, index: int, like: Tensor, pattern: Tensor | None = None) -> Tensor:
        """The gradient for an output, made for the first side that asks. A side must copy it."""
        gradient = self.fed.get(index)
        if gradient is None or gradient.shape != like.shape or gradient.is_complex() != like.is_complex():
            source = self.gradient_source
            gradient = source(index, like) if source else self.drawn_gradient(self.seed, index, like.shape, like.dtype)
            if pattern is not None:
                gradient *= pattern.to(gradient.device)
            if gradient.device != like.device and not source:
                gradient = gradient.to(like.device)
            self.fed.setdefault(index, gradient)
        return gradient

    def drawn_gradient(self, seed: int, index: int, shape: torch.Size, dtype: torch.dtype) -> Tensor:
        self.generator.manual_seed(seed + 1 + index)
        gradient = torch.empty(shape, dtype=dtype, device=self.generator.device)
        # Within 1, so that a sum of them in half stays finite; off centre, so that it seldom cancels.
        real_parts(gradient).uniform_(-0.75, 1, generator=self.generator)
        return gradient


class _Arguments:
    def __init__(self, find: Callable[[str], Any]) -> None:
        self._find = find

    def __getattr__(self, name: str) -> Any:
        try:
            return self._find(name)
        except KeyError:
            raise AttributeError(f"the reference has no parameter {name}") from None


def _within_part(call: Call, parameter: str) -> Call:
    part = objects.Part.of(call)
    for name, value in part.bound.items():
        for item, _ in Call("", (value,), {}).values(Input):
            if item.inner is None:
                item.inner, item.label = part.entry.domains.get(name, anything), f"{parameter}.{name}"
    return call


def _check_ignored(plan: tuple[str, ...], given: list[Any], positional: int) -> None:
    for at, (name, value) in enumerate(zip(plan, given, strict=True)):
        inert = value is None or type(value) in (str, Place) or (type(value) is bool and at >= positional)
        if name == IGNORED and not inert:
            raise Unbound(f"the reference has no parameter for argument {at}")
