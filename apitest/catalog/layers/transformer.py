"""The transformer, its encoder and decoder, and their layers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from apitest.cases.model import Call
from apitest.catalog.kit import (
    Args,
    Draw,
    F,
    Part,
    Refused,
    Tensor,
    TensorSpec,
    Unjudged,
    admits,
    arg,
    describe,
    float_attributes,
    layer,
    refuse_if,
)
from apitest.catalog.kit.objects import within
from apitest.catalog.kit.rules import floats, requiring
from apitest.catalog.layers import multi_head
from apitest.catalog.layers.composites import (
    DROPOUT,
    Shapes,
    State,
    by_chance,
    dropped,
    finite_results,
    moderate,
    prefixed,
    rounding,
)
from apitest.catalog.nn.normalization import layer_norm

_ENCODER_LAYER, _DECODER_LAYER = "paddle.nn.TransformerEncoderLayer", "paddle.nn.TransformerDecoderLayer"
_ENCODING, _DECODING = ("self_attn",), ("self_attn", "cross_attn")
# Those that mean in Torch what they mean in Paddle.
_ACTIVATIONS = ("relu", "gelu", "silu", "tanh", "sigmoid", "elu", "softsign", "relu6")
# 1e-5 as `layer_norm` holds it, in float32. A `Transformer` has no parameter for it.
_EPSILON = 9.999999747378752e-06


def _can_be_normalized(draw: Draw, x: Tensor) -> Tensor:
    sizes = x.double().abs().amax(-1)
    return (sizes < 100) & (x.double().std(-1) > 0.05 * sizes.clamp(min=1))


@admits(_can_be_normalized)
def _features(draw: Draw, spec: TensorSpec) -> Tensor:
    """The norm of features that are nearly equal magnifies each rounding."""
    return draw.normal(spec)


_SHARED: dict[str, Any] = {
    "domains": {"state": moderate}
    | dict.fromkeys(("src", "tgt", "memory"), _features)
    | dict.fromkeys(("src_mask", "tgt_mask", "memory_mask"), multi_head.masks),
    "together": requiring(src=floats("B _ E"), tgt=floats("B _ E"), memory=floats("B _ E")),
    "judge": finite_results,
    "random_if": lambda a: a.training and _is_random(a),
}


def _rates(a: Args) -> list[float]:
    """Of the sublayers' outputs, the attention weights and the activation."""
    return [a.dropout if each is None else each for each in (a.dropout, a.attn_dropout, a.act_dropout)]


def _is_random(a: Args) -> bool:
    """For a layer, or for one that holds layers."""
    held = (getattr(a, name, None) for name in ("encoder_layer", "decoder_layer", "custom_encoder", "custom_decoder"))
    inner = (each.args for each in held if isinstance(each, Part))
    return (hasattr(a, "attn_dropout") and by_chance(*_rates(a))) or any(map(_is_random, inner))


def _costs(parts: Callable[[Args], tuple[Args, int]]) -> dict[str, Any]:
    """`parts` gives the arguments of one layer, and the number of layers."""

    def longest(a: Args) -> list[int]:
        shapes = [getattr(a, name).shape for name in ("src", "tgt", "memory") if hasattr(a, name)]
        return [max(shape[axis] for shape in shapes) for axis in (0, 1)]

    def terms(a: Args) -> int:
        one, count = parts(a)
        return 8 * max(count, 1) * (one.d_model + one.dim_feedforward + longest(a)[1])

    def size(a: Args) -> int:
        (one, count), (batch, length) = parts(a), longest(a)
        return 4 * count * batch * length * (one.nhead * length + one.d_model + one.dim_feedforward)

    return rounding(terms) | {"size": size}


def _norm_shapes(name: str, size: int) -> Shapes:
    return {f"{name}.weight": (size,), f"{name}.bias": (size,)}


def _normalized(x: Tensor, state: State, name: str, epsilon: float) -> Tensor:
    weight = state[f"{name}.weight"]
    return layer_norm(x, len(weight), weight, state[f"{name}.bias"], epsilon)


def _layer_shapes(a: Args, attentions: tuple[str, ...], biases: Any = None) -> Shapes:
    count, biases = len(attentions) + 1, biases or a.bias_attr
    biases = biases if isinstance(biases, list | tuple) else [biases] * count
    refuse_if(len(biases) != count, f"a list in bias_attr must have {count} items")
    refuse_if(a.dim_feedforward <= 0, "dim_feedforward must be above 0")
    shapes = multi_head.linear_shapes("linear1", a.d_model, a.dim_feedforward, biases[-1])
    shapes |= multi_head.linear_shapes("linear2", a.dim_feedforward, a.d_model, biases[-1])
    for name, bias in zip(attentions, biases, strict=False):
        shapes |= prefixed(f"{name}.", multi_head.attention_shapes(a.d_model, a.nhead, bias))
    for number in range(1, count + 1):
        shapes |= _norm_shapes(f"norm{number}", a.d_model)
    return shapes


def _sublayers(
    a: Args, x: Tensor, mask: Any, memory: Tensor | None = None, memory_mask: Any = None, *, state: State
) -> Tensor:
    """One layer of a decoder, or without `memory`, of an encoder."""
    if a.activation not in _ACTIVATIONS:
        raise Unjudged(f"the reference does not know the activation {a.activation}")
    rate, of_weights, of_activation = _rates(a)

    def attention(name: str, keys: Tensor | None, mask: Any, x: Tensor) -> Tensor:
        keys = x if keys is None else keys
        return multi_head.attended((x, keys, keys), mask, a.nhead, of_weights, within(state, name), a.training)[0]

    def feed_forward(x: Tensor) -> Tensor:
        x = getattr(F, a.activation)(multi_head.projected(x, state, "linear1"))
        return multi_head.projected(dropped(x, of_activation, a.training), state, "linear2")

    sublayers: list[Callable[[Tensor], Tensor]] = [partial(attention, "self_attn.", None, mask), feed_forward]
    if memory is not None:
        sublayers.insert(1, partial(attention, "cross_attn.", memory, memory_mask))
    for number, sublayer in enumerate(sublayers, 1):
        norm = partial(_normalized, state=state, name=f"norm{number}", epsilon=getattr(a, "layer_norm_eps", _EPSILON))
        x = x + dropped(sublayer(norm(x) if a.normalize_before else x), rate, a.training)
        x = x if a.normalize_before else norm(x)
    return x


_LAYER = _SHARED | _costs(lambda a: (a, 1)) | {"held_as_float32": float_attributes("layer_norm_eps")}


@layer(_ENCODER_LAYER, state=partial(_layer_shapes, attentions=_ENCODING), **_LAYER)
def transformer_encoder_layer(
    d_model: int,
    nhead: int,
    dim_feedforward: int,
    dropout: float = 0.1,
    activation: str = "relu",
    attn_dropout: float | None = None,
    act_dropout: float | None = None,
    normalize_before: bool = False,
    weight_attr: Any = None,
    bias_attr: Any = None,
    layer_norm_eps: float = 1e-5,
    *,
    src: Tensor,
    src_mask: Tensor | None = None,
    cache: Any = None,
    state: State,
    training: bool,
) -> Tensor:
    multi_head.without_cache(cache)
    return _sublayers(SimpleNamespace(**locals()), src, src_mask, state=state)


@layer(_DECODER_LAYER, state=partial(_layer_shapes, attentions=_DECODING), **_LAYER)
def transformer_decoder_layer(
    d_model: int,
    nhead: int,
    dim_feedforward: int,
    dropout: float = 0.1,
    activation: str = "relu",
    attn_dropout: float | None = None,
    act_dropout: float | None = None,
    normalize_before: bool = False,
    weight_attr: Any = None,
    bias_attr: Any = None,
    layer_norm_eps: float = 1e-5,
    *,
    tgt: Tensor,
    memory: Tensor,
    tgt_mask: Tensor | None = None,
    memory_mask: Tensor | None = None,
    cache: Any = None,
    state: State,
    training: bool,
) -> Tensor:
    multi_head.without_cache(cache)
    return _sublayers(SimpleNamespace(**locals()), tgt, tgt_mask, memory, memory_mask, state=state)


def _instance(given: Any, api: str) -> Part:
    if not (isinstance(given, Part) and given.entry.api == api):
        raise Refused(f"it needs a {api}")
    return given


def _stack_shapes(one: Shapes, count: int, norm: Shapes) -> Shapes:
    refuse_if(count < 0, "the number of layers may not be negative")
    return {f"layers.{depth}.{name}": shape for depth in range(count) for name, shape in one.items()} | norm


def _stack_of(parameter: str, api: str) -> dict[str, Any]:
    def shapes(a: Args) -> Shapes:
        one = _instance(getattr(a, parameter), api).shapes()
        return _stack_shapes(one, a.num_layers, a.norm.shapes("norm.") if a.norm else {})

    return _SHARED | {"state": shapes} | _costs(lambda a: (getattr(a, parameter).args, a.num_layers))


def _stacked(one: Callable[..., Tensor], count: int, state: State, x: Tensor, *others: Any) -> Tensor:
    for depth in range(count):
        x = one(x, *others, state=within(state, f"layers.{depth}."))
    return x


@layer("TransformerEncoder", **_stack_of("encoder_layer", _ENCODER_LAYER))
def transformer_encoder(
    encoder_layer: Part,
    num_layers: int,
    norm: Part | None = None,
    *,
    src: Tensor,
    src_mask: Tensor | None = None,
    cache: Any = None,
    state: State,
    training: bool,
) -> Tensor:
    x = _stacked(partial(encoder_layer, training=training), num_layers, state, src, src_mask, cache)
    return norm(x, state=within(state, "norm."), training=training) if norm else x


@layer("TransformerDecoder", **_stack_of("decoder_layer", _DECODER_LAYER))
def transformer_decoder(
    decoder_layer: Part,
    num_layers: int,
    norm: Part | None = None,
    *,
    tgt: Tensor,
    memory: Tensor,
    tgt_mask: Tensor | None = None,
    memory_mask: Tensor | None = None,
    cache: Any = None,
    state: State,
    training: bool,
) -> Tensor:
    x = _stacked(
        partial(decoder_layer, training=training), num_layers, state, tgt, memory, tgt_mask, memory_mask, cache
    )
    return norm(x, state=within(state, "norm."), training=training) if norm else x


def _transformer_shapes(a: Args) -> Shapes:
    given = a.bias_attr if isinstance(a.bias_attr, list | tuple) else [a.bias_attr]
    refuse_if(len(given) not in (1, 2, 3), "a list in bias_attr must have 1, 2 or 3 items")
    own, cross, last = given[0], given[1 if len(given) == 3 else 0], given[-1]

    def half(custom: Part | None, count: int, attentions: tuple[str, ...], *biases: Any) -> Shapes:
        if custom:
            return custom.shapes()
        return _stack_shapes(_layer_shapes(a, attentions, biases), count, _norm_shapes("norm", a.d_model))

    encoder = half(a.custom_encoder, a.num_encoder_layers, _ENCODING, own, last)
    decoder = half(a.custom_decoder, a.num_decoder_layers, _DECODING, own, cross, last)
    return prefixed("encoder.", encoder) | prefixed("decoder.", decoder)


@layer(
    "Transformer",
    state=_transformer_shapes,
    **_costs(lambda a: (a, a.num_encoder_layers + a.num_decoder_layers)),
    **_SHARED,
)
def transformer(
    d_model: int = 512,
    nhead: int = 8,
    num_encoder_layers: int = 6,
    num_decoder_layers: int = 6,
    dim_feedforward: int = 2048,
    dropout: float = 0.1,
    activation: str = "relu",
    attn_dropout: float | None = None,
    act_dropout: float | None = None,
    normalize_before: bool = False,
    weight_attr: Any = None,
    bias_attr: Any = None,
    custom_encoder: Part | None = None,
    custom_decoder: Part | None = None,
    *,
    src: Tensor,
    tgt: Tensor,
    src_mask: Tensor | None = None,
    tgt_mask: Tensor | None = None,
    memory_mask: Tensor | None = None,
    state: State,
    training: bool,
) -> Tensor:
    one = partial(_sublayers, SimpleNamespace(**locals()))
    encoder, decoder = within(state, "encoder."), within(state, "decoder.")
    if custom_encoder:
        memory = custom_encoder(src, src_mask, state=encoder, training=training)
    else:
        memory = _normalized(_stacked(one, num_encoder_layers, encoder, src, src_mask), encoder, "norm", _EPSILON)
    if custom_decoder:
        return custom_decoder(tgt, memory, tgt_mask, memory_mask, state=decoder, training=training)
    x = _stacked(one, num_decoder_layers, decoder, tgt, tgt_mask, memory, memory_mask)
    return _normalized(x, decoder, "norm", _EPSILON)


def _biases(*counts: int) -> arg.Argument:
    return arg.either((None, False), lambda c: [c.chance(0.5) for _ in range(c.pick(counts))])


_EPSILONS = (1e-12, 1e-6, 1e-4, 1e-3)
_OPTIONS: dict[str, Any] = {
    # The norm of one or two features is nearly constant, and its gradient is only rounding.
    "d_model": multi_head.features("nhead", least=3),
    "nhead": multi_head.HEADS,
    "dim_feedforward": arg.size("W", least=1),
    "dropout": arg.always(DROPOUT),
    "activation": lambda c: c.pick(("relu", "gelu", c.pick(_ACTIVATIONS))),
    "attn_dropout": DROPOUT,
    "act_dropout": DROPOUT,
    "weight_attr": arg.never,
}


def _inputs(size: str, heads: str, *names: str) -> dict[str, Any]:
    every = {
        **dict.fromkeys(("src", "memory"), f"B S {size}"),
        "tgt": f"B T {size}",
        "src_mask": multi_head.mask_of(heads, "S", "S"),
        "tgt_mask": multi_head.mask_of(heads, "T", "T"),
        "memory_mask": multi_head.mask_of(heads, "T", "S"),
        "cache": arg.never,
    }
    return {name: every[name] for name in names}


def _some_layer(api: str, size: int, heads: int, c: arg.Choices) -> Call:
    biases = _biases(2 if api == _ENCODER_LAYER else 3)
    optional = {name: _OPTIONS[name] for name in ("activation", "attn_dropout", "act_dropout")}
    optional |= {"normalize_before": (True,), "bias_attr": biases, "layer_norm_eps": _EPSILONS}
    options = {name: arg.of(each).make(c) for name, each in optional.items() if c.chance(c.richness)}
    return Call(api, (size, heads, c.whole(1, 12), DROPOUT.make(c)), options)


def _custom(stack: str, api: str) -> Callable[[arg.Choices], Call | None]:
    return lambda c: (
        Call(stack, (_some_layer(api, c.d_model, c.nhead, c), c.whole(1, 2)), {}) if c.chance(0.3) else None
    )


_SOURCE, _TARGET = ("src", "src_mask"), ("tgt", "tgt_mask", "memory_mask")
_DEPTH = arg.always(arg.at_least(1, 3).make)
_STACK: dict[str, Any] = {"num_layers": _DEPTH, "norm": lambda c: Call("paddle.nn.LayerNorm", (c.h * c.d * 3,), {})}

describe(
    _ENCODER_LAYER,
    bias_attr=_biases(2),
    layer_norm_eps=_EPSILONS,
    **_OPTIONS,
    **_inputs("d_model", "nhead", *_SOURCE, "cache"),
)
describe(
    _DECODER_LAYER,
    bias_attr=_biases(3),
    layer_norm_eps=_EPSILONS,
    **_OPTIONS,
    **_inputs("d_model", "nhead", *_TARGET, "memory", "cache"),
)
describe(
    "nn.TransformerEncoder",
    encoder_layer=lambda c: _some_layer(_ENCODER_LAYER, c.h * c.d * 3, c.h, c),
    **_STACK,
    **_inputs("3*h*d", "h", *_SOURCE, "cache"),
)
describe(
    "nn.TransformerDecoder",
    decoder_layer=lambda c: _some_layer(_DECODER_LAYER, c.h * c.d * 3, c.h, c),
    **_STACK,
    **_inputs("3*h*d", "h", *_TARGET, "memory", "cache"),
)
describe(
    "nn.Transformer",
    num_encoder_layers=_DEPTH,
    num_decoder_layers=_DEPTH,
    bias_attr=_biases(1, 2, 3),
    custom_encoder=_custom("paddle.nn.TransformerEncoder", _ENCODER_LAYER),
    custom_decoder=_custom("paddle.nn.TransformerDecoder", _DECODER_LAYER),
    **_OPTIONS,
    **_inputs("d_model", "nhead", *_SOURCE, *_TARGET),
)
