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


def prepare(images: Any, bundle: Path, stated: dict[str, Any]) -> NDArray[np.float32]:
    pictures = [_picture(image) for image in images]
    if not stated and (bundle / _PROCESSOR).exists():
        # Each family has its own way, which only its library knows.
        pixels = _processor(bundle)([picture.convert("RGB") for picture in pictures], return_tensors="np")
        return np.asarray(pixels["pixel_values"], np.float32)
    chosen = {"rescale": 1 / 255, "mean": [0.0], "std": [1.0], **_bundled(bundle), **stated}
    if len(chosen["mean"]) == 3:
        pictures = [picture.convert("RGB") for picture in pictures]
    if "size" in chosen:
        method = Image.Resampling[chosen.get("interpolation", "bilinear").upper()]
        pictures = [_resized(picture, chosen["size"], chosen.get("crop"), method) for picture in pictures]
    batch = np.stack([np.atleast_3d(np.asarray(picture)) for picture in pictures]).astype(np.float32)
    rescale, mean, std = (np.asarray(chosen[name], np.float32) for name in ("rescale", "mean", "std"))
    return np.ascontiguousarray(((batch * rescale - mean) / std).transpose(0, 3, 1, 2))


def _picture(image: Any) -> Image.Image:
    if isinstance(image, Image.Image):
        return image if image.mode in ("L", "RGB") else image.convert("RGB")
    array = np.atleast_3d(image.cpu().numpy() if hasattr(image, "cpu") else image)
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] not in (1, 3, 4):
        raise ValueError(f"an image is uint8 [height, width, channels], not {array.dtype} {list(array.shape)}")
    return _picture(Image.fromarray(array[..., 0] if array.shape[2] == 1 else array))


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
