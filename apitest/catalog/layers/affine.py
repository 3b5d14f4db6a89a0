"""Layers whose parameters are a matrix or a table."""

from __future__ import annotations

from typing import Any

from apitest.catalog.kit import Args, Tensor, arg, describe, layer, refuse_if
from apitest.catalog.kit.rules import floats, requiring


def _linear_state(a: Args) -> dict[str, Any]:
    return {"weight": (a.in_features, a.out_features)} | ({} if a.bias_attr is False else {"bias": (a.out_features,)})


@layer("Linear", state=_linear_state, terms=lambda a: a.in_features, together=requiring(input=floats("* _")))
def linear(
    in_features: int,
    out_features: int,
    weight_attr: Any = None,
    bias_attr: Any = None,
    *,
    input: Tensor,
    state: dict[str, Tensor],
) -> Tensor:
    refuse_if(input.size(-1) != in_features, "the last size of the input must be in_features")
    return input @ state["weight"] + state.get("bias", 0)


describe(
    "nn.Linear",
    input="*B I",
    in_features=arg.size("I"),
    out_features=arg.size("O"),
    weight_attr=arg.never,
    bias_attr=(False, None),
)
