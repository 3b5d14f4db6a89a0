"""Norms and distances."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from apitest.catalog.along import cast, gradient_by, reduced, require_axis, require_elements, share_or_whole
from apitest.catalog.kit import (
    Args,
    Draw,
    Refused,
    Tensor,
    TensorSpec,
    Trial,
    arg,
    broadcast,
    broadcast_numel,
    describe,
    float_attributes,
    numel,
    reference,
    refuse_if,
    torch,
    usually,
)
from apitest.catalog.linalg import CONDITION, MATRIX_NORMS
from apitest.catalog.operands import (
    Holds,
    common_shape,
    paired,
    require_alike,
    require_kind,
    require_matrices,
    require_rank,
)

# Paddle's functions pass an epsilon of 1e-12 that guards the division in the gradient. Float64 can see it, so its
# gradients are held to about 1e-9 of their size; rounding through float32 is 30 times that.
_GUARDED = 1e9


def _two_axes(axis: object) -> bool:
    return isinstance(axis, list | tuple) and len(axis) == 2


def vector_norm(
    x: Tensor,
    p: float | str = 2.0,
    axis: int | list[int] | None = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
) -> Tensor:
    if isinstance(p, str):
        raise Refused("p must be a number")
    x = cast(x, dtype)
    require_kind(Holds.INEXACT, x)
    # Convention: no axis means all of them, as in the docstring's example and in `norm`; its text says the last.
    if p < 0 or p == math.inf:
        require_elements(x, axis)
    if p == 0:  # Torch's own leaves no gradient at all
        return ((x != 0) + 0 * x.real.nan_to_num()).sum(reduced(x, axis), keepdim)
    return torch.linalg.vector_norm(x, p, reduced(x, axis), keepdim)


def matrix_norm(
    x: Tensor, p: float | str = "fro", axis: int | Sequence[int] = (-2, -1), keepdim: bool = False
) -> Tensor:
    if isinstance(axis, int) or len(axis) != 2:
        raise Refused("a matrix norm takes two axes")
    require_kind(Holds.FLOAT if p in (2, -2, "nuc") else Holds.INEXACT, x)
    require_axis(x, *axis)
    refuse_if(p not in MATRIX_NORMS, "no matrix norm has this order")
    if p in (1, -1, math.inf, -math.inf):  # the extreme of the sums of the columns, or of the rows
        require_elements(x, axis[p in (1, -1)])
    if p in (2, -2):  # the extreme of the singular values
        require_elements(x, list(axis))
    norms = torch.linalg.matrix_norm(x, p, tuple(axis), keepdim)
    # The result is documented to have the dtype of x. The other orders are sums of vector norms, which are real.
    return norms.to(x.dtype) if p == "fro" else norms


def norm(
    x: Tensor,
    p: float | str | None = None,
    axis: int | list[int] | None = None,
    keepdim: bool = False,
    out: None = None,
    dtype: torch.dtype | None = None,
) -> Tensor:
    x = cast(x, dtype)
    if p == "nuc" or _two_axes(axis):
        return matrix_norm(x, "fro" if p is None else p, reduced(x, None) if axis is None else axis, keepdim)
    # Convention: "fro" of vectors is their 2-norm, as in torch.norm; the docstring's table does not support it.
    return vector_norm(x, 2 if p is None or p == "fro" else p, axis, keepdim)


def p_norm(
    x: Tensor, porder: float = 2, axis: int = -1, epsilon: float = 1e-12, keepdim: bool = False, asvector: bool = False
) -> Tensor:
    reduced(x, axis)  # it must be in range even where it is not used
    return vector_norm(x, porder, None if asvector else axis, keepdim)


@reference("_C_ops.squared_l2_norm")
def squared_l2_norm(x: Tensor) -> Tensor:
    return x.square().sum().reshape(1)


def dist(x: Tensor, y: Tensor, p: float = 2) -> Tensor:
    require_alike(Holds.FLOAT, x, y)
    return vector_norm(torch.sub(*paired(x, y)), p)


def cdist(x: Tensor, y: Tensor, p: float = 2.0, compute_mode: str = "use_mm_for_euclid_dist_if_necessary") -> Tensor:
    require_alike(Holds.FLOAT, x, y)
    require_matrices(x, y)
    common_shape(x.shape[:-2], y.shape[:-2])
    refuse_if(x.shape[-1] != y.shape[-1], "the vectors must have one length")
    refuse_if(p < 0, "p must not be negative")
    if not (x.numel() and y.numel()):  # Torch's own can kill the process
        return (x.unsqueeze(-2) - y.unsqueeze(-3)).sum(-1)
    if p == 0:  # Torch's own does not count a NaN as a difference
        return vector_norm(x.unsqueeze(-2) - y.unsqueeze(-3), 0, -1)
    return torch.cdist(x, y, p, compute_mode)


def pdist(x: Tensor, p: float = 2.0) -> Tensor:
    require_kind(Holds.FLOAT, x)
    require_rank((2,), x)
    if p <= 0 or not x.numel() or len(x) < 2:
        return cdist(x, x, p)[tuple(torch.triu_indices(len(x), len(x), 1))]
    return torch.pdist(x, p)


def _of_singular_vectors(args: Args) -> float:
    """The gradient of a norm of the singular values is made of their vectors."""
    spectral = args.p == "nuc" or (args.p in (2, -2) and _two_axes(args.axis))
    if not spectral:
        return 1
    sides = [args.x.shape[axis] for axis in args.axis or (-2, -1)]
    return CONDITION**2 * max(sides)


def _enter(function: Callable[..., Tensor], *names: str, **options: Any) -> None:
    def judge(trial: Trial) -> None:
        trial.compare()
        args = trial.args
        order = args.porder if function is p_norm else args.p
        if isinstance(order, int | float) and -math.inf < order < 0 and (trial.expected[0] == 0).any():
            # A 0 makes a norm of negative order 0, and it has no derivative there.
            for name in {"x", "y"} & vars(args).keys():
                trial.gradient(name)
            return
        if function in (norm, vector_norm) and args.p in (math.inf, -math.inf):
            of_vectors = function is vector_norm or not _two_axes(args.axis)
            if of_vectors and share_or_whole(trial, args.x.abs(), lambda a: function(**vars(a)), args.axis):
                return
        if function is p_norm and math.isinf(args.porder):
            axis = None if args.asvector else args.axis
            if share_or_whole(trial, args.x.abs(), lambda a: function(**vars(a)), axis):
                return
        if args.x.dtype not in (torch.float64, torch.complex128) or not args.x.numel() or not trial.outputs[0].numel():
            return
        for name in {"x", "y"} & vars(args).keys():
            if (actual := trial.gradient(name)) is not None:
                right = gradient_by(trial, lambda a: [function(**vars(a))], name)
                trial.close(actual, right, f"gradient of {name}", terms=_GUARDED)

    reference(*names, judge=judge, **options)(function)


_enter(p_norm, "_C_ops.p_norm", held_as_float32=float_attributes("porder"))
_enter(vector_norm, "linalg.vector_norm")
_enter(matrix_norm, "linalg.matrix_norm", gradient_terms=_of_singular_vectors)
_enter(norm, "linalg.norm", "norm", gradient_terms=_of_singular_vectors)
_enter(dist, "dist", size=broadcast("x", "y"), terms=lambda a: broadcast_numel(a.x, a.y))
_enter(
    cdist,
    "cdist",
    held_as_float32=float_attributes("p"),
    terms=lambda a: a.x.shape[-1],
    size=lambda a: max(numel(a.x) * a.y.shape[-2], numel(a.y) * a.x.shape[-2]),
)
_enter(pdist, "pdist", terms=lambda a: a.x.shape[-1], size=lambda a: numel(a.x) * a.x.shape[0])


def _around_the_limit(draw: Draw, spec: TensorSpec) -> Tensor:
    """Slices whose norms lie on both sides of `max_norm`."""
    values, args = draw.normal(spec), draw.args
    if len(spec.shape) < 2 or not -len(spec.shape) <= args.axis < len(spec.shape) or not spec.numel:
        return values
    others = [i for i in range(len(spec.shape)) if i != args.axis % len(spec.shape)]
    norms = torch.linalg.vector_norm(values, args.p, others, keepdim=True)
    factors = draw.uniform(norms.shape, 0.3, 0.8) + draw.chance(norms.shape, 0.7)
    return values * (factors * (args.max_norm or 1) / norms).to(norms.dtype)


@reference(
    "renorm",
    x=usually(_around_the_limit),
    held_as_float32=float_attributes("p", "max_norm"),
    terms=lambda a: numel(a.x) / max(a.x.shape[a.axis], 1),
)
def renorm(x: Tensor, p: float, axis: int, max_norm: float) -> Tensor:
    require_kind(Holds.FLOAT, x)
    require_axis(x, axis)
    refuse_if(p <= 0 or max_norm < 0, "p must be positive, and no norm is negative")
    # Torch's own adds 1e-7 to the norm.
    slices = x.movedim(axis, 0).unsqueeze(-1)
    norms = torch.linalg.vector_norm(slices, p, list(range(1, slices.ndim)), keepdim=True)
    over = norms > max_norm
    return (slices * torch.where(over, max_norm / norms.where(over, 1), 1)).squeeze(-1).movedim(0, axis)


_MATRIX = ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf)
_WIDER = ("float64",)
describe(
    "_C_ops.p_norm",
    x="* N",
    porder=(1.0, 2.0, 3.0, 0.0, 0.5, math.inf, -math.inf),
    epsilon=arg.never,
)
describe("linalg.vector_norm", p=arg.any_norm_order, dtype=_WIDER)
describe("linalg.matrix_norm", x="* M N", p=_MATRIX, axis=arg.axes(least=2, most=2))
describe("linalg.norm", x="* N", p=arg.any_norm_order, axis=arg.always(arg.axis()), dtype=_WIDER)
describe("linalg.norm", x="* M N", p=_MATRIX, axis=arg.always(arg.axes(least=2, most=2)), dtype=_WIDER)
describe("linalg.norm", p=("fro", 2, 1, math.inf), axis=arg.never, dtype=arg.never)
describe("dist", x="~S", y="~S", p=arg.any_norm_order)
_MODES = ("use_mm_for_euclid_dist_if_necessary", "use_mm_for_euclid_dist", "donot_use_mm_for_euclid_dist")
describe("cdist", x="~B M D", y="~B N D", p=arg.norm_order, compute_mode=_MODES)
describe("pdist", x="n D|7 D|17 D", p=arg.norm_order)
describe("renorm", x="* M N", p=(1.0, 2.0, 0.5, 3.0), max_norm=arg.positive)
