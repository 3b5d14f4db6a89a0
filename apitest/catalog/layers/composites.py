"""What the layers that are made of other layers share: tame parameters, and the judge of a pass with dropout."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from apitest.catalog.kit import Args, Draw, F, Tensor, TensorSpec, Trial, admits, any_finite, arg, refuse_if, torch

State = dict[str, Tensor]
Shapes = dict[str, Any]

_LARGE = 100.0
# Mostly none, since only a pass without it has one right answer.
DROPOUT = arg.Argument(lambda c: c.pick((*[0.0] * 12, 0.1, 0.5, 1.0)), lambda c, _: [-0.5, 1.5])


@any_finite
def moderate(draw: Draw, spec: TensorSpec) -> Tensor:
    """A product with such a matrix shrinks its input a little, so that errors do not grow from step to step."""
    if len(spec.shape) > 1:
        return draw.normal(spec, 0, 0.7 / max(1, *spec.shape) ** 0.5)
    # A norm's scale lies near 1 and biases are small, or else all positions of a sequence would grow alike.
    return draw.normal(spec, int(draw.parameter.endswith("weight")), 0.2)


@admits(lambda draw, values: values.abs() < _LARGE)
def tame(draw: Draw, spec: TensorSpec) -> Tensor:
    """For what would saturate the gates or the softmax if it were large."""
    return draw.normal(spec)


def rounding(terms: Callable[[Args], float]) -> dict[str, Any]:
    """Each element of a gradient comes through the whole layer, as an output does."""
    return {"terms": terms, "gradient_terms": terms}


def prefixed(prefix: str, shapes: Shapes) -> Shapes:
    return {prefix + name: shape for name, shape in shapes.items()}


def dropped(x: Tensor, rate: float, training: bool) -> Tensor:
    refuse_if(not 0 <= rate <= 1, "a dropout probability must be from 0 to 1")
    return F.dropout(x, rate, training)


def by_chance(*rates: Any) -> bool:
    """Whether one of these dropout probabilities leaves the result open."""
    return any(isinstance(rate, float) and 0 < rate < 1 for rate in rates)


def finite_results(trial: Trial) -> None:
    """The masks of a dropout within a layer cannot be seen, so the values are judged only in evaluation mode."""
    args = {name: value for name, value in vars(trial.args).items() if isinstance(value, torch.Tensor)}
    gradients = [each for name in (*args, *trial.args.state) if (each := trial.gradient(name)) is not None]
    # Large inputs may overflow with one mask and not with another. Only an attention mask may hold -inf.
    floats = [x.clamp(min=0) if name.endswith("mask") else x for name, x in args.items() if x.is_floating_point()]
    if all((x.abs() < _LARGE).all() for x in floats) and all(x.isfinite().all() for x in trial.expected):
        for output in trial.outputs:
            trial.require(output.isfinite(), "an output is not finite")
        for gradient in gradients:
            trial.require(gradient.isfinite(), "a gradient is not finite")
