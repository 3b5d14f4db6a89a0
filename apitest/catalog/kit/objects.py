"""Enters classes: layers, optimizers, the methods of distributions, and the objects that those take."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

from apitest.cases.model import USE, Call, DType, TensorSpec, walk
from apitest.catalog.kit import registry
from apitest.catalog.kit.entry import Args, Entry
from apitest.catalog.kit.registry import Function
from apitest.catalog.kit.rules import Requirements, Rule
from apitest.catalog.kit.signals import Refused
from apitest.catalog.kit.signature import IGNORED, STATE, TRAINING, Purpose, Unbound, Usage

# How many steps an optimizer takes.
STEPS = 6
# The argument that holds what it moves.
PARAMETERS = "parameters"
_NN = "paddle.nn."

Shapes = Callable[[Args], dict[str, Any]]


def layer(*names: str, state: Shapes | None = None, **options: Any) -> Callable[[Function], Function]:
    """Enters the reference of classes of `paddle.nn`. The other keywords are those of `reference`.

    Its positional parameters are the constructor's, and those after `*` are the ones of `forward`. It may also take
    `training`, and `state`: the parameters and buffers, by their names in Paddle's `state_dict`. The function `state`
    gives their shapes. Domains, `writes` and `no_grad` go by those names too, and `domains={"state": ...}` is the
    domain of all that have none of their own.
    """
    apis = [name if name.startswith("paddle.") else _NN + name for name in names]
    return _entering(Purpose.LAYER, apis, state, options)


def thin_layer(
    *names: str,
    of: str,
    takes: str = "",
    inputs: str = "",
    rules: dict[str, Rule] | None = None,
    described: dict[str, Any] | None = None,
    **more: Any,
) -> None:
    """Enters layers without state that call the entry `of`, which must be entered and described already.

    `takes` and `inputs` list the parameters of its reference that the constructor and `forward` take, in order.
    `ours=theirs` renames one, and `_` is one that has no effect. By default `forward` takes the first parameter.
    `rules` and `described` replace what `requiring` and `describe` say of some parameters. Any other keyword gives a
    parameter another default, or a fixed value if it is not listed.
    """
    base = registry.ENTRIES[registry.full_name(of)]
    listed = [[word.rpartition("=") for word in words.split()] for words in (takes, inputs or base.signature.names[0])]
    made, used = (tuple(IGNORED if name == "_" else name for _, _, name in each) for each in listed)
    aliases = base.aliases | {ours: theirs for each in listed for ours, _, theirs in each if ours}
    usage = Usage(Purpose.LAYER, made, used, {TRAINING: True} | more if TRAINING in base.signature.names else more)
    usage = replace(usage, spelled={theirs: ours for each in listed for ours, _, theirs in each if ours})
    # A form that rests on an argument which the layer cannot be given is none of its forms.
    forms = [
        form | (described or {})
        for form in base.forms
        if not any(getattr(said, "given", None) for name, said in form.items() if name not in (*made, *used))
    ]
    if rules:
        old = base.together if isinstance(base.together, Requirements) else Requirements({}, base.together)
        base = replace(base, together=replace(old, rules=old.rules | rules))
    for name in names:
        registry.add(replace(base, api=_NN + name, usage=usage, aliases=aliases, forms=(*forms,), unshared=()))


def method(*apis: str, **options: Any) -> Callable[[Function], Function]:
    """Enters `Class.method`. The reference takes the constructor's parameters, and after `*` the method's."""
    return _entering(Purpose.METHOD, apis, None, options)


def optimizer(*apis: str, **options: Any) -> Callable[[Function], Function]:
    """The reference takes the constructor's parameters and `state`, and returns the parameters after each step.

    `state` holds the gradients, under `gradient_name`.
    """

    def gradients(a: Args) -> dict[str, Any]:
        each = [*enumerate(a.parameters)]
        return {gradient_name(at, step): TensorSpec(x.shape, x.dtype) for step in range(STEPS) for at, x in each}

    return _entering(Purpose.OPTIMIZER, apis, gradients, options)


def gradient_name(parameter: int, step: int) -> str:
    return f"gradient {parameter} of step {step + 1}"


def part(*apis: str, **options: Any) -> Callable[[Function], Function]:
    """Enters a class whose objects are arguments. A reference gets a `Part`, and calls it to run this function."""
    return _entering(Purpose.PART, apis, None, options)


def _entering(
    purpose: Purpose, apis: Any, state: Shapes | None, options: dict[str, Any]
) -> Callable[[Function], Function]:
    def enter(function: Function) -> Function:
        parameters = inspect.signature(function).parameters.values()
        made = tuple(each.name for each in parameters if each.kind < each.KEYWORD_ONLY)
        hidden = {STATE: {}, TRAINING: True}
        used = tuple(each.name for each in parameters if each.name not in (*made, *hidden))
        defaults = {each.name: hidden[each.name] for each in parameters if each.name in hidden}
        return registry.reference(*apis, usage=Usage(purpose, made, used, defaults, state), **options)(function)

    return enter


def entry_of_part(api: str) -> Entry | None:
    entry = registry.PARTS.get(api) or registry.ENTRIES.get(api) or registry.shared(api)
    return entry if entry and entry.usage and entry.usage.purpose in (Purpose.PART, Purpose.LAYER) else None


@dataclass(frozen=True)
class Part:
    """An object among the arguments: a part, or a layer within a layer."""

    entry: Entry
    bound: dict[str, Any]

    @classmethod
    def of(cls, call: Call) -> Part:
        entry = entry_of_part(call.api)
        assert entry
        plan = entry.signature.plan(call.args, call.kwargs)
        return cls(entry, entry.signature.bind(plan, [*call.args, *call.kwargs.values()]))

    @property
    def args(self) -> Args:
        return SimpleNamespace(**self.bound)

    def shapes(self, prefix: str = "") -> dict[str, Any]:
        """Of a layer's state."""
        assert self.entry.usage
        state = self.entry.usage.state
        return {prefix + name: shape for name, shape in state(self.args).items()} if state else {}

    def __call__(self, *inputs: Any, **named: Any) -> Any:
        """Runs its reference. Of `state` and `training`, it gets those that it takes."""
        assert self.entry.usage
        given = dict(zip(self.entry.usage.used, inputs, strict=False)) | named
        return self.entry.signature.call(self.entry.function, self.bound | given)


def within(state: dict[str, Any], prefix: str) -> dict[str, Any]:
    """The state of a layer within a layer."""
    return {name.removeprefix(prefix): value for name, value in state.items() if name.startswith(prefix)}


def frozen(shape: Any) -> TensorSpec:
    """In place of a shape in a layer's state: a tensor in the layer's dtype that needs no gradient."""
    return replace(shape if type(shape) is TensorSpec else TensorSpec(tuple(shape), ""), stop_gradient=True)


def state_of(entry: Entry, call: Call) -> dict[str, TensorSpec]:
    """The tensors that a call has beside those of its line. Raises `Refused` if its arguments give them no shape."""
    if not (entry.usage and entry.usage.state):
        return {}
    try:
        values = [walk(each, lambda inner, _: Part.of(inner), (Call,)) for each in (*call.args, *call.kwargs.values())]
        bound = entry.signature.bind(entry.signature.plan(call.args, call.kwargs), values)
        shapes, dtype = entry.usage.state(SimpleNamespace(**bound)), dtype_of(call)
        specs = {name: x if type(x) is TensorSpec else TensorSpec(tuple(x), "") for name, x in shapes.items()}
        specs = {name: replace(x, dtype=x.dtype or dtype) for name, x in specs.items()}
    except (Refused, Unbound):
        raise
    except (TypeError, ValueError, ArithmeticError, LookupError, AttributeError) as error:
        raise Refused(f"its arguments give the parameters no shape: {error}") from None
    if not all(type(size) is int and size >= 0 for spec in specs.values() for size in spec.shape):
        raise Refused("a parameter's sizes must be whole numbers, 0 or more")
    return specs


def dtype_of(call: Call) -> str:
    """The dtype that a layer is built in: the one that the line states, or that of its first float input."""
    if call.kwargs.get(USE):
        return "float32"  # a distribution follows its arguments, and must do so under Paddle's usual default
    stated = call.kwargs.get("dtype")
    if isinstance(stated, DType | str):
        return stated.name if isinstance(stated, DType) else stated
    return next((each.dtype for each in (call.parted()[1] or call).tensors() if "float" in each.dtype), "float32")
