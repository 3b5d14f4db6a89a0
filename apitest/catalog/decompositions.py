"""Matrix decompositions.

A singular vector or eigenvector is defined up to its sign or phase. The reference's vectors are turned to the
subject's, and then values and gradients are compared as usual.
"""

from __future__ import annotations

import functools
from typing import Any

from apitest.catalog.along import gradient_by
from apitest.catalog.kit import (
    UNSPECIFIED,
    Args,
    Draw,
    Tensor,
    TensorSpec,
    Trial,
    Unjudged,
    arg,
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
from apitest.catalog.kit.dtypes import widest
from apitest.catalog.linalg import elimination, hermitian, matrices, require_operand, swaps
from apitest.catalog.operands import Holds, require_alike, require_broadcast_to, require_kind, require_matrices

# A random projection is now and then ill-conditioned, and multiplies a rounding by up to about 1,000.
_PROJECTED = 1000**2
_ROWS_AT_ONCE = 1 << 20


def _by_gap(args: Args) -> float:
    """n values lie 1/n apart, and the error of a vector is a rounding divided by that gap."""
    return elimination()(args) * min(args.x.shape[-2:])


def _with_full_factors(args: Args) -> int:
    *_, rows, columns = args.x.shape
    full = getattr(args, "full_matrices", False) or getattr(args, "mode", "") == "complete"
    return 4 * numel(args.x) + full * numel(args.x) // (rows * columns) * (rows**2 + columns**2)


def _phases(ours: Tensor, theirs: Tensor) -> Tensor:
    """What turns each of our columns to theirs. It follows ours, so the turned columns have no free phase."""
    overlap = (ours.conj() * theirs[..., : ours.shape[-1]].to(ours.dtype)).sum(-2, keepdim=True)
    overlap = overlap.where(overlap != 0, 1)
    return overlap / overlap.abs() if overlap.is_complex() else overlap.detach().sign()


def _held(vectors: Tensor) -> Tensor:
    """The same columns with no free phase. Torch refuses a gradient that rests on one, which would excuse any error."""
    return vectors * _phases(vectors, vectors.detach()) if vectors.is_complex() and vectors.requires_grad else vectors


def _completed(ours: Tensor, theirs: Tensor) -> Tensor:
    """Columns beyond the rank are any basis of what is left."""
    return torch.cat([ours, theirs[..., ours.shape[-1] :].to(ours.dtype)], -1)


def _require_orthonormal(trial: Trial, columns: Tensor, name: str) -> None:
    # In the columns' own precision, our sum of millions of rows could be further off than they are.
    parts = (part.to(widest(part.dtype)) for part in columns.split(_ROWS_AT_ONCE, -2))
    gram = functools.reduce(torch.add, (part.mH @ part for part in parts))
    identity = torch.eye(gram.shape[-1], dtype=gram.dtype, device=gram.device).expand_as(gram)
    trial.close(gram, identity, f"the Gram matrix of {name}", terms=columns.shape[-2], scale=1)


def _require_product(trial: Trial, product: Tensor, x: Tensor) -> None:
    """A reflection leaves the error of a whole column in its pivot, so the leading square may hold that of all x."""
    what, terms = "the product of the factors", 4 * sum(x.shape[-2:])
    short, long = sorted(x.shape[-2:])
    if short in (0, long) or product.shape != x.shape:
        return trial.close(product, x, what, terms)
    square = (..., slice(short), slice(short))
    # In place, since the product may be as large as the device allows.
    leading = product[square].clone()
    product[square] = x[square]
    trial.close(product, x, what, terms)
    scale = float(torch.linalg.matrix_norm(x).mean()) / short
    trial.close(leading, x[square], what, terms, scale)


@each_matrix
def _positive_definite(draw: Draw, spec: TensorSpec) -> Tensor:
    return draw.anything(spec) if len(spec.shape) < 2 else positive_definite(draw, spec)


@reference("linalg.cholesky", x=_positive_definite, terms=elimination())
def cholesky(x: Tensor, upper: bool = False) -> Tensor:
    require_operand(x, square=True)
    return torch.linalg.cholesky(x, upper=upper)


@reference("linalg.svdvals", x=matrices, terms=_by_gap, gradient_terms=elimination())
def svdvals(x: Tensor) -> Tensor:
    require_operand(x)
    return torch.linalg.svdvals(x)


def _any_singular_vectors(trial: Trial) -> None:
    (u, s, vh), x = trial.outputs, trial.args.x
    rank = s.shape[-1]
    _require_orthonormal(trial, u, "U")
    _require_orthonormal(trial, vh.mH, "V")
    _require_product(trial, (u[..., :rank] * s.unsqueeze(-2)) @ vh[..., :rank, :], x)

    def turned(args: Args) -> tuple[Tensor, ...]:
        left, values, right = torch.linalg.svd(args.x, full_matrices=False)
        phases = _phases(left, u)
        return _completed(left * phases, u), values, _completed(right.mH * phases, vh.mH).mH

    if not x.is_complex():
        return trial.against(turned)
    trial.compare(1)
    if (gradient := trial.gradient("x")) is not None:
        # How a change of phase is split between U and V is a convention. It moves the gradient along i u v*.
        right = gradient_by(trial, turned)
        left, back = u[..., :rank], vh[..., :rank, :]
        free = (left.mH @ (gradient - right) @ back.mH).diagonal(dim1=-2, dim2=-1).imag
        trial.close(gradient - (left * 1j * free.unsqueeze(-2)) @ back, right, "gradient of x", _by_gap(trial.args))


@reference("linalg.svd", x=matrices, judge=_any_singular_vectors, terms=_by_gap, size=_with_full_factors)
def svd(x: Tensor, full_matrices: bool = False) -> tuple[Tensor, ...]:
    require_operand(x)
    u, s, vh = torch.linalg.svd(x, full_matrices)
    return _held(u), s, _held(vh.mH).mH


@each_matrix
def _leading_columns(draw: Draw, spec: TensorSpec) -> Tensor:
    """A wide matrix is factored by its first columns, so it is those that must be well conditioned."""
    if len(spec.shape) < 2 or spec.shape[-1] <= spec.shape[-2]:
        return matrices(draw, spec)
    *batch, rows, columns = spec.shape
    rest = draw.normal(TensorSpec((*batch, rows, columns - rows), spec.dtype), std=1.5 / max(rows, 1) ** 0.5)
    return torch.cat([matrices(draw, TensorSpec((*batch, rows, rows), spec.dtype)), rest], -1)


def _has_no_gradient(args: Args) -> bool:
    """Without Q, or with columns of it that are not determined."""
    return args.mode == "r" or (args.mode == "complete" and args.x.shape[-2:-1] > args.x.shape[-1:])


def _any_signs_of_rows(trial: Trial) -> None:
    r = trial.outputs[-1]
    trial.require(r.tril(-1) == 0, "R is not upper triangular")
    if len(trial.outputs) == 2:
        _require_orthonormal(trial, trial.outputs[0], "Q")
        _require_product(trial, trial.outputs[0] @ r, trial.args.x)

    def turned(args: Args) -> Any:
        left, right = torch.linalg.qr(args.x)
        signs = (right.diagonal(dim1=-2, dim2=-1).conj() * r.diagonal(dim1=-2, dim2=-1)).sgn().detach()
        signs = signs.where(signs != 0, 1)
        right = _completed((right * signs.unsqueeze(-1)).mT, r.mT).mT
        return right if args.mode == "r" else (_completed(left * signs.conj().unsqueeze(-2), trial.outputs[0]), right)

    trial.against(turned)


@reference(
    "linalg.qr",
    no_grad=waive(
        when=_has_no_gradient, because="Q is missing or not determined, and the backward kernel refuses that"
    ),
    x=_leading_columns,
    judge=_any_signs_of_rows,
    terms=elimination(),
    size=_with_full_factors,
)
def qr(x: Tensor, mode: str = "reduced") -> Any:
    require_operand(x)
    q, r = torch.linalg.qr(x, mode)
    return r if mode == "r" else (q, r)


def _any_large_pivots(trial: Trial) -> None:
    factors, pivots, *info = trial.outputs
    if torch.equal(pivots, trial.expected[1]):
        return trial.compare()
    # Two candidates for a pivot were equal but for rounding.
    x = trial.args.x
    trial.require((pivots >= 1) & (pivots <= x.shape[-2]), "a pivot is out of range")
    order, lower, upper = torch.lu_unpack(factors, pivots)
    trial.require(lower.abs() <= (1.42 if x.is_complex() else 1.001), "a pivot is not the largest in its column")
    trial.close(order @ lower @ upper, x, "the product of the factors", terms=elimination()(trial.args))
    if info:
        trial.compare(2)
    if trial.gradient("x") is not None:
        raise Unjudged("the pivots are right but not Torch's, so the gradients cannot be compared")


@reference("linalg.lu", x=_leading_columns, judge=_any_large_pivots, terms=_by_gap)
def lu(x: Tensor, pivot: bool = True, get_infos: bool = False) -> tuple[Tensor, ...]:
    require_operand(x)
    return tuple(torch.linalg.lu_factor_ex(x, pivot=pivot))[: 3 if get_infos else 2]


@reference(
    "linalg.lu_unpack",
    y=lambda draw, spec: swaps(draw, spec, (1, 1, *draw.specs.x.shape)[-2]),
    exact=True,
    size=lambda a: 2 * numel(a.x) + numel(a.x) // a.x.shape[-1] * a.x.shape[-2],
)
def lu_unpack(x: Tensor, y: Tensor, unpack_ludata: bool = True, unpack_pivots: bool = True) -> tuple[Tensor, ...]:
    require_operand(x)
    refuse_if(y.dtype != torch.int32, "the pivots must be int32")
    refuse_if(y.shape != (*x.shape[:-2], min(x.shape[-2:])), "there must be a pivot for each step")
    order, lower, upper = torch.lu_unpack(x, y)
    return order.detach() if unpack_pivots else UNSPECIFIED, *((lower, upper) if unpack_ludata else (UNSPECIFIED,) * 2)


@each_matrix
def _one_triangle(draw: Draw, spec: TensorSpec) -> Tensor:
    """The triangle that UPLO does not name must not be read, so it holds other values."""
    values = hermitian(draw, spec)
    if len(spec.shape) < 2:
        return values
    noise = draw.anything(spec)
    return values + (noise.triu(1) if draw.args.UPLO == "L" else noise.tril(-1))


def _any_hermitian_vectors(trial: Trial) -> None:
    vectors = trial.outputs[1]
    _require_orthonormal(trial, vectors, "the eigenvectors")
    # A vector at a right angle to the true one has no phase to turn by, and would look ill-conditioned.
    overlaps = (trial.expected[1].conj() * vectors).sum(-2).abs()
    trial.require(overlaps > 1e-3, "an eigenvector does not belong to its eigenvalue")

    def turned(args: Args) -> tuple[Tensor, Tensor]:
        values, ours = torch.linalg.eigh(args.x, args.UPLO)
        return values, ours * _phases(ours, vectors)

    trial.against(turned)


_BOTH_TRIANGLES = "one triangle is read, and the gradient is that of the whole Hermitian matrix"


@reference("linalg.eigh", x=_one_triangle, not_derivative=_BOTH_TRIANGLES, judge=_any_hermitian_vectors, terms=_by_gap)
def eigh(x: Tensor, UPLO: str = "L") -> tuple[Tensor, Tensor]:
    require_operand(x, square=True)
    values, vectors = torch.linalg.eigh(x, UPLO)
    return values, _held(vectors)


@reference("linalg.eigvalsh", x=_one_triangle, not_derivative=_BOTH_TRIANGLES, terms=_by_gap)
def eigvalsh(x: Tensor, UPLO: str = "L") -> Tensor:
    require_operand(x, square=True)
    return torch.linalg.eigvalsh(x, UPLO)


@each_matrix
def _diagonalizable(draw: Draw, spec: TensorSpec) -> Tensor:
    """Not normal, with real eigenvalues and complex pairs that all lie apart."""
    if len(spec.shape) < 2 or spec.shape[-1] != spec.shape[-2]:
        return draw.anything(spec)
    size = spec.shape[-1]
    places = torch.arange(size, device=draw.device)
    core = torch.diag_embed((places + draw.uniform(spec.shape[:-1], 0.25, 0.75)) * (4 / max(size, 1)) - 2)
    paired = places[: size - 1 : 3]
    core[..., paired, paired + 1], core[..., paired + 1, paired] = 2.0, -2.0
    basis = well_conditioned(draw, spec)
    return torch.linalg.solve(basis, core.to(basis.dtype) @ basis)


def _any_order_of_eigenvalues(trial: Trial) -> None:
    values, *vectors = trial.outputs
    if not values.numel():
        return trial.compare()

    def nearest(ours: Tensor) -> Tensor:
        return (values.unsqueeze(-1) - ours.detach().unsqueeze(-2)).abs().argmin(-1)

    def ordered(args: Args) -> Any:
        ours, basis = torch.linalg.eig(args.x)
        order = nearest(ours)
        if not vectors:
            return ours.gather(-1, order)
        basis = basis.gather(-1, order.unsqueeze(-2).expand_as(basis))
        # The gradient of a phase is a convention. The usual one holds it fixed against the left eigenvectors.
        return ours.gather(-1, order), basis * _phases(basis, torch.linalg.pinv(vectors[0]).mH)

    trial.require(nearest(trial.expected[0]).sort().values.diff() != 0, "an eigenvalue is missing")
    trial.against(ordered)


@reference("linalg.eig", x=_diagonalizable, judge=_any_order_of_eigenvalues, terms=_by_gap)
def eig(x: Tensor) -> tuple[Tensor, Tensor]:
    require_operand(x, square=True)
    values, vectors = torch.linalg.eig(x)
    return values, _held(vectors)


@reference(
    "linalg.eigvals",
    x=_diagonalizable,
    judge=_any_order_of_eigenvalues,
    terms=_by_gap,
    no_grad=waive(because="the docstring says that it has no gradient"),
)
def eigvals(x: Tensor) -> Tensor:
    require_operand(x, square=True)
    return torch.linalg.eigvals(x)


def _rank(x: Tensor | TensorSpec, q: int | None) -> int:
    # Convention: the default is cut to the shorter side, as the docstring of `pca_lowrank` says.
    return min(6, *x.shape[-2:]) if q is None else q


def _of_rank_q(draw: Draw, spec: TensorSpec) -> Tensor:
    """Of rank q once its mean is taken off, so that the answer does not depend on the random projection."""
    if len(spec.shape) < 2 or not spec.numel:
        return draw.anything(spec)
    *batch, rows, columns = spec.shape
    args, centred = draw.args, getattr(draw.args, "center", False)
    rank = max(0, min(_rank(spec, args.q), rows - centred, columns))
    left = draw.normal((*batch, rows, rank))
    left = torch.linalg.qr(left - left.mean(-2, keepdim=True) if centred else left).Q
    right = well_conditioned(draw, TensorSpec((*batch, rank, columns), spec.dtype))
    mean = draw.normal((*batch, 1, columns), std=rows**-0.5) if centred else getattr(args, "M", None)
    require_broadcast_to(spec.shape, getattr(mean, "shape", ()))
    return left.to(right.dtype) @ right + (0 if mean is None else mean)


def _about_its_mean(args: Args) -> Tensor:
    if getattr(args, "center", False):
        return args.x - args.x.mean(-2, keepdim=True)
    return args.x if getattr(args, "M", None) is None else args.x - args.M


def _truncated(x: Tensor, q: int | None, niter: int) -> tuple[Tensor, Tensor, Tensor]:
    rank = _rank(x, q)
    refuse_if(niter < 0 or not 0 <= rank <= min(x.shape[-2:]), "q or niter is out of range")
    # The gradient of a whole SVD would divide by the gaps between its zeros.
    basis = torch.linalg.qr(x @ torch.linalg.svd(x.detach(), full_matrices=False).Vh[..., :rank, :].mH).Q
    u, s, vh = torch.linalg.svd(basis.mH @ x, full_matrices=False)
    return basis @ u, s, vh.mH


def _any_leading_vectors(trial: Trial) -> None:
    (u, s, v), args = trial.outputs, trial.args
    _require_orthonormal(trial, u, "U")
    _require_orthonormal(trial, v, "V")
    x = _about_its_mean(args)
    trial.close(
        (u * s.unsqueeze(-2)) @ v.mH,
        x,
        "the product of the factors",
        terms=elimination()(args) if args.niter else _PROJECTED,
    )

    def turned(args: Args) -> tuple[Tensor, ...]:
        left, values, right = _truncated(_about_its_mean(args), args.q, args.niter)
        phases = _phases(left, u)
        return left * phases, values, right * phases

    if args.niter and not (getattr(args, "center", False) and s.shape[-1] == x.shape[-2]):
        return trial.against(turned)
    # The gradient depends on the random projection, or on the free vectors of a singular value of 0.
    trial.compare(1)
    trial.gradient("x")


@reference(
    "linalg.svd_lowrank",
    x=_of_rank_q,
    M=lambda draw, spec: draw.normal(spec, std=0.2),
    judge=_any_leading_vectors,
    terms=_PROJECTED,
)
def svd_lowrank(x: Tensor, q: int | None = None, niter: int = 2, M: Tensor | None = None) -> tuple[Tensor, ...]:
    require_alike(Holds.FLOAT, x, M)
    require_matrices(x)
    return _truncated(x if M is None else x - M, q, niter)


@reference("linalg.pca_lowrank", x=_of_rank_q, judge=_any_leading_vectors, terms=_PROJECTED)
def pca_lowrank(x: Tensor, q: int | None = None, center: bool = True, niter: int = 2) -> tuple[Tensor, ...]:
    require_kind(Holds.FLOAT, x)
    require_matrices(x)
    return _truncated(x - x.mean(-2, keepdim=True) if center else x, q, niter)


describe("linalg.cholesky", "linalg.eig", "linalg.eigvals", x="*B N N")
describe("linalg.eigh", "linalg.eigvalsh", x="*B N N", UPLO=("L", "U"))
describe("linalg.svdvals", "linalg.svd", "linalg.lu", x="*B M N", pivot=arg.never)
describe("linalg.qr", x="*B M N", mode=("reduced", "complete", "r"))
describe("linalg.lu_unpack", x="*B M N", y=arg.typed(lambda c: ("*B", min(c.M, c.N)), "int32"))
describe(
    "linalg.svd_lowrank",
    "linalg.pca_lowrank",
    x="*B R C",
    q=arg.within(1, lambda c: min(c.R, c.C)),
    niter=arg.at_least(0, 3),
    M="*B R C",
)
