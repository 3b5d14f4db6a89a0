"""What an optimizer does to the gradients before its step: clipping and weight decay."""

from __future__ import annotations

from apitest.cases.model import Call
from apitest.catalog.kit import Part, Tensor, arg, part, refuse_if, torch


@part("nn.ClipGradByValue")
def clip_by_value(max: float, min: float | None = None, *, gradients: list[Tensor]) -> list[Tensor]:
    refuse_if(max <= 0 if min is None else max < min, "max must be above min, which is -max by default")
    return [each.clamp(-max if min is None else min, max) for each in gradients]


@part("nn.ClipGradByNorm")
def clip_by_norm(clip_norm: float, *, gradients: list[Tensor]) -> list[Tensor]:
    return [clip_by_global_norm(clip_norm, gradients=[each])[0] for each in gradients]


@part("nn.ClipGradByGlobalNorm")
def clip_by_global_norm(
    clip_norm: float, group_name: str = "default_group", auto_skip_clip: bool = False, *, gradients: list[Tensor]
) -> list[Tensor]:
    """`auto_skip_clip` only saves the multiplication by 1."""
    refuse_if(clip_norm <= 0, "clip_norm must be positive")
    norm = torch.cat([each.flatten() for each in gradients]).square().sum().sqrt()
    return [each * (clip_norm / norm.clamp(min=clip_norm)) for each in gradients]


@part("regularizer.L1Decay")
def l1_decay(coeff: float = 0.0, *, weights: Tensor) -> Tensor:
    return coeff * weights.sign()


@part("regularizer.L2Decay")
def l2_decay(coeff: float = 0.0, *, weights: Tensor) -> Tensor:
    return coeff * weights


def is_part(value: object, taking: str) -> bool:
    """The kinds of parts differ in what their references take."""
    return isinstance(value, Part) and bool(value.entry.usage and value.entry.usage.used == (taking,))


def clipped(gradients: list[Tensor], grad_clip: Part | None) -> list[Tensor]:
    if grad_clip is None:
        return gradients
    refuse_if(not is_part(grad_clip, "gradients"), "grad_clip must be a way to clip gradients")
    return grad_clip(gradients)


def decay_of(weights: Tensor, weight_decay: float | Tensor | Part | None) -> Tensor | float:
    """The gradient of the penalty."""
    if isinstance(weight_decay, Part):
        refuse_if(not is_part(weight_decay, "weights"), "weight_decay must be a number or a regularizer")
        return weight_decay(weights)
    return l2_decay(float(weight_decay), weights=weights) if weight_decay else 0


def _clipping(c: arg.Choices) -> Call:
    # ClipGradByNorm has no kernel for float64.
    how = c.pick(("Value", "GlobalNorm", *["Norm"] * (c.shared != "float64")))
    if how == "Value":
        return Call("paddle.nn.ClipGradByValue", c.pick(((1.0,), (0.25,), (2, -0.5), (3.0, 0.5), (0.0, -1.0))), {})
    skips = how == "GlobalNorm" and c.chance(0.4)
    limit = c.pick((0.5, 1.0, 5, 12.0, 1000.0))
    return Call(f"paddle.nn.ClipGradBy{how}", (limit,), {"auto_skip_clip": True} if skips else {})


def _regularizer(c: arg.Choices) -> Call:
    return Call(f"paddle.regularizer.{c.pick(('L1Decay', 'L2Decay'))}", c.pick(((0.125,), (0.5,), (2.0,), ())), {})


CLIPPING = arg.of(_clipping)
COEFFICIENT = arg.of((0.01, 0.1, 0.5, 0.0, 1))
DECAY = arg.either(COEFFICIENT, _regularizer, _regularizer)
