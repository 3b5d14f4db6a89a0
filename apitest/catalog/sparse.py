"""paddle.sparse. A line writes a sparse tensor as if it were dense, and a reference gets it dense.

The line does not say which layout was meant. Where the operator takes both, 64-bit matrices and batches of them
are CSR and the rest is COO, so that both get tested.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from apitest.catalog import shapes, subscripts
from apitest.catalog.attention import softmax_of
from apitest.catalog.creation import NEW_LEAF, from_data
from apitest.catalog.extents import axis_of, length, listed
from apitest.catalog.fitting import different_axes, one_dtype, ranked, sizes
from apitest.catalog.kit import (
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
    between,
    describe,
    float_attributes,
    inexact,
    nonzero,
    numel,
    positive,
    reference,
    refuse_if,
    sparse,
    torch,
    waive,
)


def _layout(args: Args, csr_fits: bool = True) -> str:
    wide = args.x.dtype in (torch.float64, torch.int64, torch.complex128)
    return "csr" if csr_fits and wide and args.x.ndim in (2, 3) else "coo"


def _either(values: Domain = anything, density: float = 0.5) -> sparse:
    return sparse(values, _layout, density=density)


def _enter_unary(name: str, function: Callable[[Tensor], Tensor] | None = None, values: Domain = anything) -> None:
    @reference(f"sparse.{name}", x=_either(values), terms=1)
    def unary(x: Tensor) -> Tensor:
        return _on_stored(function or getattr(torch, name.rpartition(".")[2]), x)


def _on_stored(function: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    stored = x != 0
    return function(x.masked_fill(~stored, 1) if not inexact(x.dtype) else x.where(stored, 0.5)).masked_fill(~stored, 0)


for _name in ("abs", "asinh", "atan", "expm1", "neg", "sin", "sinh", "square", "tanh", "deg2rad", "rad2deg"):
    _enter_unary(_name)
for _name in ("asin", "atanh"):
    _enter_unary(_name, values=between(-0.98, 0.98))
_enter_unary("tan", values=between(-1.5, 1.5))
_enter_unary("sqrt", values=positive)
_enter_unary("log1p", values=between(-0.9, 10))
_enter_unary("nn.functional.relu")
_enter_unary("nn.functional.relu6", lambda x: F.relu6(x))


def _some_nan(draw: Draw, spec: TensorSpec) -> Tensor:
    values = draw.anything(spec)
    return values.masked_fill(draw.chance(spec, 0.2), math.nan) if values.is_floating_point() else values


@reference("sparse.isnan", x=_either(_some_nan))
def isnan(x: Tensor) -> Tensor:
    return x.isnan()


@reference("sparse.nn.functional.leaky_relu", x=_either(), held_as_float32=float_attributes("negative_slope"), terms=1)
def leaky_relu(x: Tensor, negative_slope: float = 0.01) -> Tensor:
    return F.leaky_relu(x, negative_slope)


def _bases(draw: Draw, spec: TensorSpec) -> Tensor:
    return (nonzero if float(draw.args.factor).is_integer() else positive)(draw, spec)


@reference("sparse.pow", x=_either(_bases), held_as_float32=float_attributes("factor"), terms=1)
def power(x: Tensor, factor: float) -> Tensor:
    return _on_stored(lambda values: values**factor, x)


@reference("sparse.cast", x=_either(positive), exact=True)
def cast(x: Tensor, index_dtype: torch.dtype | None = None, value_dtype: torch.dtype | None = None) -> Tensor:
    return x.to(value_dtype or x.dtype)


@reference(
    "sparse.coalesce",
    "Tensor.coalesce",
    x=sparse(repeated=True),
    exact=True,
    no_grad=waive(because="Paddle defines no backward pass for it, and documents none"),
)
def coalesce(x: Tensor) -> Tensor:
    if not x.ndim:
        raise Unjudged("a sparse tensor without axes has no indices to merge")
    return x.clone()


@reference("Tensor.is_coalesced", x=sparse(repeated=True))
def is_coalesced(x: Tensor) -> bool:
    return False


@reference("sparse.is_same_shape", x=_either(), y=sparse())
def is_same_shape(x: Tensor, y: Tensor) -> bool:
    return x.shape == y.shape


def _check_alike(x: Tensor, y: Tensor | float) -> None:
    if isinstance(y, torch.Tensor):
        refuse_if(x.shape != y.shape or x.dtype != y.dtype, "x and y must have one shape and dtype")


@reference("sparse.add", x=_either(), y=_either(), terms=1)
def add(x: Tensor, y: Tensor) -> Tensor:
    _check_alike(x, y)
    return x + y


@reference("sparse.subtract", x=_either(), y=_either(), terms=1, overruns=True)
def subtract(x: Tensor, y: Tensor) -> Tensor:
    _check_alike(x, y)
    return x - y


@reference("sparse.multiply", x=_either(), y=_either(), held_as_float32=float_attributes("y"), terms=1)
def multiply(x: Tensor, y: Tensor | float) -> Tensor:
    _check_alike(x, y)
    return x * y if isinstance(y, torch.Tensor) else _on_stored(lambda values: values * y, x)


# The divisor stores every element: what dividing by one that is left out gives is not documented.
@reference("sparse.divide", x=_either(), y=_either(nonzero, density=1), held_as_float32=float_attributes("y"), terms=1)
def divide(x: Tensor, y: Tensor | float) -> Tensor:
    _check_alike(x, y)
    return x / y if isinstance(y, torch.Tensor) else _on_stored(lambda values: values / y, x)


@reference("sparse.mask_as", mask=_either(nonzero), x=anything, exact=True)
def mask_as(x: Tensor, mask: Tensor) -> Tensor:
    refuse_if(x.shape != mask.shape, "x and mask must have one shape")
    return x.masked_fill(mask == 0, 0)


@reference("sparse.transpose", x=_either(), exact=True)
def transpose(x: Tensor, perm: list[int]) -> Tensor:
    return shapes.transpose(x, perm)


@reference("sparse.reshape", x=sparse(layout=lambda args: _layout(args, len(args.shape) in (2, 3))), exact=True)
def reshape(x: Tensor, shape: list[int]) -> Tensor:
    return shapes.reshape(x, shape)


@reference("sparse.slice", x=_either(), exact=True)
def sliced(x: Tensor, axes: list[int], starts: list[int], ends: list[int]) -> Tensor:
    return subscripts.plain_slice(x, axes, starts, ends).clone()


@reference("sparse.sum", x=sparse())
def total(x: Tensor, axis: int | list[int] | None = None, dtype: Any = None, keepdim: bool = False) -> Tensor:
    refuse_if(not x.ndim and axis is not None and bool(listed(axis)), "an axis must lie in [-rank, rank)")
    out = x.sum(None if axis is None else different_axes(x, listed(axis)), keepdim=keepdim)
    out = out.to(dtype or (torch.int64 if x.dtype in (torch.bool, torch.int32) else x.dtype))
    # Convention: a sum of everything has shape [1], as in the docstring's example.
    return torch.atleast_1d(out) if x.ndim or (axis is None and not keepdim) else out


@reference(
    "sparse.nn.functional.softmax",
    x=sparse(layout=lambda args: _layout(args, args.axis == -1)),
    terms=lambda args: length(args.x, args.axis),
)
def softmax(x: Tensor, axis: int = -1) -> Tensor:
    return softmax_of(x, x != 0, axis_of(x, axis))


_PRODUCT: dict[str, Any] = {
    "terms": lambda args: args.x.shape[-1],
    "size": lambda args: numel(args.x) // args.x.shape[-1] * args.y.shape[-1],
    "y": anything,
}


@reference("sparse.matmul", gpu_only=True, x=sparse(layout="csr"), **_PRODUCT)
def matmul(x: Tensor, y: Tensor) -> Tensor:
    refuse_if(min(x.ndim, y.ndim) < 2 or x.shape[:-2] != y.shape[:-2], "x and y must be matrices, batched alike")
    refuse_if(x.shape[-1] != y.shape[-2], "the inner sizes must be equal")
    one_dtype(x, y)
    return x @ y


@reference("sparse.masked_matmul", gpu_only=True, x=anything, mask=sparse(nonzero, "csr"), **_PRODUCT)
def masked_matmul(x: Tensor, y: Tensor, mask: Tensor) -> Tensor:
    return mask_as(matmul(x, y), mask)


@reference("sparse.addmm", gpu_only=True, x=_either(), held_as_float32=float_attributes("alpha", "beta"), **_PRODUCT)
def addmm(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    product = matmul(x, y)
    _check_alike(input, product)
    return alpha * product + beta * input


@reference("sparse.mv", gpu_only=True, x=_either(), vec=anything, terms=lambda args: args.x.shape[-1])
def mv(x: Tensor, vec: Tensor) -> Tensor:
    return matmul(ranked(x, 2, 2), ranked(vec, 1, 1)[:, None])[:, 0]


def _principal_components(trial: Trial) -> None:
    """The randomised basis is not unique, but the factors must be those of x projected onto it."""
    (left, values, right), x = trial.outputs, trial.args.x
    x = x - x.mean(-2, keepdim=True) if trial.args.center else x
    identity, terms = torch.eye(values.shape[-1], dtype=x.dtype, device=x.device), max(x.shape)
    trial.close(left.mT @ left, identity, "U's product with itself", terms, 1)
    trial.close(right.mT @ right, identity, "V's product with itself", terms, 1)
    trial.close(left.mT @ x @ right, values.diag_embed(), "x between U and V", terms, float(x.norm()))
    trial.require(values.norm() >= 0.8 * trial.expected[1].norm(), "the components are not the principal ones")


@reference(
    "sparse.pca_lowrank",
    gpu_only=True,
    x=sparse(),
    judge=_principal_components,
    random=True,
    no_grad=waive(because="the factors are random, and have no gradient to compare"),
)
def pca_lowrank(x: Tensor, q: int | None = None, center: bool = True, niter: int = 2) -> tuple[Tensor, ...]:
    q = min(6, *ranked(x, 2).shape[-2:]) if q is None else q
    refuse_if(center and x.ndim != 2, "x must be a matrix")
    refuse_if(not 0 <= q <= min(x.shape[-2:]) or niter < 0, "q or niter is out of range")
    left, values, right = torch.linalg.svd(x - x.mean(-2, keepdim=True) if center else x, full_matrices=False)
    return left[..., :q], values[..., :q], right.mT[..., :q]


def _coordinates(draw: Draw, spec: TensorSpec) -> Tensor:
    refuse_if(len(spec.shape) != 2 or not spec.shape[0], "the indices must have a row for each sparse dimension")
    lengths = [*(draw.args.shape or ()), *[5] * spec.shape[0]][: spec.shape[0]]
    return torch.stack([draw.integers(spec.shape[1:], 0, size) for size in lengths])


def _stored_indices(data: Any) -> Tensor:
    indices = from_data(data, None if isinstance(data, torch.Tensor) else torch.int64)
    refuse_if(inexact(indices.dtype) or not indices.dtype.is_signed, "the indices must be signed integers")
    return indices.long()


def _check_range(indices: Tensor, size: int) -> None:
    refuse_if(((indices < 0) | (indices >= size)).any(), "an index is out of range")


@reference("sparse.sparse_coo_tensor", indices=_coordinates, values=anything, no_grad=NEW_LEAF)
def sparse_coo_tensor(
    indices: Any,
    values: Any,
    shape: list[int] | None = None,
    dtype: Any = None,
    place: Any = None,
    stop_gradient: bool = True,
) -> Tensor:
    indices, values = _stored_indices(indices), from_data(values, dtype)
    refuse_if(indices.ndim != 2 or indices.shape[1:] != values.shape[:1], "there must be a column for each value")
    if shape is None:
        shape = [*(F.pad(indices, (0, 1), value=-1).amax(1) + 1).tolist(), *values.shape[1:]]
    fits = len(shape) >= len(indices) and sizes(shape)[len(indices) :] == list(values.shape[1:])
    refuse_if(not fits, "the shape must be that of the sparse dimensions and of a value")
    for row, size in zip(indices, shape, strict=False):
        _check_range(row, size)
    return values.new_zeros(shape).index_put_(tuple(indices), values, accumulate=True)


def _csr_shape(shape: list[int], crows: tuple[int, ...]) -> list[int]:
    refuse_if(len(sizes(shape)) not in (2, 3), "a CSR tensor is a matrix, or a batch of them")
    refuse_if(crows != (math.prod(shape[:-2]) * (shape[-2] + 1),), "crows must have each row's start, and the end")
    return shape


def _compressed(draw: Draw) -> dict[str, Tensor]:
    crows, cols, shape = draw.specs.crows, draw.specs.cols, draw.args.shape
    if not (isinstance(crows, TensorSpec) and isinstance(cols, TensorSpec)):
        return {}
    *batches, rows, columns = _csr_shape(shape or [crows.numel - 1, cols.numel], crows.shape)
    batch = math.prod(batches)
    refuse_if(cols.numel > batch * rows * columns, "there are more values than places")
    places = draw.permutation(batch * rows * columns)[: cols.numel].sort().values
    counts = (places // columns).bincount(minlength=batch * rows).view(batch, rows)
    return {"crows": F.pad(counts.cumsum(1), (1, 0)), "cols": places % columns}


@reference("sparse.sparse_csr_tensor", together=_compressed, values=anything, exact=True, no_grad=NEW_LEAF)
def sparse_csr_tensor(
    crows: Any,
    cols: Any,
    values: Any,
    shape: list[int] | None = None,
    dtype: Any = None,
    place: Any = None,
    stop_gradient: bool = True,
) -> Tensor:
    crows, cols, values = ranked(_stored_indices(crows), 1, 1), _stored_indices(cols), from_data(values, dtype)
    refuse_if(cols.ndim != 1 or cols.shape != values.shape, "cols and values must be vectors of one length")
    if shape is None:
        shape = [len(crows) - 1, int(cols.max()) + 1 if len(cols) else 0]
    starts = crows.view(-1, _csr_shape(shape, crows.shape)[-2] + 1)
    counts = starts.diff().flatten()
    refuse_if(starts[:, 0].any() or (counts < 0).any() or counts.sum() != len(cols), "crows must count up the values")
    _check_range(cols, shape[-1])
    rows = torch.repeat_interleave(counts)
    return values.new_zeros(math.prod(shape[:-1]), shape[-1]).index_put_((rows, cols), values).view(shape)


_MATRICES = "M N|B M N"
describe("sparse.pow", factor=(2.0, 3.0, 1.0, 0.5))
describe("sparse.cast", index_dtype=arg.index_dtype, value_dtype=("float32", "float64"))
describe("sparse.cast", index_dtype=arg.index_dtype, value_dtype=arg.always(("float32", "float64", "int32", "int64")))
describe(
    "sparse.add",
    "sparse.subtract",
    "sparse.multiply",
    "sparse.divide",
    "sparse.mask_as",
    **dict.fromkeys(("x", "y", "mask"), "N *S"),
)
describe("sparse.transpose", perm=arg.permutation())
describe("sparse.reshape", x="M N K", shape=arg.sizes("M*N K|M N*K|K N M|M*N*K"))
describe(
    "sparse.slice",
    axes=arg.axes(),
    starts=arg.each(lambda c: len(c.axes), (0, 0, 1, -2)),
    ends=arg.each(lambda c: len(c.axes), (2, 3, -1, 100)),
)
describe("sparse.sum", axis=arg.axis(), dtype=arg.never)
describe("sparse.nn.functional.softmax", x=_MATRICES, axis=arg.never)
describe("sparse.matmul", "sparse.masked_matmul", "sparse.addmm", x="M K", y="K N", mask="M N", input="M N")
describe("sparse.mv", x="M N", vec="N")
describe("sparse.pca_lowrank", x="M N", q=arg.within(1, lambda c: min(c.M, c.N)))
_MADE = {"dtype": arg.never, "stop_gradient": arg.exactly(False)}
describe(
    "sparse.sparse_coo_tensor", indices=arg.integers("2 K"), values="K", shape=arg.always(arg.sizes("M N")), **_MADE
)
describe(
    "sparse.sparse_csr_tensor",
    crows=arg.typed(lambda c: [c.M + 1], "int64"),
    cols=arg.typed("<M", "int64"),
    values=arg.tensor(lambda a: a.cols.shape),
    shape=arg.always(arg.sizes("M N")),
    **_MADE,
)
