"""Diagonals, triangles, grids and other patterns."""

from __future__ import annotations

import math
from typing import Any

from apitest.catalog.creation import scalar
from apitest.catalog.fitting import alike, different_axes, ranked, sizes
from apitest.catalog.kit import (
    Args,
    Tensor,
    arg,
    between,
    describe,
    float_attributes,
    numel,
    reference,
    refuse_if,
    torch,
    usually,
)


@reference("tril", exact=True)
def tril(x: Tensor, diagonal: int = 0) -> Tensor:
    return ranked(x, 2).tril(diagonal)


@reference("triu", exact=True)
def triu(x: Tensor, diagonal: int = 0) -> Tensor:
    return ranked(x, 2).triu(diagonal)


def _matrix(row: int, col: int | None) -> tuple[int, int]:
    row, col = sizes([row, row if col is None else col])
    return row, col


def _index_dtype(dtype: torch.dtype | None) -> torch.dtype:
    refuse_if(dtype not in (None, torch.int32, torch.int64), "the dtype must be int32 or int64")
    return dtype or torch.int64


@reference("tril_indices", size=lambda args: 2 * args.row * (args.col or args.row))
def tril_indices(row: int, col: int | None, offset: int = 0, dtype: torch.dtype | None = None) -> Tensor:
    return torch.tril_indices(*_matrix(row, col), offset, dtype=_index_dtype(dtype))


@reference("triu_indices", size=lambda args: 2 * args.row * (args.col or args.row))
def triu_indices(row: int, col: int | None = None, offset: int = 0, dtype: torch.dtype | None = None) -> Tensor:
    return torch.triu_indices(*_matrix(row, col), offset, dtype=_index_dtype(dtype))


def _square(args: Args) -> int:
    return (numel(args.x) + abs(args.offset)) ** 2


@reference(
    "diag",
    aliases={"diagonal": "offset"},
    size=lambda args: _square(args) * (len(args.x.shape) == 1),
    held_as_float32=float_attributes("padding_value"),
    exact=True,
)
def diag(x: Tensor, offset: int = 0, padding_value: float = 0) -> Tensor:
    refuse_if(isinstance(padding_value, complex), "padding_value must be an int or a float")
    if ranked(x, 1, 2).ndim == 2 or not padding_value:
        return torch.diag(x, offset)
    side = len(x) + abs(offset)
    return scalar(padding_value, x.dtype).repeat(side, side).diagonal_scatter(x, offset)


@reference("diagflat", size=_square, exact=True)
def diagflat(x: Tensor, offset: int = 0) -> Tensor:
    return torch.diagflat(x, offset)


@reference(
    "diag_embed",
    "nn.functional.diag_embed",
    size=lambda args: math.prod(args.input.shape[:-1]) * (args.input.shape[-1] + abs(args.offset)) ** 2,
    exact=True,
)
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    return torch.diag_embed(ranked(input, 1), offset, *different_axes(input, (dim1, dim2), extra=1))


@reference("diagonal", "linalg.diagonal", aliases={"dim1": "axis1", "dim2": "axis2"}, exact=True, view=True)
def diagonal(x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    return ranked(x, 2).diagonal(offset, *different_axes(x, (axis1, axis2)))


@reference("diagonal_scatter", aliases={"dim1": "axis1", "dim2": "axis2"}, exact=True)
def diagonal_scatter(x: Tensor, y: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    refuse_if(y.shape != diagonal(x, offset, axis1, axis2).shape, "y must have the shape of the diagonal")
    refuse_if(y.is_complex() != x.is_complex(), "both tensors must be complex, or neither")
    return x.diagonal_scatter(y.to(x.dtype), offset, *different_axes(x, (axis1, axis2)))


@reference("Tensor.fill_diagonal_tensor", exact=True)
def fill_diagonal_tensor(x: Tensor, y: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    return diagonal_scatter(x, y, offset, dim1, dim2)


@reference("Tensor.fill_diagonal_", held_as_float32=float_attributes("value"), exact=True)
def fill_diagonal_(x: Tensor, value: float, offset: int = 0, wrap: bool = False) -> Tensor:
    refuse_if(x.ndim < 2, "a diagonal needs two dimensions")
    refuse_if(isinstance(value, complex), "the value must be an int or a float")
    out, fill = x.clone(memory_format=torch.contiguous_format), scalar(value, x.dtype)
    if x.ndim > 2:
        refuse_if(len(set(x.shape)) > 1, "beyond two dimensions, all must have one size")
    columns = x.shape[-1]
    rows = torch.arange(len(x) if wrap or x.ndim > 2 else min(len(x), columns - min(offset, 0)))
    # A wrapped diagonal starts again after one row without any.
    places = (rows % (columns + 1) if wrap else rows) + offset
    inside = (places >= 0) & (places < columns)
    return out.index_put_((*[rows[inside]] * (x.ndim - 1), places[inside]), fill)


def _vectors(args: Any) -> Any:
    return args[0] if len(args) == 1 and isinstance(args[0], list | tuple) else args


def _grid(vectors: Any) -> int:
    return len(vectors) * math.prod(map(numel, vectors))


@reference("meshgrid", size=lambda args: _grid(_vectors(args.args)), exact=True)
def meshgrid(*args: Tensor, indexing: str | None = None) -> tuple[Tensor, ...]:
    refuse_if(indexing not in (None, "ij", "xy"), "indexing must be ij or xy")
    return torch.meshgrid(*[ranked(each, 0, 1) for each in alike(_vectors(args))], indexing=indexing or "ij")


@reference("cartesian_prod", size=lambda args: 2 * _grid(args.x), exact=True)
def cartesian_prod(x: list[Tensor]) -> Tensor:
    return torch.cartesian_prod(*[ranked(each, 1, 1) for each in alike(x)])


@reference("combinations", size=lambda args: (args.r + 2) * numel(args.x) ** args.r, exact=True)
def combinations(x: Tensor, r: int = 2, with_replacement: bool = False) -> Tensor:
    refuse_if(r < 0, "r must not be negative")
    return torch.combinations(ranked(x, 1, 1), r, with_replacement)


def _blocks(args: Args) -> int:
    shapes = [(1, 1, *each.shape)[-2:] for each in args.inputs]
    return sum(rows for rows, _ in shapes) * sum(columns for _, columns in shapes)


@reference("block_diag", size=_blocks, exact=True)
def block_diag(inputs: list[Tensor]) -> Tensor:
    # As matrices, since Torch's gradient forgets the row that an empty vector takes.
    return torch.block_diag(*[torch.atleast_2d(ranked(each, 0, 2)) for each in alike(inputs)])


def _powers(args: Args) -> int:
    return numel(args.x) if args.n is None else args.n


def _reach(args: Args) -> float:
    """The highest power stays under 2**14, which every dtype holds."""
    return min(10, 2 ** (14 / max(args.n or args.x.shape[0] if args.x.shape else 1, 1)))


@reference(
    "vander",
    x=usually(between(lambda args: -_reach(args), _reach)),
    terms=_powers,
    size=lambda args: 3 * numel(args.x) * _powers(args),
)
def vander(x: Tensor, n: int | None = None, increasing: bool = False) -> Tensor:
    refuse_if(x.ndim != 1, "x must have one dimension")
    n = len(x) if n is None else n
    refuse_if(n < 0, "n must not be negative")
    factors = torch.cat([x.new_ones(len(x), min(n, 1)), x[:, None].expand(-1, max(n - 1, 0))], 1)
    powers = factors.cumprod(1, dtype=x.dtype)
    return powers if increasing else powers.flip(1)


_OFFSET = arg.either(range(-3, 4), (-9, 9, 40, -40))
_REAL = arg.of(lambda c: arg.number.make(c).real)


def _diagonal_of(c: arg.Choices, axis1: int, axis2: int) -> list[int]:
    shape, rank = c.x.shape, len(c.x.shape)
    length = min(shape[axis1] + min(c.offset, 0), shape[axis2] - max(c.offset, 0))
    return [*(size for at, size in enumerate(shape) if at not in (axis1 % rank, axis2 % rank)), max(length, 0)]


describe("tril", "triu", x="* M N", diagonal=_OFFSET)
describe("tril_indices", "triu_indices", row=arg.size("M"), col=arg.size("n"), offset=_OFFSET, dtypes=arg.INTS)
describe("diag", x="N|M N", offset=_OFFSET, padding_value=_REAL)
describe("diagflat", x="N|a b|a b c|", offset=_OFFSET)
describe("diag_embed", input="* N", offset=range(-3, 4), **arg.two_axes("dim1", "dim2", "input", 1))
describe("diagonal", x="* M N", offset=_OFFSET, **arg.two_axes("axis1", "axis2"))
describe(
    "diagonal_scatter",
    x="* M N",
    y=arg.tensor(lambda c: _diagonal_of(c, c.axis1, c.axis2)),
    offset=range(-1, 2),
    **arg.two_axes("axis1", "axis2"),
)
describe(
    "Tensor.fill_diagonal_tensor",
    x="* M N",
    y=arg.tensor(lambda c: _diagonal_of(c, c.dim1, c.dim2)),
    offset=range(-1, 2),
    **arg.two_axes("dim1", "dim2"),
)
describe("Tensor.fill_diagonal_", x="M N", value=_REAL, offset=range(-2, 3))
describe("Tensor.fill_diagonal_", x="n n n|n n n n", value=_REAL, offset=arg.never)
describe("meshgrid", args=arg.several("_|_|_|", 1, 3), indexing=("ij", "xy"))
describe("cartesian_prod", x=arg.several("_", 1, 3))
describe("combinations", x="n|5|7", r=arg.at_least(0, 4))
describe("block_diag", inputs=arg.several("_ _|_ _|_|"))
describe("vander", x="N", n=arg.at_least(0, 6))
