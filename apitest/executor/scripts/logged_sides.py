"""The sides of a run, made to write what they do in the step log."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

import numpy as np
import torch
from torch import Tensor

from apitest.core.verdicts import Role
from apitest.executor.compare.values import dtype_name
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case
from apitest.executor.inputs.layout import span, stored
from apitest.executor.scripts import literals, paddle_text
from apitest.executor.scripts.paddle_text import GRAPHS
from apitest.executor.scripts.step_log import Step, StepLog
from apitest.executor.sides.base import Result, Setup
from apitest.executor.sides.torch import TorchSide


@dataclass
class Pass:
    """One run of the subject."""

    # The call, and then the backward pass: the steps that a script needs to meet a death or an exception.
    steps: list[Step] = field(default_factory=list)
    # By the judgement's names for them, such as "output 0": an expression, and the step that must come before it.
    results: dict[str, tuple[str, Step]] = field(default_factory=dict)
    # By their labels.
    inputs: dict[str, Step] = field(default_factory=dict)


class Notes:
    """What the logged sides share. `on_step` is called before each thing that the subject may not survive."""

    def __init__(self, log: StepLog, on_step: Callable[[], None], compared: bool) -> None:
        self.log = log
        self.on_step = on_step
        # If the script compares nothing, it can mostly do without Torch.
        self.compared = compared
        self.passes: list[Pass] = []

    def input(self, item: Input) -> Step:
        with self.log.recording(False, "The inputs"):
            return self.log.keep(item.value, item.label, literal=True)

    def gradient(self, case: Case, index: int, like: Tensor) -> Step:
        with self.log.recording(True):
            return self.log.keep(case.output_gradient(index, like), "dout", literal=True)


class LoggedTorch(TorchSide):
    def __init__(self, setup: Setup, notes: Notes) -> None:
        super().__init__(setup)
        self._notes, self._log = notes, notes.log
        self._is_subject = setup.role is Role.SUBJECT

    def run(self, case: Case, backward: bool = True, attempt: int = 0) -> Result:
        section = "Torch" + ", in float64" * self.variant.float64 + ", as the subject" * self._is_subject
        self._pass = Pass()
        self._notes.passes += [self._pass] * self._is_subject
        with self._log.recording(not self.variant.change, section):
            result = super().run(case, backward, attempt)
            for where, value in result.named(case).items():
                if isinstance(value, Tensor) and not self.variant.change:
                    step = self._log.keep(value, "actual" if self._is_subject else "expected")
                    step.tainted |= self._is_subject
                    self._pass.results[where] = str(step), step
                    self._pass.steps.append(step)
        return result

    def put(self, item: Input, tracked: bool) -> tuple[Tensor, Tensor]:
        if self.variant.change:
            return super().put(item, tracked)
        with self._log.recording(False):
            native, leaf = super().put(item, tracked)
            step = self._notes.input(item)
            text = str(step) + self._moved(item.value, leaf)
            if tracked or text != str(step):
                text += ".clone()" * (text == str(step)) + ".requires_grad_()" * tracked
                step = self._log.add(text, f"torch_{item.label}")
            self._log.label(leaf, step)
            if native is not leaf:
                self._log.label(native, self._log.add(f"{step}.clone()"))
        return native, leaf

    def _moved(self, source: Tensor, target: Tensor) -> str:
        device = f".to({str(target.device)!r})" * (source.device != target.device)
        return device + f".to({target.dtype})" * (source.dtype != target.dtype)

    def take(self, value: Any) -> Any:
        with self._log.recording(False):
            taken = super().take(value)
            if isinstance(value, Tensor) and not self.variant.change:
                source = self._log.step_of(value)
                text = f"{source}{'.detach()' * value.requires_grad}{self._moved(value, taken)}"
                self._log.label(taken, self._log.add(text, memory=source.memory))
        return taken

    def feed(self, case: Case, index: int, native: Tensor, output: Tensor) -> Tensor:
        source = self._notes.gradient(case, index, output)
        with self._log.recording(False):
            fed = super().feed(case, index, native, output)
            self._log.label(fed, self._log.add(f"{source}{self._moved(case.output_gradient(index, output), fed)}"))
        return fed

    def differentiate(self, outputs: list[Any], gradients: list[Any], leaves: list[Any], keep: bool = False) -> Any:
        with self._log.recording(False):
            found = super().differentiate(outputs, gradients, leaves, keep)
        for leaf, gradient in zip(leaves, () if self.variant.change else found, strict=False):
            if gradient is not None:
                ends, fed = (_steps(self._log, each) for each in (outputs, gradients))
                text = f"torch.autograd.grad({ends}, {self._log.step_of(leaf)}, {fed}, retain_graph=True)[0]"
                self._log.label(gradient, self._log.add(text))
        return found

    def differentiable_gradients(self, outputs: list[Any], gradients: list[Any], leaves: list[Any]) -> list[Any]:
        with self._log.recording(False):
            found = super().differentiable_gradients(outputs, gradients, leaves)
        pairs = [(x, fed) for x, fed in zip(outputs, gradients, strict=True) if x.requires_grad]
        if pairs and not self.variant.change:
            ends, fed, wanted = (_steps(self._log, each) for each in (*zip(*pairs, strict=True), leaves))
            step = self._log.add(
                f"torch.autograd.grad({ends}, {wanted}, {fed}, create_graph=True, materialize_grads=True)"
            )
            for at, gradient in enumerate(found):
                self._log.label(gradient, self._log.add(f"{step}[{at}]"))
        return found


class LoggedPaddle:
    """Takes the place of some methods of a side, so that it serves for each way of running Paddle."""

    def __init__(self, side: Any, name: str, notes: Notes) -> None:
        self._side, self._name, self._notes, self._log = side, name.partition(":")[0], notes, notes.log
        self._is_subject = side.setup.role is Role.SUBJECT
        self._run, self._bind, self._feed, self._seed = side.run, side.bind, side.feed, side.seed
        side.run, side.bind, side.feed, side.seed = self.run, self.bind, self.feed, self.seed
        self._differentiate, side.differentiate = side.differentiate, self.differentiate
        self._differentiable_gradients = side.differentiable_gradients
        side.differentiable_gradients = self.differentiable_gradients

    def run(self, case: Case, backward: bool = True, attempt: int = 0) -> Result:
        self._pass, self._case = Pass(), case
        self._notes.passes += [self._pass] * self._is_subject
        for item in case.inputs:
            self._notes.input(item)
        with self._log.recording(False, "Paddle" if self._is_subject else "Paddle, as the reference"):
            self._first = [self._log.add(f"paddle.set_device({self._side.name!r})", statement=True)]
            # Each with the object that it stands for.
            self._outputs: list[tuple[str, Any]] = []
            self._inputs: list[tuple[Step, Any]] = []
            self._leaves: dict[int, Step] = {}
            self._gradients: list[Any] = []
            self._fed: dict[int, tuple[str, str]] = {}
            result: Result = self._run(case, backward, attempt)
            if result.has_outputs:
                self._label(case, result)
        return result

    def seed(self, seed: int) -> None:
        self._first.append(self._log.add(f"paddle.seed({seed})", statement=True))
        self._seed(seed)

    def bind(self, case: Case, natives: list[Any]) -> Callable[[], Any]:
        self._inputs = [(self._input(item, natives[item.index]), natives[item.index]) for item in case.inputs]
        self._pass.inputs = {item.label: self._inputs[item.index][0] for item in case.inputs}
        self._call(case, [step for step, _ in self._inputs])
        call = self._bind(case, natives)

        def observed() -> Any:
            returned = call()
            self._outputs = _addressed(returned, str(self._pass.steps[0]))
            if case.entry and case.entry.writes:
                self._outputs += [(str(self._inputs[x.index][0]), natives[x.index]) for x in case.inputs if x.written]
            return returned

        return observed

    def _call(self, case: Case, inputs: list[Step]) -> None:
        def other(value: Any) -> str:
            return str(inputs[value.index]) if isinstance(value, Input) else paddle_text.constant(value, self._side)

        before, text = paddle_text.call(case, other)
        if self._name in GRAPHS:
            names = ", ".join(map(str, inputs))
            before += [*GRAPHS[self._name][1:], f"def call({names}):\n    return {text}"]
            text = f"{paddle_text.compiled(self._name)}({names})"
        if self._side.amp_dtype:
            text = f"paddle.amp.auto_cast()(lambda: {text})()"
        if case.entry and case.entry.evaluate:
            before.append(paddle_text.source(case.entry.evaluate))
            text = f"{case.entry.evaluate.__name__}({text})"
        self._first += [self._log.add(each, statement=True) for each in before]
        self._pass.steps = [self._log.add(text, "out", self._first, tainted=self._is_subject)]
        self._notes.on_step()

    def differentiable_gradients(self, outputs: list[Any], gradients: list[Any], leaves: list[Any]) -> list[Any]:
        ends = ", ".join(self._outputs[at][0] for at in self._case.weights)
        fed = ", ".join(str(self._inputs[item.index][0]) for item in self._case.weights.values())
        wanted = ", ".join(str(self._leaves[index]) for index in self._case.firsts)
        text = f"paddle.grad([{ends}], [{wanted}], [{fed}], create_graph=True, allow_unused=True)"
        self._pass.steps = [self._log.add(text, "first", self._pass.steps)]
        self._notes.on_step()
        found = self._differentiable_gradients(outputs, gradients, leaves)
        self._outputs = _addressed(found, str(self._pass.steps[0]))
        return found

    def _input(self, item: Input, native: Any) -> Step:
        name, place = f"paddle_{item.label}" if self._notes.compared else item.label, item.spec.place
        on_host = bool(place and place.kind == "cpu" and not self._side.on_host)
        offset = item.spec.offset * bool(item.spec.numel and self._name not in GRAPHS)
        text = (
            self._sparse(native) if item.sparse else self._tensor(item.value, self._notes.input(item), on_host, offset)
        )
        step = leaf = self._log.add(text, name)
        if not native.stop_gradient:
            self._first.append(self._log.add(f"{leaf}.stop_gradient = False", statement=True))
            self._leaves[item.index] = leaf
            if item.written:  # a leaf may not be written in place
                step = self._log.add(f"{leaf}.clone()", f"{name}_copy", self._first)
        return step

    def _tensor(self, values: Tensor, source: Step | None = None, on_host: bool = False, offset: int = 0) -> str:
        if offset or not values.is_contiguous():
            flat, text = stored(values), f"{source}.as_strided([{span(values)}], [1])"
            layout = f"{list(values.shape)}, {list(values.stride())}"
            if offset:
                flat, text = (
                    torch.cat([flat.new_zeros(offset), flat]),
                    f"torch.nn.functional.pad({text}, ({offset}, 0))",
                )
                layout += f", {offset * values.itemsize}"
            return f"paddle.as_strided({self._tensor(flat, self._log.add(text), on_host)}, {layout}).detach()"
        narrow = dtype_name(values).startswith(("bfloat", "float8"))
        if literals.is_small(values) and not (source and self._notes.compared):
            array = literals.in_numpy(values)
        else:
            array = f"{source or self._log.step_of(values)}{'.float()' * narrow}{'.cpu()' * values.is_cuda}.numpy()"
        place = ", place=paddle.CPUPlace()" * on_host
        return f"paddle.to_tensor({array}{place})" + f".astype({dtype_name(values)!r})" * narrow

    def _sparse(self, native: Any) -> str:
        layout, parts = ("coo", ["indices"]) if native.is_sparse_coo() else ("csr", ["crows", "cols"])
        steps = [
            self._log.add(self._tensor(self._side.take(getattr(native.detach(), part)())), part)
            for part in (*parts, "values")
        ]
        return f"paddle.sparse.sparse_{layout}_tensor({', '.join(map(str, steps))}, {list(native.shape)})"

    def feed(self, case: Case, index: int, native: Any, output: Tensor) -> Any:
        source = None if native.is_sparse() else self._notes.gradient(case, index, output)
        fed = self._feed(case, index, native, output)
        text = self._tensor(case.output_gradient(index, output), source) if source else self._sparse(fed)
        if source and case.output_gradient(index, output).dtype != output.dtype:
            text += f".astype({dtype_name(output)!r})"
        if id(native) in self._fed:  # Paddle takes each tensor once
            text = f"({self._fed[id(native)][1]} + {text})"
        self._fed[id(native)] = self._outputs[index][0], str(self._log.add(text, "dout" * ("np." in text)))
        ends, gradients = (", ".join(column) for column in zip(*self._fed.values(), strict=True))
        back = f"{ends}.backward({gradients})"
        if len(self._fed) > 1:
            back = f"paddle.autograd.backward([{ends}], [{gradients}])"
        self._pass.steps[1:] = [self._log.add(back, needs=self._pass.steps[:1], statement=True)]
        self._notes.on_step()
        return fed

    def differentiate(self, outputs: list[Any], gradients: list[Any], leaves: list[Any]) -> list[Any]:
        self._gradients = self._differentiate(outputs, gradients, leaves)
        return self._gradients

    def _label(self, case: Case, result: Result) -> None:
        call, last = self._pass.steps[0], self._pass.steps[-1]
        found = [(f"output {at}", *self._outputs[at], value, call) for at, value in enumerate(result.outputs)]
        for at, value in result.changed.items():
            step, native = self._inputs[at]
            found.append((case.inputs[at].after_name, str(step), native, value, call))
        for (at, gradient), native in zip_longest(result.gradients.items(), self._gradients):
            found.append((case.inputs[at].gradient_name, f"{self._leaves[at]}.grad", native, gradient, last))
        for where, text, native, value, after in found:
            self._pass.results[where] = text, after
            if isinstance(value, Tensor):
                step = self._log.add(_in_torch(text, native, value), needs=[after], native=text)
                self._log.label(value, step)


def _listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"[{', '.join(items)}]"


def _steps(log: StepLog, tensors: Any) -> str:
    return _listed([str(log.step_of(each)) for each in tensors])


def _addressed(value: Any, text: str) -> list[tuple[str, Any]]:
    if isinstance(value, list | tuple):
        return [found for index, each in enumerate(value) for found in _addressed(each, f"{text}[{index}]")]
    return [(text, value)]


def _in_torch(text: str, native: Any, value: Tensor) -> str:
    device = f", device={str(value.device)!r}" * value.is_cuda
    if isinstance(native, np.ndarray):
        return f"torch.tensor({text}{device})"
    if native.is_selected_rows():
        rows = f"torch.tensor({text}.get_selected_rows().rows(), dtype=torch.int64{device})"
        values = f"torch.tensor({text}._get_tensor_from_selected_rows().numpy(){device})"
        return f"torch.zeros({list(value.shape)}, dtype={value.dtype}{device}).index_add(0, {rows}, {values})"
    text += ".to_dense()" * native.is_sparse()
    if value.dtype == torch.bfloat16 or dtype_name(value).startswith("float8"):
        return f"torch.tensor({text}.astype('float32').numpy(), dtype={value.dtype}{device})"
    return f"torch.tensor({text}.numpy().copy(){device})"
