"""Losses that sum over the alignments of two sequences."""

from __future__ import annotations

import math
from collections.abc import Callable

from apitest.catalog.kit import (
    Domain,
    Draw,
    F,
    Tensor,
    TensorSpec,
    Trial,
    arg,
    describe,
    float_attributes,
    normal,
    numel,
    reference,
    refuse_if,
    torch,
)
from apitest.catalog.kit.rules import (
    floats,
    integers,
    requiring,
    typed,
)
from apitest.catalog.nn.losses import reduced


def _symbols(of: str) -> Domain:
    """Any class but the blank."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        symbols = draw.integers(spec, 0, getattr(draw.specs, of).shape[-1] - 1)
        return symbols + (symbols >= draw.args.blank)

    return domain


def _lengths(draw: Draw, spec: TensorSpec, least: int, most: int) -> Tensor:
    """The first is the longest, as in a padded batch."""
    lengths = draw.integers(spec, min(least, most), most + 1)
    lengths.view(-1)[:1] = most
    return lengths


def _ctc_label_lengths(draw: Draw, spec: TensorSpec) -> Tensor:
    """Short enough for an alignment even if every symbol repeats."""
    return _lengths(draw, spec, 1, min(draw.specs.labels.shape[-1], (draw.specs.log_probs.shape[0] + 1) // 2))


def _ctc_input_lengths(draw: Draw, spec: TensorSpec) -> Tensor:
    steps = draw.specs.log_probs.shape[0]
    return _lengths(draw, spec, min(2 * draw.specs.labels.shape[-1], steps) or 1, steps)


def _with_gradient_scaled(values: Tensor, factor: Tensor | float) -> Tensor:
    return values.detach() + (values - values.detach()) * factor


def _judge_gradient(trial: Trial, loss_of: Callable[..., Tensor], name: str, steps: int) -> None:
    """The gradient is the exponential of sums as large as the loss, so it takes on their absolute error."""
    gradient, args = trial.gradient(name), vars(trial.args)
    if gradient is None or not gradient.numel():
        return
    scores = args[name].detach().double().requires_grad_()
    (expected,) = torch.autograd.grad((loss_of(**args | {name: scores}) * trial.output_gradient()).sum(), scores)
    # Forwards and backwards, each step rounds sums that have grown to about half of steps * (log(classes) + 1/2),
    # which is what a class costs on average for scores of unit variance.
    terms = steps * (1 + steps * (math.log(scores.shape[-1]) + 0.5) / 2) ** 2 / 2
    trial.close(gradient, expected, f"gradient of {name}", terms)


def _ctc_gradient(trial: Trial) -> None:
    trial.compare()
    _judge_gradient(trial, ctc_loss, "log_probs", len(trial.args.log_probs))


def _rnnt_gradient(trial: Trial) -> None:
    trial.compare()
    scores = trial.args.input
    # Float64 keeps the usual comparison, which has room for this, and allows either rounding of fastemit_lambda.
    if scores.dtype != torch.float64:
        _judge_gradient(trial, rnnt_loss, "input", scores.shape[1] + scores.shape[2])


@reference(
    "nn.functional.ctc_loss",
    judge=_ctc_gradient,
    log_probs=normal(),
    labels=_symbols("log_probs"),
    input_lengths=_ctc_input_lengths,
    label_lengths=_ctc_label_lengths,
    terms=lambda a: a.log_probs.shape[0] * a.log_probs.shape[2] + a.log_probs.shape[1],
    not_derivative=lambda a: bool(a.norm_by_times) and "only the gradient is divided by the number of steps",
    size=lambda a: 4 * a.log_probs.shape[0] * numel(a.labels),
    together=requiring(
        log_probs=floats("T N C"),
        labels=typed("N U", "int32"),
        input_lengths=typed("N", "int64"),
        label_lengths=typed("N", "int64"),
    ),
)
def ctc_loss(
    log_probs: Tensor,
    labels: Tensor,
    input_lengths: Tensor,
    label_lengths: Tensor,
    blank: int = 0,
    reduction: str = "mean",
    norm_by_times: bool = False,
    zero_infinity: bool = False,
) -> Tensor:
    """Despite its name, `log_probs` is documented to hold unscaled scores."""
    refuse_if(not 0 <= blank < log_probs.shape[2], "blank must be a class")
    refuse_if(not len(log_probs) or (log_probs.shape[2] < 2 and labels.numel()), "there must be a step, and a symbol")
    if not len(labels):
        return reduced(log_probs.sum((0, 2)), reduction)
    logs = log_probs.log_softmax(-1)
    loss = F.ctc_loss(logs, labels.long(), input_lengths, label_lengths, blank, "none", zero_infinity)
    if norm_by_times:
        loss = _with_gradient_scaled(loss, input_lengths.to(loss.dtype).reciprocal())
    return reduced(loss / label_lengths if reduction == "mean" else loss, reduction)


@reference(
    "nn.functional.rnnt_loss",
    judge=_rnnt_gradient,
    overruns=True,
    input=lambda draw, spec: draw.normal(spec).log_softmax(-1),
    label=_symbols("input"),
    input_lengths=lambda draw, spec: _lengths(draw, spec, 1, draw.specs.input.shape[1]),
    label_lengths=lambda draw, spec: _lengths(draw, spec, 1, draw.specs.label.shape[1]),
    terms=lambda a: numel(a.input) // a.input.shape[3],
    held_as_float32=float_attributes("fastemit_lambda"),
    not_derivative=lambda a: bool(a.fastemit_lambda) and "FastEmit weighs the gradients of emissions",
    together=requiring(
        input=floats("N T U C"),
        label=typed("N _", "int32"),
        input_lengths=integers("N"),
        label_lengths=integers("N"),
    ),
)
def rnnt_loss(
    input: Tensor,
    label: Tensor,
    input_lengths: Tensor,
    label_lengths: Tensor,
    blank: int = 0,
    fastemit_lambda: float = 0.001,
    reduction: str = "mean",
) -> Tensor:
    refuse_if(not input.numel(), "input must not be empty")
    refuse_if(not 0 <= blank < input.shape[3] or input.shape[3] < 2, "blank must be one of two classes or more")
    refuse_if(fastemit_lambda < 0, "fastemit_lambda weighs a penalty, so it must not be negative")
    batch, steps, places, _ = input.shape
    # Convention: that axis also has a place before the first symbol, as in the docstring's example.
    refuse_if(label.shape != (batch, places - 1), "label must be one shorter than the third axis of input")
    read = label[torch.arange(places - 1, device=label.device) < label_lengths[:, None]]
    refuse_if(bool(((read < 0) | (read >= input.shape[3])).any()), "each label must be one of the classes")
    emitted = input[:, :, :-1].gather(3, label.long()[:, None, :, None].expand(-1, steps, -1, 1))[..., 0]
    # FastEmit weighs the gradient of each emission, and leaves the loss as it is.
    runs = F.pad(_with_gradient_scaled(emitted, 1 + fastemit_lambda).cumsum(2), (1, 0))
    # The log-probability of having emitted so many symbols, and then the blank that ends a step.
    ended = [runs[:, 0] + input[:, 0, :, blank]]
    for step in range(1, steps):
        ended.append((ended[-1] - runs[:, step]).logcumsumexp(1) + runs[:, step] + input[:, step, :, blank])
    rows = torch.arange(batch, device=input.device)
    return reduced(-torch.stack(ended)[input_lengths.long() - 1, rows, label_lengths.long()], reduction)


_CLASSES = {"blank": arg.within(0, lambda c: c.c)}
describe(
    "nn.functional.ctc_loss",
    log_probs=arg.tensor(lambda c: (2 * c.u + c.T, "n", c.c + 1)),
    labels="n u",
    input_lengths="n",
    label_lengths="n",
    **_CLASSES,
)
describe(
    "nn.functional.rnnt_loss",
    input=arg.tensor(lambda c: ("n", "t", c.u + 1, c.c + 1)),
    label="n u",
    **dict.fromkeys(("input_lengths", "label_lengths"), arg.typed("n", "int32")),
    fastemit_lambda=(0.0, 0.001, 0.25),
    **_CLASSES,
)
