"""Padding as layers."""

from __future__ import annotations

from typing import Any

from apitest.catalog.kit import Tensor, arg, describe, layer, other_name, refuse_if, thin_layer
from apitest.catalog.kit.rules import extents, requiring
from apitest.catalog.nn.resampling import pad, pad_sizes, padded_elements
from apitest.catalog.nn.windows import LAYOUTS, batch_of, per_axis, require_rank, spatial, uniform_or_each

_MODES = {"Zero": "constant", "Reflection": "reflect", "Replication": "replicate", "Circular": "circular"}


def _enter(rank: int) -> None:
    layouts = LAYOUTS[rank]
    options: dict[str, Any] = {
        "padding": pad_sizes,
        "exact": True,
        "size": lambda a: padded_elements(a.x, per_axis(a.padding, 2 * rank)),
        "together": requiring(padding=extents("padding")),
    }

    @layer(f"Pad{rank}D", **options)
    def any_pad(
        padding: int | list[int],
        mode: str = "constant",
        value: float = 0.0,
        data_format: str = layouts[0],
        *,
        x: Tensor,
    ) -> Tensor:
        require_rank(x, rank)
        refuse_if(data_format not in layouts, f"the data format must be {' or '.join(layouts)}")
        return pad(x, per_axis(padding, 2 * rank), mode, value, data_format)

    @layer(f"ConstantPad{rank}D", **options)
    def constant_pad(padding: int | list[int], value: float, data_format: str = layouts[0], *, x: Tensor) -> Tensor:
        return any_pad(padding, "constant", value, data_format, x=x)

    def margins(c: arg.Choices) -> int | list[int]:
        """Only a reflection must be shorter than its axis."""
        limits = [min(size - 1, 4) if c.mode == "reflect" else 4 for size in reversed(spatial(c, rank))]
        return uniform_or_each(c, [c.whole(0, limit) for limit in limits for _ in range(2)])

    sides = arg.Argument(margins, lambda c, _: [-1, [1] * (2 * rank - 1), [0] * (2 * rank - 1) + [100]])
    describe(
        f"nn.Pad{rank}D",
        f"nn.ConstantPad{rank}D",
        x=batch_of(rank),
        padding=sides,
        mode=(*_MODES.values(),),
        value=arg.real,
        data_format=layouts,
    )
    for name, mode in _MODES.items():
        thin_layer(f"{name}Pad{rank}D", of=f"nn.Pad{rank}D", takes="padding data_format", inputs="x", mode=mode)
    for name in ("Constant", *_MODES):
        other_name(f"nn.{name}Pad{rank}d", of=f"nn.{name}Pad{rank}D")


for _rank in (1, 2, 3):
    _enter(_rank)
