"""Records what Torch is asked to compute, as steps that a script can repeat.

Domains, references and property judges are all Torch code. Their recording for one case is a straight line of
calls, with every branch taken and every helper gone, so nothing here knows any API.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode, resolve_name
from torch.utils._pytree import tree_leaves

from apitest.executor.scripts import literals
from apitest.executor.scripts.literals import Unspellable

# How a step's text refers to another step. Text from outside is always escaped, so it cannot hold this.
MENTION = re.compile("\0(\\d+)\0")
_MARK = "_step"
_LONGEST_STEP = 2000
_DEFAULTS = {("device", "cpu"), ("device", "None"), ("dtype", "None")}
_METHOD = "torch.Tensor."
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "pow": "**", "matmul": "@", "floordiv": "//"}
OPERATORS |= {"and": "&", "or": "|", "xor": "^", "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_BUILTINS = {"__bool__": "bool", "__len__": "len", "__float__": "float", "__int__": "int", "__index__": "int"}
# The calls by which a tensor's content reaches Python.
_READINGS = {*_BUILTINS, "item", "tolist", "equal", "allclose"}


@dataclass(eq=False)
class Step:
    """An expression, or with `statement` a line that gives no value. In an f-string it stands for its value."""

    number: int
    text: str
    section: str
    needs: list[Step]
    # Without a name, it is written where it is used.
    name: str = ""
    statement: bool = False
    # Steps whose values share memory have one number here, and `changes` has those that this step writes to.
    memory: int = 0
    changes: set[int] = field(default_factory=set)
    # Whether it follows from what the subject returned, and so must never be replaced by stored values.
    tainted: bool = False
    # Whether its text would not compute what was computed.
    opaque: bool = False
    # Its value, if that may stand in its place.
    value: Tensor | None = None
    # The Paddle object that it is converted from, and whether that is sparse.
    native: str = ""
    sparse: bool = False

    def __str__(self) -> str:
        return f"\0{self.number}\0"


class StepLog(TorchFunctionMode):
    # Whether its steps are those of a regression test, whose values are NumPy's.
    for_test = False

    def __init__(self) -> None:
        super().__init__()
        self.steps: list[Step] = []
        self.section = "The inputs"
        # Each time that Python read something which follows from the subject's results, and what it found.
        self.readings: list[tuple[Step, Any]] = []
        self._recording = True
        self._generators: dict[int, tuple[Step, Tensor]] = {}

    @contextmanager
    def recording(self, on: bool, section: str | None = None) -> Iterator[None]:
        before = self._recording, self.section
        self._recording, self.section = on, section or self.section
        try:
            yield
        finally:
            self._recording, self.section = before

    def add(self, text: str, name: str = "", needs: Sequence[Step] = (), **traits: Any) -> Step:
        """`needs` are the steps that must come first, beside those that the text mentions."""
        sources = [*needs, *(self.steps[int(number)] for number in MENTION.findall(text))]
        traits.setdefault("memory", len(self.steps))
        step = Step(len(self.steps), text, self.section, sources, name, **traits)
        step.tainted |= any(each.tainted for each in sources)
        self.steps.append(step)
        return step

    def label(self, tensor: Tensor, step: Step) -> None:
        setattr(tensor, _MARK, step)

    def step_of(self, tensor: Tensor) -> Step:
        if not hasattr(tensor, _MARK):  # it was made out of sight, so only its values are known
            with self.recording(False):
                self.label(tensor, self.add("", opaque=True, value=tensor.detach().clone()))
        return getattr(tensor, _MARK)

    def keep(self, tensor: Tensor, name: str, literal: bool = False) -> Step:
        """Names a tensor that will not change, whose values may then stand for it. With `literal`, few values do."""
        source = self.step_of(tensor)
        if source.name and source.value is not None:
            return source
        with self.recording(False):
            step = self.add(str(source), name, memory=source.memory, value=tensor)
            step.opaque = literal and literals.is_small(tensor)
        self.label(tensor, step)
        return step

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if not self._recording:
            return func(*args, **kwargs)
        tensors = tensors_in([args, list(kwargs.values())])
        sources, versions = [self.step_of(each) for each in tensors], [each._version for each in tensors]
        generator = kwargs.get("generator")
        drawn = [self._generator(generator)] if generator else []
        result = func(*args, **kwargs)
        if generator:
            self._generators[id(generator)] = drawn[0], generator.get_state()
        name = getattr(func, "__name__", "")
        changed = [step for step, each, old in zip(sources, tensors, versions, strict=True) if each._version != old]
        changed += drawn + (sources if name == "requires_grad_" else [])
        if name in _READINGS and any(each.tainted for each in sources):
            self.readings.append((self._call(func, args, kwargs, result), result))
        elif changed or (tensors_in([result]) and not (tensors and result is tensors[0])):
            step = self._call(func, args, kwargs, result)
            step.changes, step.statement = {each.memory for each in changed}, result is None
            step.opaque |= _depends_on_a_mode(name, tensors, [*args, *kwargs.values()], result)
            self._note(result, step, tensors)
        return result

    def _note(self, result: Any, step: Step, inputs: list[Tensor]) -> None:
        if isinstance(result, Tensor):
            shared = (self.step_of(each).memory for each in inputs if _share_memory(each, result))
            step.memory = next(shared, step.memory)
            self.label(result, step)
        elif isinstance(result, list | tuple):
            for index, each in enumerate(result):
                self._note(each, self.add(f"{step}[{index}]"), inputs)

    def _generator(self, generator: torch.Generator) -> Step:
        step, state = self._generators.get(id(generator), (None, None))
        if step is None or state is None or not torch.equal(state, generator.get_state()):
            text = f"torch.Generator({str(generator.device)!r}).manual_seed({generator.initial_seed()})"
            step = self.add(text, "generator")
            self._generators[id(generator)] = step, generator.get_state()
        return step

    def _spelled(self, value: Any) -> str:
        if isinstance(value, torch.Generator):
            return str(self._generators[id(value)][0])
        return str(self.step_of(value)) if isinstance(value, Tensor) else literals.torch_constant(value)

    def _call(self, func: Callable[..., Any], args: Any, kwargs: dict[str, Any], result: Any) -> Step:
        tensors = tensors_in([args, list(kwargs.values())])
        if isinstance(result, Tensor) and not tensors:  # the default dtype and device are not the script's
            kwargs = kwargs | ({"dtype": result.dtype} if torch.get_default_dtype() == torch.float64 else {})
            kwargs = kwargs | ({"device": result.device} if result.is_cuda else {})
        try:
            text = _expression(_name_of(func), args, kwargs, self._spelled)
        except Unspellable:
            return self.add("", needs=[self.step_of(each) for each in tensors], opaque=True)
        return self.add(text, opaque=len(text) > _LONGEST_STEP)


def _name_of(func: Callable[..., Any]) -> str:
    name = getattr(func, "__name__", "")
    if name == "__get__":
        return f"{_METHOD}{func.__self__.__name__}.__get__"  # type: ignore[attr-defined]
    # Torch's own table takes a while to build, and knows some functions only by an alias.
    for home in ("torch.Tensor", "torch", "torch.nn.functional", "torch.autograd"):
        if getattr(attrgetter(home[6:])(torch) if "." in home else torch, name, None) is func:
            return f"{home}.{name}"
    found = resolve_name(func) or literals.refuse(func)
    return found if found.startswith("torch.") else f"torch.ops.{found}"


def _expression(name: str, args: Any, kwargs: dict[str, Any], other: Callable[[Any], str]) -> str:
    kwargs = {
        key: value for key, value in kwargs.items() if isinstance(value, Tensor) or (key, str(value)) not in _DEFAULTS
    }
    if not name.startswith(_METHOD):
        return f"{name}({literals.arguments(args, kwargs, other)})"
    method, owner = name.removeprefix(_METHOD), other(args[0])
    if method.endswith(".__get__"):
        return f"{owner}.{method.removesuffix('.__get__')}"
    if method in ("__getitem__", "__setitem__"):
        place = f"{owner}[{literals.subscript(args[1], other)}]"
        return f"{place} = {literals.spelled(args[2], other)}" if args[2:] else place
    if method in _BUILTINS:
        return f"{_BUILTINS[method]}({owner})"
    if len(args) == 2 and not kwargs and (not method.endswith("_") or method.endswith("__")):
        word, operand = method.strip("_"), literals.spelled(args[1], other)
        if word in OPERATORS:
            return f"({owner} {OPERATORS[word]} ({operand}))"
        if word[0] == "r" and word[1:] in OPERATORS:
            return f"(({operand}) {OPERATORS[word[1:]]} {owner})"
    return (
        f"(~{owner})" if method == "__invert__" else f"{owner}.{method}({literals.arguments(args[1:], kwargs, other)})"
    )


def _depends_on_a_mode(name: str, tensors: list[Tensor], given: list[Any], result: Any) -> bool:
    """On gradients being off, or on float64 being the default dtype, neither of which a script repeats."""
    if not torch.is_grad_enabled() and any(each.requires_grad for each in tensors):
        return True
    if not (tensors and isinstance(result, Tensor) and result.dtype == torch.get_default_dtype() == torch.float64):
        return False
    asked = name == "double" or any(each is torch.float64 for each in given)
    return not asked and all(each.dtype not in (torch.float64, torch.complex128) for each in tensors)


def _share_memory(first: Tensor, second: Tensor) -> bool:
    dense = first.layout == second.layout == torch.strided
    return first is second or (dense and first.untyped_storage() is second.untyped_storage())


def tensors_in(values: Any) -> list[Tensor]:
    return [each for each in tree_leaves(values) if isinstance(each, Tensor)]
