"""What the optimizers share: their inputs, and the loop that takes their steps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from apitest.catalog.kit import (
    Draw,
    Part,
    Tensor,
    TensorSpec,
    any_finite,
    arg,
    between,
    float_attributes,
    optimizer,
    refuse_if,
    torch,
    waive,
)
from apitest.catalog.kit.objects import STEPS, gradient_name
from apitest.catalog.kit.registry import Function
from apitest.catalog.kit.rules import floats, requiring
from apitest.catalog.training.gradients import CLIPPING, DECAY, clipped, decay_of
from apitest.catalog.training.schedules import rate_at, scheduler

State = dict[str, "Tensor"]
# The parameters after each step.
Path = list[list["Tensor"]]


@any_finite
def _starts(draw: Draw, spec: TensorSpec) -> Tensor:
    """Every other element is 0, and holds only its movement. The others show the decay, and are small too."""
    values = draw.anything(spec) / 512
    values.view(-1)[::2] = 0
    return values


def _check_parameters(draw: Draw) -> dict[str, Any]:
    specs = draw.specs.parameters
    names = [each.name for each in specs if each.name]
    refuse_if(len(set(names)) < len(names), "a parameter must be listed once")
    # Convention: Paddle's message says so; the docstrings name no dtypes.
    fused = getattr(draw.specs, "use_multi_tensor", False)
    refuse_if(fused and any(each.dtype == "float64" for each in specs), "use_multi_tensor is not for float64")
    return {}


def entering(name: str, *attributes: str, **options: Any) -> Callable[[Function], Function]:
    """`attributes` are those that the kernel holds as float32."""
    usual = {
        "parameters": _starts,
        "learning_rate": between(0.01, 0.5),
        "together": requiring(_check_parameters, parameters=floats()),
        "no_grad": waive(because="a step of an optimizer is not recorded for the backward pass"),
        "held_as_float32": float_attributes(*attributes) if attributes else (),
        "terms": 8 * STEPS,
    }
    return optimizer(f"optimizer.{name}", **usual | options)


@dataclass(frozen=True)
class Step:
    """What a rule moves one parameter by. It changes `weights` and `kept` in place."""

    weights: Tensor
    gradient: Tensor
    rate: float
    # From 1.
    number: int
    # The rule's own tensors for this parameter, which start as zeros.
    kept: dict[str, Tensor]

    def power(self, name: str, base: float) -> Tensor:
        """The base to the power of this step's number, as a running product in the precision of the step."""
        self.kept[name] = self.kept.get(name, self.weights.new_ones(())) * base
        return self.kept[name].clone()


def widened(tensors: list[Tensor]) -> list[Tensor]:
    return [each.to(torch.promote_types(each.dtype, torch.float32), copy=True) for each in tensors]


def gradients_of(step: int, parameters: list[Tensor], state: State) -> list[Tensor]:
    return widened([state[gradient_name(at, step)] for at in range(len(parameters))])


def stepped(
    rule: Callable[[Step], object],
    learning_rate: float | Part,
    parameters: list[Tensor],
    state: State,
    weight_decay: float | Part | None,
    grad_clip: Part | None,
    multi_precision: bool = False,
    rescale_grad: float = 1.0,
) -> Path:
    refuse_if(not parameters, "there must be a parameter")
    masters, path = widened(parameters), []
    kept: list[dict[str, Tensor]] = [defaultdict(partial(torch.zeros_like, each)) for each in masters]
    for step in range(STEPS):
        rate = rate_at(step, learning_rate)
        # Convention: the decay is added after the clipping, as in Optimizer.apply_gradients.
        gradients = clipped(gradients_of(step, parameters, state), grad_clip)
        for weights, gradient, own in zip(masters, gradients, kept, strict=True):
            rule(Step(weights, gradient * rescale_grad + decay_of(weights, weight_decay), rate, step + 1, own))
        path.append([weights.to(each.dtype, copy=True) for weights, each in zip(masters, parameters, strict=True)])
        masters = masters if multi_precision else widened(path[-1])
    return path


RATE = arg.of((0.001, 0.01, 0.1, 0.5, 0.1, 0.0))
SHARED: dict[str, Any] = {
    "learning_rate": arg.either(RATE, scheduler, scheduler),
    "parameters": arg.always(arg.several(floats("_|_|_ _|_ _|*"), 1, 3)),
    "weight_decay": DECAY,
    "grad_clip": CLIPPING,
    "use_multi_tensor": lambda c: c.shared != "float64",
    "epsilon": (1e-8, 1e-6, 1e-3, 0.1),
}
