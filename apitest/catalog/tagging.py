"""Predicted labels: the best sequence of tags, and the share that is right."""

from __future__ import annotations

from apitest.catalog.kit import (
    Tensor,
    Trial,
    Unjudged,
    anything,
    arg,
    between,
    describe,
    distinct,
    indices,
    reference,
    refuse_if,
    torch,
    waive,
)


def _ends(moves: Tensor, tagged: bool) -> tuple[Tensor, Tensor]:
    """The scores for starting and for stopping at each tag. The last tag is the start, and the one before the stop."""
    return (moves[-1], moves[:, -2]) if tagged else (moves[0] * 0, moves[0] * 0)


def _any_best_path(trial: Trial) -> None:
    args, paths = trial.args, trial.outputs[1]
    trial.compare(0)
    if not paths.numel():
        return
    within = torch.arange(paths.shape[1], device=paths.device) < args.lengths[:, None]
    paths = paths * within
    trial.require((paths >= 0) & (paths < args.potentials.shape[2]), "a tag is out of range")
    first, last = _ends(args.transition_params, args.include_bos_eos_tag)
    steps = args.potentials.gather(2, paths[..., None])[..., 0].double()
    steps[:, 1:] += args.transition_params[paths[:, :-1], paths[:, 1:]]
    scores = (steps * within).sum(1) + first[paths[:, 0]] + last[paths.gather(1, args.lengths[:, None] - 1)[:, 0]]
    best = trial.expected[0]
    trial.close(scores.to(best.dtype), best, "the score of the path", 2 * paths.shape[1], float(steps.abs().max()))


@reference(
    "text.viterbi_decode",
    "_C_ops.viterbi_decode",
    potentials=anything,
    transition_params=anything,
    lengths=between(1, lambda args: sum(args.potentials.shape[1:2])),
    judge=_any_best_path,
    no_grad=waive(because="decoding is for inference, and the operator has no backward pass"),
    terms=lambda args: 2 * args.potentials.shape[1],
    scratch=16,
)
def viterbi_decode(
    potentials: Tensor, transition_params: Tensor, lengths: Tensor, include_bos_eos_tag: bool = True
) -> tuple[Tensor, Tensor]:
    refuse_if(potentials.ndim != 3 or 0 in potentials.shape[1:], "potentials must be [batch, length, tags]")
    batch, steps, tags = potentials.shape
    refuse_if(transition_params.shape != (tags, tags), "transition_params must be [tags, tags]")
    refuse_if(lengths.shape != (batch,) or lengths.dtype != torch.int64, "lengths must be [batch] and int64")
    refuse_if(not potentials.is_floating_point() or potentials.dtype != transition_params.dtype, "the dtypes differ")
    refuse_if(include_bos_eos_tag and tags < 2, "there must be a start tag and a stop tag")
    refuse_if(bool((lengths > steps).any()), "a length exceeds that of potentials")
    if (lengths < 1).any():
        raise Unjudged("the score of no tags is not documented")
    first, last = _ends(transition_params, include_bos_eos_tag)
    best, came_from = potentials[:, 0] + first, []
    for step in range(1, steps):
        going = (step < lengths)[:, None]
        scores, before = (best[:, :, None] + transition_params).max(1)
        best = torch.where(going, scores + potentials[:, step], best)
        came_from.append(torch.where(going, before, torch.arange(tags, device=best.device)))
    scores, tag = (best + last).max(1, keepdim=True)
    path = [tag]
    for before in reversed(came_from):
        path.append(before.gather(1, path[-1]))
    # The documentation's example shows paths only as long as the longest sequence.
    return scores[:, 0], torch.cat(path[::-1], 1)[:, : max(lengths.tolist(), default=0)]


@reference(
    "metric.accuracy", input=distinct, label=indices(into="input", along=-1), writes=("correct", "total"), terms=1
)
def accuracy(
    input: Tensor, label: Tensor, k: int = 1, correct: Tensor | None = None, total: Tensor | None = None
) -> Tensor:
    refuse_if(input.ndim != 2 or not input.is_floating_point(), "input must be [samples, classes] and hold floats")
    refuse_if(label.shape != (len(input), 1), "label must be [samples, 1]")
    refuse_if(label.dtype not in (torch.int32, torch.int64), "label must be int32 or int64")
    refuse_if(not 1 <= k <= input.shape[1], "k must be between 1 and the number of classes")
    if not len(input):
        raise Unjudged("the accuracy of no samples is not documented")
    hits = (input.topk(k).indices == label).sum()
    for counter, count in ((correct, hits), (total, len(input))):
        if counter is not None:
            refuse_if(counter.ndim or counter.dtype not in (torch.int32, torch.int64), "a count must be one integer")
            counter.fill_(count)
    return hits.to(torch.get_default_dtype()) / len(input)


describe(
    "text.viterbi_decode",
    potentials=arg.tensor(lambda c: ("N", "L", c.c + 2)),
    transition_params=arg.tensor(lambda c: [c.c + 2] * 2),
    lengths=arg.typed("N", "int64"),
)
describe(
    "metric.accuracy",
    input="N C",
    label=arg.typed("N 1", "int64"),
    k=arg.within(1, lambda c: c.C),
    correct=arg.typed("", "int32", "int64"),
    total=arg.typed("", "int32", "int64"),
)
