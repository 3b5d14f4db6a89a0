"""Inverses, solvers and functions of matrices."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from typing import Any

from apitest.catalog.kit import (
    UNSPECIFIED,
    Args,
    Draw,
    F,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    any_finite,
    anything,
    arg,
    between,
    broadcast_numel,
    describe,
    each_matrix,
    numel,
    positive_definite,
    reference,
    refuse_if,
    torch,
    waive,
    well_conditioned,
)
from apitest.catalog.operands import (
    Holds,
    common_shape,
    require_alike,
    require_kind,
    require_matrices,
    require_rank,
    require_square,
)

# The inputs' condition number is up to 5. It multiplies each rounding, so it enters `terms` squared.
CONDITION = 5
_LONG_BATCH = 16
MATRIX_NORMS = ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf)


def elimination(name: str = "x") -> Callable[[Args], float]:
    return lambda args: CONDITION**2 * max(getattr(args, name).shape[-2:])


@each_matrix
def matrices(draw: Draw, spec: TensorSpec) -> Tensor:
    """Well conditioned, and Hermitian where the call says so. What is no matrix is for both sides to refuse."""
    if len(spec.shape) < 2:
        return draw.anything(spec)
    return (hermitian if getattr(draw.args, "hermitian", False) else well_conditioned)(draw, spec)


def hermitian(draw: Draw, spec: TensorSpec) -> Tensor:
    """With eigenvalues of both signs, whose magnitudes lie apart between 0.5 and 2.5."""
    if len(spec.shape) < 2 or spec.shape[-1] != spec.shape[-2]:
        return draw.anything(spec)
    values, basis = torch.linalg.eigh(positive_definite(draw, spec))
    matrix = (basis * torch.where(draw.chance(values.shape, 0.4), -values, values).unsqueeze(-2)) @ basis.mH
    return (matrix + matrix.mH) / 2


def _triangle(x: Tensor, upper: bool) -> Tensor:
    return x.triu() if upper else x.tril()


@each_matrix
def _factor(draw: Draw, spec: TensorSpec) -> Tensor:
    """A Cholesky factor, on the side that the call names."""
    if len(spec.shape) < 2 or spec.shape[-1] != spec.shape[-2]:
        return draw.anything(spec)
    return torch.linalg.cholesky(positive_definite(draw, spec), upper=draw.args.upper)


@each_matrix
def _factor_among_noise(draw: Draw, spec: TensorSpec) -> Tensor:
    """The other triangle must not be read, so it is not left zero."""
    factor = _factor(draw, spec)
    return torch.where(factor == 0, draw.anything(spec), factor)


def require_operand(x: Tensor, square: bool = False) -> None:
    require_kind(Holds.INEXACT, x)
    (require_square if square else require_matrices)(x)


def _require_system(a: Tensor, b: Tensor) -> None:
    """For `a @ solution = b`."""
    require_alike(Holds.INEXACT, a, b)
    require_square(a)
    require_matrices(b)
    refuse_if(a.shape[-2] != b.shape[-2], "the two sides must have the same rows")
    common_shape(a.shape[:-2], b.shape[:-2])


def _solution_size(args: Args) -> int:
    batches = (TensorSpec(each.shape[:-2], "bool") for each in (args.x, args.y))
    return broadcast_numel(*batches) * sum(math.prod(each.shape[-2:]) for each in (args.x, args.y))


@reference("inverse", "linalg.inv", x=matrices, terms=elimination())
def inverse(x: Tensor) -> Tensor:
    require_operand(x, square=True)
    return torch.linalg.inv(x)


@reference("linalg.pinv", x=matrices, terms=elimination(), rcond=between(0.25, 0.6))
def pinv(x: Tensor, rcond: float = 1e-15, hermitian: bool = False) -> Tensor:
    require_operand(x, square=hermitian)
    refuse_if(x.is_complex() and not hermitian, "complex matrices must be Hermitian")
    x = (x + x.mH) / 2 if hermitian else x
    if rcond < 1 / CONDITION:
        return torch.linalg.pinv(x, rtol=rcond)
    # Torch's gradient holds only where the singular values that are cut off are zero.
    u, s, vh = torch.linalg.svd(x, full_matrices=False)
    return (vh.mH * ((s > rcond * s[..., :1]) / s).unsqueeze(-2)) @ u.mH


def _unit_determinant(draw: Draw, spec: TensorSpec) -> Tensor:
    """Such that neither the determinant of a large matrix nor the running product of its pivots leaves the range."""
    size = spec.shape[-1] if len(spec.shape) > 1 else 0
    if size <= 64 or spec.shape[-2] != size:
        values = matrices(draw, spec)
        return values / 1.375 if size > 8 else values
    # A dense matrix's first pivots are all small. These lie around 1, in rows that must be swapped.
    shape = spec.shape[:-1]
    pivots = draw.uniform(shape, -0.2, 0.2).exp() * (1 - 2 * draw.chance(shape, 0.5).int())
    return (draw.normal(spec, std=0.2 / size**0.5) + pivots.diag_embed())[..., draw.permutation(size), :]


@any_finite
def _seldom_singular(draw: Draw, spec: TensorSpec) -> Tensor:
    """A singular matrix takes another path through the backward pass, so a long batch ends in one."""
    values = _unit_determinant(draw, spec)
    if draw.judge > 1 and spec.numel and math.prod(spec.shape[:-2]) >= _LONG_BATCH:
        values[(-1,) * (values.ndim - 1)] = 0
    return values


def _around_singular(x: Tensor) -> Tensor:
    """The determinants of singular matrices, computed from regular ones.

    With e spanning the null space, det(x + t e) is a polynomial in t, so its mean round a circle is det(x).
    """
    u, s, vh = torch.linalg.svd(x.detach())
    null = s <= s[..., :1] * s.shape[-1] * torch.finfo(s.dtype).eps
    null[..., -1] = True
    e = (u * (null * s[..., :1].where(s[..., :1] > 0, 1)).unsqueeze(-2)) @ vh
    points = int(null.sum(-1).max()) + 1
    mean = torch.stack([torch.linalg.det(x + cmath.rect(1, math.tau * k / points) * e) for k in range(points)]).mean(0)
    return mean if x.is_complex() else mean.real


@reference("linalg.det", x=_seldom_singular, terms=elimination())
def det(x: Tensor) -> Tensor:
    require_operand(x, square=True)
    values = torch.linalg.det(x)
    singular = values == 0
    if not (x.requires_grad and singular.any()):
        return values
    # Torch gives a singular matrix a gradient of zero, where it is the matrix of cofactors.
    smooth = _around_singular(x[singular])
    values = values.detach().masked_scatter(~singular, torch.linalg.det(x[~singular]))
    return values.masked_scatter(singular, smooth - smooth.detach())


@reference("linalg.slogdet", x=matrices, terms=elimination())
def slogdet(x: Tensor) -> Tensor:
    require_operand(x, square=True)
    return torch.stack(torch.linalg.slogdet(x))


@reference("linalg.cond", x=matrices, terms=elimination(), gradient_terms=elimination())
def cond(x: Tensor, p: float | str | None = None) -> Tensor:
    require_kind(Holds.FLOAT, x)
    require_matrices(x)
    refuse_if(p is not None and p not in MATRIX_NORMS, "no matrix norm has this order")
    if p in (None, 2, -2):
        return torch.linalg.cond(x, p)
    # Torch's own has no gradient for these norms.
    return torch.linalg.matrix_norm(inverse(x), p) * torch.linalg.matrix_norm(x, p)


@each_matrix
def _tame_powers(draw: Draw, spec: TensorSpec) -> Tensor:
    """The n-th root of the usual singular values, so that the power is well conditioned too."""
    values = matrices(draw, spec)
    if len(spec.shape) < 2:
        return values
    left, spectrum, right = torch.linalg.svd(values, full_matrices=False)
    return (left * spectrum.unsqueeze(-2) ** (1 / max(abs(draw.args.n) / 2, 1))) @ right


@reference("linalg.matrix_power", x=_tame_powers, terms=lambda a: elimination()(a) * max(abs(a.n), 1))
def matrix_power(x: Tensor, n: int) -> Tensor:
    require_operand(x, square=True)
    return torch.linalg.matrix_power(x, n)


@reference("linalg.matrix_exp", x=matrices, terms=elimination())
def matrix_exp(x: Tensor) -> Tensor:
    # Convention: a 0-D tensor is taken for a matrix of one element, as scipy.linalg.expm takes it.
    matrix = x if x.ndim else x.reshape(1, 1)
    refuse_if(x.dtype not in (torch.float32, torch.float64), "x must be float32 or float64")
    require_square(matrix)
    return torch.linalg.matrix_exp(matrix).reshape(x.shape)


@each_matrix
def _of_any_rank(draw: Draw, spec: TensorSpec) -> Tensor:
    """Trailing rows and columns are zero: other null spaces are blurred by rounding, near the default limit."""
    values = matrices(draw, spec)
    if len(spec.shape) < 2:
        return values
    *batch, rows, columns = spec.shape
    rank = draw.integers((*batch, 1, 1), (min(rows, columns) + 1) // 2, min(rows, columns) + 1)
    places = torch.arange(max(rows, columns), device=draw.device)
    return values * ((places[:rows, None] < rank) & (places[:columns] < rank))


@reference(
    "linalg.matrix_rank",
    x=_of_any_rank,
    tol=between(0.1, 2),
    atol=between(0.1, 1.5),
    rtol=between(0.05, 0.7),
)
def matrix_rank(
    x: Tensor,
    tol: Tensor | float | None = None,
    hermitian: bool = False,
    atol: Tensor | float | None = None,
    rtol: Tensor | float | None = None,
) -> Tensor:
    require_operand(x, square=hermitian)
    require_kind(Holds.FLOAT, tol, atol, rtol)
    refuse_if(tol is not None and (atol is not None or rtol is not None), "tol excludes atol and rtol")
    limits: list[Any] = [
        None if each is None else torch.as_tensor(each, dtype=x.real.dtype)
        for each in (atol if tol is None else tol, rtol)
    ]
    batch = common_shape(x.shape[:-2], *(each.shape for each in limits if each is not None))
    return torch.linalg.matrix_rank(x.expand(*batch, -1, -1), atol=limits[0], rtol=limits[1], hermitian=hermitian)


@reference("linalg.solve", x=matrices, y=anything, terms=elimination(), size=_solution_size)
def solve(x: Tensor, y: Tensor, left: bool = True) -> Tensor:
    require_square(x)
    # Convention: a y that is shaped like x.shape[:-1] is a batch of vectors, as in Torch; the docstring allows either.
    if y.ndim == 1 or y.shape == x.shape[:-1]:
        refuse_if(not left, "with left=False, y must hold matrices")
        _require_system(x, y.unsqueeze(-1))
    else:
        require_matrices(y)
        _require_system(x, y if left else y.mT)
    return torch.linalg.solve(x, y, left=left)


@reference("linalg.triangular_solve", x=_factor_among_noise, y=anything, terms=elimination(), size=_solution_size)
def triangular_solve(
    x: Tensor, y: Tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> Tensor:
    _require_system(x, y)
    return torch.linalg.solve_triangular(
        x.mT if transpose else x, y, upper=upper != transpose, unitriangular=unitriangular
    )


@reference("linalg.cholesky_solve", x=anything, y=_factor, terms=elimination("y"), size=_solution_size)
def cholesky_solve(x: Tensor, y: Tensor, upper: bool = False) -> Tensor:
    _require_system(y, x)
    return torch.cholesky_solve(x, _triangle(y, upper), upper)


@reference("linalg.cholesky_inverse", x=_factor, terms=elimination())
def cholesky_inverse(x: Tensor, upper: bool = False) -> Tensor:
    require_kind(Holds.FLOAT, x)
    require_rank((2,), x)
    require_square(x)
    return torch.linalg.inv(x.mH @ x if upper else x @ x.mH)


def _factored(draw: Draw) -> dict[str, Tensor]:
    refuse_if(len(draw.specs.lu.shape) < 2, "lu must hold matrices")
    factors, pivots = torch.linalg.lu_factor(matrices(draw, draw.specs.lu))
    return {
        "lu": factors,
        "pivots": pivots
        if pivots.shape == draw.specs.pivots.shape
        else swaps(draw, draw.specs.pivots, factors.shape[-2]),
    }


def swaps(draw: Draw, spec: TensorSpec, rows: int) -> Tensor:
    """LAPACK's pivots: each row changes place with itself or a later one, counted from 1."""
    first = torch.arange(spec.shape[-1] if spec.shape else 1, device=draw.device).clamp_(max=max(rows - 1, 0))
    return first + 1 + (draw.uniform(spec.shape) * (rows - first)).long()


@reference("linalg.lu_solve", b=anything, together=_factored, terms=elimination("lu"))
def lu_solve(b: Tensor, lu: Tensor, pivots: Tensor, trans: str = "N") -> Tensor:
    _require_system(lu, b)
    refuse_if(pivots.dtype != torch.int32 or pivots.shape[-1:] != lu.shape[-1:], "each row needs a pivot, in int32")
    refuse_if(trans not in ("N", "T", "C"), "trans must be N, T or C")
    batch = common_shape(b.shape[:-2], lu.shape[:-2], pivots.shape[:-1])
    lu, pivots = lu.expand(*batch, -1, -1), pivots.expand(*batch, -1)
    return torch.linalg.lu_solve(
        lu.conj() if trans == "T" else lu, pivots, b[(None,) * (lu.ndim - b.ndim)], adjoint=trans != "N"
    )


def _residuals_if_any(trial: Trial) -> None:
    trial.compare()
    if trial.expected[1] is UNSPECIFIED and trial.outputs[1] is not UNSPECIFIED and trial.outputs[1].numel():
        x, y = trial.args.x, trial.args.y
        trial.close(trial.outputs[1], _residuals(x, y, trial.expected[0]), "output 1", elimination()(trial.args))


def _residuals(x: Tensor, y: Tensor, solution: Tensor) -> Tensor:
    return (x @ solution - y).square().sum(-2)


@reference(
    "linalg.lstsq",
    judge=_residuals_if_any,
    x=matrices,
    y=anything,
    no_grad=waive(because="it has no backward kernel"),
    terms=elimination(),
)
def lstsq(x: Tensor, y: Tensor, rcond: float | None = None, driver: str | None = None) -> tuple[Tensor, ...]:
    require_alike(Holds.FLOAT, x, y)
    require_matrices(x, y)
    refuse_if(x.shape[:-1] != y.shape[:-1], "x and y must have the same batch and rows")
    refuse_if(driver not in (None, "gels", "gelsy", "gelsd", "gelss"), "unknown driver")
    driver = driver or ("gels" if x.is_cuda else "gelsy")
    values = torch.linalg.svdvals(x)
    limit = 0 if driver == "gels" or rcond is None else rcond
    refuse_if(limit >= 1, "rcond would cut off every singular value")
    rank = (values > limit * values[..., :1]).sum(-1)
    full = bool((rank == values.shape[-1]).all())
    if driver == "gelsy" and not full:
        raise Unjudged("gelsy estimates the rank in its own way, and rcond cuts into this matrix")
    solution = torch.linalg.pinv(x, rtol=limit) @ y
    residuals = x.new_empty(0)
    # Convention: gelsy may leave out the residuals, as in SciPy and Torch; the docstring promises them.
    if x.shape[-2] > x.shape[-1] and full:
        residuals = UNSPECIFIED if driver == "gelsy" else _residuals(x, y, solution)
    return (
        solution,
        residuals,
        rank.new_empty(0) if driver == "gels" else rank.int(),
        values if driver in ("gelsd", "gelss") else x.new_empty(0),
    )


def _reflectors(draw: Draw) -> dict[str, Tensor]:
    x, tau = draw.specs.x, draw.specs.tau
    if len(x.shape) < 2:
        return {"x": draw.anything(x), "tau": draw.anything(tau)}
    vectors, scales = torch.geqrf(matrices(draw, x))
    scales = scales[..., : tau.shape[-1]] if tau.shape else scales
    # The last reflector of a square matrix has a scale of 0, which would leave it untested.
    return {
        "x": vectors,
        "tau": scales.where(scales != 0, 1.5) if scales.shape == tau.shape else draw.uniform(tau, 1, 2),
    }


def _require_reflectors(x: Tensor, tau: Tensor) -> None:
    require_alike(Holds.INEXACT, x, tau)
    require_matrices(x)
    fits = tau.ndim and tau.shape[:-1] == x.shape[:-2] and tau.shape[-1] <= x.shape[-1]
    refuse_if(not fits, "tau must have the batch of x, and at most a scale for each column")


@reference("linalg.householder_product", together=_reflectors, terms=lambda a: numel(a.x))
def householder_product(x: Tensor, tau: Tensor) -> Tensor:
    _require_reflectors(x, tau)
    refuse_if(x.shape[-2] < x.shape[-1], "the product has only as many columns as x has rows")
    return torch.linalg.householder_product(x, tau)


@reference("linalg.ormqr", together=_reflectors, y=anything, terms=lambda a: numel(a.x))
def ormqr(x: Tensor, tau: Tensor, y: Tensor, left: bool = True, transpose: bool = False) -> Tensor:
    _require_reflectors(x, tau)
    require_alike(Holds.INEXACT, x, y)
    require_matrices(y)
    refuse_if(y.shape[:-2] != x.shape[:-2] or y.shape[-2 if left else -1] != x.shape[-2], "y does not fit the product")
    refuse_if(tau.shape[-1] != min(x.shape[-2:]), "tau must have one scale for each reflector")
    q = torch.linalg.householder_product(F.pad(x, (0, x.shape[-2] - x.shape[-1])), tau)
    q = q.mH if transpose else q
    return q @ y if left else y @ q


_SQUARE = "*B n n|*B N N"
describe("inverse", "linalg.det", "linalg.slogdet", "linalg.matrix_exp", x=_SQUARE)
describe("linalg.pinv", x="*B M N", rcond=(1e-15, 1e-6, 1e-3), hermitian=lambda c: c.M == c.N)
describe("linalg.cond", x=_SQUARE, p=MATRIX_NORMS)
describe("linalg.cond", x="*B M N", p=(2, -2))
describe("linalg.matrix_power", x="*B m m|*B N N", n=range(-3, 10))
_TOLERANCE = arg.either((1e-3, 1e-2, 0.1), "")
describe(
    "linalg.matrix_rank", x="*B M N", tol=_TOLERANCE, hermitian=lambda c: c.M == c.N, atol=arg.never, rtol=arg.never
)
describe(
    "linalg.matrix_rank", x="*B M N", tol=arg.never, hermitian=lambda c: c.M == c.N, atol=_TOLERANCE, rtol=(1e-3, 1e-2)
)
describe("linalg.solve", x="~B N N", y=arg.tensor(lambda a: "~B N K|N" if a.left else "~B K N"))
describe("linalg.triangular_solve", x="~B N N", y="~B N K")
describe("linalg.cholesky_solve", x="~B N K", y="~B N N")
describe("linalg.cholesky_inverse", x="N N")
describe("linalg.lu_solve", b="~B N K", lu="*B N N", pivots=arg.typed("*B N", "int32"), trans=("N", "T", "C"))
describe("linalg.lstsq", x="*B M N", y="*B M K", rcond=(1e-6, 1e-3), driver=("gels", "gelsy", "gelsd", "gelss"))
_TALL = {"x": arg.tensor(lambda c: ("*B", c.n + c.m - 1, "n")), "tau": "*B n|*B <n"}
describe("linalg.householder_product", **_TALL)
_BESIDE_Q = arg.tensor(lambda c: ("*B", *(c.x.shape[-2], "K")[:: 1 if c.left else -1]))
describe("linalg.ormqr", x=_TALL["x"], tau="*B n", y=_BESIDE_Q)
describe("linalg.ormqr", x="*B n n", tau="*B n", y=_BESIDE_Q)
