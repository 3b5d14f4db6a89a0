"""paddle.sparse. A line writes a sparse tensor as if it were dense, and a reference gets it dense.

The line does not say which layout was meant. Where the operator takes both, 64-bit matrices and batches of them
are CSR and the rest is COO, so that both get tested.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from apitest.catalog.attention import softmax_of
from apitest.catalog.creation import from_data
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
    between,
    distinct,
    inexact,
    nonzero,
    numel,
    positive,
    reference,
    refuse_if,
    sparse,
    torch,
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
    return function(x.masked_fill(~stored, 1) if not inexact(x.dtype) else x.where(stored, 0.5)) * stored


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


@reference("sparse.isnan", x=_either(_some_nan), no_grad=True)
def isnan(x: Tensor) -> Tensor:
    return x.isnan()


@reference("sparse.nn.functional.leaky_relu", x=_either(), held_as_float32="negative_slope", terms=1)
def leaky_relu(x: Tensor, negative_slope: float = 0.01) -> Tensor:
    return F.leaky_relu(x, negative_slope)


def _bases(draw: Draw, spec: TensorSpec) -> Tensor:
    return (nonzero if float(draw.args.factor).is_integer() else positive)(draw, spec)


@reference("sparse.pow", x=_either(_bases), held_as_float32="factor", terms=1)
def power(x: Tensor, factor: float) -> Tensor:
    return _on_stored(lambda values: values**factor, x)


@reference("sparse.cast", x=_either(positive), exact=True)
def cast(x: Tensor, index_dtype: torch.dtype | None = None, value_dtype: torch.dtype | None = None) -> Tensor:
    return x.to(value_dtype or x.dtype)


@reference("sparse.coalesce", "Tensor.coalesce", x=sparse(repeated=True), exact=True, no_grad=True)
def coalesce(x: Tensor) -> Tensor:
    return x


@reference("Tensor.is_coalesced", x=sparse(repeated=True), no_grad=True)
def is_coalesced(x: Tensor) -> bool:
    return False


@reference("sparse.is_same_shape", x=_either(), y=sparse(), no_grad=True)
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


@reference("sparse.multiply", x=_either(), y=_either(), held_as_float32="y", terms=1)
def multiply(x: Tensor, y: Tensor | float) -> Tensor:
    _check_alike(x, y)
    return x * y


# The divisor stores every element: what dividing by one that is left out gives is not documented.
@reference("sparse.divide", x=_either(), y=_either(nonzero, density=1), held_as_float32="y", terms=1)
def divide(x: Tensor, y: Tensor | float) -> Tensor:
    _check_alike(x, y)
    return x / y


@reference("sparse.mask_as", mask=_either(nonzero), x=anything, exact=True, no_grad="mask")
def mask_as(x: Tensor, mask: Tensor) -> Tensor:
    refuse_if(x.shape != mask.shape, "x and mask must have one shape")
    return x.masked_fill(mask == 0, 0)


@reference("sparse.transpose", x=_either(), exact=True)
def transpose(x: Tensor, perm: list[int]) -> Tensor:
    return x.permute(perm)


@reference("sparse.reshape", x=sparse(layout=lambda args: _layout(args, len(args.shape) in (2, 3))), exact=True)
def reshape(x: Tensor, shape: list[int]) -> Tensor:
    return x.reshape([size or x.shape[axis] for axis, size in enumerate(shape)])


@reference("sparse.slice", x=_either(), exact=True)
def sliced(x: Tensor, axes: list[int], starts: list[int], ends: list[int]) -> Tensor:
    index = [slice(None)] * x.ndim
    for axis, start, end in zip(axes, starts, ends, strict=True):
        index[axis] = slice(start, end)
    return x[tuple(index)]


@reference("sparse.sum", x=sparse())
def total(x: Tensor, axis: int | list[int] | None = None, dtype: Any = None, keepdim: bool = False) -> Tensor:
    out = x.sum(axis, keepdim=keepdim)
    # A sparse tensor has at least one dimension.
    return torch.atleast_1d(out.to(dtype or out.dtype))


@reference(
    "sparse.nn.functional.softmax",
    x=sparse(layout=lambda args: _layout(args, args.axis == -1)),
    terms=lambda args: args.x.shape[args.axis],
)
def softmax(x: Tensor, axis: int = -1) -> Tensor:
    return softmax_of(x, x != 0, axis)


_PRODUCT: dict[str, Any] = {
    "terms": lambda args: args.x.shape[-1],
    "size": lambda args: numel(args.x) // args.x.shape[-1] * args.y.shape[-1],
    "y": anything,
}


@reference("sparse.matmul", x=sparse(layout="csr"), **_PRODUCT)
def matmul(x: Tensor, y: Tensor) -> Tensor:
    refuse_if(min(x.ndim, y.ndim) < 2 or x.shape[:-2] != y.shape[:-2], "x and y must be matrices, batched alike")
    return x @ y


@reference("sparse.masked_matmul", x=anything, mask=sparse(nonzero, "csr"), no_grad="mask", **_PRODUCT)
def masked_matmul(x: Tensor, y: Tensor, mask: Tensor) -> Tensor:
    return mask_as(matmul(x, y), mask)


@reference("sparse.addmm", x=_either(), held_as_float32=("alpha", "beta"), **_PRODUCT)
def addmm(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    product = matmul(x, y)
    _check_alike(input, product)
    return alpha * product + beta * input


@reference("sparse.mv", x=_either(), vec=anything, terms=lambda args: args.x.shape[-1])
def mv(x: Tensor, vec: Tensor) -> Tensor:
    return x.mv(vec)


def _principal_components(trial: Trial) -> None:
    """The randomised basis is not unique, but the factors must be those of x projected onto it."""
    (left, values, right), x = trial.outputs, trial.args.x
    x = x - x.mean(-2, keepdim=True) if trial.args.center else x
    identity, terms = torch.eye(values.shape[-1], dtype=x.dtype, device=x.device), max(x.shape)
    trial.close(left.mT @ left, identity, "U's product with itself", terms, 1)
    trial.close(right.mT @ right, identity, "V's product with itself", terms, 1)
    trial.close(left.mT @ x @ right, values.diag_embed(), "x between U and V", terms, float(x.norm()))
    trial.require(values.norm() >= 0.8 * trial.expected[1].norm(), "the components are not the principal ones")


@reference("sparse.pca_lowrank", x=sparse(), judge=_principal_components, random=True, no_grad=True)
def pca_lowrank(x: Tensor, q: int | None = None, center: bool = True, niter: int = 2) -> tuple[Tensor, ...]:
    q = min(6, *x.shape[-2:]) if q is None else q
    refuse_if(not 0 <= q <= min(x.shape[-2:]) or niter < 0, "q or niter is out of range")
    left, values, right = torch.linalg.svd(x - x.mean(-2, keepdim=True) if center else x, full_matrices=False)
    return left[..., :q], values[..., :q], right.mT[..., :q]


def _per_axis(value: int | list[int] | str, rank: int) -> list[int]:
    if isinstance(value, int):
        return [value] * rank
    if isinstance(value, str) or len(value) != rank:
        raise Unjudged("only one number for each axis has a documented meaning on sparse tensors")
    return list(value)


def _sites(x: Tensor) -> Tensor:
    """Channels first: 1 where a site is stored."""
    return (x != 0).any(-1).unsqueeze(1).to(x.dtype)


def _enter_convolution(name: str, rank: int) -> None:
    layout = "NHWC" if rank == 2 else "NDHWC"

    @reference(
        f"sparse.nn.functional.{name}",
        x=sparse(nonzero, dense_dims=1),
        weight=anything,
        bias=anything,
        terms=lambda args: math.prod(args.weight.shape[:-1]),
        size=lambda args: math.prod(args.x.shape[:-1]) * args.weight.shape[-1],
        overruns=lambda args: not numel(args.weight) or args.weight.shape[-2:-1] != args.x.shape[-1:],
    )
    def convolution(
        x: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: int | list[int] = 1,
        padding: int | list[int] | str = 0,
        dilation: int | list[int] = 1,
        groups: int = 1,
        data_format: str = layout,
        key: str | None = None,
    ) -> Tensor:
        refuse_if(groups != 1 or data_format != layout, f"only one group and {layout} are supported")
        refuse_if(x.ndim != rank + 2 or weight.ndim != rank + 2, f"x and weight must have {rank + 2} dimensions")
        convolve, kernel = getattr(F, f"conv{rank}d"), weight.movedim((-1, -2), (0, 1))
        refuse_if(kernel.shape[1] != x.shape[-1], "weight does not fit the channels of x")
        refuse_if(not kernel.shape[1], "there must be a channel to read")
        if name.startswith("subm"):
            # A submanifold convolution is centred on the stored sites, and writes to no others.
            if {*_per_axis(stride, rank), *_per_axis(dilation, rank)} != {1} or not math.prod(kernel.shape[2:]) % 2:
                raise Unjudged("a submanifold convolution with a stride, a dilation or no centre is not documented")
            out, reached = convolve(x.movedim(-1, 1), kernel, bias, padding="same"), _sites(x)
        else:
            geometry = (stride, _per_axis(padding, rank), dilation)
            out = convolve(x.movedim(-1, 1), kernel, bias, *geometry)
            reached = convolve(_sites(x), x.new_ones(1, 1, *kernel.shape[2:]), None, *geometry)
        return (out * (reached > 0.5)).movedim(1, -1)


for _rank in (2, 3):
    for _form in ("conv{}d", "subm_conv{}d", "subm_conv{}d_igemm"):
        _enter_convolution(_form.format(_rank), _rank)


@reference(
    "sparse.nn.functional.max_pool3d",
    x=sparse(lambda draw, spec: distinct(draw, spec).reshape(spec.shape), dense_dims=1),
    exact=True,
)
def max_pool3d(
    x: Tensor,
    kernel_size: int | list[int],
    stride: int | list[int] | None = None,
    padding: int | list[int] | str = 0,
    ceil_mode: bool = False,
    data_format: str = "NDHWC",
) -> Tensor:
    refuse_if(data_format != "NDHWC" or x.ndim != 5, "x must be NDHWC")
    stored = x.movedim(-1, 1).masked_fill(_sites(x) == 0, -math.inf)
    out = F.max_pool3d(stored, kernel_size, stride, _per_axis(padding, 3), ceil_mode=ceil_mode)
    return out.nan_to_num(neginf=0).movedim(1, -1)


def _coordinates(draw: Draw, spec: TensorSpec) -> Tensor:
    sizes = (draw.args.shape or [5] * spec.shape[0])[: spec.shape[0]]
    return torch.stack([draw.integers(spec.shape[1:], 0, size) for size in sizes])


# Both give a leaf, whose `stop_gradient` is an argument.
@reference("sparse.sparse_coo_tensor", indices=_coordinates, values=anything, no_grad=True)
def sparse_coo_tensor(
    indices: Any,
    values: Any,
    shape: list[int] | None = None,
    dtype: Any = None,
    place: Any = None,
    stop_gradient: bool = True,
) -> Tensor:
    indices, values = from_data(indices, torch.int64), from_data(values, dtype)
    refuse_if(indices.ndim != 2 or indices.shape[1:] != values.shape[:1], "there must be a column for each value")
    shape = [*(indices.amax(1) + 1).tolist(), *values.shape[1:]] if shape is None else shape
    return values.new_zeros(shape).index_put_(tuple(indices), values, accumulate=True)


def _compressed(draw: Draw) -> dict[str, Tensor]:
    crows, cols, shape = draw.specs.crows, draw.specs.cols, draw.args.shape
    if not (isinstance(crows, TensorSpec) and isinstance(cols, TensorSpec)):
        return {}
    *_, rows, columns = shape or (crows.numel - 1, cols.numel)
    batch = crows.numel // (rows + 1)
    places = draw.permutation(batch * rows * columns)[: cols.numel].sort().values
    counts = (places // columns).bincount(minlength=batch * rows).view(batch, rows)
    return {"crows": F.pad(counts.cumsum(1), (1, 0)), "cols": places % columns}


@reference("sparse.sparse_csr_tensor", together=_compressed, values=anything, exact=True, no_grad=True)
def sparse_csr_tensor(
    crows: Any,
    cols: Any,
    values: Any,
    shape: list[int] | None = None,
    dtype: Any = None,
    place: Any = None,
    stop_gradient: bool = True,
) -> Tensor:
    crows, cols, values = from_data(crows, torch.int64), from_data(cols, torch.int64), from_data(values, dtype)
    shape = [len(crows) - 1, int(cols.max()) + 1] if shape is None else shape
    refuse_if(len(shape) not in (2, 3), "a CSR tensor is a matrix, or a batch of them")
    rows = torch.repeat_interleave(crows.view(-1, shape[-2] + 1).diff().flatten())
    return values.new_zeros(math.prod(shape[:-1]), shape[-1]).index_put_((rows, cols), values).view(shape)
