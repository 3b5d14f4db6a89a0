"""Sorting and searching. Where values tie, any of their indices is right."""

from __future__ import annotations

from apitest.catalog.kit import Tensor, Trial, between, reference, refuse_if, torch


def _any_order_of_ties(trial: Trial) -> None:
    args, index = trial.args, trial.outputs[1]
    if not args.x.ndim:
        return trial.compare()
    axis = -1 if args.axis is None else args.axis
    trial.require((index >= 0) & (index < args.x.shape[axis]), "an index is out of range")
    trial.require(index.sort(axis).values.diff(dim=axis) != 0, "an index comes twice")
    if args.sorted:
        trial.compare(0)
    else:
        trial.compare_by(lambda outputs: outputs[0].sort(axis).values, "output 0, sorted,")
    trial.against(lambda args: (args.x.gather(axis, index), index))


@reference("paddle.topk", k=between(1, 1), judge=_any_order_of_ties, exact=True)
def topk(
    x: Tensor, k: int, axis: int | None = None, largest: bool = True, sorted: bool = True
) -> tuple[Tensor, Tensor]:
    refuse_if(k < 1, "k must be at least 1")
    return torch.topk(x, k, -1 if axis is None else axis, largest)
