"""The functions of `paddle.vision.transforms`, on images that are tensors of [channels, height, width]."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from apitest.catalog.kit import Args, Draw, F, Tensor, TensorSpec, Unjudged, arg, describe, reference, refuse_if, torch

_HOME = "vision.transforms."
# ITU-R 601, to the four places that Paddle and torchvision both use.
_LUMA = (0.2989, 0.587, 0.114)
# Nearer than this to the border between two pixels, rounding decides which of them is the nearest.
_TIE = 1e-3


def _pixels(draw: Draw, spec: TensorSpec) -> Tensor:
    return draw.uniform(spec, 0.02, 0.98) if "float" in spec.dtype else draw.integers(spec, 0, 256)


def _require_image(img: Tensor, floats: bool = False, colours: tuple[int, ...] = (), by_pixel: bool = False) -> None:
    """What works `by_pixel` has a plain meaning for a batch of images too, and for an empty one."""
    refuse_if(img.ndim not in (3, 4) if by_pixel else img.ndim != 3 or not img.numel(), "img must be an image")
    refuse_if(colours and img.shape[-3] not in colours, "img has the wrong number of channels")
    if floats and img.dtype == torch.uint8:
        raise Unjudged("how the pixels are rounded to integers is not documented")
    refuse_if(floats and not img.is_floating_point(), "pixels must be floats or bytes")


def _pair(size: int | list[int]) -> tuple[int, int]:
    sizes = [size] * 2 if isinstance(size, int) else size
    refuse_if(len(sizes) != 2 or min(sizes) < 1, "a size must be one positive number or two")
    return sizes[0], sizes[1]


def _region(img: Tensor, top: int, left: int, height: int, width: int) -> tuple[slice, ...]:
    _require_image(img)
    refuse_if(min(top, left, height, width) < 0, "a place or a size is negative")
    if top + height > img.shape[1] or left + width > img.shape[2]:
        raise Unjudged("a box that leaves the image is not documented")
    return slice(None), slice(top, top + height), slice(left, left + width)


@reference(_HOME + "hflip", exact=True)
def hflip(img: Tensor) -> Tensor:
    _require_image(img, by_pixel=True)
    return img.flip(-1)


@reference(_HOME + "vflip", exact=True)
def vflip(img: Tensor) -> Tensor:
    _require_image(img, by_pixel=True)
    return img.flip(-2)


@reference(_HOME + "crop", exact=True)
def crop(img: Tensor, top: int, left: int, height: int, width: int) -> Tensor:
    return img[_region(img, top, left, height, width)]


@reference(_HOME + "center_crop", exact=True)
def center_crop(img: Tensor, output_size: int | list[int]) -> Tensor:
    """Half a pixel is rounded to even, as it is for Pillow's images and in torchvision."""
    _require_image(img)
    height, width = _pair(output_size)
    if height > img.shape[1] or width > img.shape[2]:
        raise Unjudged("a box that leaves the image is not documented")
    return crop(img, round((img.shape[1] - height) / 2), round((img.shape[2] - width) / 2), height, width)


@reference(_HOME + "erase", writes="img", writes_if=lambda args: args.inplace, exact=True)
def erase(img: Tensor, i: int, j: int, h: int, w: int, v: Tensor, inplace: bool = False) -> Tensor:
    erased = img if inplace else img.clone()
    region = _region(img, i, j, h, w)
    sizes = zip(reversed(v.shape), (w, h, len(img)), strict=False) if isinstance(v, Tensor) else ()
    refuse_if(any(size not in (1, full) for size, full in sizes), "v does not fit the box")
    erased[region] = v
    return erased


def _colour(img: Tensor, fill: float | list[float]) -> Tensor:
    colour = img.new_tensor(fill).reshape(-1, 1, 1)
    refuse_if(len(colour) not in (1, len(img)), "fill must be one value, or one for each channel")
    return colour


@reference(_HOME + "pad", exact=True)
def pad(img: Tensor, padding: int | list[int], fill: float | list[float] = 0, padding_mode: str = "constant") -> Tensor:
    _require_image(img)
    sides = [padding] if isinstance(padding, int) else list(padding)
    refuse_if(not (isinstance(padding, int) or len(sides) in (2, 4)), "padding must be 1, 2 or 4 numbers")
    refuse_if(padding_mode not in ("constant", "edge", "reflect", "symmetric"), "padding_mode is unknown")
    left, top, right, bottom = (sides * 4)[:4]
    if min(sides) < 0:
        raise Unjudged("a negative padding is not documented")
    if padding_mode == "constant":
        inside = F.pad(torch.ones_like(img, dtype=torch.bool), (left, right, top, bottom))
        return torch.where(inside, F.pad(img, (left, right, top, bottom)), _colour(img, fill))
    for axis, before, after in ((1, top, bottom), (2, left, right)):
        last, edge = img.shape[axis] - 1, int(padding_mode == "symmetric")
        refuse_if(padding_mode != "edge" and max(before, after) > last + edge, "a reflection is longer than its axis")
        at = torch.arange(-before, last + 1 + after, device=img.device)
        mirrored = torch.where(at < 0, -at - edge, torch.where(at > last, 2 * last - at + edge, at))
        img = img.index_select(axis, at.clamp(0, last) if padding_mode == "edge" else mirrored)
    return img


def _sampling_terms(args: Args) -> int:
    """A place is rounded in proportion to the image's size, and moves a pixel's value by that much."""
    return 16 * max(args.img.shape) ** 2


@reference(_HOME + "resize", img=_pixels, terms=_sampling_terms, computes_in="float32")
def resize(img: Tensor, size: int | list[int], interpolation: str = "bilinear") -> Tensor:
    """One number is the shorter side, as the class `Resize` documents."""
    _require_image(img, floats=True)
    sizes = _pair(size)
    if isinstance(size, int):
        sizes = _pair([size * side // min(img.shape[1:]) for side in img.shape[1:]])
    if interpolation not in ("nearest", "bilinear", "bicubic", "area"):
        raise Unjudged("this interpolation is documented only for other kinds of image")
    if isinstance(size, int) and sizes == img.shape[1:]:
        return img  # Convention: not a copy, as in torchvision.
    return F.interpolate(img[None], sizes, mode=interpolation)[0]


# The numbers are made tensors of the default dtype.
@reference(_HOME + "normalize", terms=2, computes_in="float32")
def normalize(
    img: Tensor, mean: list[float], std: list[float], data_format: str = "CHW", to_rgb: bool = False
) -> Tensor:
    _require_image(img, floats=True, by_pixel=True)
    refuse_if(data_format.upper() not in ("CHW", "HWC"), "data_format must be CHW or HWC")
    axis = data_format.upper().index("C")
    # Convention: the numbers promote an image in half precision. No dtype is documented.
    img = img.to(torch.promote_types(img.dtype, torch.get_default_dtype()))
    shift, scale = (img.new_tensor(each).reshape(-1, *[1] * (2 - axis)) for each in (mean, std))
    refuse_if({len(shift), len(scale)} - {1, img.shape[axis - 3]}, "there must be a mean and a std for each channel")
    return (img - shift) / scale


_COLOURS: dict[str, Any] = {"img": _pixels, "terms": 8, "computes_in": "float32"}


def _grey(img: Tensor) -> Tensor:
    return img if img.shape[-3] == 1 else (img * img.new_tensor(_LUMA)[:, None, None]).sum(-3, keepdim=True)


@reference(_HOME + "to_grayscale", **_COLOURS)
def to_grayscale(img: Tensor, num_output_channels: int = 1) -> Tensor:
    _require_image(img, floats=True, colours=(1, 3), by_pixel=True)
    refuse_if(num_output_channels not in (1, 3), "num_output_channels must be 1 or 3")
    if img.shape[-3] == 1:
        raise Unjudged("whether a grey image is weighted again is not documented")
    return _grey(img).repeat_interleave(num_output_channels, -3)


def _away_from(base: Callable[[Tensor], Tensor], img: Tensor, factor: float) -> Tensor:
    _require_image(img, floats=True, colours=(1, 3), by_pixel=True)
    refuse_if(factor < 0, "the factor must not be negative")
    return (factor * img + (1 - factor) * base(img)).clamp(0, 1)


@reference(_HOME + "adjust_brightness", **_COLOURS)
def adjust_brightness(img: Tensor, brightness_factor: float) -> Tensor:
    return _away_from(torch.zeros_like, img, brightness_factor)


@reference(_HOME + "adjust_contrast", **_COLOURS | {"terms": lambda args: args.img.numel()})
def adjust_contrast(img: Tensor, contrast_factor: float) -> Tensor:
    return _away_from(lambda image: _grey(image).mean((-3, -2, -1), True), img, contrast_factor)


@reference(_HOME + "functional.adjust_saturation", **_COLOURS)
def adjust_saturation(img: Tensor, saturation_factor: float) -> Tensor:
    adjusted = _away_from(_grey, img, saturation_factor)
    # Convention: a grey image is returned itself, as in torchvision.
    return img if img.shape[-3] == 1 else adjusted


@reference(_HOME + "adjust_hue", **_COLOURS | {"terms": 400, "gradient_terms": 4000})
def adjust_hue(img: Tensor, hue_factor: float) -> Tensor:
    _require_image(img, floats=True, colours=(1, 3), by_pixel=True)
    refuse_if(abs(hue_factor) > 0.5, "hue_factor must lie in [-0.5, 0.5]")
    if img.shape[-3] == 1:
        return img
    value, brightest = img.max(-3, keepdim=True)
    chroma = value - img.amin(-3, keepdim=True)
    lead = (img.roll(-1, -3) - img.roll(1, -3)).gather(-3, brightest)
    # In sixths of a turn, from red.
    hue = 2 * brightest + lead / chroma.masked_fill(chroma == 0, 1) + 6 * hue_factor
    turn = (hue + img.new_tensor([5, 3, 1])[:, None, None]) % 6
    return value - chroma * torch.minimum(turn, 4 - turn).clamp(0, 1)


def _warped(img: Tensor, back: Tensor, interpolation: str, fill: float | list[float]) -> Tensor:
    """`back` takes a point (x, y, 1) of the result to its source. A pixel's centre lies at a half."""
    if interpolation not in ("nearest", "bilinear"):
        raise Unjudged("this interpolation is documented only for other kinds of image")
    height, width = img.shape[1:]
    y, x = torch.meshgrid(*(torch.arange(size, dtype=torch.float64) + 0.5 for size in (height, width)), indexing="ij")
    points = torch.stack([x, y, torch.ones_like(x)], -1) @ back.T
    points = points[..., :2] / points[..., 2:]
    if interpolation == "nearest" and bool(((points - points.round()).abs() < _TIE).any()):
        raise Unjudged("a point lies as near to one pixel as to another")
    grid = (2 * points / points.new_tensor([width, height]) - 1).to(img)
    sampled, inside = (
        F.grid_sample(each[None], grid[None], interpolation, align_corners=False)[0]
        for each in (img, torch.ones_like(img))
    )
    # The blend at the image's edge is not documented. This is torchvision's, which fades a pixel there twice.
    return sampled * inside + _colour(img, fill) * (1 - inside)


def _turned_back(img: Tensor, clockwise: float, center: list[float] | None, scale: float, shift: list[float]) -> Tensor:
    _require_image(img, floats=True)
    refuse_if(len(shift) != 2 or (center is not None and len(center) != 2), "a point must have two coordinates")
    x, y = center or (img.shape[2] / 2, img.shape[1] / 2)
    cos, sin = scale * math.cos(math.radians(clockwise)), scale * math.sin(math.radians(clockwise))
    rows = [[cos, -sin, x + shift[0] - cos * x + sin * y], [sin, cos, y + shift[1] - sin * x - cos * y], [0, 0, 1]]
    return torch.tensor(rows, dtype=torch.float64).inverse()


_WARP: dict[str, Any] = {"img": _pixels, "terms": _sampling_terms, "computes_in": "float32"}


@reference(_HOME + "rotate", **_WARP)
def rotate(
    img: Tensor,
    angle: float,
    interpolation: str = "nearest",
    expand: bool = False,
    center: list[float] | None = None,
    fill: float | list[float] = 0,
) -> Tensor:
    if expand:
        raise Unjudged("the size of an expanded image is not documented")
    return _warped(img, _turned_back(img, -angle, center, 1, [0, 0]), interpolation, fill)


@reference(_HOME + "affine", **_WARP)
def affine(
    img: Tensor,
    angle: float,
    translate: list[float],
    scale: float,
    shear: float | list[float],
    interpolation: str = "nearest",
    fill: float | list[float] = 0,
    center: list[float] | None = None,
) -> Tensor:
    """`translate` counts pixels, as it does for the other kinds of image."""
    refuse_if(scale <= 0, "scale must be positive")
    refuse_if(isinstance(shear, list | tuple) and len(shear) != 2, "shear must be one angle for each axis")
    if torch.tensor(shear).any():
        raise Unjudged("how a shear combines with the rotation is not documented")
    return _warped(img, _turned_back(img, angle, center, scale, translate), interpolation, fill)


@reference(_HOME + "perspective", **_WARP)
def perspective(
    img: Tensor,
    startpoints: list[list[int]],
    endpoints: list[list[int]],
    interpolation: str = "nearest",
    fill: float | list[float] = 0,
) -> Tensor:
    _require_image(img, floats=True)
    corners = (startpoints, endpoints)
    refuse_if(any(list(map(len, each)) != [2] * 4 for each in corners), "there must be four corners of two numbers")
    rows = []
    for (x, y), (u, v) in zip(endpoints, startpoints, strict=True):
        rows += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
    system, sources = (torch.tensor(each, dtype=torch.float64) for each in (rows, startpoints))
    refuse_if(torch.linalg.matrix_rank(system) < 8, "the corners fix no perspective")
    back = F.pad(torch.linalg.solve(system, sources.flatten()), (0, 1), value=1).view(3, 3)
    return _warped(img, back, interpolation, fill)


def _inside(size: str, after: str | None = None) -> arg.Argument:
    """A start within a side of the image, or a length that fits after one."""
    if after:
        return arg.within(1, lambda c: getattr(c, size) - getattr(c, after))
    return arg.within(0, lambda c: getattr(c, size) - 1)


def _corners(c: arg.Choices, reach: int = 0) -> list[list[int]]:
    wide, high = c.W + 3, c.H + 3
    return [
        [abs(x - c.whole(0, reach)), abs(y - c.whole(0, reach))]
        for x, y in ((0, 0), (wide, 0), (wide, high), (0, high))
    ]


_T = "vision.transforms."
_IMAGE: dict[str, Any] = {"img": "3 H W|3 H W|1 H W"}
_TURNED = {
    "angle": (0.0, 90.0, 180.0, -90.0, 20.0, -33.0, 400.0),
    "interpolation": arg.always(("bilinear", "bilinear", "nearest")),
    "fill": (0, 0.5),
    "center": ([1.0, 1.0], [0.0, 2.5]),
    "expand": arg.never,
    "dtypes": ("float32",),
}
describe(
    _T + "hflip",
    _T + "vflip",
    _T + "adjust_brightness",
    _T + "adjust_contrast",
    _T + "functional.adjust_saturation",
    **_IMAGE,
)
describe(
    _T + "crop", **_IMAGE, top=_inside("H"), left=_inside("W"), height=_inside("H", "top"), width=_inside("W", "left")
)
describe(_T + "center_crop", **_IMAGE, output_size=arg.sizes("<H <W"))
describe(_T + "erase", **_IMAGE, i=_inside("H"), j=_inside("W"), h=_inside("H", "i"), w=_inside("W", "j"), v="1|1 1 1")
describe(
    _T + "pad",
    img="3 H W",
    padding=lambda c: c.pick((1, [1, 0], [0, 1, 1, 0])) if min(c.H, c.W) > 1 else 0,
    fill=(0, 0.5),
    padding_mode=("constant", "edge", "reflect"),
)
describe(
    _T + "resize",
    **_IMAGE,
    size=arg.per_axis(2, arg.at_least(1, 12)),
    interpolation=("nearest", "bilinear", "bicubic", "area"),
)
describe(
    _T + "normalize", img="3 H W", mean=arg.each(3, arg.real), std=arg.each(3, arg.positive.make), to_rgb=arg.never
)
describe(
    _T + "normalize",
    img="H W 3",
    mean=arg.each(3, arg.real),
    std=arg.each(3, arg.positive.make),
    data_format=arg.exactly("HWC"),
    to_rgb=arg.never,
)
describe(_T + "to_grayscale", img="3 H W", num_output_channels=(1, 3))
describe(
    _T + "adjust_hue",
    **_IMAGE,
    hue_factor=arg.Argument(lambda c: c.pick((0.0, 0.2, -0.3, 0.5, -0.5)), lambda c, _: [0.6, -1.0]),
)
describe(_T + "rotate", **_IMAGE, **_TURNED)
describe(
    _T + "affine",
    **_IMAGE,
    **_TURNED,
    translate=arg.each(2, range(-2, 3)),
    scale=arg.positive,
    shear=arg.each(2, (0.0,)),
)
describe(
    _T + "perspective",
    img=arg.tensor(lambda c: (3, c.H + 4, c.W + 4)),
    startpoints=_corners,
    endpoints=lambda c: _corners(c, 1),
    **_TURNED,
)
