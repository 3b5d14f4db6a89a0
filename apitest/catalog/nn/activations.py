"""Activations."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from apitest.catalog.kit import (
    ENOUGH,
    OTHER_C_OP,
    Args,
    Domain,
    Draw,
    F,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    anything,
    arg,
    describe,
    float_attributes,
    follows,
    happens,
    reference,
    refuse_if,
    same,
    torch,
    uniform_cdf,
)
from apitest.catalog.kit.rules import (
    floats,
    requiring,
)


def _off(kinks: Callable[[Args], Sequence[float]]) -> Domain:
    """Keeps clear of the kinks, where either slope is a right gradient."""

    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        values = draw.anything(spec)
        if values.is_floating_point():
            for kink in kinks(draw.args):
                band = 2 * torch.finfo(values.dtype).eps * (abs(kink) + 1)
                values.masked_fill_((values - kink).abs_() < band, kink + 2 * band)
        return values

    return domain


def _far_out(draw: Draw, spec: TensorSpec) -> Tensor:
    """Some values lie past the threshold at which softplus becomes the identity."""
    values = draw.anything(spec)
    return values if values.is_complex() else torch.where(draw.chance(spec, 0.1), values * 4, values)


def _along_axis(args: Args) -> int:
    return args.x.shape[args.axis] if args.x.ndim else 1


_REAL = requiring(x=floats())
_OFF_ZERO = _off(lambda a: (0,))
_OFF_THRESHOLD = _off(lambda a: (-a.threshold, a.threshold))

same("nn.functional.sigmoid", twin="sigmoid", elementwise=True, formula=lambda mp, x: mp.sigmoid(x))
same("nn.functional.tanh", twin="tanh", elementwise=True, signed_zero=True, formula=lambda mp, x: mp.tanh(x))
same("nn.functional.relu", x=_OFF_ZERO, elementwise=True, exact=True)
same("nn.functional.relu6", x=_off(lambda a: (0, 6)), elementwise=True, exact=True)
same("nn.functional.softsign", elementwise=True, formula=lambda mp, x: x / (1 + abs(x)))
same("nn.functional.tanhshrink", elementwise=True)
same("nn.functional.mish", x=_far_out, elementwise=True, formula=lambda mp, x: x * mp.tanh(mp.log1p(mp.exp(x))))


@reference("nn.functional.hardswish", x=_off(lambda a: (-3, 3)), elementwise=True, together=_REAL)
def hardswish(x: Tensor) -> Tensor:
    # Torch's CUDA kernel holds 1/6 as a float32, which is 4e-8 off in float64.
    return x * (F.relu6(x + 3) / 6) if x.is_cuda and x.dtype == torch.float64 else F.hardswish(x)


@reference(
    "nn.functional.log_sigmoid",
    "nn.functional.logsigmoid",
    elementwise=True,
    formula=lambda mp, x: -mp.log1p(mp.exp(-x)),
)
def log_sigmoid(x: Tensor) -> Tensor:
    return x.sigmoid().log() if x.is_complex() else F.logsigmoid(x)


@reference("nn.functional.swish", elementwise=True, formula=lambda mp, x: x * mp.sigmoid(x))
def swish(x: Tensor) -> Tensor:
    return x * x.sigmoid() if x.is_complex() else F.silu(x)


@reference("nn.functional.silu", elementwise=True, writes="x", writes_if=lambda a: a.inplace)
def silu(x: Tensor, inplace: bool = False) -> Tensor:
    return x.copy_(swish(x.clone())) if inplace else swish(x)


# In the gradient of the approximation, the error of a good tanh near 1 (3 ulp) is multiplied by up to 13.
@reference("nn.functional.gelu", elementwise=True, terms=lambda a: 1 if a.approximate in (False, "none") else 20**2)
def gelu(x: Tensor, approximate: bool | str = False) -> Tensor:
    return F.gelu(x, approximate=approximate if isinstance(approximate, str) else "tanh" if approximate else "none")


@reference("nn.functional.elu", x=_OFF_ZERO, elementwise=True, held_as_float32=float_attributes("alpha"))
def elu(x: Tensor, alpha: float = 1.0) -> Tensor:
    return F.elu(x, alpha)


@reference("nn.functional.elu_", x=_OFF_ZERO, elementwise=True, held_as_float32=float_attributes("alpha"))
def elu_(x: Tensor, alpha: float = 1.0) -> Tensor:
    # Convention: the gradient is read off the output, which a negative alpha makes ambiguous; Torch refuses it too.
    refuse_if(alpha < 0, "in place, alpha must not be negative")
    return F.elu(x, alpha)


@reference("nn.functional.celu", elementwise=True, held_as_float32=float_attributes("alpha"))
def celu(x: Tensor, alpha: float = 1.0) -> Tensor:
    refuse_if(alpha == 0, "alpha must not be 0")
    return torch.where(x > 0, x, alpha * torch.expm1(x.clamp(max=0) / alpha))


@reference("nn.functional.selu", x=_OFF_ZERO, elementwise=True, held_as_float32=float_attributes("scale", "alpha"))
def selu(x: Tensor, scale: float = 1.0507009873554805, alpha: float = 1.6732632423543772) -> Tensor:
    refuse_if(scale <= 1 or alpha < 0, "scale must be over 1, and alpha not negative")
    return scale * F.elu(x, alpha)


@reference("nn.functional.leaky_relu", x=_OFF_ZERO, elementwise=True)
def leaky_relu(x: Tensor, negative_slope: float = 0.01) -> Tensor:
    return F.leaky_relu(x, negative_slope)


@reference(
    "nn.functional.hardtanh",
    x=_off(lambda a: (a.min, a.max)),
    elementwise=True,
    held_as_float32=float_attributes("min", "max"),
)
def hardtanh(x: Tensor, min: float = -1.0, max: float = 1.0) -> Tensor:
    refuse_if(min > max, "min must not be over max")
    return torch.where(x > max, max, torch.where(x < min, min, x))


@reference(
    "nn.functional.hardsigmoid",
    x=_off(lambda a: (-a.offset / a.slope, (1 - a.offset) / a.slope) if a.slope else ()),
    elementwise=True,
    held_as_float32=float_attributes("slope", "offset"),
)
def hardsigmoid(x: Tensor, slope: float = 0.1666667, offset: float = 0.5) -> Tensor:
    # Convention: the line is cut at 0 and 1, as in the cited paper; the docstring's -3 and 3 fit only the defaults.
    return (x * slope + offset).clamp(0, 1)


@reference("nn.functional.hardshrink", x=_OFF_THRESHOLD, elementwise=True, exact=True)
def hardshrink(x: Tensor, threshold: float = 0.5) -> Tensor:
    return F.hardshrink(x, threshold)


@reference(
    "nn.functional.softshrink", x=_OFF_THRESHOLD, elementwise=True, held_as_float32=float_attributes("threshold")
)
def softshrink(x: Tensor, threshold: float = 0.5) -> Tensor:
    refuse_if(threshold < 0, "the threshold must not be negative")
    return F.softshrink(x, threshold)


@reference(
    "nn.functional.thresholded_relu", x=_OFF_THRESHOLD, elementwise=True, held_as_float32=float_attributes("value")
)
def thresholded_relu(x: Tensor, threshold: float = 1.0, value: float = 0.0) -> Tensor:
    return torch.where(x <= threshold, value, x)


@reference("nn.functional.softplus", x=_far_out, elementwise=True)
def softplus(x: Tensor, beta: float = 1, threshold: float = 20) -> Tensor:
    if not beta:
        raise Unjudged("the formula divides by beta")
    if x.is_complex():
        return torch.where(x.real * beta > threshold, x, (x * beta).exp().log1p() / beta)
    return F.softplus(x, beta, threshold)


@reference("nn.functional.prelu", terms=1, together=requiring(x=floats(), weight=floats("|_")))
def prelu(x: Tensor, weight: Tensor, data_format: str = "NCHW") -> Tensor:
    if weight.numel() == 1:
        return F.prelu(x, weight)
    axis = 1 if data_format[1] == "C" else -1
    refuse_if(x.ndim < 2 or len(weight) != x.shape[axis], "there must be one weight, or one for each channel")
    return F.prelu(x.movedim(axis, 1), weight).movedim(1, axis)


def _random_slopes(trial: Trial) -> None:
    args, out = trial.args, trial.outputs[0]
    if not args.training:
        # The mean of two attributes may be taken in their float32.
        slope, mean = -trial.rerun(x=out.new_full((1,), -1))[0], (args.lower + args.upper) / 2
        trial.close(slope.float(), slope.new_full((1,), mean).float(), "the slope")
        return trial.against(lambda a: F.leaky_relu(a.x, float(slope) if out.dtype == torch.float64 else mean))
    # Where the product underflows or is not finite, it does not tell the slope.
    telling = (args.x < -torch.finfo(out.dtype).tiny * 2**10) & args.x.isfinite()
    slopes = torch.where(telling | (args.x < 0) & out.isfinite(), out.double() / args.x, args.upper)
    trial.close(slopes[telling], slopes[telling].clamp(args.lower, args.upper), "the slope, held to its range,")
    sloped = args.x < 0
    if (gradient := trial.gradient("x")) is not None:
        sloped |= (args.x == 0) & (gradient != trial.output_gradient())  # at the kink, either side's is right
        # Where the product does not, the gradient tells the slope, within its range.
        told = (gradient.double() / trial.output_gradient()).nan_to_num(args.upper).clamp(args.lower, args.upper)
        sure = trial.output_gradient().abs() > torch.finfo(out.dtype).tiny * 2**4
        slopes = torch.where(~telling & sure & (out.abs() < torch.finfo(out.dtype).tiny), told, slopes)
    trial.against(lambda a: torch.where(sloped, a.x * slopes, a.x).to(a.x.dtype))
    if args.upper - args.lower > 2**-14:  # a narrower range holds too few float32 values to look continuous
        drawn = -trial.rerun(x=out.new_full((ENOUGH,), -1))[0]
        follows(trial, drawn, uniform_cdf(args.lower, args.upper), "the uniform distribution of slopes")


@reference(
    "nn.functional.rrelu",
    judge=_random_slopes,
    random=True,
    terms=1,
    unshared=OTHER_C_OP,
    held_as_float32=float_attributes("lower", "upper"),
)
def rrelu(x: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = True) -> Tensor:
    refuse_if(not 0 <= lower <= upper <= 1, "the slopes must satisfy 0 <= lower <= upper <= 1")
    return F.rrelu(x, lower, upper, True) if training else F.leaky_relu(x, (lower + upper) / 2)


@reference("nn.functional.softmax", "nn.functional.softmax_", terms=_along_axis, takes_extremes=True)
def softmax(x: Tensor, axis: int = -1, dtype: torch.dtype | None = None) -> Tensor:
    return torch.softmax(x, axis, dtype)


@reference("_C_ops.softmax", "_C_ops.softmax_", terms=_along_axis, takes_extremes=True)
def softmax_op(x: Tensor, axis: int) -> Tensor:
    return softmax(x, axis)


@reference(
    "softmax",
    "Tensor.softmax",
    terms=lambda a: max(a.input.shape, default=1),
    takes_extremes=True,
    aliases={"x": "input", "axis": "dim"},
)
def torch_style_softmax(input: Tensor, dim: int | None = None, dtype: torch.dtype | None = None) -> Tensor:
    return torch.softmax(input, (0 if input.ndim in (0, 1, 3) else 1) if dim is None else dim, dtype)


@reference("nn.functional.log_softmax", terms=_along_axis, takes_extremes=True)
def log_softmax(x: Tensor, axis: int = -1, dtype: torch.dtype | None = None) -> Tensor:
    return torch.log_softmax(x, axis, dtype)


def _gumbel_sample(trial: Trial) -> None:
    args, out = trial.args, trial.outputs[0]
    if not out.numel():
        return
    _gumbel_noise(trial)
    if not args.hard:
        # The sample tells the noise but for a constant, which softmax ignores.
        return trial.against(
            lambda a: (out.double().log() + (a.x - a.x.detach()) / a.temperature).softmax(a.axis).to(a.x.dtype)
        )
    trial.require(((out == 0) | (out == 1)) & (out.sum(args.axis, keepdim=True) == 1), "a sample is not one-hot")
    gradient = trial.gradient("x")
    if gradient is not None:
        # The soft sample is hidden, but the gradient of any softmax sums to zero.
        total, count = gradient.sum(args.axis), _along_axis(args)
        trial.close(total, torch.zeros_like(total), "the sum of the gradient", count, 1 / args.temperature)
        flat = count > 1 and out.numel() >= 16 and args.temperature >= 0.5 and not gradient.any()
        trial.require(not flat, "gradient of x is zero, not that of the soft sample")


def _gumbel_noise(trial: Trial) -> None:
    args = trial.args
    logits = trial.draw.uniform((ENOUGH // 4, 3), -1, 1).to(args.x.dtype)
    drawn = trial.rerun(x=logits, axis=-1)[0].double()
    chances, ranked = logits.double().softmax(-1).sort(-1)
    for rank in range(3):
        happens(trial, drawn.argmax(-1) == ranked[:, rank], chances[:, rank], "the choice of a class")
    if not args.hard and args.x.dtype.itemsize >= 4 and args.temperature >= 0.5:
        noise = drawn.log() * args.temperature - logits
        follows(trial, noise[:, 0] - noise[:, 1], torch.sigmoid, "the difference of two Gumbel variables")


@reference(
    "nn.functional.gumbel_softmax",
    x=anything,
    judge=_gumbel_sample,
    random=True,
    terms=_along_axis,
    held_as_float32=float_attributes("temperature"),
)
def gumbel_softmax(x: Tensor, temperature: float = 1.0, hard: bool = False, axis: int = -1) -> Tensor:
    refuse_if(temperature <= 0, "the temperature must be positive")
    return F.gumbel_softmax(x, temperature, hard and x.numel() > 0, dim=axis)


@reference("nn.functional.glu", terms=1, together=_REAL)
def glu(x: Tensor, axis: int = -1) -> Tensor:
    refuse_if(not -x.ndim <= axis < x.ndim or x.shape[axis] % 2, "the axis must be in range, and of an even size")
    return F.glu(x, axis)


@reference("nn.functional.swiglu", terms=1)
def swiglu(x: Tensor, y: Tensor | None = None) -> Tensor:
    if y is None:
        refuse_if(not x.ndim or x.shape[-1] % 2, "x must end in an even size")
        x, y = x.unflatten(-1, (2, x.size(-1) // 2)).unbind(-2)
    refuse_if(
        x.shape != y.shape or x.dtype != y.dtype or not x.is_floating_point(), "x and y must be floats, and alike"
    )
    return F.silu(x) * y


@reference("nn.functional.maxout", exact=True, together=requiring(x=floats("N C H W")))
def maxout(x: Tensor, groups: int, axis: int = 1) -> Tensor:
    refuse_if(axis not in (1, 3, -1), "the channels must be on axis 1 or 3")
    # Convention: a group has two members or more, as MaxOutInferMeta demands; the docstring only asks for a factor.
    refuse_if(groups < 2 or x.shape[axis] % groups, "groups must be over 1, and divide the channels")
    return x.unflatten(axis, (x.shape[axis] // groups, groups)).max(axis % 4 + 1).values


_F = "nn.functional."
describe(_F + "elu", _F + "elu_", _F + "leaky_relu", alpha=arg.real, negative_slope=arg.real)
describe(_F + "celu", alpha=arg.Argument(arg.positive.make, lambda c, _: [0.0]))
describe(_F + "selu", scale=(1.05, 1.5, 3.0), alpha=(0.0, 0.5, 1.67, 3.0))
describe(_F + "hardtanh", min=(-1.0, 0.0, -2.5, 0.5, -3), max=(1.0, 0.5, 2.5, 6))
describe(_F + "hardshrink", _F + "softshrink", threshold=(0.0, 0.5, 1.0, 0.1, 3.0))
describe(_F + "thresholded_relu", threshold=arg.real, value=arg.real)
describe(_F + "softplus", beta=arg.positive, threshold=(20, 1.0, 5.0, 0.0))
describe(_F + "prelu", x="*", weight="1|")
describe(_F + "prelu", x="N C H W|N C L|N C|N C D H W", weight="C")
describe(_F + "prelu", x="N H W C", weight="C", data_format=arg.exactly("NHWC"))
describe(_F + "prelu", x="N L C", weight="C", data_format=arg.exactly("NLC"))
describe(_F + "prelu", x="N D H W C", weight="C", data_format=arg.exactly("NDHWC"))
describe(_F + "gelu", approximate=(False, True, "tanh", "none"))
describe(_F + "silu", inplace=(False, True))
describe(_F + "rrelu", lower=(0.0, 0.1, 0.25), upper=(0.3, 0.5, 1.0))
describe(_F + "softmax", _F + "log_softmax", "softmax", dtype=("float32", "float64"))
describe(_F + "glu", x="*A 2*N *B", axis=arg.axis_after())
describe(_F + "swiglu", x="*S 2*N", y="*S 2*N")
describe(
    _F + "maxout",
    x=arg.tensor(lambda a: "N groups*C H W" if a.axis == 1 else "N H W groups*C"),
    groups=arg.at_least(2, 4),
    axis=arg.Argument(lambda c: c.pick((1, -1, 3)), lambda c, _: [0, 2, 4]),
)
