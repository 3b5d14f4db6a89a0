"""`Sequential`, which calls its layers one after another."""

from __future__ import annotations

import copy
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from apitest.cases.model import Call
from apitest.catalog.kit import (
    Args,
    Draw,
    Part,
    Refused,
    Tensor,
    TensorSpec,
    Unjudged,
    any_finite,
    arg,
    describe,
    layer,
    refuse_if,
)
from apitest.catalog.kit.objects import frozen, within
from apitest.catalog.kit.signature import Purpose
from apitest.catalog.layers.composites import Shapes, State, finite_results, moderate, rounding


def _named(layers: Any) -> dict[str, Part]:
    """By the prefix of their state. Each is given alone, or each in a pair after its name."""
    paired = all(isinstance(each, list | tuple) and len(each) == 2 for each in layers)
    found = {f"{name}.": each for name, each in (layers if paired else enumerate(layers))}
    usages = [each.entry.usage if isinstance(each, Part) else None for each in found.values()]
    refuse_if(not all(each and each.purpose is Purpose.LAYER for each in usages), "it takes only layers")
    return found


def _with_input(a: Args) -> dict[str, Part]:
    """A layer's state may rest on the dtype of its input, so the container's input stands in for that."""
    layers = _named(a.layers).items()
    return {name: replace(x, bound=x.bound | dict.fromkeys(_first_input(x), a.input)) for name, x in layers}


def _first_input(part: Part) -> tuple[str, ...]:
    return part.entry.usage.used[:1] if part.entry.usage else ()


def _said(part: Part, option: str) -> Any:
    """An option of a layer's entry, in training mode."""
    if condition := part.entry.conditions.get(option):
        with suppress(AttributeError):  # it rests on an input
            return condition(part.args)
    return getattr(part.entry, option)


def _of_any(option: str, a: Args) -> Any:
    with suppress(Refused):
        return next(filter(None, (_said(each, option) for each in _with_input(a).values())), None)
    return None


def _shapes(a: Args) -> Shapes:
    shapes: Shapes = {}
    for prefix, each in _with_input(a).items():
        own = each.shapes()
        shapes |= {prefix + name: frozen(x) if name in _said(each, "writes") else x for name, x in own.items()}
    return shapes


def _buffers(a: Args) -> tuple[str, ...]:
    # A line whose layers have no shapes is refused for that.
    with suppress(TypeError, ValueError, ArithmeticError, LookupError, AttributeError, Refused):
        layers = _with_input(a).items()
        return tuple(prefix + name for prefix, x in layers for name in _said(x, "writes") if name in x.shapes())
    return ()


@any_finite
def _own_domain(draw: Draw, spec: TensorSpec) -> Tensor:
    """That of the layer which the tensor belongs to, such as a variance's."""
    prefix, _, name = draw.parameter.partition(".")
    owner, inner = _with_input(draw.specs)[f"{prefix}."], copy.copy(draw)
    inner.parameter, inner.args, inner.specs = name, owner.args, owner.args
    return (owner.entry.domains.get(name) or owner.entry.domains.get("state") or moderate)(inner, spec)


def _terms(a: Args) -> int:
    widths = [max(each.shape, default=1) for each in (a.input, *a.state.values())]
    # Running statistics are sums over the whole batch.
    widths += [a.input.numel()] * bool(_buffers(a))
    return 4 * sum(widths) * max(len(a.layers), 1)


@layer(
    "Sequential",
    state=_shapes,
    domains={"state": _own_domain},
    writes=_buffers,
    **rounding(_terms),
    judge=finite_results,
    random_if=lambda a: a.training and _of_any("random", a),
    no_backward_in_evaluation=partial(_of_any, "no_backward_in_evaluation"),
)
def sequential(*layers: Any, input: Tensor, state: State, training: bool) -> Any:
    if input.is_complex():
        raise Unjudged("its layers are built for real inputs")
    for at, (prefix, each) in enumerate(_named(layers).items()):
        if at == 0 and each.bound.get("inplace"):
            raise Unjudged("its first layer overwrites the input")
        input = each(input, state=within(state, prefix), training=training)
    return input


def _some_layers(c: arg.Choices) -> list[Any]:
    size, layers = c.I, []
    for _ in range(c.whole(1, 4)):
        if c.chance(0.65):
            sizes = size, c.fresh_size()
            layers.append(Call("paddle.nn.Linear", sizes, {"bias_attr": False} if c.chance(0.3) else {}))
            size = sizes[1]
        else:
            # Along another axis it cancels a bias before it, whose gradient is then only rounding.
            layers.append(Call("paddle.nn.Softmax", (-1 if layers else c.pick((-1, 0)),), {}))
    return [(f"layer{at}", each) for at, each in enumerate(layers)] if c.chance(0.3) else layers


describe("nn.Sequential", input="*B I", layers=_some_layers)
