"""Dropout. The subject's mask is read from its output and tested as a sample; values and gradients must follow it."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from apitest.catalog.extents import listed
from apitest.catalog.kit import (
    ENOUGH,
    Args,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    arg,
    describe,
    float_attributes,
    happens,
    nonzero,
    one_of,
    reference,
    refuse_if,
    torch,
)
from apitest.catalog.kit.rules import (
    floats,
    promoted,
    requiring,
)
from apitest.catalog.sampling import thinned

# The value that SELU tends to, which alpha dropout puts in place of an element.
_SATURATION = -1.7580993408473766
# With this many draws, a rate that is off by 0.025 is found.
_DRAWS = ENOUGH // 8
# The axes along which the mask varies, or None for all.
Axes = Callable[[Args], list[int] | None]


def _mask_shape(x: Tensor, axes: list[int] | None) -> list[int]:
    return [size if axes is None or at in axes else 1 for at, size in enumerate(x.shape)]


def _kept(x: Tensor, p: float, axes: list[int] | None) -> Tensor:
    refuse_if(not 0 <= p <= 1, "p must be from 0 to 1")
    return torch.rand(_mask_shape(x, axes)) >= p


def _rescaled(x: Tensor, kept: Tensor, p: float, upscale: bool = True) -> Tensor:
    return torch.where(kept, x / (1 - p) if upscale and p < 1 else x, 0)


def _saturated(x: Tensor, kept: Tensor, p: float) -> Tensor:
    """The affine map keeps the mean and the variance of a standard normal input."""
    if p == 1:
        return x * 0
    return (torch.where(kept, x, _SATURATION) - _SATURATION * p) * ((1 - p) * (1 + p * _SATURATION**2)) ** -0.5


def _terms(args: Args) -> float:
    """Rounding p moves 1 - p by several of its own roundings."""
    return 4 * (1 - args.p) ** -2 if args.p < 1 else 1


def _is_identity(args: Args) -> bool:
    return args.p == 0 or (not args.training and getattr(args, "mode", None) != "downscale_in_infer")


def _masked(axes_of: Axes, apply: Callable[[Args, Tensor], Tensor], read: Callable[[Args, Tensor], Tensor]) -> Any:
    def mask(args: Args, out: Tensor, axes: list[int] | None) -> Tensor:
        kept = read(args, out)
        return kept if axes is None else kept[tuple(map(slice, _mask_shape(out, axes)))]

    def judge(trial: Trial) -> None:
        args = trial.args
        if not (args.training and 0 < args.p < 1 and args.x.numel()):
            return trial.compare()
        axes = axes_of(args)
        kept = mask(args, trial.outputs[0], axes)
        trial.against(lambda args: apply(args, kept))
        if kept.numel() < _DRAWS:
            shape = [1] * args.x.ndim or [1]
            shape[max(axes) if axes else 0] = _DRAWS
            larger = SimpleNamespace(**vars(args) | {"x": args.x.new_full(shape, 2.1)})
            out, all_dropped = trial.rerun(x=larger.x)[0], not kept.any()
            kept = mask(args, out, axes)
            if all_dropped:  # so the case itself did not show the scaling
                trial.close(out.float(), apply(larger, kept).float(), "the output for a larger x", _terms(args))
        kept = thinned(kept)
        happens(trial, kept, 1 - args.p, "keeping an element")
        return happens(trial, kept[:-1:2] ^ kept[1::2], 2 * args.p * (1 - args.p), "a change between neighbours")

    return judge


def _zeroing(axes_of: Axes) -> dict[str, Any]:
    def apply(args: Args, kept: Tensor) -> Tensor:
        mode = getattr(args, "mode", None)  # only `dropout` has one, and only it works in place
        out = _rescaled(args.x, kept, args.p, mode != "downscale_in_infer")
        return args.x.copy_(out) if mode and args.inplace else out

    # A zero that was kept could not be told from one that was dropped.
    return {
        "x": nonzero,
        "together": requiring(x=floats(), p=promoted("|1")),
        # With these, 1 / (1 - p) is exact in the dtype of p, which may be narrower than that of x.
        "p": one_of(0.5, 0.75, 0.875),
        "judge": _masked(axes_of, apply, lambda args, out: out != 0),
        "terms": _terms,
        "exact": _is_identity,
        "random": True,
    }


def _given_axes(axis: int | list[int] | None) -> list[int] | None:
    return None if axis is None else listed(axis)


@reference(
    "nn.functional.dropout",
    held_as_float32=float_attributes("p"),
    writes="x",
    writes_if=lambda args: args.inplace,
    **_zeroing(lambda args: _given_axes(args.axis)),
)
def dropout(
    x: Tensor,
    p: float = 0.5,
    axis: int | list[int] | None = None,
    training: bool = True,
    inplace: bool = False,
    mode: str = "upscale_in_train",
) -> Tensor:
    if p == 0:
        return x
    refuse_if(not 0 <= p <= 1, "p must be from 0 to 1")
    refuse_if(mode not in ("upscale_in_train", "downscale_in_infer"), f"{mode!r} is no mode")
    axes = _given_axes(axis)
    # Convention: Paddle's source names this pair as not supported; the docstring is silent.
    refuse_if(inplace and axes is not None, "dropout along axes is not done in place")
    refuse_if(axes == [], "the list of axes must not be empty")
    if training:
        refuse_if(any(not 0 <= each < x.ndim for each in axes or ()), "an axis is out of range")
        out = _rescaled(x, _kept(x, p, axes), p, mode == "upscale_in_train")
    else:
        out = x if mode == "upscale_in_train" else x * (1 - p)
    return x.copy_(out) if inplace and out is not x else out


def _channels(args: Args) -> list[int]:
    return [0, 1 if args.data_format.startswith("NC") else args.x.ndim - 1]


def _by_channel(x: Tensor, p: float, training: bool, data_format: str, formats: tuple[str, str]) -> Tensor:
    refuse_if(data_format not in formats, f"{data_format!r} is no data format here")
    refuse_if(x.ndim != len(data_format), "x must have a dimension for each letter of the data format")
    return dropout(x, p, [0, data_format.index("C")], training)


@reference("nn.functional.dropout1d", **_zeroing(lambda args: list(range(args.x.ndim - 1))))
def dropout1d(x: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    refuse_if(x.ndim not in (2, 3), "x must have two or three dimensions")
    return dropout(x, p, list(range(x.ndim - 1)), training)


@reference("nn.functional.dropout2d", **_zeroing(_channels))
def dropout2d(x: Tensor, p: float = 0.5, training: bool = True, data_format: str = "NCHW") -> Tensor:
    return _by_channel(x, p, training, data_format, ("NCHW", "NHWC"))


@reference("nn.functional.dropout3d", **_zeroing(_channels))
def dropout3d(x: Tensor, p: float = 0.5, training: bool = True, data_format: str = "NCDHW") -> Tensor:
    return _by_channel(x, p, training, data_format, ("NCDHW", "NDHWC"))


def _saturating(axes: list[int] | None) -> dict[str, Any]:
    def read(args: Args, out: Tensor) -> Tensor:
        dropped = _saturated(torch.zeros(()), torch.tensor(False), args.p)
        return (out - dropped.item()).abs() > 0.25 * dropped.item() / (_SATURATION * (1 - args.p))

    def apart(draw: Draw, spec: TensorSpec) -> Tensor:
        """Far enough from the saturation to tell what was dropped."""
        values = draw.anything(spec)
        return torch.where((values - _SATURATION).abs() < 0.5, -values, values)

    judge = _masked(lambda args: axes, lambda args, kept: _saturated(args.x, kept, args.p), read)
    rules = requiring(x=floats())
    return {"x": apart, "together": rules, "judge": judge, "random": True, "terms": _terms, "exact": _is_identity}


@reference("nn.functional.alpha_dropout", **_saturating(None))
def alpha_dropout(x: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    kept = _kept(x, p, None)
    return _saturated(x, kept, p) if training else x


@reference("nn.functional.feature_alpha_dropout", **_saturating([0, 1]))
def feature_alpha_dropout(x: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    refuse_if(training and x.ndim < 2, "x must have two dimensions or more")
    kept = _kept(x, p, [0, 1])
    return _saturated(x, kept, p) if training else x


_RATE = {"p": arg.fraction}
_MODES = ("upscale_in_train", "downscale_in_infer")
describe("nn.functional.dropout", x="N *", **_RATE, mode=_MODES, axis=arg.axes(signed=False))
describe("nn.functional.dropout", **_RATE, mode=_MODES, axis=arg.never, inplace=arg.exactly(True))
describe("nn.functional.dropout1d", x="N C L|C L", **_RATE)
describe("nn.functional.dropout2d", x="N C H W", **_RATE, data_format=("NCHW", "NHWC"))
describe("nn.functional.dropout3d", x="N C D H W", **_RATE, data_format=("NCDHW", "NDHWC"))
describe("nn.functional.alpha_dropout", **_RATE)
describe("nn.functional.feature_alpha_dropout", x="N C *", **_RATE)
