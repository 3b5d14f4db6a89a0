"""Joining tensors and splitting them."""

from __future__ import annotations

import math
from random import Random

from apitest.catalog.extents import Slots, axis_of, chosen, integral, length
from apitest.catalog.fitting import alike, one_dtype, ranked, real_axis, sizes
from apitest.catalog.indexing import beside
from apitest.catalog.kit import (
    Args,
    Domain,
    Draw,
    Tensor,
    TensorSpec,
    arg,
    axes,
    describe,
    numel,
    reference,
    refuse_if,
    torch,
    waive,
)


def _joined(args: Args) -> int:
    return sum(map(numel, args.x))


def _one_of(draw: Draw, spec: TensorSpec, rank: int, fitting: list[int]) -> Tensor:
    """One of the fitting axes, counted from either end."""
    axis = fitting[draw.integer(0, len(fitting))] if fitting else 0
    return axis - rank * draw.chance(spec, 0.3)


def _joinable_axis(draw: Draw, spec: TensorSpec) -> Tensor:
    sizes = [set(each) for each in zip(*[each.shape for each in draw.specs.x], strict=False)]
    differing = [at for at, each in enumerate(sizes) if len(each) > 1]
    return _one_of(draw, spec, len(sizes), differing or list(range(len(sizes))))


@reference("concat", "cat", "concatenate", axis=integral(_joinable_axis), exact=True, size=_joined)
def concat(x: list[Tensor], axis: int = 0) -> Tensor:
    refuse_if(len({each.ndim for each in alike(x)}) > 1, "the tensors must have one rank")
    axis = real_axis(x[0], axis)
    refuse_if(any(beside(each, axis) != beside(x[0], axis) for each in x), "the shapes may differ only along the axis")
    return torch.cat(x, axis)


@reference("stack", axis=integral(axes("x", extra=1)), exact=True, size=_joined)
def stack(x: list[Tensor], axis: int = 0) -> Tensor:
    refuse_if(len({each.shape for each in alike(x)}) > 1, "the tensors must have one shape")
    return torch.stack(x, axis_of(x[0], axis, extra=1))


# Convention: these four take shapes that differ along the axis, as in their examples; their text asks for one shape.
@reference("hstack", exact=True, size=_joined)
def hstack(x: list[Tensor]) -> Tensor:
    return concat([torch.atleast_1d(each) for each in alike(x)], int(x[0].ndim > 1))


@reference("vstack", "row_stack", exact=True, size=_joined)
def vstack(x: list[Tensor]) -> Tensor:
    return concat([torch.atleast_2d(each) for each in alike(x)], 0)


@reference("dstack", exact=True, size=_joined)
def dstack(x: list[Tensor]) -> Tensor:
    return concat([torch.atleast_3d(each) for each in alike(x)], 2)


@reference("column_stack", exact=True, size=_joined)
def column_stack(x: list[Tensor]) -> Tensor:
    return concat([each.reshape(each.numel(), 1) if each.ndim < 2 else each for each in alike(x)], 1)


def _splittable_axis(parameter: str) -> Domain:
    def domain(draw: Draw, spec: TensorSpec) -> Tensor:
        parts, shape = getattr(draw.specs, parameter), draw.specs.x.shape

        def fits(size: int) -> bool:
            if isinstance(parts, int):
                return parts > 0 and size % parts == 0
            if isinstance(parts, TensorSpec):
                return True
            known = [each for each in parts if isinstance(each, int) and each >= 0]
            return sum(known) == size if len(known) == len(parts) else sum(known) <= size

        return _one_of(draw, spec, len(shape), [at for at, size in enumerate(shape) if fits(size)])

    return integral(domain)


def _sections(args: Args, slots: Slots, random: Random) -> list[int]:
    rest = max(0, length(args.x, args.axis) - sum(slot for slot in slots if slot and slot > 0))
    sizes, parts = [], slots.count(None) + slots.count(-1)
    for slot in slots:
        share = rest // parts if slot in (None, -1) else 0
        rest, parts = rest - share, parts - (slot in (None, -1))
        sizes.append(share)
    return sizes


def _parts(draw: Draw, spec: TensorSpec) -> Tensor:
    if isinstance(draw.specs.num_or_sections, TensorSpec) and not spec.shape:
        return draw.tensor(math.gcd(length(draw.args.x, draw.args.axis), 6))
    return chosen("num_or_sections", _sections)(draw, spec)


@reference(
    "split",
    axis=_splittable_axis("num_or_sections"),
    num_or_sections=integral(_parts),
    exact=True,
)
def split(x: Tensor, num_or_sections: int | list[int], axis: int = 0) -> tuple[Tensor, ...]:
    size = length(x, real_axis(x, axis))
    if isinstance(num_or_sections, int):
        refuse_if(num_or_sections < 1 or size % num_or_sections != 0, "the parts must divide the axis evenly")
        return x.tensor_split(num_or_sections, axis)
    refuse_if(num_or_sections.count(-1) > 1, "only one section may be -1")
    sections = [size - sum(num_or_sections) - 1 if each == -1 else each for each in num_or_sections]
    refuse_if(sum(sections) != size or min(sections, default=0) < 0, "the sections must add up to the size of the axis")
    return x.split_with_sizes(sections, axis)


@reference("Tensor.split_with_sizes", dim=_splittable_axis("split_sizes"), exact=True)
def split_with_sizes(x: Tensor, split_sizes: list[int], dim: int = 0) -> tuple[Tensor, ...]:
    return split(x, sizes(split_sizes), dim)


@reference("chunk", axis=_splittable_axis("chunks"), exact=True)
def chunk(x: Tensor, chunks: int, axis: int = 0) -> tuple[Tensor, ...]:
    return split(x, chunks, axis)


@reference(
    "tensor_split",
    aliases=dict.fromkeys(("indices_or_sections", "indices", "sections"), "num_or_indices"),
    exact=True,
)
def tensor_split(x: Tensor, num_or_indices: int | list[int], axis: int = 0) -> tuple[Tensor, ...]:
    refuse_if(isinstance(num_or_indices, int) and num_or_indices < 1, "there must be a section")
    return x.tensor_split(num_or_indices, real_axis(x, axis))


@reference("hsplit", exact=True)
def hsplit(x: Tensor, num_or_indices: int | list[int]) -> tuple[Tensor, ...]:
    return tensor_split(x, num_or_indices, int(x.ndim > 1))


@reference("vsplit", exact=True)
def vsplit(x: Tensor, num_or_indices: int | list[int]) -> tuple[Tensor, ...]:
    return tensor_split(ranked(x, 2), num_or_indices, 0)


@reference("dsplit", exact=True)
def dsplit(x: Tensor, num_or_indices: int | list[int]) -> tuple[Tensor, ...]:
    return tensor_split(x, num_or_indices, 2)


@reference("unbind", exact=True)
def unbind(input: Tensor, axis: int = 0) -> tuple[Tensor, ...]:
    return input.unbind(real_axis(input, axis))


@reference("unstack", exact=True)
def unstack(x: Tensor, axis: int = 0, num: int | None = None) -> tuple[Tensor, ...]:
    refuse_if(num not in (None, length(x, axis)), "num must be the size of the axis")
    return unbind(x, axis)


@reference("nn.utils.parameters_to_vector", no_grad=waive(because="it copies the values outside the graph"), exact=True)
def parameters_to_vector(parameters: list[Tensor]) -> Tensor:
    return torch.cat([each.flatten() for each in alike(parameters)])


@reference("nn.utils.vector_to_parameters", writes="parameters", exact=True)
def vector_to_parameters(vec: Tensor, parameters: list[Tensor]) -> None:
    counts = [each.numel() for each in parameters]
    refuse_if(vec.ndim != 1 or len(vec) < sum(counts), "vec must be a vector with a value for every element")
    one_dtype(vec, *parameters)
    for parameter, values in zip(parameters, vec[: sum(counts)].split_with_sizes(counts), strict=True):
        parameter.data = values.reshape(parameter.shape).clone()


def _cuts(c: arg.Choices) -> list[int]:
    cuts = sorted(c.whole(0, c.N + 1) for _ in range(c.whole(1, 3)))
    return [cut - c.N if cut < c.N and c.chance(0.15) else cut for cut in cuts]


def _sections_of(c: arg.Choices) -> list[int]:
    sections = arg.parts(c, c.N)
    sections[c.pick(range(len(sections)))] = -1
    return sections


_ALONG = {"x": "*A N *B", "axis": arg.axis_after()}
_CUTS = arg.either(arg.at_least(1, 5), _cuts)
describe("concat", x=arg.several("*A _ *B"), axis=arg.axis_after())
describe("stack", x=arg.several("*S"), axis=arg.axis(extra=1))
for _name, _patterns in {
    "hstack": ("_|", "M _ *S"),
    "vstack": ("N|_ N", "_ N *S", ""),
    "dstack": ("N|1 N|1 N _", "M N|M N _", "M N _ *S"),
    "column_stack": ("M|M _", "M _ *S", "|1 _"),
}.items():
    for _pattern in _patterns:
        describe(_name, x=arg.several(_pattern))
describe("split", **_ALONG, num_or_sections=arg.either(lambda c: arg.parts(c, c.N), _sections_of))
describe("split", x="*A n*N *B", axis=arg.axis_after(), num_or_sections=arg.size("n", 1))
describe("Tensor.split_with_sizes", x="*A N *B", dim=arg.axis_after(), split_sizes=lambda c: arg.parts(c, c.N))
describe("chunk", x="*A n*N *B", axis=arg.axis_after(), chunks=arg.size("n", 1))
describe("tensor_split", **_ALONG, num_or_indices=_CUTS)
describe("hsplit", x="N|M N *", num_or_indices=_CUTS)
describe("vsplit", x="N M *", num_or_indices=_CUTS)
describe("dsplit", x="M K N *", num_or_indices=_CUTS)
describe("unbind", input="*A n *B", axis=arg.axis_after(of="input"))
describe("unstack", x="*A n *B", axis=arg.axis_after(), num=lambda c: c.n)
describe("nn.utils.parameters_to_vector", parameters=arg.several("_|_ _"))
describe(
    "nn.utils.vector_to_parameters",
    parameters=arg.several("_|_ _"),
    vec=arg.tensor(lambda a: [sum(each.numel for each in a.parameters)]),
)
