"""Dense layers, lookups, encodings of labels, and rearrangements of channels."""

from __future__ import annotations

import math

from apitest.catalog.kit import (
    OTHER_C_OP,
    Draw,
    F,
    Tensor,
    TensorSpec,
    Trial,
    admits,
    arg,
    below,
    between,
    describe,
    distributions,
    float_attributes,
    happens,
    indices,
    numel,
    reference,
    refuse_if,
    torch,
    waive,
)
from apitest.catalog.kit.rules import (
    FLOATS,
    INTEGERS,
    Rule,
    alike,
    floats,
    integers,
    promoted,
    requiring,
    typed,
)
from apitest.catalog.nn.windows import (
    LAYOUTS,
    batch_of,
    from_channels_first,
    require_rank,
    to_channels_first,
)

# Of stated lengths and ids, which may set the size of the result.
_LARGEST_COUNT = 10_000
_IDS = Rule("T N B", INTEGERS, shared=True)


@reference(
    "nn.functional.linear",
    terms=lambda a: a.x.shape[-1],
    size=lambda a: math.prod(a.x.shape[:-1]) * a.weight.shape[-1],
    together=requiring(x=promoted("* I"), weight=promoted("I O|I"), bias=promoted("O")),
)
def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return x @ weight if bias is None else x @ weight + bias


@reference(
    "nn.functional.bilinear",
    terms=lambda a: math.prod(a.weight.shape[1:]),
    size=lambda a: a.x1.shape[0] * a.weight.shape[0] * (a.weight.shape[2] + 1),
    together=requiring(x1=floats("N I"), x2=floats("N J"), weight=floats("O I J"), bias=floats("1 O")),
)
def bilinear(x1: Tensor, x2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    out = (x1 @ weight * x2).sum(-1).T
    return out if bias is None else out + bias


def _ids(draw: Draw, spec: TensorSpec) -> Tensor:
    ids, padding_idx = indices(into="weight")(draw, spec), draw.specs.padding_idx
    rows = draw.specs.weight.shape[0]
    return ids if padding_idx is None or not rows else ids.masked_fill_(draw.chance(spec, 0.2), padding_idx % rows)


@reference(
    "nn.functional.embedding",
    x=_ids,
    writes="weight",
    writes_if=lambda a: a.max_norm,
    exact=lambda a: not a.max_norm,
    not_derivative=lambda a: (a.padding_idx is not None or a.scale_grad_by_freq) and "rows are skipped or rescaled",
    size=lambda a: numel(a.x) * a.weight.shape[1],
    overruns=lambda a: not numel(a.weight),
    unshared=OTHER_C_OP,
    together=requiring(x=integers(), weight=alike("_ _")),
)
def embedding(
    x: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    sparse: bool = False,
    scale_grad_by_freq: bool = False,
) -> Tensor:
    """Unlike Torch's, it gives zeros for `padding_idx`."""
    # Convention: Torch, whose parameters these are, does not scale a sparse gradient either.
    refuse_if(sparse and scale_grad_by_freq, "a sparse gradient cannot be scaled")
    refuse_if(x.numel() > 0 and not len(weight), "an empty table has no valid ids")
    if max_norm and x.numel():
        with torch.no_grad():
            rows = x.long().unique()
            weight[rows] = weight[rows].renorm(norm_type, 0, max_norm)
    if weight.is_complex():  # Torch has no complex backward for its own
        parts = (
            F.embedding(x.long(), each, scale_grad_by_freq=scale_grad_by_freq) for each in (weight.real, weight.imag)
        )
        out = torch.complex(*parts)
    else:
        out = F.embedding(x.long(), weight, scale_grad_by_freq=scale_grad_by_freq)
    if padding_idx is None or not len(weight):
        return out
    refuse_if(not -len(weight) <= padding_idx < len(weight), "padding_idx is out of range")
    return out.masked_fill((x == padding_idx % len(weight))[..., None], 0)


@admits(lambda draw, values: (values >= 0) & (values <= _LARGEST_COUNT))
def _lengths(draw: Draw, spec: TensorSpec) -> Tensor:
    """They are no indices, so one that is stated may be over `maxlen`."""
    return below(lambda a: (a.maxlen if a.maxlen and a.maxlen > 0 else 12) + 1)(draw, spec)


def _is_class(draw: Draw, values: Tensor) -> Tensor:
    """Without a number of classes, the largest id tells it."""
    count = draw.args.num_classes
    refuse_if(((values < 0) | ((values >= count) & (count != -1))).any(), "an id is out of range")
    return values <= max(count, _LARGEST_COUNT)


@reference(
    "nn.functional.one_hot",
    x=admits(_is_class)(below(lambda a: 12 if a.num_classes == -1 else a.num_classes)),
    num_classes=between(2, 12),
    exact=True,
    size=lambda a: numel(a.x) * a.num_classes,
    together=requiring(x=integers(), num_classes=integers("|1")),
)
def one_hot(x: Tensor, num_classes: int = -1) -> Tensor:
    refuse_if(num_classes == -1 and not x.numel(), "no ids tell the number of classes")
    count = int(x.max()) + 1 if num_classes == -1 else num_classes
    refuse_if(count < min(x.numel(), 1), "there must be a class")
    return torch.zeros(*x.shape, count, device=x.device).scatter_(-1, x[..., None].long(), 1)


@reference(
    "nn.functional.label_smooth",
    label=distributions(),
    prior_dist=distributions(),
    no_grad=waive("prior_dist", because="the prior is documented as a fixed distribution"),
    terms=1,
    held_as_float32=float_attributes("epsilon"),
    together=requiring(label=floats("* C"), prior_dist=floats("1 C|C")),
)
def label_smooth(label: Tensor, prior_dist: Tensor | None = None, epsilon: float = 0.1) -> Tensor:
    refuse_if(not 0 <= epsilon <= 1, "epsilon must lie between 0 and 1")
    prior = 1 / max(label.size(-1), 1) if prior_dist is None else prior_dist.reshape(label.shape[-1])
    return (1 - epsilon) * label + epsilon * prior


@reference(
    "nn.functional.sequence_mask",
    x=_lengths,
    maxlen=between(2, 12),
    exact=True,
    size=lambda a: numel(a.x) * a.maxlen,
    together=requiring(x=typed("*", *INTEGERS, *FLOATS), maxlen=integers("|1")),
)
def sequence_mask(x: Tensor, maxlen: int | None = None, dtype: torch.dtype | None = None) -> Tensor:
    if maxlen is None or maxlen < 0:
        maxlen = int(x.max()) if x.numel() else 0
    return (torch.arange(maxlen, device=x.device) < x[..., None]).to(dtype or torch.int64)


@reference(
    "nn.functional.gather_tree",
    parents=indices(into="ids", along=2),
    exact=True,
    together=requiring(ids=_IDS, parents=_IDS),
)
def gather_tree(ids: Tensor, parents: Tensor) -> Tensor:
    out, beams = torch.empty_like(ids), torch.arange(ids.shape[2], device=ids.device).expand(ids.shape[1:])
    for step in reversed(range(len(ids) if ids.numel() else 0)):
        out[step] = ids[step].gather(1, beams)
        beams = parents[step].gather(1, beams).long()
    return out


def _positives_and_random_negatives(trial: Trial) -> None:
    label, classes = trial.args.label, trial.args.num_classes
    remapped, sampled = trial.outputs
    trial.require((sampled >= 0) & (sampled < classes), "a sampled class is out of range")
    trial.require(len(sampled.unique()) == len(sampled), "a class is sampled twice")
    trial.require((remapped >= 0) & (remapped < len(sampled)), "a remapped label is out of range")
    trial.require(sampled[remapped.long()] == label, "a remapped label does not lead to its class")
    # Sampling without replacement strays less than the independent events that `happens` allows for.
    negatives = trial.rerun(label=label.new_zeros(1), num_classes=4001, num_samples=1001)[1]
    happens(trial, negatives[negatives > 0] > 2000, 0.5, "a negative class from the upper half")


@reference(
    "nn.functional.class_center_sample",
    label=below("num_classes"),
    judge=_positives_and_random_negatives,
    random=True,
    scratch=16,
    together=requiring(label=integers("N")),
)
def class_center_sample(
    label: Tensor, num_classes: int, num_samples: int, group: bool | None = None
) -> tuple[Tensor, Tensor]:
    refuse_if(not label.numel(), "there must be a positive class")
    refuse_if(not 0 < num_samples <= num_classes, "num_samples must be from 1 to num_classes")
    positives, remapped = label.unique(return_inverse=True)
    others = torch.randperm(num_classes, dtype=label.dtype, device=label.device)
    negatives = others[~torch.isin(others, positives)][: max(num_samples - len(positives), 0)]
    return remapped.to(label.dtype), torch.cat([positives, negatives])


def _image(x: Tensor, factor: int, data_format: str) -> Tensor:
    require_rank(x, 2)
    refuse_if(factor < 1, "the factor must be positive")
    return to_channels_first(x, data_format)


@reference("nn.functional.pixel_shuffle", exact=True)
def pixel_shuffle(x: Tensor, upscale_factor: int, data_format: str = "NCHW") -> Tensor:
    """Torch's own shuffles mistake the shape of an empty input."""
    x, factor = _image(x, upscale_factor, data_format), upscale_factor
    refuse_if(x.shape[1] % factor**2, "the square of the factor must divide the channels")
    blocks = x.unflatten(1, (x.shape[1] // factor**2, factor, factor)).permute(0, 1, 4, 2, 5, 3)
    return from_channels_first(blocks.flatten(4, 5).flatten(2, 3), data_format)


@reference("nn.functional.pixel_unshuffle", exact=True)
def pixel_unshuffle(x: Tensor, downscale_factor: int, data_format: str = "NCHW") -> Tensor:
    x, factor = _image(x, downscale_factor, data_format), downscale_factor
    refuse_if(x.shape[2] % factor or x.shape[3] % factor, "the factor must divide the height and the width")
    blocks = x.unflatten(3, (x.shape[3] // factor, factor)).unflatten(2, (x.shape[2] // factor, factor))
    return from_channels_first(blocks.permute(0, 1, 3, 5, 2, 4).flatten(1, 3), data_format)


@reference("nn.functional.channel_shuffle", exact=True)
def channel_shuffle(x: Tensor, groups: int, data_format: str = "NCHW") -> Tensor:
    x = _image(x, groups, data_format)
    refuse_if(x.shape[1] % groups, "groups must divide the channels")
    return from_channels_first(
        x.unflatten(1, (groups, x.shape[1] // groups)).transpose(1, 2).flatten(1, 2), data_format
    )


@reference("nn.functional.temporal_shift", exact=True, unshared=OTHER_C_OP)
def temporal_shift(
    x: Tensor, seg_num: int, shift_ratio: float = 0.25, name: str | None = None, data_format: str = "NCHW"
) -> Tensor:
    # Convention: the docstring has only a placeholder here, so the range is that of TemporalShiftInferMeta.
    refuse_if(not 0 < shift_ratio < 0.5, "shift_ratio must lie between 0 and 0.5")
    x = _image(x, seg_num, data_format)
    refuse_if(len(x) % seg_num, "seg_num must divide the first axis")
    first, second = int(x.shape[1] * shift_ratio), int(x.shape[1] * 2 * shift_ratio)
    clips = F.pad(x.unflatten(0, (len(x) // seg_num, seg_num)), (0,) * 6 + (1, 1))
    parts = clips[:, :-2, :first], clips[:, 2:, first:second], clips[:, 1:-1, second:]
    return from_channels_first(torch.cat(parts, 2).flatten(0, 1), data_format)


_F = "nn.functional."
describe(_F + "linear", weight="I O")
describe(
    _F + "embedding",
    weight="V D",
    padding_idx=arg.within(lambda c: -c.V, lambda c: c.V - 1),
    max_norm=arg.positive,
    norm_type=(1.0, 2.0, 3.0),
    sparse=lambda c: not c.scale_grad_by_freq,
)
describe(_F + "one_hot", x=arg.tensor("*"), num_classes=arg.size("C", 1), dtypes=arg.INTS)
describe(_F + "label_smooth", epsilon=arg.fraction)
describe(
    _F + "sequence_mask",
    x=arg.tensor("*"),
    maxlen=arg.at_least(1, 20),
    dtype=("int64", "int32", "bool", "float32"),
    dtypes=arg.INTS,
)
describe(_F + "gather_tree", dtypes=arg.INTS)
describe(
    _F + "class_center_sample",
    num_classes=arg.at_least(2, 30),
    num_samples=arg.within(1, lambda c: c.num_classes),
    group=arg.exactly(False),
)
describe(
    _F + "pixel_shuffle",
    x=batch_of(2, "upscale_factor*upscale_factor*C"),
    upscale_factor=arg.at_least(1, 4),
    data_format=LAYOUTS[2],
)
describe(
    _F + "pixel_unshuffle",
    x=arg.tensor(
        lambda a: ("N {0} C" if a.data_format == "NHWC" else "N C {0}").format("downscale_factor*H downscale_factor*W")
    ),
    downscale_factor=arg.at_least(1, 4),
    data_format=LAYOUTS[2],
)
describe(_F + "channel_shuffle", x=batch_of(2, "groups*C"), groups=arg.at_least(1, 4), data_format=LAYOUTS[2])
describe(
    _F + "temporal_shift",
    x="seg_num*N C H W",
    seg_num=arg.at_least(1, 4),
    shift_ratio=(0.1, 0.2, 0.25, 0.4),
    data_format=LAYOUTS[2],
)
