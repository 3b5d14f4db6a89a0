"""Layers that rearrange or resize their input."""

from __future__ import annotations

from typing import Any

from apitest.catalog import shapes  # noqa: F401 (its entries must come first)
from apitest.catalog.kit import Tensor, arg, describe, layer, other_name, thin_layer
from apitest.catalog.kit.rules import INTEGERS, floats
from apitest.catalog.nn import convolution, layers, resampling  # noqa: F401
from apitest.catalog.nn.windows import LAYOUTS, batch_of

_F = "nn.functional."


@layer("Identity", exact=True, view=True)
def identity(*unused: Any, input: Tensor) -> Tensor:
    return input


describe("nn.Identity", unused=arg.several((3, 0.5, "none", None), 0, 3), input="*")

thin_layer("Flatten", of="flatten", takes="start_axis stop_axis", start_axis=1, described={"x": "N _ *"})
thin_layer("Unflatten", of="unflatten", takes="axis shape")
thin_layer("PixelShuffle", of=_F + "pixel_shuffle", takes="upscale_factor data_format")
thin_layer("PixelUnshuffle", of=_F + "pixel_unshuffle", takes="downscale_factor data_format")
thin_layer("ChannelShuffle", of=_F + "channel_shuffle", takes="groups data_format")
thin_layer("Unfold", of=_F + "unfold", takes="kernel_sizes dilations paddings strides")
thin_layer("Fold", of=_F + "fold", takes="output_sizes kernel_sizes dilations paddings strides")
thin_layer(
    "Upsample",
    of=_F + "interpolate",
    takes="size scale_factor mode align_corners align_mode data_format recompute_scale_factor",
)


def _enter_upsampling(mode: str, align_corners: bool) -> None:
    name = f"Upsampling{mode.title()}2"
    thin_layer(
        f"{name}D",
        of=_F + "interpolate",
        takes="size scale_factor data_format",
        rules={"x": floats("N _ _ _", "uint8", *INTEGERS)},
        mode=mode,
        align_corners=align_corners,
        data_format="NCHW",
    )
    other_name(f"nn.{name}d", of=f"nn.{name}D")
    images: dict[str, Any] = {"x": batch_of(2), "data_format": LAYOUTS[2], "only": True}
    sizes = arg.per_axis(2, arg.at_least(1, 12))
    factors = arg.per_axis(2, arg.Argument(lambda c: c.pick((1.0, 2, 2.0, 2.5, 3.0, 1.5)), arg.positive.past))
    describe(f"nn.{name}D", **images, size=arg.always(sizes), scale_factor=arg.never)
    describe(f"nn.{name}D", **images, size=arg.never, scale_factor=arg.always(factors))


_enter_upsampling("nearest", align_corners=False)
_enter_upsampling("bilinear", align_corners=True)
