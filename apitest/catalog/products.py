"""Products of vectors, matrices and tensors."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

from apitest.catalog.along import reduced, require_axis
from apitest.catalog.kit import (
    Args,
    Draw,
    Tensor,
    TensorSpec,
    arg,
    broadcast,
    describe,
    float_attributes,
    inexact,
    normal,
    numel,
    promote,
    reference,
    refuse_if,
    torch,
)
from apitest.catalog.operands import (
    Holds,
    common_shape,
    paired,
    promote_tensors,
    require_alike,
    require_broadcast_to,
    require_kind,
    require_rank,
)


def _last(x: Any) -> int:
    return x.shape[-1] if x.shape else 1


def _sides(x: Any, transposed: bool) -> tuple[int, int]:
    """The rows and columns of a left operand."""
    rows, columns = (1, 1, *x.shape)[-2:]
    return (columns, rows) if transposed and len(x.shape) > 1 else (rows, columns)


def _product_size(x: Any, y: Any, transpose_x: bool = False, transpose_y: bool = False) -> int:
    batches = itertools.zip_longest(x.shape[-3::-1], y.shape[-3::-1], fillvalue=1)
    return math.prod(map(max, batches)) * _sides(x, transpose_x)[0] * _sides(y, not transpose_y)[0]


def _factors(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Products do not promote, but a complex factor may meet a real one of its own precision."""
    require_kind(Holds.NUMBER, x, y)
    refuse_if(x.dtype.to_real() != y.dtype.to_real(), "the operands must have one dtype")
    return promote_tensors(x, y)


def _times(x: Tensor, y: Tensor) -> Tensor:
    x, y = _factors(x, y)
    refuse_if(not (x.ndim and y.ndim), "a 0-D tensor is neither a vector nor a matrix")
    refuse_if(x.shape[-1] != y.shape[-min(y.ndim, 2)], "the inner lengths must be equal")
    common_shape(x.shape[:-2], y.shape[:-2])
    if x.is_cuda and not inexact(x.dtype):  # CUDA has no product of integer matrices
        return (x.cpu() @ y.cpu()).to(x.device)
    return x @ y


@reference(
    "matmul",
    "linalg.matmul",
    terms=lambda a: _sides(a.x, a.transpose_x)[1],
    size=lambda a: _product_size(a.x, a.y, a.transpose_x, a.transpose_y),
)
def matmul(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    return _times(x.mT if transpose_x and x.ndim > 1 else x, y.mT if transpose_y and y.ndim > 1 else y)


@reference("Tensor.__matmul__", terms=lambda a: _last(a.x), size=lambda a: _product_size(a.x, a.y))
def matmul_operator(x: Tensor, y: Tensor) -> Tensor:
    return _times(x, y)


@reference("Tensor.__rmatmul__", terms=lambda a: _last(a.y), size=lambda a: _product_size(a.y, a.x))
def rmatmul(x: Tensor, y: Tensor) -> Tensor:
    return _times(y, x)


@reference(
    "_C_ops.matmul_grad",
    terms=lambda a: numel(a.out_grad) / max(1, min(a.out_grad.shape[-2:], default=1)),
)
def matmul_grad(
    x: Tensor, y: Tensor, out_grad: Tensor, transpose_x: bool = False, transpose_y: bool = False
) -> tuple[Tensor, ...]:
    with torch.enable_grad():
        # A view of its own for each operand, since one tensor may stand for several.
        x, y = (each.view_as(each) if each.requires_grad else each.detach().requires_grad_() for each in (x, y))
        product = matmul(x, y, transpose_x, transpose_y)
        require_alike(Holds.INEXACT, product, out_grad)
        refuse_if(product.shape != out_grad.shape, "out_grad must have the product's shape")
        return torch.autograd.grad((product * out_grad.conj()).real.sum(), (x, y), create_graph=True)


@reference("mm", terms=lambda a: _last(a.input), size=lambda a: _product_size(a.input, a.mat2))
def mm(input: Tensor, mat2: Tensor) -> Tensor:
    # Convention: two vectors give a 0-D result, as in `matmul`; the docstring's table says [1].
    return _times(input, mat2)


@reference("bmm", terms=lambda a: _last(a.x), size=lambda a: _product_size(a.x, a.y))
def bmm(x: Tensor, y: Tensor) -> Tensor:
    require_rank((3,), x, y)
    refuse_if(len(x) != len(y), "x and y must have one batch size")
    return _times(x, y)


@reference("mv")
def mv(x: Tensor, vec: Tensor) -> Tensor:
    require_rank((2,), x)
    require_rank((1,), vec)
    return _times(x, vec)


_ACCUMULATED: dict[str, Any] = {
    "terms": lambda a: _last(a.x) + 1,
    "size": lambda a: _product_size(a.x, a.y),
    "held_as_float32": float_attributes("alpha", "beta"),
    "aliases": {"mat1": "x", "batch1": "x", "batch2": "y"},
}


def _require_addend(input: Tensor, x: Tensor, y: Tensor, rank: int) -> None:
    require_alike(Holds.INEXACT, input, x, y)
    require_rank((rank,), x, y)
    refuse_if(x.shape[:-2] != y.shape[:-2] or x.shape[-1] != y.shape[-2], "x and y cannot be multiplied")
    refuse_if(input.ndim < rank - 1, "input must be shaped like the product, or like one of its slices")
    require_broadcast_to((*x.shape[:-1], y.shape[-1]), input.shape)


@reference("addmm", **_ACCUMULATED)
def addmm(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    _require_addend(input, x, y, 2)
    return torch.addmm(input, x, y, beta=beta, alpha=alpha)


@reference("baddbmm", **_ACCUMULATED)
def baddbmm(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    _require_addend(input, x, y, 3)
    return torch.baddbmm(input, x, y, beta=beta, alpha=alpha)


def _same_shape(input: Tensor, result: Tensor) -> Tensor:
    refuse_if(input.shape != result.shape, "in place, input must have the product's shape")
    return result


@reference("addmm_", "Tensor.addmm_", **_ACCUMULATED)
def addmm_(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    return _same_shape(input, addmm(input, x, y, beta, alpha))


@reference("baddbmm_", "Tensor.baddbmm_", **_ACCUMULATED)
def baddbmm_(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    return _same_shape(input, baddbmm(input, x, y, beta, alpha))


@reference("dot", aliases={"tensor": "y"})
def dot(x: Tensor, y: Tensor) -> Tensor:
    require_alike(Holds.NUMBER, x, y)
    refuse_if(x.shape != y.shape or x.ndim not in (1, 2), "x and y must be vectors, or batches of them, of one shape")
    return (x * y).sum(-1, dtype=x.dtype)


def _summed_along(args: Args) -> int:
    return (torch.broadcast_tensors(args.x, args.y)[0].shape or (1,))[args.axis]


@reference(
    "vecdot",
    "linalg.vecdot",
    size=broadcast("x", "y"),
    terms=_summed_along,
)
def vecdot(x: Tensor, y: Tensor, axis: int = -1) -> Tensor:
    require_kind(Holds.NUMBER, x, y)
    x, y = paired(x, y)
    # Convention: x is conjugated, as the array API standard says; the docstring does not mention it.
    product = x.conj() * y
    return product.sum(reduced(product, axis))


@reference(
    "inner",
    terms=lambda a: min(_last(a.x), _last(a.y)),
    size=lambda a: numel(a.x) * numel(a.y) / (_last(a.x) * _last(a.y)),
)
def inner(x: Tensor, y: Tensor) -> Tensor:
    if not (x.ndim and y.ndim):
        return torch.mul(*paired(x, y))
    require_alike(Holds.NUMBER, x, y)
    refuse_if(x.shape[-1] != y.shape[-1], "the last axes must have one length")
    return torch.inner(x, y)


def _all_pairs(args: Args) -> int:
    return numel(args.x) * numel(args.y)


@reference("outer", "ger", size=_all_pairs, aliases={"vec2": "y"})
def outer(x: Tensor, y: Tensor) -> Tensor:
    return torch.outer(*promote(x.flatten(), y.flatten()))


@reference("kron", size=_all_pairs)
def kron(x: Tensor, y: Tensor) -> Tensor:
    x, y = _factors(x, y)
    return torch.kron(x.contiguous(), y.contiguous())


@reference("cross", "linalg.cross", terms=2)
def cross(x: Tensor, y: Tensor, axis: int | None = 9) -> Tensor:
    refuse_if(x.shape != y.shape, "x and y must have one shape")
    if axis is None or axis == 9:
        refuse_if(3 not in x.shape, "no axis has length 3")
        axis = x.shape.index(3)
    require_axis(x, axis)
    refuse_if(x.shape[axis] != 3, "the axis must have length 3")
    return torch.linalg.cross(*promote(x, y), dim=axis)


@reference(
    "linalg.multi_dot",
    terms=lambda a: sum(map(_last, a.x[:-1])),
    x=normal(),
    size=lambda a: max(_sides(x, False)[0] for x in a.x) * max(map(_last, a.x)),
)
def multi_dot(x: list[Tensor]) -> Tensor:
    refuse_if(len(x) < 2, "a product needs two operands")
    require_alike(Holds.FLOAT, *x)
    require_rank((1, 2), x[0], x[-1])
    require_rank((2,), *x[1:-1])
    refuse_if(any(a.shape[-1] != len(b) for a, b in itertools.pairwise(x)), "the inner lengths must be equal")
    # Convention: vectors at both ends give a 0-D result, as in NumPy and Torch; the docstring says a vector.
    return torch.linalg.multi_dot(x)


def _numbers(axes: Any) -> Any:
    if isinstance(axes, list | tuple):
        return [_numbers(each) for each in axes]
    return axes if isinstance(axes, int) else axes.tolist()


def _contracted(x: Any, y: Any, axes: Any) -> tuple[list[int], list[int]]:
    """The axes of x and of y. The shorter list is continued with the rest of the longer one."""
    axes = _numbers(axes)
    if isinstance(axes, int):
        refuse_if(not 0 <= axes <= min(len(x.shape), len(y.shape)), "axes is out of range")
        return list(range(len(x.shape) - axes, len(x.shape))), list(range(axes))
    if not axes or isinstance(axes[0], int):
        return list(axes), list(axes)
    left, right = list(axes[0]), list(axes[1]) if len(axes) > 1 else []
    return left + right[len(left) :], right + left[len(right) :]


def _tensordot_terms(args: Args) -> int:
    pairs = zip(*_contracted(args.x, args.y, args.axes), strict=True)
    return math.prod(max(args.x.shape[i], args.y.shape[j]) for i, j in pairs)


def _tensordot_size(args: Args) -> int:
    axes = _contracted(args.x, args.y, args.axes)
    return _all_pairs(args) // math.prod(t.shape[i] for t, own in zip((args.x, args.y), axes, strict=True) for i in own)


def _paired_axes(draw: Draw, spec: TensorSpec) -> Tensor:
    """A count of axes, one list for both operands, or a list for each; the axes agree in size where some do."""
    x, y = draw.specs.x.shape, draw.specs.y.shape
    if not spec.shape:
        return draw.tensor(max(n for n in range(min(len(x), len(y)) + 1) if x[len(x) - n :] == y[:n]))
    shared = isinstance(draw.specs.axes, TensorSpec) and len(spec.shape) == 1
    left: list[int] = []
    right: list[int] = []
    for i, j in itertools.product(range(len(x)), range(len(y))):
        if (x[i] == y[j] or 1 in (x[i], y[j])) and i not in left and j not in right and (i == j or not shared):
            left.append(i)
            right.append(j)
    lists = [(own + [i for i in range(spec.shape[-1]) if i not in own])[: spec.shape[-1]] for own in (left, right)]
    return draw.tensor(lists[: spec.shape[0]] if len(spec.shape) == 2 else lists[min(draw.position, 1)])


@reference("tensordot", axes=_paired_axes, terms=_tensordot_terms, size=_tensordot_size)
def tensordot(x: Tensor, y: Tensor, axes: Any = 2) -> Tensor:
    require_alike(Holds.FLOAT, x, y)
    left, right = _contracted(x, y, axes)
    require_axis(x, *left)
    require_axis(y, *right)
    common_shape([x.shape[axis] for axis in left], [y.shape[axis] for axis in right])
    return torch.tensordot(x, y, (left, right))


def _labels(equation: str, operands: Sequence[Any]) -> tuple[dict[str, int], set[str]]:
    """The size of each label, and those of the output. The axes under an ellipsis are labelled by number."""
    inputs, arrow, output = equation.replace(" ", "").partition("->")
    sizes: dict[str, int] = {}
    for term, operand in zip(inputs.split(","), operands, strict=True):
        head, _, tail = term.partition("...")
        hidden = map(str, range(len(operand.shape) - len(head) - len(tail), 0, -1))
        for label, size in zip([*head, *hidden, *tail], operand.shape, strict=True):
            sizes[label] = max(size, sizes.get(label, 0))
    return sizes, {each for each in sizes if each.isdigit() or (each in output if arrow else inputs.count(each) == 1)}


def _einsum_extent(args: Args, kept: bool) -> int:
    sizes, output = _labels(args.equation, args.operands)
    return math.prod(size for label, size in sizes.items() if (label in output) == kept)


def _require_equation(equation: str, operands: Sequence[Tensor]) -> None:
    inputs, arrow, output = equation.replace(" ", "").partition("->")
    terms, kept = inputs.split(","), output.replace("...", "")
    refuse_if(len(terms) != len(operands), "there must be a term for each operand")
    refuse_if(len(set(kept)) < len(kept) or set(kept) - set(inputs), "an output label comes twice, or in no input")
    sizes: dict[str, list[tuple[int, ...]]] = {}
    for term, operand in zip(terms, operands, strict=True):
        head, dots, tail = term.partition("...")
        spare = operand.ndim - len(head) - len(tail)
        refuse_if(spare < 0 or (spare and not dots), "there must be a label for each axis")
        refuse_if(spare and arrow and "..." not in output, "the output must keep the axes that are broadcast")
        sizes.setdefault("...", []).append(operand.shape[len(head) : len(head) + spare])
        own: dict[str, int] = {}
        for label, size in zip(
            head + tail, operand.shape[: len(head)] + operand.shape[len(head) + spare :], strict=True
        ):
            refuse_if(own.setdefault(label, size) != size, "a diagonal needs axes of one length")
            sizes.setdefault(label, []).append((size,))
    for shapes in sizes.values():
        common_shape(*shapes)


@reference("einsum", terms=lambda a: _einsum_extent(a, False) + len(a.operands), size=lambda a: _einsum_extent(a, True))
def einsum(equation: str, *operands: Tensor) -> Tensor:
    require_alike(Holds.NUMBER, *operands)
    _require_equation(equation, operands)
    if not all(each.numel() for each in operands):  # the search for the best order divides by the work
        with torch.backends.opt_einsum.flags(enabled=False):
            return torch.einsum(equation, *operands).to(operands[0].dtype)
    return torch.einsum(equation, *operands).to(operands[0].dtype)


def _factor(batch: str, rows: str, columns: str, transposed: str) -> Any:
    return arg.tensor(lambda a: (batch, *(rows, columns)[:: -1 if getattr(a, transposed) else 1]))


def _equation(c: arg.Choices) -> str:
    """Letters may repeat within an operand, and be summed over or kept in any order."""
    terms = [
        c.pick(("", "", "", "...")) + "".join(c.pick("ijkl") for _ in range(c.whole(0, 3)))
        for _ in range(c.whole(1, 3))
    ]
    kept = [letter for letter in c.shuffled("ijkl") if letter in "".join(terms) and c.chance(0.6)]
    result = "->" + "..." * any("." in term for term in terms) + "".join(kept)
    return ",".join(terms) + result * c.chance(0.8)


def _einsum_operands(c: arg.Choices) -> list[TensorSpec]:
    terms = c.equation.partition("->")[0].upper().split(",")
    return [TensorSpec(c.shape_of(" ".join(term.replace("...", "~")).replace("~", "~B")), c.shared) for term in terms]


def _chain(c: arg.Choices) -> list[TensorSpec]:
    shapes = [(getattr(c, f"N{at}"), getattr(c, f"N{at + 1}")) for at in range(c.whole(2, 5))]
    shapes[0], shapes[-1] = shapes[0][c.chance(0.2) :], shapes[-1][: 2 - c.chance(0.2)]
    return [TensorSpec(shape, c.shared) for shape in shapes]


_PLAIN = dict.fromkeys(("transpose_x", "transpose_y"), arg.never)
_FACTORS = {"x": _factor("~B", "M", "K", "transpose_x"), "y": _factor("~B", "K", "N", "transpose_y")}
describe("matmul", **_FACTORS)
describe("matmul", **_FACTORS | {"x": "K", "transpose_x": arg.never})
describe("matmul", **_FACTORS | {"y": "K", "transpose_y": arg.never})
describe("matmul", x="~B M K|~B M K|K", y="~B K N|~B K N|K", **_PLAIN)
describe("Tensor.__matmul__", x="~B M K|~B M K|K", y="~B K N|~B K N|K")
describe("Tensor.__rmatmul__", y="~B M K|K", x="~B K N|K")
describe(
    "_C_ops.matmul_grad",
    x=_factor("*B", "M", "K", "transpose_x"),
    y=_factor("~B", "K", "N", "transpose_y"),
    out_grad="*B M N",
)
describe("mm", input="M K|M K|*B M K|K", mat2="K N|K N|K")
describe("bmm", x="B M K", y="B K N")
describe("mv", x="M N", vec="N")
describe("addmm", input="M N|M N|1 N|M 1|N|1 1", x="M K", y="K N", beta=arg.real, alpha=arg.real)
describe("baddbmm", input="B M N|B M N|M N|1 M N|B 1 N|B M 1", x="B M K", y="B K N", beta=arg.real, alpha=arg.real)
describe("addmm_", "Tensor.addmm_", input="M N", x="M K", y="K N", beta=arg.real, alpha=arg.real)
describe("baddbmm_", "Tensor.baddbmm_", input="B M N", x="B M K", y="B K N", beta=arg.real, alpha=arg.real)
describe("dot", x="N", y="N")
describe("dot", x="B N", y="B N")
describe("vecdot", x="*S N", y="~S N", axis=arg.never)
describe("vecdot", x="*S N", y="*S N")
describe("inner", x="* N", y="* N")
describe("outer", x="M|M|a M|", y="N|N|b N")
describe("kron", x="|M|M N|a M N", y="|P|p q|p q r")
describe("cross", x="*A 3 *B", y="*A 3 *B", axis=arg.axis_after())
describe("cross", x="*A 3 *B", y="*A 3 *B", axis=arg.never)
describe("linalg.multi_dot", x=_chain)
describe("tensordot", x="*A *K", y="*K *B", axes=arg.always(lambda c: len(c.sizes_of("K", 3))))
describe(
    "tensordot", x="M J K", y="K N J", axes=arg.always(([[1, 2], [2, 0]], [[2], [0]], [[1], [2]], [[2, 1], [0, 2]]))
)
describe("einsum", equation=_equation, operands=_einsum_operands)
