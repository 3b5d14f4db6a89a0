"""What the operators that work along axes share: the axes, and the freedom that ties leave."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace

from apitest.catalog.kit import Args, Tensor, Trial, numel, refuse_if, torch


def reduced(x: Tensor, axis: int | Sequence[int] | None) -> list[int]:
    """The axes that are reduced, counted from 0. None and an empty list mean all."""
    given = [axis] if isinstance(axis, int) else list(axis or ())
    # Convention: a 0-D tensor takes the axes 0 and -1, as in Torch; the docstrings' range holds none.
    rank = max(x.ndim, 1)
    refuse_if(any(not -rank <= each < rank for each in given), "an axis is out of range")
    axes = sorted({each % rank for each in given})
    refuse_if(len(axes) < len(given), "an axis comes twice")
    return axes if given and x.ndim else list(range(x.ndim))


def require_axis(x: Tensor, *axes: int) -> None:
    """Different axes that x really has."""
    refuse_if(axes and not x.ndim, "a 0-D tensor has no axis")
    reduced(x, axes)


def rows(x: Tensor, axis: int | Sequence[int] | None) -> Tensor:
    """With the reduced axes merged into one, which comes last."""
    axes = reduced(x, axis)
    kept = [each for each in range(x.ndim) if each not in axes]
    return x.permute(kept + axes).reshape(*[x.shape[i] for i in kept], math.prod(x.shape[i] for i in axes))


def reduced_shape(x: Tensor, axis: int | Sequence[int] | None, keepdim: bool) -> list[int]:
    axes = reduced(x, axis)
    return [1 if i in axes else size for i, size in enumerate(x.shape) if keepdim or i not in axes]


def length(args: Args) -> int:
    """The elements of `x` along `axis`, or all of them."""
    return numel(args.x) if args.axis is None or not args.x.shape else args.x.shape[args.axis]


def cast(x: Tensor, dtype: torch.dtype | None) -> Tensor:
    return x if dtype is None else x.to(dtype)


def require_indices(trial: Trial, index: Tensor, count: int) -> None:
    trial.require((index >= 0) & (index < count), "an index is out of range")


def require_elements(x: Tensor, axis: int | Sequence[int] | None) -> None:
    refuse_if(any(x.shape[each] == 0 for each in reduced(x, axis)), "an axis that is reduced has no elements")


def compare_picked(trial: Trial, x: Tensor) -> None:
    """Of the first output, which is picked from x by rank. 0.0 and -0.0 tie, so either may stand for the other."""
    signs = x[x == 0].signbit() if x.is_floating_point() else None
    if signs is None or signs.all() or not signs.any():
        return trial.compare(0)
    found, right = trial.outputs[0], trial.expected[0]
    trial.require((found == right) | (found.isnan() & right.isnan()), "output 0 has wrong values")


def gradient_by(trial: Trial, function: Callable[[Args], Sequence[Tensor]], name: str = "x") -> Tensor:
    """A parameter's gradient through `function`, which gives the first outputs, fed as the subject was."""
    leaf = getattr(trial.args, name).detach().requires_grad_()
    with torch.enable_grad():
        outputs = function(SimpleNamespace(**vars(trial.args) | {name: leaf}))
        parts = [(each * trial.output_gradient(i).conj()).real.sum() for i, each in enumerate(outputs)]
        return torch.autograd.grad(torch.stack(parts).sum(), leaf)[0]


def share_or_whole(
    trial: Trial, keys: Tensor, function: Callable[[Args], Tensor], axis: int | Sequence[int] | None
) -> bool:
    """Several `keys` that equal the extreme may each get a share of its gradient, or all of it.

    Says whether there are such, and so whether the gradient has been judged.
    """
    ties = (keys == trial.expected[0].reshape(reduced_shape(keys, axis, True))).sum(reduced(keys, axis), True)
    if not bool((ties > 1).any()) or (actual := trial.gradient("x")) is None:
        return False
    share = gradient_by(trial, lambda args: [function(args)])
    right = min(share, share * ties, key=lambda each: float((actual - each).abs().sum()))
    trial.close(actual, right, "gradient of x", terms=2)
    return True


def pool_ties(
    trial: Trial, function: Callable[[Args], Tensor], axis: int | Sequence[int] | None, name: str = "x"
) -> None:
    """Equal elements of a row may share their gradient in any way that keeps its sum. A NaN may get any."""
    keys = rows(getattr(trial.args, name), axis)
    if not keys.is_floating_point() or not keys.numel():
        return
    ordered, order = keys.sort()
    fresh = ordered.diff(prepend=ordered[..., :1] - math.inf) != 0
    if (fresh.all() and not trial.expected[0].isnan().any()) or (actual := trial.gradient(name)) is None:
        return

    def pooled(gradient: Tensor) -> Tensor:
        values = rows(gradient, axis).gather(-1, order).double().masked_fill_(ordered.isnan(), 0)
        return torch.zeros_like(values).scatter_add_(-1, (fresh.cumsum(-1) - 1).clamp_(min=0), values)

    expected = gradient_by(trial, lambda args: [function(args)], name)
    trial.close(pooled(actual), pooled(expected), f"gradient of {name}, summed over equal elements,", terms=4)
