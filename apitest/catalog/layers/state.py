"""What the layers with parameters share."""

from __future__ import annotations

from typing import Any

from apitest.catalog.kit import Draw, Tensor, arg, refuse_if
from apitest.catalog.kit.rules import HALF, Requirements, Rule, requiring

State = dict[str, "Tensor"]
# How the usual options are generated. A line cannot give a ParamAttr.
OPTIONS: dict[str, Any] = {"weight_attr": arg.never, "bias_attr": (False,), "dtype": lambda c: c.shared}


def unless_false(*switches: Any, **shapes: Any) -> dict[str, Any]:
    """A parameter that any of these options turns off. None leaves it on."""
    return {} if any(each is False for each in switches) else shapes


def fitting(**rules: Rule) -> Requirements:
    """Like `requiring`. The first input must have the layer's dtype, or half precision beside float32."""

    def check(draw: Draw) -> dict[str, Any]:
        name = next(iter(rules))
        dtype = getattr(getattr(draw.specs, name), "dtype", None)
        for spec in draw.specs.state.values():
            fits = spec.dtype == dtype or (dtype in HALF and spec.dtype == "float32")
            refuse_if(not fits, f"{name} must have the dtype of the layer's parameters")
        return {}

    return requiring(check, **rules)
