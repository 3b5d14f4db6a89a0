"""A call together with the values of its inputs: what every side is given."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from enum import Enum, auto
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from apitest.cases.model import USE, Call, Place, TensorSpec, Where, walk
from apitest.catalog import Entry
from apitest.catalog.kit import (
    Args,
    Domain,
    Draw,
    Refused,
    Unjudged,
    anything,
    axes,
    between,
    dtype_named,
    inexact,
    objects,
    sparse,
    usually,
)
from apitest.catalog.kit.domains import Admitting
from apitest.catalog.kit.signature import IGNORED, OUT, STATE, TRAINING, Plain, Purpose, Unbound
from apitest.core.options import JUDGE
from apitest.core.verdicts import PASSING, Outcome, Role
from apitest.executor.compare.values import dtype_name
from apitest.executor.failures import Failure, Kind, failure_of
from apitest.executor.inputs import special, stated, sweep
from apitest.executor.inputs.arguments import Input, filled
from apitest.executor.inputs.for_reference import as_float32, as_plain, in_torch, unrounded
from apitest.executor.inputs.layout import laid_out, real_parts

_NESTED = (list, tuple, slice, TensorSpec, Call)
# Nothing is known of an operator outside the catalog; these are likeliest to be valid as indices or sizes.
_MODEST = between(0, 1)
_SMALL = between(1, 4)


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
        self._restated = False
        self.spread = Spread.ORDINARY
        # The version of the judge whose inputs it gets.
        self.judge = JUDGE
        # How many calls its layer has had before this one. The last of `TURNS` is in evaluation mode.
        self.turn = 0
        # In a pass of the second order: by the index of an output, the input that holds its gradient.
        self.weights: dict[int, Input] = {}
        # And the indices of the inputs whose first gradients take the place of the outputs.
        self.firsts: list[int] = []
        self._made: set[int] = set()
        # The gradients that were made for outputs, by their index.
        self.fed: dict[int, Tensor] = {}
        # What makes such a gradient from an output's index and value, if the seed alone does not.
        self.gradient_source: Callable[[int, Tensor], Tensor] | None = None
        # The side that gets the values themselves in place of copies, and whose results are not copied either.
        self.lent_to: Role | None = None
        # The indices of the inputs whose values constrain each other.
        self.drawn_together: set[int] = set()
        given = [*call.args, *call.kwargs.values()]
        self._plan = self._planned(given)
        values = [
            self._marked(value, name) if type(value) in _NESTED else value
            for name, value in zip(self._plan, given, strict=True)
        ]
        # The line's arguments with an `Input` for each tensor: as written, and by the reference's parameters.
        self.args = values[: len(call.args)]
        self.kwargs = dict(zip(call.kwargs, values[len(call.args) :], strict=True))
        self.bound = entry.signature.bind(self._plan, values) if entry and not self.obstacle else {}
        self._generator = generator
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
            self._obstruct(error)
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
        generator = generator or self._generator
        generator.manual_seed(self.seed + stream)
        return Draw(generator, _Arguments(self.argument), _Arguments(self._spec), self.judge)

    def make_inputs(
        self,
        backward: bool,
        plant: bool,
        spread: Spread = Spread.ORDINARY,
        given: dict[str, Any] | None = None,
        supplied: Mapping[str, Tensor] | None = None,
        kept: Mapping[int, Tensor] = {},
    ) -> None:
        """`given` has values by parameter. `supplied` has them, with their strides, by the tensors' names.

        `kept` has them by index, as another case drew and planted them for the same input.
        """
        self.special, self._restated = plant, given is not None
        if not self.inputs:
            return
        self._draw = self.draw()
        for item in self.inputs if supplied else ():
            if supplied and (value := supplied.get(item.label if item.hidden else item.spec.name or "")) is not None:
                item.value, item.supplied = value, True
                self._made.add(item.index)
        for index, value in kept.items():
            self.inputs[index].value = value
            self._made.add(index)
        entry = self.entry if self.bound else None
        if entry and (spread is Spread.EVEN or (entry.elementwise and spread is not Spread.ORDINARY)):
            self.spread, self._draw.sweep = spread, self._swept
        try:
            if given is None and entry and entry.together and len(kept) < len(self.inputs):
                given = entry.together(self._draw)
            for item in self.inputs if given else ():
                if given and item.parameter in given and not item.supplied:
                    self.drawn_together.add(item.index)
                    value = given[item.parameter]
                    self._keep(item, value[item.position] if isinstance(value, list | tuple) else value)
        except Exception as error:
            self._obstruct(error)
        free = []
        for item in self.inputs:
            self._value(item)
            if entry:
                self._describe(item, entry)
            dtype = item.value.dtype
            item.wants_grad = backward and inexact(dtype) and dtype.itemsize > 1 and _tracked(item, entry)
            drawn = item.spec.values is None and not (item.also or item.supplied or (given and item.parameter in given))
            if plant and drawn and _plantable(item, item.parameter, entry):
                item.planted = True
                free += [item.value] * (item.index not in kept)
        if free:
            special.plant(free, self.seed, entry)
        for item in self.inputs:
            if item.spec.strides is not None:
                if (item.written or self.purpose is Purpose.OPTIMIZER) and item.repeats:
                    self._obstruct(Refused(f"it writes to {item.label}, whose elements share memory"))
                item.value = item.value if item.supplied else laid_out(item.value, item.spec, self._draw)
            if item.stated:
                self._admit(item, entry, given or {})
        del self._draw  # it refers back to the case, whose tensors would then wait for the collector

    def _admit(self, item: Input, entry: Entry | None, together: dict[str, Any]) -> None:
        if entry and item.parameter in entry.signature.plain:
            return
        if item.supplied and entry and entry.sees_storage:
            self.doubtful = item
        item.planted = True
        self.special |= stated.is_special(item.value)
        if (
            item.also
            and entry
            and any(isinstance(entry.domains.get(name), sparse) for name in (item.parameter, *item.also))
        ):
            self._obstruct(Unjudged(f"{item.label} is sparse for one parameter, and need not be for another"))
        for name in (*[item.parameter] * (item.spec.values is not None or item.supplied or item.repeats), *item.also):
            if entry and (name in together or self._overlaps(item, entry) or not self._admits(entry, name, item)):
                self.doubtful = self.doubtful or item

    def _overlaps(self, item: Input, entry: Entry) -> bool:
        """Whether what the call reads may depend on the order of its writes."""
        return bool(item.also and (entry.writes or (item.written and not entry.elementwise)))

    def _admits(self, entry: Entry, name: str, item: Input) -> bool:
        if item.inner and item.also:
            return False  # only one of its domains is known
        domain = item.inner or entry.domains.get(name)
        domain = domain.values if isinstance(domain, sparse) else domain
        if _plantable(item, name, entry):
            return True
        try:
            return isinstance(domain, Admitting) and bool(torch.as_tensor(domain.admits(self._draw, item.value)).all())
        except Exception as error:
            if isinstance(error, Refused):
                self._obstruct(error)
            return False

    def _swept(self, values: Tensor, spec: TensorSpec, low: float, high: float) -> Tensor:
        if self.spread is Spread.EVEN:
            return sweep.evened(values) if (low, high) == (-math.inf, math.inf) else values
        first, whole = len(self._made) <= 1, self.spread is Spread.SWEPT
        return sweep.swept(values, dtype_named(spec.dtype), self.seed, first, low, high, whole)

    def _describe(self, item: Input, entry: Entry) -> None:
        item.written = any(name == entry.overwritten or name in entry.writes for name in (item.parameter, *item.also))
        domain = entry.domains.get(item.parameter)
        if isinstance(domain, sparse):
            layout = domain.layout(self._draw.args) if callable(domain.layout) else domain.layout
            item.sparse = replace(domain, layout=layout) if layout else None

    def _value(self, item: Input) -> Any:
        if item.index in self._made:
            # A domain that reads its own parameter, such as for its shape, finds the spec.
            return getattr(item, "value", item.spec)
        self._made.add(item.index)
        draw, domain = self._draw, self._domain(item)
        if domain is None and item.spec.values is None:
            item.value = draw.anything(item.spec)
            return item.value
        outer = draw.parameter, draw.position
        draw.parameter, draw.position = item.parameter, item.position
        try:
            self._keep(item, (domain or anything)(draw, item.spec))
        except Exception as error:
            self._obstruct(error)
            self._keep(item, 0)
        draw.parameter, draw.position = outer
        return item.value

    def _domain(self, item: Input) -> Domain | None:
        if not (self.entry and self.bound):
            return None if inexact(dtype_named(item.spec.dtype)) else _MODEST
        domain = item.inner or self.entry.domains.get(item.parameter)
        if domain is None and item.parameter in self.entry.signature.plain and item.spec.values is None:
            return axes(self.inputs[0].parameter) if item.parameter in ("axis", "axes", "dim") else _SMALL
        return domain

    def _keep(self, item: Input, values: Any) -> None:
        spec = item.spec
        values = torch.as_tensor(values, dtype=dtype_named(spec.dtype), device=self._generator.device)
        if values.shape != spec.shape:
            values = values.reshape(spec.shape) if values.numel() == spec.numel else values.expand(spec.shape)
        item.value = values.resolve_conj().contiguous()
        if spec.values is not None and not self._restated:
            item.value = stated.values_of(spec, item.value, self._draw, self.entry).reshape(spec.shape)
        self._made.add(item.index)

    def _obstruct(self, error: Exception) -> None:
        """The subject is still run, on zeros: even a call that has no valid inputs must not crash it."""
        failure = failure_of(error, "inputs")
        if failure.kind in (Kind.MEMORY, Kind.DEVICE):
            raise error
        if failure.kind not in (Kind.DOCUMENTED, Kind.UNJUDGED):
            failure.kind = Kind.NO_INPUTS
        self.obstacle = self.obstacle or failure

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
        self._generator.manual_seed(seed + 1 + index)
        gradient = torch.empty(shape, dtype=dtype, device=self._generator.device)
        # Within 1, so that a sum of them in half stays finite; off centre, so that it seldom cancels.
        real_parts(gradient).uniform_(-0.75, 1, generator=self._generator)
        return gradient

    def varied(self, changes: dict[str, Any]) -> Case:
        """The same call, forward only, with some arguments changed."""
        given: dict[str, Any] = {}
        for item in self.inputs:
            given.setdefault(item.parameter, []).append(item.value)
        args, kwargs = list(self.call.args), dict(self.call.kwargs)
        for name, value in changes.items():
            if isinstance(value, Tensor):
                given[name] = value
                value = TensorSpec(tuple(value.shape), dtype_name(value))
            at = self._plan.index(name) if name in self._plan else None
            if at is not None and at < len(args):
                args[at] = value
            elif at is not None:
                kwargs[list(kwargs)[at - len(args)]] = value
            else:
                kwargs[USE + name if self.entry and self.entry.usage and name in self.entry.usage.used else name] = (
                    value
                )
        case = Case(Call(self.call.api, tuple(args), kwargs), self.id, self.entry, self.seed, self._generator)
        case.make_inputs(backward=False, plant=False, given=given)
        return case.at(self.turn) if self.turn else case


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


def _tracked(item: Input, entry: Entry | None) -> bool:
    if entry is None or item.spec.stop_gradient:
        return not item.spec.stop_gradient
    if entry.no_grad is True or entry.shape_only or item.parameter == OUT:
        return False
    names = (item.parameter, *item.also)
    return not any(name in (entry.no_grad or ()) or name in entry.signature.plain for name in names)


def _plantable(item: Input, name: str, entry: Entry | None) -> bool:
    floats = inexact(item.value.dtype)
    if entry is None:
        return floats
    if name in entry.signature.plain or item.inner:
        return False
    domain = entry.domains.get(name)
    return domain is None or isinstance(domain, usually) or (floats and entry.elementwise and not item.sparse)
