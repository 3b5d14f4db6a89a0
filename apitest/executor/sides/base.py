"""How one side runs a case. A framework supplies the steps."""

import importlib
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from apitest.cases.model import Call
from apitest.catalog import Entry
from apitest.catalog.kit import inexact
from apitest.catalog.kit.signature import OUT
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.verdicts import Role
from apitest.executor.compare.values import identical
from apitest.executor.failures import Failure, failure_of
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case, Spread
from apitest.executor.inputs.layout import copy_of, packed


@dataclass(frozen=True)
class Setup:
    options: Options
    role: Role
    # "cpu", "gpu", another kind of device, or the URL of a recording.
    device: str
    # Which of the executor's cards.
    card: int
    # Where results are put, to be judged.
    judged_on: torch.device
    announce: Callable[[str], None]
    # Whether Torch may go on to the next stage without waiting for the GPU.
    sync_late: Callable[[], bool] = lambda: False


@dataclass(slots=True)
class Result:
    """What a side made of a case, in Torch tensors that share nothing with the side."""

    # The returned values, flat, and then the final values of the inputs that the entry says it writes.
    outputs: list[Any] = field(default_factory=list)
    # How the returned values were nested: None for a single one, else a tuple of the same.
    structure: Any = None
    # By the index of the input: its value after the call, if it is not what it was.
    changed: dict[int, Tensor] = field(default_factory=dict)
    # By the index of the input: None where no gradient reached it. Empty if none was asked for.
    gradients: dict[int, Tensor | None] = field(default_factory=dict)
    # The pairs of an output and an input, by their indices, that share memory. None if the side cannot tell.
    shared: set[tuple[int, int]] | None = None
    # In a program's step: the outputs that are one object with an input, and the index of that.
    same: dict[int, int] = field(default_factory=dict)
    failure: Failure | None = None
    # Whether the forward pass ended, so that a failure is of the backward pass.
    has_outputs: bool = False
    # Whether it wrote past the end of an output or a gradient.
    overran: bool = False
    # Whether a static graph gave it.
    from_graph: bool = False
    # How long the forward pass took, and then the backward pass if there was one, without any conversion.
    seconds: list[float] = field(default_factory=list)

    def named(self, case: Case) -> dict[str, Any]:
        """All its values, by the names that findings and dumps use."""
        named = {f"output {at}": value for at, value in enumerate(self.outputs)}
        named |= {case.inputs[at].after_name: value for at, value in self.changed.items()}
        return named | {case.inputs[at].gradient_name: value for at, value in self.gradients.items()}


class Side(ABC):
    # The dtype that automatic mixed precision computes in, if it is on.
    amp_dtype: torch.dtype | None = None
    # Whether it has run a kernel that may have written outside its buffers.
    suspect = False
    # Whether it runs a program as one graph.
    makes_graphs = False
    # By all sides of this process.
    graphs_traced = 0

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.stages = (f"{setup.role}.forward", f"{setup.role}.backward")

    def admit(self, call: Call, entry: Entry | None) -> None:  # noqa: B027
        """Raises `NotPermitted`, `Unsupported` or `Unjudged` if there is nothing here to call."""

    def documentation(self, api: str) -> str | None:
        """What the side promises of an API, if it is held to that."""
        return None

    def is_meant_to_have(self, kernel: str) -> bool:
        """Whether its device should have a kernel of this name at all."""
        return True

    def drawn_as(self, case_id: str) -> tuple[int, Spread] | None:
        """That of the only inputs that it can take for a case, if it is a recording."""
        return None

    def room(self, shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        """Memory that it can be lent without a copy, and that counts as its own."""
        return torch.empty(shape, dtype=dtype, device=self.setup.judged_on)

    def adopted(self, values: Tensor) -> Tensor:
        """The values in such memory, if that takes no more than moving them."""
        return values

    def litter(self, sizes: list[int], byte: int) -> None:  # noqa: B027
        """Leaves blocks of these many bytes, filled with `byte`, in the cache of the device's allocator."""

    @abstractmethod
    def run(self, case: Case, backward: bool = True, attempt: int = 0) -> Result:
        """Runs the case on a copy of its inputs. Random operators repeat for the same `attempt`."""


class Framework(Side):
    """A side that computes its results. "Native" values are the framework's own."""

    tensor_type: type
    # Whether the case that it is running is lent to it, so that nothing is copied on the way in or out.
    borrows = False

    @abstractmethod
    def put(self, item: Input, tracked: bool) -> tuple[Any, Any]:
        """A native copy of an input to pass, and the leaf that gathers its gradient if it is `tracked`."""

    @abstractmethod
    def bind(self, case: Case, natives: list[Any]) -> Callable[[], Any]:
        """The call, ready to be made."""

    @abstractmethod
    def view(self, native: Any) -> Tensor | None:
        """A native tensor in Torch, sharing its memory if it can; None if it holds nothing."""

    @abstractmethod
    def shares(self, first: Any, second: Any) -> bool:
        """Whether two dense native tensors lie in the same memory."""

    @abstractmethod
    def tracks(self, native: Any) -> bool:
        """Whether a gradient can flow back from this native tensor."""

    @abstractmethod
    def feed(self, case: Case, index: int, native: Any, output: Tensor) -> Any:
        """A native copy of the gradient for an output."""

    @abstractmethod
    def differentiate(self, outputs: list[Any], gradients: list[Any], leaves: list[Any]) -> list[Any]:
        """The native gradient of each leaf, or None."""

    @abstractmethod
    def differentiable_gradients(self, outputs: list[Any], gradients: list[Any], leaves: list[Any]) -> list[Any]:
        """The same, in a form that can be differentiated again."""

    @abstractmethod
    def seed(self, seed: int) -> None: ...

    @abstractmethod
    def sync(self) -> None:
        """Waits for the device."""

    def run(self, case: Case, backward: bool = True, attempt: int = 0) -> Result:
        result, self.borrows = Result(), case.lent_to is self.setup.role
        # In a call of its own, so that the native tensors are freed within the side's stage.
        self._guarded(partial(self._run, case, backward, attempt, result), result)
        self.borrows = False
        return result

    def step(self, case: Case, natives: dict[Any, Any], slots: list[Any], result: Result) -> list[Any]:
        """A step of a program, on the natives in these slots. Gives what it returns, flat."""
        given = [natives[slot] for slot in slots]
        for item, native in zip(case.inputs, given, strict=True):
            if not (item.wants_grad or item.written) and isinstance(native, self.tensor_type) and self.tracks(native):
                given[item.index] = native.detach()  # type: ignore[attr-defined]
        self._seed_for(case, 0)
        returned: list[Any] = self._guarded(partial(self._forward, case, given, result), result) or []
        result.same = {at: index for at, x in enumerate(returned) for index, y in enumerate(given) if x is y}
        result.same = {at: index for at, index in result.same.items() if given[index] is natives[slots[index]]}
        return returned

    def _guarded(self, work: Callable[[], Any], result: Result) -> Any:
        self.setup.announce(self.stages[0])
        try:
            value = work()
            self.sync()
        except Exception as error:
            if isinstance(error, AttributeError) and _adapter_slipped(error):
                raise
            result.failure = failure_of(error, self.stages[result.has_outputs])
            return None
        return value

    def _seed_for(self, case: Case, attempt: int) -> None:
        # With an obstacle, a layer keeps the parameters that it drew itself.
        if case.entry is None or case.entry.judge or case.entry.random or case.obstacle:
            self.seed((case.seed + 2 * attempt + (self.setup.role is Role.REFERENCE)) % (2**31 - 1) + 1)

    def _run(self, case: Case, backward: bool, attempt: int, result: Result) -> None:
        self._seed_for(case, attempt)
        natives, leaves = [], {}
        for item in case.inputs:
            tracked = (backward or bool(case.weights)) and item.wants_grad
            native, leaf = self.put(item, tracked)
            natives.append(native)
            if tracked:
                leaves[item.index] = leaf
        returned = self._forward(case, natives, result, leaves)
        if not (leaves and backward):
            return
        result.gradients = dict.fromkeys(leaves)
        if ends := [at for at, output in enumerate(result.outputs) if self.is_end(returned[at], output)]:
            self.sync()
            self.setup.announce(self.stages[1])
            fed = [self.feed(case, index, returned[index], result.outputs[index]) for index in ends]
            gradients = self.backward([returned[index] for index in ends], fed, list(leaves.values()), result)
            result.gradients = dict(zip(leaves, gradients, strict=True))

    def _forward(
        self, case: Case, natives: list[Any], result: Result, leaves: dict[int, Any] | None = None
    ) -> list[Any]:
        returned: list[Any] = []
        result.structure = flatten(self.timed(self.bind(case, natives), result), returned)
        if not (case.weights and leaves):
            self.observe(case, natives, returned, result)
            return returned
        returned += [natives[item.index] for item in case.inputs if item.written]
        outputs, weights = [returned[at] for at in case.weights], [natives[x.index] for x in case.weights.values()]
        firsts = self.differentiable_gradients(outputs, weights, [leaves[index] for index in case.firsts])
        result.outputs, result.structure, result.has_outputs = [*map(self.take, firsts)], (None,) * len(firsts), True
        return firsts

    def observe(self, case: Case, natives: list[Any], returned: list[Any], result: Result) -> None:
        """Notes what a call gave and did. The inputs that its entry says it writes are added to `returned`."""
        entry = case.entry
        if entry and entry.writes:
            returned += [natives[item.index] for item in case.inputs if item.written]
        result.outputs = [self.take(value) for value in returned]
        self.note_changes(case, natives, result)
        if entry and not any(item.written for item in case.inputs):
            result.shared = {
                (at, item.index)
                for item in case.inputs
                if item.spec.numel and not item.sparse and item.parameter != OUT
                for at, value in enumerate(returned)
                if isinstance(value, self.tensor_type) and self.shares(value, natives[item.index])
            }
        result.has_outputs = True

    def is_dense(self, value: Any) -> bool:
        return isinstance(value, self.tensor_type)

    def is_end(self, native: Any, output: Any) -> bool:
        """Whether a gradient is fed to this returned value."""
        if not isinstance(native, self.tensor_type) or output is None:
            return False
        return inexact(output.dtype) and output.dtype.itemsize > 1 and self.tracks(native)

    def backward(self, ends: list[Any], fed: list[Any], leaves: list[Any], result: Result) -> list[Any]:
        return [*map(self.take, self.timed(partial(self.differentiate, ends, fed, leaves), result))]

    def timed(self, step: Callable[[], Any], result: Result) -> Any:
        self.sync()
        began = time.perf_counter()
        value = step()
        self.sync()
        result.seconds.append(time.perf_counter() - began)
        return value

    def note_changes(self, case: Case, natives: list[Any], result: Result) -> None:
        for item, native in zip(case.inputs, natives, strict=True):
            after = None if item.sparse else self.view(native)
            if after is None:
                continue
            # Whoever lends a tensor must see for itself whether that was written.
            lent = self.borrows and (after.data_ptr(), after.shape) == (item.value.data_ptr(), item.value.shape)
            if item.written or item.parameter == OUT or not (lent or identical(after, item.value)):
                result.changed[item.index] = self.take(native)

    def copy(self, value: Any) -> Any:
        """Like `take`, but with the strides that it has."""
        view = self.view(value) if isinstance(value, self.tensor_type) else None
        return self.take(value) if view is None else copy_of(view.resolve_conj().resolve_neg(), self.setup.judged_on)

    def take(self, value: Any) -> Any:
        """A returned value as it is judged."""
        if isinstance(value, self.tensor_type):
            view = self.view(value)
            return view if view is None or self.borrows else packed(view, self.setup.judged_on)
        if isinstance(value, np.ndarray):
            return torch.from_numpy(value.copy()).to(self.setup.judged_on)
        return value.item() if isinstance(value, np.generic) else value


def _adapter_slipped(error: AttributeError) -> bool:
    """Whether our own code asked this build of Paddle for a name that it lacks, which is no fault of the case."""
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    return frame.f_globals.get("__name__", "").startswith(f"{__package__}.paddle")


def flatten(value: Any, into: list[Any]) -> Any:
    if isinstance(value, list | tuple):
        return tuple([flatten(each, into) for each in value])
    into.append(value)
    return None


def side_module(name: str) -> ModuleType:
    module = f"{__package__}.{name.replace('-', '_')}"
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name == module:
            raise UsageError(f"this release has no side named {name}") from None
        raise UsageError(f"the side {name} needs {error.name}, which is not installed: see `apitest doctor`") from None
