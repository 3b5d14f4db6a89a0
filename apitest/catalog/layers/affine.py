"""Layers whose parameters are a matrix or a table."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from apitest.catalog.kit import (
    Args,
    Draw,
    Tensor,
    TensorSpec,
    arg,
    below,
    describe,
    layer,
    normal,
    numel,
    one_of,
    refuse_if,
    torch,
    usually,
    waive,
)
from apitest.catalog.kit.rules import FLOATS, INTEGERS, floats, integers, requiring, typed
from apitest.catalog.layers.state import OPTIONS, State, unless_false
from apitest.catalog.nn import activations, class_losses, layers
from apitest.catalog.nn.windows import LAYOUTS, batch_of


def _linear_state(a: Args) -> dict[str, Any]:
    return {"weight": (a.in_features, a.out_features)} | unless_false(a.bias_attr, bias=(a.out_features,))


@layer("Linear", state=_linear_state, terms=lambda a: a.in_features, together=requiring(input=floats("* _")))
def linear(
    in_features: int, out_features: int, weight_attr: Any = None, bias_attr: Any = None, *, input: Tensor, state: State
) -> Tensor:
    refuse_if(input.size(-1) != in_features, "the last size of the input must be in_features")
    return layers.linear(input, state["weight"], state.get("bias"))


def _bilinear_state(a: Args) -> dict[str, Any]:
    weight = a.out_features, a.in1_features, a.in2_features
    return {"weight": weight} | unless_false(a.bias_attr, bias=(1, a.out_features))


@layer(
    "Bilinear",
    state=_bilinear_state,
    terms=lambda a: a.in1_features * a.in2_features,
    together=requiring(x1=floats("N _"), x2=floats("N _")),
)
def bilinear(
    in1_features: int,
    in2_features: int,
    out_features: int,
    weight_attr: Any = None,
    bias_attr: Any = None,
    *,
    x1: Tensor,
    x2: Tensor,
    state: State,
) -> Tensor:
    refuse_if((x1.size(1), x2.size(1)) != (in1_features, in2_features), "the inputs must have the layer's features")
    return layers.bilinear(x1, x2, state["weight"], state.get("bias"))


def _ids(draw: Draw, spec: TensorSpec) -> Tensor:
    ids, rows, padding_idx = below("num_embeddings")(draw, spec), draw.specs.num_embeddings, draw.specs.padding_idx
    return ids if padding_idx is None else ids.masked_fill_(draw.chance(spec, 0.2), padding_idx % rows)


def _table(a: Args) -> dict[str, Any]:
    refuse_if(min(a.num_embeddings, a.embedding_dim) < 1, "the table must not be empty")
    refuse_if(getattr(a.dtype, "name", a.dtype) not in (None, *FLOATS), "the table must hold floats")
    return {"weight": (a.num_embeddings, a.embedding_dim)} if a._weight is None else {}


@layer(
    "Embedding",
    state=_table,
    x=_ids,
    writes=("weight", "_weight"),
    writes_if=lambda a: a.max_norm or (a._weight is not None and a.padding_idx is not None),
    exact=lambda a: not a.max_norm,
    terms=lambda a: a.embedding_dim,
    no_grad=waive("_weight", because="a frozen table is not trained", when=lambda a: a._freeze),
    not_derivative=lambda a: (a.padding_idx is not None or a.scale_grad_by_freq) and "rows are skipped or rescaled",
    together=requiring(x=integers(), _weight=floats("_ _")),
)
def embedding(
    num_embeddings: int,
    embedding_dim: int,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
    _weight: Tensor | None = None,
    _freeze: bool = False,
    dtype: Any = None,
    weight_attr: Any = None,
    *,
    x: Tensor,
    state: State,
) -> Tensor:
    refuse_if(max_norm is not None and max_norm < 0, "max_norm must not be negative")
    weight = state["weight"] if _weight is None else _weight
    refuse_if(weight.shape != (num_embeddings, embedding_dim), "_weight must have the shape of the table")
    if _weight is not None and padding_idx is not None and -len(weight) <= padding_idx < len(weight):
        # Convention: the constructor clears the padding row, of a table that it is given too.
        with torch.no_grad():
            weight[padding_idx] = 0
    return layers.embedding(x, weight, padding_idx, max_norm, norm_type, sparse, scale_grad_by_freq)


@layer("PReLU", state=lambda a: {"_weight": (a.num_parameters,)}, terms=1, together=requiring(x=floats()))
def prelu(
    num_parameters: int = 1,
    init: float = 0.25,
    weight_attr: Any = None,
    data_format: str = "NCHW",
    *,
    x: Tensor,
    state: State,
) -> Tensor:
    refuse_if(not any(data_format in each for each in (["NC"], *LAYOUTS.values())), "there is no such layout")
    return activations.prelu(x, state["_weight"], data_format)


def _nodes(a: Args) -> int:
    return a.num_classes - (not a.is_custom)


@usually
def _unit_scores(draw: Draw, spec: TensorSpec) -> Tensor:
    """Inputs that keep the scores of weights of unit size near that size."""
    return draw.normal(spec, std=max(spec.shape[-1], 1) ** -0.5)


@layer(
    "HSigmoidLoss",
    state=lambda a: {"weight": (_nodes(a), a.feature_size)} | unless_false(a.bias_attr, bias=(_nodes(a), 1)),
    input=_unit_scores,
    weight=normal(),
    bias=normal(),
    label=below("num_classes"),
    path_table=below(_nodes),
    path_code=one_of(0, 1),
    terms=lambda a: a.feature_size * (a.num_classes.bit_length() if a.path_table is None else a.path_table.shape[-1]),
    together=requiring(
        input=floats("N D"),
        label=typed("N 1|N", "int64"),
        path_table=typed("N L", "int64"),
        path_code=typed("N L", "int64"),
    ),
)
def hsigmoid_loss(
    feature_size: int,
    num_classes: int,
    weight_attr: Any = None,
    bias_attr: Any = None,
    is_custom: bool = False,
    is_sparse: bool = False,
    *,
    input: Tensor,
    label: Tensor,
    path_table: Tensor | None = None,
    path_code: Tensor | None = None,
    state: State,
) -> Tensor:
    refuse_if(input.size(1) != feature_size, "the last size of the input must be feature_size")
    refuse_if({path_table is None, path_code is None} != {not is_custom}, "a custom tree, and no other, takes paths")
    return class_losses.hsigmoid_loss(
        input, label, num_classes, state["weight"], state.get("bias"), path_table, path_code
    )


def _clusters(a: Args) -> dict[str, Any]:
    ends = [*a.cutoffs, a.n_classes]
    rising = a.cutoffs and all(low < high for low, high in pairwise([0, *ends]))
    refuse_if(not rising, "the cutoffs must rise, from 1 to n_classes - 1")
    head = ends[0] + len(a.cutoffs)
    shapes = {"head_weight": (a.in_features, head)} | unless_false(bool(a.head_bias), a.bias_attr, head_bias=(head,))
    for at, (low, high) in enumerate(pairwise(ends)):
        width = int(a.in_features // a.div_value ** (at + 1))
        shapes |= {f"tail_weights.{at}.0": (a.in_features, width), f"tail_weights.{at}.1": (width, high - low)}
    return shapes


_TAILS = [f"tail_weights.{at}.{half}" for at in range(8) for half in (0, 1)]


# `head_bias` names a tensor too, which would get no gradient if the option were annotated as a bool.
@layer(
    "AdaptiveLogSoftmaxWithLoss",
    state=_clusters,
    input=_unit_scores,
    domains=dict.fromkeys(["head_weight", "head_bias", *_TAILS], normal()),
    label=below("n_classes"),
    terms=lambda a: a.in_features + a.n_classes + numel(a.label),
    together=requiring(input=floats("N D|D"), label=typed("N|", *INTEGERS)),
)
def adaptive_log_softmax(
    in_features: int,
    n_classes: int,
    cutoffs: list[int],
    weight_attr: Any = None,
    bias_attr: Any = None,
    div_value: float = 4.0,
    head_bias: Any = False,
    *,
    input: Tensor,
    label: Tensor,
    state: State,
) -> tuple[Tensor, Tensor]:
    refuse_if(input.size(-1) != in_features, "the last size of the input must be in_features")
    tails = [[state[f"tail_weights.{at}.{half}"] for half in (0, 1)] for at in range(len(cutoffs))]
    return class_losses.adaptive_log_softmax_with_loss(
        input, label, state["head_weight"], tails, [*cutoffs, n_classes], state.get("head_bias")
    )


describe("nn.Linear", **OPTIONS, input="*B I", in_features=arg.size("I"), out_features=arg.size("O"))
describe(
    "nn.Bilinear",
    **OPTIONS,
    x1="N I",
    x2="N J",
    in1_features=arg.size("I"),
    in2_features=arg.size("J"),
    out_features=arg.size("O"),
)
describe(
    "nn.Embedding",
    **OPTIONS | {"dtype": arg.always(lambda c: c.shared)},
    num_embeddings=arg.size("v", 1),
    embedding_dim=arg.size("D", 1),
    padding_idx=arg.within(lambda c: -c.v, lambda c: c.v - 1),
    max_norm=arg.positive,
    norm_type=(1.0, 2.0, 3.0),
    sparse=lambda c: not c.scale_grad_by_freq,
    _weight=arg.tensor("num_embeddings embedding_dim"),
)
describe("nn.PReLU", **OPTIONS, x="*", num_parameters=arg.never, data_format=arg.never)
describe("nn.PReLU", **OPTIONS, x="N C", num_parameters=arg.size("C"), data_format=("NC",))
for _rank, _layouts in LAYOUTS.items():
    describe("nn.PReLU", **OPTIONS, x=batch_of(_rank), num_parameters=arg.size("C"), data_format=arg.always(_layouts))
_TREE = OPTIONS | {"feature_size": arg.size("D"), "num_classes": arg.at_least(2, 17)}
describe("nn.HSigmoidLoss", **_TREE, is_custom=arg.never, path_table=arg.never, path_code=arg.never)
describe(
    "nn.HSigmoidLoss",
    **_TREE | dict.fromkeys(("path_table", "path_code"), arg.always(arg.typed("N L", "int64"))),
    is_custom=arg.exactly(True),
    is_sparse=arg.never,  # its backward pass is known to crash
)
describe(
    "nn.AdaptiveLogSoftmaxWithLoss",
    **OPTIONS,
    input=arg.tensor("N in_features"),
    label=arg.typed("N", "int64"),
    in_features=(4, 8, 16, 17, 33, 64),
    n_classes=lambda c: c.cutoffs[-1] + c.whole(1, 4),
    cutoffs=([2], [1, 3], [4, 5], [1, 2, 6]),
    div_value=(1.0, 1.5, 2.0),
    head_bias=(True,),
)
