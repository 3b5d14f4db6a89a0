"""A side that runs Paddle, made to write what it does in the step log."""

from collections.abc import Callable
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
from apitest.executor.scripts.logged_sides import Notes, Pass
from apitest.executor.scripts.paddle_text import GRAPHS
from apitest.executor.scripts.step_log import Step
from apitest.executor.sides.base import Result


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
            self._leaves = self._pass.leaves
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
        name, place = (
            f"paddle_{item.label}" if self._notes.compared or self._log.for_test else item.label,
            item.spec.place,
        )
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
            source = None if self._log.for_test else self._log.add(text)
            return f"paddle.as_strided({self._tensor(flat, source, on_host)}, {layout}).detach()"
        narrow = dtype_name(values).startswith(("bfloat", "float8"))
        if self._log.for_test:
            array = str(source or self._log.step_of(values))
        elif literals.is_small(values) and not (source and self._notes.compared):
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
        if layout == "coo" and 0 in native.indices().shape:  # the public constructor takes the largest of the indices
            return f"paddle._C_ops.sparse_sparse_coo_tensor({steps[1]}, {steps[0]}, {list(native.shape)})"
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
                read = _in_numpy if self._log.for_test else _in_torch
                sparse = not isinstance(native, np.ndarray) and native.is_sparse()
                step = self._log.add(read(text, native, value), needs=[after], native=text, sparse=sparse)
                self._log.label(value, step)


def _addressed(value: Any, text: str) -> list[tuple[str, Any]]:
    if isinstance(value, list | tuple):
        return [found for index, each in enumerate(value) for found in _addressed(each, f"{text}[{index}]")]
    return [(text, value)]


def _in_numpy(text: str, native: Any, value: Tensor) -> str:
    if isinstance(native, np.ndarray):
        return text
    if native.is_selected_rows():
        rows = f"np.arange({len(value)})[:, None] == {text}.get_selected_rows().rows()"
        values = f"{text}._get_tensor_from_selected_rows().numpy()"
        return f"np.tensordot({rows}, {values}, 1)"
    narrow = dtype_name(value).startswith(("bfloat", "float8"))
    return text + ".to_dense()" * native.is_sparse() + ".astype('float32')" * narrow + ".numpy()"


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
