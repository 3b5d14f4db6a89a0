"""Decoding JPEG. The reference is Pillow, which every installation of Paddle brings along."""

from __future__ import annotations

import io
import math

from apitest.catalog.kit import Draw, Tensor, TensorSpec, Trial, arg, describe, reference, refuse_if, torch

# Decoders may round the inverse transform and the change of colour space differently.
_LEVELS = 4


def _jpeg(draw: Draw, spec: TensorSpec) -> Tensor:
    """A picture of noise with colour at full resolution, padded after its end marker."""
    from PIL import Image

    refuse_if(len(spec.shape) != 1 or spec.numel < 1024, "x cannot hold a JPEG file")
    side = min(math.isqrt((spec.numel - 700) // 8), 512)
    pixels = draw.integers((side - 1, side, 3), 32, 224).to("cpu", torch.uint8)
    file = io.BytesIO()
    Image.fromarray(pixels.numpy()).save(file, "JPEG", subsampling=0)
    return torch.frombuffer(bytearray(file.getvalue().ljust(spec.numel, b"\0")), dtype=torch.uint8)


def _same_picture(trial: Trial) -> None:
    trial.require((trial.outputs[0].int() - trial.expected[0]).abs() <= _LEVELS, "output 0 is another picture")


@reference("vision.ops.decode_jpeg", gpu_only=True, x=_jpeg, judge=_same_picture)
def decode_jpeg(x: Tensor, mode: str = "unchanged") -> Tensor:
    from PIL import Image

    refuse_if(mode not in ("unchanged", "gray", "rgb"), "mode is unknown")
    colours, file = "L" if mode == "gray" else "RGB", Image.open(io.BytesIO(x.cpu().numpy().tobytes()))
    # Gray is the stored luminance. By way of RGB, which is clipped, it would be many levels off.
    file.draft(colours, None)
    picture = file.convert(colours)
    pixels = torch.frombuffer(bytearray(picture.tobytes()), dtype=torch.uint8)
    return pixels.view(picture.height, picture.width, -1).permute(2, 0, 1).to(x.device)


describe("vision.ops.decode_jpeg", x=arg.typed("6000", "uint8"), mode=("unchanged", "gray", "rgb"))
