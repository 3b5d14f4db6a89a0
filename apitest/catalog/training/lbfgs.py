"""L-BFGS. Its loss is a bowl, whose centre and slopes come from the gradients of the first two steps."""

from __future__ import annotations

from collections import deque
from importlib import import_module
from typing import Any

from apitest.catalog.kit import Part, Tensor, Unjudged, arg, describe, numel, refuse_if, torch
from apitest.catalog.kit.objects import STEPS
from apitest.catalog.training.gradients import CLIPPING, DECAY, clipped, decay_of
from apitest.catalog.training.steps import SHARED, Path, State, entering, gradients_of, widened

# A move and the change of the gradient over it say nothing of the curvature if their product is less.
_LEAST_CURVATURE = 1e-10


def _flat(tensors: list[Tensor]) -> Tensor:
    return torch.cat([each.flatten() for each in tensors])


def _direction(gradient: Tensor, history: deque[tuple[Tensor, Tensor]]) -> Tensor:
    """Algorithm 7.4 of Nocedal and Wright."""
    direction, shares = -gradient, []
    for move, change in reversed(history):
        shares.append(move @ direction / (move @ change))
        direction = direction - shares[-1] * change
    if history:
        move, change = history[-1]
        direction = direction * (move @ change / (change @ change))
    for (move, change), share in zip(history, reversed(shares), strict=True):
        direction = direction + (share - change @ direction / (move @ change)) * move
    return direction


# The first move shrinks with the number of elements, so that many roundings cancel in the first curvature.
@entering("LBFGS", terms=lambda a: STEPS * (8 + sum(map(numel, a.parameters))) ** 2)
def lbfgs(
    learning_rate: float = 1.0,
    max_iter: int = 20,
    max_eval: int | None = None,
    tolerance_grad: float = 1e-7,
    tolerance_change: float = 1e-9,
    history_size: int = 100,
    line_search_fn: str | None = None,
    parameters: Any = None,
    weight_decay: float | Part | None = None,
    grad_clip: Part | None = None,
    *,
    state: State,
) -> Path:
    # Convention: the first step's length, the line search and the order of the tests are those of Torch, which Paddle
    # ported. The defaults are the signature's; the docstring has others for tolerance_grad and line_search_fn.
    refuse_if(not sum(map(numel, parameters)), "there must be a parameter")
    refuse_if(isinstance(learning_rate, Part), "the learning rate must be a number")
    refuse_if(line_search_fn not in (None, "strong_wolfe"), "the only line search is strong_wolfe")
    refuse_if(min(max_iter, history_size) < 1, "max_iter and history_size must be positive")
    if line_search_fn and grad_clip:
        raise Unjudged("a line search has no documented meaning for clipped gradients")
    sizes, x = [each.numel() for each in parameters], _flat(widened(parameters))
    centre, slopes = (_flat(gradients_of(step, parameters, state)) for step in (0, 1))
    slopes = 1 + slopes.tanh() / 2
    degree = 1 if isinstance(weight_decay, Part) and weight_decay.entry.api.endswith("L1Decay") else 2

    def evaluated(start: Tensor, length: Any = 0, direction: Any = 0) -> tuple[float, Tensor]:
        at = start + length * direction
        decay = decay_of(at, weight_decay)
        loss = ((at - centre).square() * slopes + decay * at / degree).sum()
        return float(loss), _flat(clipped(list((2 * slopes * (at - centre)).split(sizes)), grad_clip)) + decay

    history: deque[tuple[Tensor, Tensor]] = deque(maxlen=history_size)
    move: Any = None
    earlier: Any = None
    path = []
    for _ in range(STEPS):
        loss, gradient = evaluated(x)
        left = (max_iter * 5 // 4 if max_eval is None else max_eval) - 1
        for _ in range(max_iter):
            if gradient.abs().max() <= tolerance_grad:
                break
            if move is not None and move @ (gradient - earlier) > _LEAST_CURVATURE:
                history.append((move, gradient - earlier))
            direction, length = _direction(gradient, history), learning_rate
            if move is None:
                length *= min(1, float(1 / gradient.abs().sum()))
            move, earlier, before, slope = length * direction, gradient, loss, gradient @ direction
            if slope > -tolerance_change:
                break
            if line_search_fn:
                search = import_module("torch.optim.lbfgs")._strong_wolfe
                loss, gradient, length, count = search(evaluated, x, length, direction, loss, gradient, slope)
                if count > 1 and -move @ earlier < before * torch.finfo(x.dtype).eps ** 0.25:
                    raise Unjudged("the line search interpolates between losses that differ by little but rounding")
            else:
                (loss, gradient), count = evaluated(x, length, direction), 1
            move, left = length * direction, left - count
            x = x + move
            if left <= 0 or move.abs().max() <= tolerance_change or abs(loss - before) < tolerance_change:
                break
        path.append([part.view_as(each).to(each.dtype) for part, each in zip(x.split(sizes), parameters, strict=True)])
    return path


describe(
    "optimizer.LBFGS",
    parameters=SHARED["parameters"],
    learning_rate=(0.05, 0.1, 0.5, 1),
    weight_decay=lambda c: DECAY.make(c) if c.chance(0.2) else None,
    grad_clip=lambda c: CLIPPING.make(c) if c.chance(0.2) and not c.line_search_fn else None,
    max_iter=arg.always(arg.at_least(1, 3)),
    max_eval=(1, 2, 5),
    tolerance_grad=(1e-3, 0.5),
    tolerance_change=(1e-4, 0.1),
    history_size=arg.at_least(1, 4),
    line_search_fn=lambda c: "strong_wolfe" if sum(each.numel for each in c.parameters) < 40 else None,
)
