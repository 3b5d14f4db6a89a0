"""Resizes, rescales and normalises images: by the spec's settings where it has any, else by the bundle's."""

import json
import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_PROCESSOR = "preprocessor_config.json"


def prepare(images: Any, bundle: Path, stated: dict[str, Any], white: float = 1.0) -> NDArray[np.float32]:
    pictures = [_pixels(image, white) for image in images]
    if not stated and (bundle / _PROCESSOR).exists():
        # Each family has its own way, which only its library knows. That works on whole numbers.
        whole = [Image.fromarray(_coloured(picture).round().clip(0, 255).astype(np.uint8)) for picture in pictures]
        return np.asarray(_processor(bundle)(whole, return_tensors="np")["pixel_values"], np.float32)
    chosen = {"rescale": 1 / 255, "mean": [0.0], "std": [1.0], **_bundled(bundle), **stated}
    if len(chosen["mean"]) == 3:
        pictures = [_coloured(picture) for picture in pictures]
    if "size" in chosen:
        method = Image.Resampling[chosen.get("interpolation", "bilinear").upper()]
        # Pillow has floats only in images of one channel.
        planes = [[Image.fromarray(plane) for plane in picture.transpose(2, 0, 1)] for picture in pictures]
        pictures = [
            np.dstack([np.asarray(_resized(plane, chosen["size"], chosen.get("crop"), method)) for plane in each])
            for each in planes
        ]
    batch = np.stack(pictures).astype(np.float32)
    rescale, mean, std = (np.asarray(chosen[name], np.float32) for name in ("rescale", "mean", "std"))
    return np.ascontiguousarray(((batch * rescale - mean) / std).transpose(0, 3, 1, 2))


def _pixels(image: Any, white: float) -> NDArray[Any]:
    """[height, width, 1 or 3], from 0 to 255. Floats stay floats."""
    if isinstance(image, Image.Image):
        return np.atleast_3d(np.asarray(image if image.mode in ("L", "RGB") else image.convert("RGB")))
    if hasattr(image, "cpu"):
        image = image.detach().cpu()
        if "bfloat16" in str(image.dtype):  # NumPy has none.
            image = image.astype("float32") if hasattr(image, "astype") else image.float()
        image = image.numpy()
    array = np.atleast_3d(image)
    floats = array.dtype.kind == "f"
    if array.ndim == 3 and array.shape[0] in (1, 3) and array.shape[2] not in ((1, 3) if floats else (1, 3, 4)):
        array = array.transpose(1, 2, 0)
    if not (floats or array.dtype == np.uint8) or array.ndim != 3 or array.shape[2] not in (1, 3, 4):
        wanted = "uint8 or float, as [height, width, channels] or [channels, height, width]"
        raise ValueError(f"an image is {wanted}, not {array.dtype} {list(array.shape)}")
    array = array[..., :3]
    if not floats:
        return array
    # Augmentation overshoots a little. Far more means another scale, which would train on nonsense.
    if not -0.5 * white <= array.min() <= array.max() <= 1.5 * white:
        found = f"this one goes from {array.min():g} to {array.max():g}"
        raise ValueError(f"a float image goes from 0 to {white:g}, but {found}: give its scale, as in white=255")
    return array.astype(np.float32) * np.float32(255 / white)


def _coloured(pixels: NDArray[Any]) -> NDArray[Any]:
    return np.broadcast_to(pixels, (*pixels.shape[:2], 3))


def _resized(picture: Image.Image, size: Any, crop: float | None, method: Image.Resampling) -> Image.Image:
    height, width = (size, size) if isinstance(size, int) else size
    if crop is None:
        return picture.resize((width, height), method)
    # Keeps the proportions, and then takes the centre, as timm and torchvision do.
    least = (math.floor(width / crop), math.floor(height / crop))
    if least[0] * picture.height >= least[1] * picture.width:
        picture = picture.resize((least[0], least[0] * picture.height // picture.width), method)
    else:
        picture = picture.resize((least[1] * picture.width // picture.height, least[1]), method)
    left, top = round((picture.width - width) / 2), round((picture.height - height) / 2)
    return picture.crop((left, top, left + width, top + height))


@cache
def _processor(bundle: Path) -> Any:
    from transformers import AutoImageProcessor

    return AutoImageProcessor.from_pretrained(bundle, trust_remote_code=False)


@cache
def _bundled(bundle: Path) -> dict[str, Any]:
    """A bundle's settings, under the spec's names."""
    if (bundle / _PROCESSOR).exists():
        told = _processor(bundle)
        size = dict(told.crop_size if getattr(told, "do_center_crop", False) else told.size)
        found = {
            "size": size.get("shortest_edge") or (size["height"], size["width"]),
            "crop": getattr(told, "crop_pct", None),
            "interpolation": Image.Resampling(told.resample).name,
            "rescale": told.rescale_factor if told.do_rescale else 1.0,
            "mean": told.image_mean if told.do_normalize else None,
            "std": told.image_std if told.do_normalize else None,
        }
    else:
        config = bundle / "config.json"
        timms = json.loads(config.read_bytes()).get("pretrained_cfg", {}) if config.exists() else {}
        found = {name: timms.get(name) for name in ("interpolation", "mean", "std")}
        found |= {"size": timms.get("input_size", [])[1:], "crop": timms.get("crop_pct")}
    return {name: value for name, value in found.items() if value}
