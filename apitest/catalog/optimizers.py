"""One step of an optimizer, which writes the parameter and its state and returns them."""

from __future__ import annotations

from typing import Any

from apitest.catalog.kit import (
    Domain,
    Draw,
    Tensor,
    TensorSpec,
    Unjudged,
    above,
    between,
    constant,
    describe,
    dtype_named,
    float_attributes,
    positive,
    reference,
    refuse_if,
    torch,
    waive,
)
from apitest.catalog.operands import Holds, require_kind

Outputs = tuple["Tensor | None", ...]


def _setting(domain: Domain, cast: bool = False) -> Domain:
    """A number that comes as a tensor is a float, as wide as the parameter at least."""

    def checked(draw: Draw, spec: TensorSpec) -> Tensor:
        dtype, own = dtype_named(spec.dtype), dtype_named(draw.specs.param.dtype)
        fits = dtype.itemsize >= max(own.itemsize, 4)
        if draw.device.type == "cpu" and own != torch.float16:
            # Convention: the CPU's kernels read it in the parameter's dtype, unless the operator casts it.
            fits = dtype == own or (fits and cast)
        refuse_if(not (fits and dtype.is_floating_point), f"{draw.parameter} must have the precision of the step")
        return domain(draw, spec)

    return checked


def _pair(low: float, high: float) -> Domain:
    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        refuse_if(spec.shape != (2,), f"{draw.parameter} must hold two numbers")
        return constant([low, high])(draw, spec)

    return _setting(domain)


@_setting
def _power(draw: Draw, spec: TensorSpec) -> Tensor:
    refuse_if(spec.numel != 1, "the power of a beta is one number")
    return draw.uniform(spec, 0.1, 0.8)


def _step(*state: str, attributes: tuple[str, ...] = (), cast: bool = False) -> dict[str, Any]:
    # A rate this large keeps a fault in the update from hiding in the parameter's rounding.
    return {
        "learning_rate": _setting(between(0.2, 0.9), cast),
        "writes": ("param", "master_param", *state),
        "held_as_float32": float_attributes(*attributes) if attributes else (),
        "no_grad": waive(because="a step of an optimizer is not recorded for the backward pass"),
        "terms": 8,
    }


def _weights(
    param: Tensor, master_param: Tensor | None, multi_precision: bool, grad: Tensor, *state: Tensor | None
) -> Tensor:
    """What is updated: the master copy where there is one, and in float32 at least."""
    refuse_if(multi_precision and master_param is None, "multi_precision needs the master copy")
    weights = master_param if multi_precision and master_param is not None else param
    computed = torch.promote_types(weights.dtype, torch.float32)
    require_kind(Holds.FLOAT, param)
    dtypes = {each.dtype for each in (weights, grad, *state) if each is not None}
    allowed = {param.dtype} if param.is_cpu and not multi_precision else {param.dtype, computed}
    refuse_if(dtypes - allowed, "the gradient and the state must have the precision of the step")
    shapes = {each.shape for each in (param, weights, grad, *state) if each is not None}
    refuse_if(len(shapes) > 1, "the gradient and the state must have the shape of the parameter")
    return weights.to(computed)


def _require_decays(*betas: float) -> None:
    refuse_if(any(not 0 <= beta < 1 for beta in betas), "a rate of decay must lie in [0, 1)")


def _averaged(mean: Tensor, value: Tensor, decay: float) -> Tensor:
    """In place. Torch's `lerp` would make NaN of an infinity."""
    return mean.copy_(decay * mean.to(value.dtype) + (1 - decay) * value)


def _store(weights: Tensor, param: Tensor, master_param: Tensor | None, multi_precision: bool) -> None:
    param.copy_(weights)
    if multi_precision and master_param is not None:
        master_param.copy_(weights)


@reference("_C_ops.sgd_", **_step(cast=True))
def sgd_(
    param: Tensor, learning_rate: float, grad: Tensor, master_param: Tensor | None, multi_precision: bool
) -> Outputs:
    weights = _weights(param, master_param, multi_precision, grad)
    _store(weights - learning_rate * grad.to(weights.dtype), param, master_param, multi_precision)
    return param, master_param


@reference("_C_ops.momentum_", **_step("velocity", attributes=("mu", "regularization_coeff", "rescale_grad")))
def momentum_(
    param: Tensor,
    grad: Tensor,
    velocity: Tensor,
    learning_rate: float,
    master_param: Tensor | None,
    mu: float,
    use_nesterov: bool = False,
    regularization_method: str = "",
    regularization_coeff: float = 0.0,
    multi_precision: bool = False,
    rescale_grad: float = 1.0,
) -> Outputs:
    weights = _weights(param, master_param, multi_precision, grad, velocity)
    grad = grad.to(weights.dtype) * rescale_grad
    if regularization_method == "l2_decay":
        grad = grad + regularization_coeff * weights
    velocity.copy_(mu * velocity + grad)
    update = grad + mu * velocity if use_nesterov else velocity
    _store(weights - learning_rate * update, param, master_param, multi_precision)
    return param, velocity, master_param


_ADAM: dict[str, Any] = {
    **_step("moment1", "moment2", "moment2_max", "beta1_pow", "beta2_pow"),
    "moment2": positive,
    "moment2_max": positive,
    "beta1_pow": _power,
    "beta2_pow": _power,
    "beta1": between(0.8, 0.95),
    "beta2": between(0.9, 0.999),
    "epsilon": constant(1e-6),
    "skip_update": lambda draw, spec: draw.chance(spec, 0.25),
}


@reference("_C_ops.adamw_", **_ADAM | {"held_as_float32": float_attributes("lr_ratio", "coeff")})
def adamw_(
    param: Tensor,
    grad: Tensor,
    learning_rate: float,
    moment1: Tensor,
    moment2: Tensor,
    moment2_max: Tensor | None,
    beta1_pow: Tensor,
    beta2_pow: Tensor,
    master_param: Tensor | None,
    skip_update: bool | None,
    beta1: float,
    beta2: float,
    epsilon: float,
    lr_ratio: float,
    coeff: float,
    with_decay: bool,
    lazy_mode: bool,
    min_row_size_to_use_multithread: int,
    multi_precision: bool,
    use_global_beta_pow: bool,
    amsgrad: bool,
) -> Outputs:
    """As in the papers that Paddle cites: Kingma and Ba, with the decay of Loshchilov and Hutter."""
    _require_decays(beta1, beta2)
    if lr_ratio != 1 and param.is_cpu:
        raise Unjudged("Paddle's AdamW refuses lr_ratio on the CPU")
    weights = _weights(param, master_param, multi_precision, grad, moment1, moment2, moment2_max if amsgrad else None)
    if not skip_update:
        rate = learning_rate * lr_ratio
        grad = grad.to(weights.dtype)
        first, second = beta1 * moment1 + (1 - beta1) * grad, beta2 * moment2 + (1 - beta2) * grad * grad
        moment1.copy_(first)
        moment2.copy_(second)
        if amsgrad and moment2_max is not None:
            second = moment2_max.copy_(torch.maximum(moment2_max, second))
        update = first / (1 - beta1_pow.item()) / ((second / (1 - beta2_pow.item())).sqrt() + epsilon)
        _store(weights * (1 - rate * coeff * with_decay) - rate * update, param, master_param, multi_precision)
        if not use_global_beta_pow:
            beta1_pow *= beta1
            beta2_pow *= beta2
    return param, moment1, moment2, moment2_max, beta1_pow, beta2_pow, master_param


@reference("_C_ops.adam_", **_ADAM)
def adam_(
    param: Tensor,
    grad: Tensor,
    learning_rate: float,
    moment1: Tensor,
    moment2: Tensor,
    moment2_max: Tensor | None,
    beta1_pow: Tensor,
    beta2_pow: Tensor,
    master_param: Tensor | None,
    skip_update: bool | None,
    beta1: float,
    beta2: float,
    epsilon: float,
    lazy_mode: bool,
    min_row_size_to_use_multithread: int,
    multi_precision: bool,
    use_global_beta_pow: bool,
    amsgrad: bool,
) -> Outputs:
    state = moment1, moment2, moment2_max, beta1_pow, beta2_pow, master_param
    switches = lazy_mode, min_row_size_to_use_multithread, multi_precision, use_global_beta_pow, amsgrad
    return adamw_(param, grad, learning_rate, *state, skip_update, beta1, beta2, epsilon, 1, 0, False, *switches)


@reference("_C_ops.adagrad_", moment=positive, **_step("moment", attributes=("epsilon",)))
def adagrad_(
    param: Tensor,
    grad: Tensor,
    moment: Tensor,
    learning_rate: float,
    master_param: Tensor | None,
    epsilon: float,
    multi_precision: bool,
) -> Outputs:
    weights = _weights(param, master_param, multi_precision, grad, moment)
    grad = grad.to(weights.dtype)
    moment += grad * grad
    _store(weights - learning_rate * grad / (moment.sqrt() + epsilon), param, master_param, multi_precision)
    return param, moment, master_param


@reference(
    "_C_ops.adadelta_",
    avg_squared_grad=positive,
    avg_squared_update=positive,
    **_step("avg_squared_grad", "avg_squared_update", attributes=("rho", "epsilon")),
)
def adadelta_(
    param: Tensor,
    grad: Tensor,
    avg_squared_grad: Tensor,
    avg_squared_update: Tensor,
    learning_rate: float,
    master_param: Tensor | None,
    rho: float,
    epsilon: float,
    multi_precision: bool,
) -> Outputs:
    weights = _weights(param, master_param, multi_precision, grad, avg_squared_grad, avg_squared_update)
    grad = grad.to(weights.dtype)
    refuse_if(epsilon < 0, "epsilon must not be negative")
    _averaged(avg_squared_grad, grad * grad, rho)
    update = grad * ((avg_squared_update + epsilon) / (avg_squared_grad + epsilon)).sqrt()
    _averaged(avg_squared_update, update * update, rho)
    _store(weights - learning_rate * update, param, master_param, multi_precision)
    return param, avg_squared_grad, avg_squared_update, master_param


@reference(
    "_C_ops.adamax_",
    inf_norm=positive,
    beta1_pow=_power,
    **_step("moment", "inf_norm", attributes=("beta1", "beta2", "epsilon")),
)
def adamax_(
    param: Tensor,
    grad: Tensor,
    learning_rate: float,
    moment: Tensor,
    inf_norm: Tensor,
    beta1_pow: float,
    master_param: Tensor | None,
    beta1: float,
    beta2: float,
    epsilon: float,
    multi_precision: bool,
) -> Outputs:
    _require_decays(beta1, beta2)
    weights = _weights(param, master_param, multi_precision, grad, moment, inf_norm)
    grad = grad.to(weights.dtype)
    _averaged(moment, grad, beta1)
    inf_norm.copy_(torch.maximum(beta2 * inf_norm + epsilon, grad.abs()))
    _store(weights - learning_rate / (1 - beta1_pow) * moment / inf_norm, param, master_param, multi_precision)
    return param, moment, inf_norm, master_param


@reference(
    "_C_ops.rmsprop_",
    # A mean of squares is never below the square of the mean.
    mean_square=above(1),
    mean_grad=between(-1, 1),
    **_step("mean_square", "moment", "mean_grad", attributes=("epsilon", "decay", "momentum")),
)
def rmsprop_(
    param: Tensor,
    mean_square: Tensor,
    grad: Tensor,
    moment: Tensor,
    learning_rate: float,
    mean_grad: Tensor | None,
    master_param: Tensor | None,
    epsilon: float,
    decay: float,
    momentum: float,
    centered: bool,
    multi_precision: bool,
) -> Outputs:
    weights = _weights(param, master_param, multi_precision, grad, mean_square, moment, mean_grad if centered else None)
    grad = grad.to(weights.dtype)
    spread = _averaged(mean_square, grad * grad, decay)
    if centered:
        refuse_if(mean_grad is None, "a centred step needs the mean gradient")
        assert mean_grad is not None
        spread = spread - _averaged(mean_grad, grad, decay).square()
    moment.copy_(momentum * moment + learning_rate * grad / (spread + epsilon).sqrt())
    _store(weights - moment, param, master_param, multi_precision)
    return param, moment, mean_square, mean_grad, master_param


@reference(
    "_C_ops.lamb_",
    moment2=positive,
    beta1_pow=_power,
    beta2_pow=_power,
    **_step("moment1", "moment2", "beta1_pow", "beta2_pow", attributes=("weight_decay", "beta1", "beta2", "epsilon"))
    | {"terms": lambda a: 8 + a.param.numel()},
)
def lamb_(
    param: Tensor,
    grad: Tensor,
    learning_rate: float,
    moment1: Tensor,
    moment2: Tensor,
    beta1_pow: Tensor,
    beta2_pow: Tensor,
    master_param: Tensor | None,
    skip_update: bool | None,
    weight_decay: float,
    beta1: float,
    beta2: float,
    epsilon: float,
    always_adapt: bool,
    multi_precision: bool,
) -> Outputs:
    """As in the paper of You and others. Without decay, the step is scaled by layer only if `always_adapt`."""
    _require_decays(beta1, beta2)
    if not skip_update:
        weights = _weights(param, master_param, multi_precision, grad, moment1, moment2)
        if not param.numel():
            raise Unjudged("whether a step on no elements counts is not documented")
        grad = grad.to(weights.dtype)
        first = _averaged(moment1, grad, beta1) / (1 - beta1_pow.item())
        second = _averaged(moment2, grad * grad, beta2) / (1 - beta2_pow.item())
        update = first / (second.sqrt() + epsilon) + weight_decay * weights
        if (weight_decay or always_adapt) and weights.any() and update.any():
            ratio = weights.norm() / update.norm()
            if ratio.isnan():
                raise Unjudged("how a layer whose norm is NaN is scaled is not documented")
            update *= ratio
        _store(weights - learning_rate * update, param, master_param, multi_precision)
        beta1_pow *= beta1
        beta2_pow *= beta2
    return param, moment1, moment2, beta1_pow, beta2_pow, master_param


@reference("_C_ops.asgd_", **_step("d", "y", cast=True))
def asgd_(
    param: Tensor,
    grad: Tensor,
    learning_rate: float,
    d: Tensor,
    y: Tensor,
    n: float,
    master_param: Tensor | None,
    multi_precision: bool,
) -> Outputs:
    weights = _weights(param, master_param, multi_precision, grad, d, y)
    d.copy_(d - y + grad)
    y.copy_(grad)
    _store(weights - learning_rate * d / n, param, master_param, multi_precision)
    return param, d, y, master_param


@reference(
    "_C_ops.rprop_",
    learning_rate_range=_pair(0.3, 0.8),
    etas=_pair(0.6, 1.3),
    **_step("prev", "learning_rate") | {"learning_rate": _setting(between(0.3, 0.8))},
)
def rprop_(
    param: Tensor,
    grad: Tensor,
    prev: Tensor,
    learning_rate: Tensor,
    master_param: Tensor | None,
    learning_rate_range: list[float],
    etas: list[float],
    multi_precision: bool,
) -> Outputs:
    weights = _weights(param, master_param, multi_precision, grad, prev, learning_rate)
    if (grad * prev).isnan().any():
        raise Unjudged("the step goes by the sign of the gradients' product, and NaN has none")
    turn = grad.sign() * prev.sign()
    grown = torch.where(turn > 0, learning_rate * etas[1], learning_rate * etas[0]).clamp(*learning_rate_range)
    learning_rate.copy_(grown.where(turn != 0, learning_rate))
    prev.copy_(grad.where(turn >= 0, 0))
    _store(weights - prev.sign() * learning_rate, param, master_param, multi_precision)
    return param, prev, learning_rate, master_param


_STEP: dict[str, Any] = {
    **dict.fromkeys(("learning_rate", "beta1_pow", "beta2_pow", "n"), "1"),
    **dict.fromkeys(("master_param", "skip_update"), (None,)),
    **dict.fromkeys(("multi_precision", "use_global_beta_pow", "lazy_mode"), (False,)),
    **dict.fromkeys(("beta1", "beta2", "mu", "rho", "decay", "momentum"), (0.5, 0.8, 0.9, 0.99)),
    "lr_ratio": (1.0, 1.0, 1.0, 1.0, 1.0, 0.5),
    "regularization_method": ("", "l2_decay"),
    "min_row_size_to_use_multithread": (1000,),
}
describe(
    *(
        f"_C_ops.{name}_"
        for name in ("sgd", "momentum", "adamw", "adam", "adagrad", "adadelta", "adamax", "rmsprop", "lamb", "asgd")
    ),
    **_STEP,
)
describe("_C_ops.rprop_", **_STEP | {"learning_rate": "*S"}, learning_rate_range="2", etas="2")
