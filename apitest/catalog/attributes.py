"""What a tensor tells about itself."""

from __future__ import annotations

from typing import Any

from apitest.catalog.indexing import half_zero
from apitest.catalog.kit import Tensor, Unjudged, arg, describe, inexact, numel, reference, refuse_if, torch, waive


@reference("shape", unshared=waive("c_op", because="the operator in _C_ops gives int32"))
def shape(input: Tensor) -> Tensor:
    return torch.tensor(input.shape, dtype=torch.int64)


@reference("numel")
def element_count(x: Tensor) -> Tensor:
    return torch.tensor(x.numel())


@reference("rank")
def rank(input: Tensor) -> Tensor:
    return torch.tensor(input.ndim, dtype=torch.int32)


@reference("Tensor.dim", "Tensor.ndimension")
def dim(x: Tensor) -> int:
    return x.ndim


@reference("Tensor.__len__")
def first_size(x: Tensor) -> int:
    refuse_if(not x.ndim, "a tensor without dimensions has no length")
    return len(x)


@reference("Tensor.element_size")
def element_size(x: Tensor) -> int:
    return x.itemsize


@reference("is_empty")
def is_empty(x: Tensor) -> Tensor:
    return torch.tensor(not x.numel())


@reference("is_tensor", aliases={"obj": "x"})
def is_tensor(x: Any) -> bool:
    return isinstance(x, torch.Tensor)


@reference("is_complex")
def is_complex(x: Tensor) -> bool:
    return x.is_complex()


@reference("is_floating_point")
def is_floating_point(x: Tensor) -> bool:
    return x.is_floating_point()


@reference("is_integer")
def is_integer(x: Tensor) -> bool:
    return not inexact(x.dtype) and x.dtype != torch.bool


@reference("Tensor.is_contiguous")
def is_contiguous(x: Tensor) -> bool:
    if x.is_contiguous() and any(size < 2 for size in x.shape):
        raise Unjudged("whether the stride of an axis with one element or none counts is not documented")
    return x.is_contiguous()


@reference("Tensor.detach", exact=True, view=True)
def detach(x: Tensor) -> Tensor:
    return x.detach()


def _only_element(x: Tensor) -> Any:
    refuse_if(x.numel() != 1, "the tensor must have one element")
    return x.item()


@reference("Tensor.__bool__", "Tensor.__nonzero__", x=half_zero)
def truth(x: Tensor) -> bool:
    return bool(_only_element(x))


@reference("Tensor.item")
def item(x: Tensor, *args: int) -> Any:
    if not args:
        return _only_element(x)
    refuse_if(len(args) not in (1, x.ndim), "one flat index, or one for each dimension, is needed")
    x = x.flatten() if len(args) == 1 else x
    refuse_if(not all(0 <= at < size for at, size in zip(args, x.shape, strict=True)), "an index is out of range")
    return x[args].item()


# A Python number and its place in a list take up to 32 bytes.
@reference("tolist", size=lambda args: 32 * numel(args.x))
def tolist(x: Tensor) -> Any:
    return x.tolist()


_MEMBERS = frozenset({"shape", "dtype", "ndim", "numpy", "__len__"})


# The names differ from release to release, so only some that every tensor has are looked for.
@reference("Tensor.__dir__", evaluate=_MEMBERS.intersection)
def members(x: Tensor) -> frozenset[str]:
    return _MEMBERS


describe("Tensor.__len__", x="N *")
describe("Tensor.__bool__", "Tensor.item", x="|1|1 1", args=arg.never)
describe("Tensor.item", x="N *", args=arg.each(1, arg.within(0, lambda c: c.x.numel - 1)))
describe("Tensor.item", x="M N", args=lambda c: [c.whole(0, c.M - 1), c.whole(0, c.N - 1)])
describe("tolist", x="|a|a b|a b c")
