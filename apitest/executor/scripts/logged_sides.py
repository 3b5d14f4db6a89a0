"""What the sides of a run write in the step log, and the sides that run Torch."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from torch import Tensor

from apitest.core.verdicts import Role
from apitest.executor.inputs.arguments import Input
from apitest.executor.inputs.case import Case
from apitest.executor.scripts.numpy_log import NumpyLog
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
    # By their inputs' numbers: the tensors that gather gradients.
    leaves: dict[int, Step] = field(default_factory=dict)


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


class TorchInNumpy(TorchSide):
    """The reference of a regression test. Only what it takes from the subject's choices, as of a mask, is logged."""

    def __init__(self, setup: Setup, notes: Notes) -> None:
        super().__init__(setup)
        assert isinstance(notes.log, NumpyLog)
        self._log = notes.log

    def run(self, case: Case, backward: bool = True, attempt: int = 0) -> Result:
        with self._log.recording(not self.variant.change):
            result = super().run(case, backward, attempt)
        for value in result.named(case).values():
            if isinstance(value, Tensor):
                self._log.give_up_on(value)
        return result


def _listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"[{', '.join(items)}]"


def _steps(log: StepLog, tensors: Any) -> str:
    return _listed([str(log.step_of(each)) for each in tensors])
