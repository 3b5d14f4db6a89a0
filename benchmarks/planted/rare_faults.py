"""One hundred faults, each in a different Paddle API, that fire only on a rare kind of valid call."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Fault(NamedTuple):
    when: str
    fires: Callable[..., object]
    witness: str


def is_tensor(x):
    return hasattr(x, "stop_gradient")


def dtype(x):
    return str(x.dtype).rsplit(".", 1)[-1].lower()


def is_complex(x):
    return dtype(x).startswith("complex")


def is_integer(x):
    return "int" in dtype(x)


def rank(x):
    return len(x.shape)


def size(x):
    return int(np.prod(x.shape))


def array(x):
    """The values of a tensor or of a Python value; bfloat16 is widened to float32."""
    if not is_tensor(x):
        return np.asarray(x)
    if dtype(x) == "bfloat16":
        return (x.numpy().astype(np.uint32) << 16).view(np.float32)
    return x.numpy()


def number(x):
    return array(x).item()


def ints(x, repeat=1):
    """An attribute as a list of integers; a single integer is repeated."""
    if x is None:
        return []
    nested = isinstance(x, (list, tuple))
    flat = [n for item in x for n in ints(item)] if nested else [int(n) for n in array(x).flat]
    return flat * repeat if len(flat) == 1 else flat


def axes(x, axis):
    return [n % rank(x) for n in ints(axis)]


def length(x, axis):
    return size(x) if axis is None else x.shape[number(axis)]


def is_inner(x, axis):
    """The axis has more than one element before it and more than one after it."""
    (n,) = axes(x, axis)
    return np.prod(x.shape[:n]) > 1 and np.prod(x.shape[n + 1 :]) > 1


def rows(x, axis):
    """The values with one row for each slice that an operator reduces or scans."""
    named = axes(x, axis) or list(range(rank(x)))
    moved = np.moveaxis(array(x), named, range(-len(named), 0))
    return moved.reshape(-1, int(np.prod([x.shape[n] for n in named])))


def strided(x):
    return size(x) > 1 and not x.is_contiguous()


def expanded(x):
    return size(x) > 1 and any(step == 0 and n > 1 for step, n in zip(x.strides, x.shape, strict=True))


def needs_grad(x):
    return is_tensor(x) and not x.stop_gradient


def stretched(x, other):
    """Broadcasting against the other tensor repeats elements of this one."""
    return np.prod(np.broadcast_shapes(tuple(x.shape), tuple(other.shape))) > size(x) > 0


def repeats(values):
    return len(np.unique(values)) < np.size(values)


def tied_top(table):
    return ((table == table.max(axis=1, keepdims=True)).sum(axis=1) > 1).any()


def narrow(table):
    """Some row varies, but by less than a thousandth of its mean."""
    table = table.astype(np.float64)
    spread = table.std(axis=1)
    return ((np.ptp(table, axis=1) > 0) & (spread * 1000 < np.abs(table.mean(axis=1)))).any()


def singular(x):
    return min(x.shape[-2:]) > 1 and np.any(np.linalg.matrix_rank(array(x)) < min(x.shape[-2:]))


def spatial(x, data_format):
    return list(x.shape[1:-1] if data_format.endswith("C") else x.shape[2:])


def channels(x, data_format):
    return x.shape[-1] if data_format.endswith("C") else x.shape[1]


def is_index_array(part):
    return isinstance(part, (list, np.ndarray)) or (is_tensor(part) and rank(part) > 0)


def arrays_apart(item):
    if not isinstance(item, tuple):
        return False
    places = [i for i, part in enumerate(item) if is_index_array(part)]
    between = item[places[0] : places[-1]] if places else ()
    return any(part is None or part is Ellipsis or isinstance(part, slice) for part in between)


def narrow_channel(
    x,
    running_mean,
    running_var,
    weight=None,
    bias=None,
    training=False,
    momentum=0.9,
    epsilon=1e-5,
    data_format="NCHW",
    *_,
    **__,
):
    table = np.moveaxis(array(x), -1 if data_format.endswith("C") else 1, 0)
    return training and narrow(table.reshape(len(table), -1))


def repeated_label(equation):
    terms = equation.replace(" ", "").replace(".", "").split("->")[0].split(",")
    return any(len(set(term)) < len(term) for term in terms)


ELEMENTWISE = {
    "paddle.add": Fault(
        "the two dtypes differ and the first input is broadcast",
        lambda x, y, *_, **__: dtype(x) != dtype(y) and rank(x) > 0 and stretched(x, y),
        'paddle.add(Tensor([1, 4],"float32"), Tensor([3, 4],"float64"))',
    ),
    "paddle.subtract": Fault(
        "each input is broadcast against the other and the result has rank 5 or more",
        lambda x, y, *_, **__: max(rank(x), rank(y)) >= 5 and stretched(x, y) and stretched(y, x),
        'paddle.subtract(Tensor([2, 1, 3, 1, 2],"float32"), Tensor([4, 1, 2, 2],"float32"))',
    ),
    "paddle.multiply": Fault(
        "one tensor that is not contiguous is passed twice",
        lambda x, y, *_, **__: x is y and strided(x),
        'x = Tensor([2, 3],"float32",is_contiguous=False,strides=[1,2]); paddle.multiply(x, x)',
    ),
    "paddle.divide": Fault(
        "the divisor is broadcast and it alone needs a gradient",
        lambda x, y, *_, **__: needs_grad(y) and not needs_grad(x) and stretched(y, x),
        'paddle.divide(Tensor([3, 4],"float32",stop_gradient=True), Tensor([3, 1],"float32"))',
    ),
    "paddle.remainder": Fault(
        "a negative float divisor divides a dividend other than zero exactly",
        lambda x, y, *_, **__: (
            "float" in dtype(x) and ((array(y) < 0) & (array(x) != 0) & (np.fmod(array(x), array(y)) == 0)).any()
        ),
        'paddle.remainder(Tensor([2],"float32",values=[6,5]), Tensor([2],"float32",values=[-3,2]))',
    ),
    "paddle.floor_divide": Fault(
        "the dtype is int8 or int16 and some pair of operands differs in sign",
        lambda x, y, *_, **__: dtype(x) in ("int8", "int16") and (np.sign(array(x)) * np.sign(array(y)) < 0).any(),
        'paddle.floor_divide(Tensor([2],"int16",values=[-7,5]), Tensor([2],"int16",values=[2,3]))',
    ),
    "paddle.pow": Fault(
        "the exponent is a tensor and a zero base meets a zero exponent",
        lambda x, y, *_, **__: is_tensor(y) and ((array(x) == 0) & (array(y) == 0)).any(),
        'paddle.pow(Tensor([3],"float32",values=[0,1,2]), Tensor([3],"float32",values=[0,2,1]))',
    ),
    "paddle.fmax": Fault(
        "the second input is broadcast and holds a NaN",
        lambda x, y, *_, **__: stretched(y, x) and np.isnan(array(y)).any(),
        'paddle.fmax(Tensor([2, 3],"float32"), Tensor([3],"float32",values=[1,nan,2]))',
    ),
    "paddle.copysign": Fault(
        "the sign comes from a negative zero",
        lambda x, y, *_, **__: size(x) > 0 and ((array(y) == 0) & np.signbit(array(y))).any(),
        'paddle.copysign(Tensor([3],"float32"), Tensor([3],"float32",values=[1,-0.0,-2]))',
    ),
    "paddle.lerp": Fault(
        "the weight is a tensor of higher rank than both ends",
        lambda x, y, weight, *_, **__: is_tensor(weight) and rank(weight) > max(rank(x), rank(y)) and size(weight) > 1,
        'paddle.lerp(Tensor([3],"float32"), Tensor([3],"float32"), Tensor([2, 3],"float32"))',
    ),
    "paddle.clip": Fault(
        "one bound is a tensor, the other is a Python number, and the input holds integers",
        lambda x, min=None, max=None, *_, **__: (
            is_integer(x) and min is not None and max is not None and is_tensor(min) != is_tensor(max)
        ),
        'paddle.clip(Tensor([2, 3],"int32"), Tensor([1],"int32",values=[1]), 4)',
    ),
    "paddle.bitwise_right_shift": Fault(
        "a logical shift moves a negative number by zero places",
        lambda x, y, is_arithmetic=True, *_, **__: not is_arithmetic and ((array(x) < 0) & (array(y) == 0)).any(),
        'paddle.bitwise_right_shift(Tensor([2],"int32",values=[-8,8]), Tensor([2],"int32",values=[0,1]), False)',
    ),
    "paddle.expm1": Fault(
        "a float64 input of more than 256 elements leaves 7 over after blocks of 8",
        lambda x, *_, **__: dtype(x) == "float64" and size(x) > 256 and size(x) % 8 == 7,
        'paddle.expm1(Tensor([9, 31],"float64"))',
    ),
    "paddle.nan_to_num": Fault(
        "neginf is given without posinf and the input holds a positive infinity",
        lambda x, nan=0.0, posinf=None, neginf=None, *_, **__: (
            posinf is None and neginf is not None and np.isposinf(array(x)).any()
        ),
        'paddle.nan_to_num(Tensor([3],"float32",values=[inf,1,-inf]), neginf=-5.0)',
    ),
    "paddle.Tensor.add_": Fault(
        "the target is not contiguous and the other input is broadcast",
        lambda x, y, *_, **__: strided(x) and stretched(y, x),
        'paddle.Tensor.add_(Tensor([2, 3],"float32",stop_gradient=True,is_contiguous=False,strides=[1,2]), '
        'Tensor([3],"float32"))',
    ),
}

REDUCTIONS = {
    "paddle.sum": Fault(
        "an input of rank 5 or more is reduced over axes that are neither adjacent nor in rising order",
        lambda x, axis=None, *_, **__: (
            rank(x) >= 5 and axes(x, axis) != sorted(axes(x, axis)) and np.ptp(axes(x, axis)) >= len(ints(axis))
        ),
        'paddle.sum(Tensor([2, 3, 2, 3, 2],"float32"), axis=list[3,0,])',
    ),
    "paddle.mean": Fault(
        "the input is an expanded view and keepdim is set",
        lambda x, axis=None, keepdim=False, *_, **__: keepdim and expanded(x),
        'paddle.mean(Tensor([4, 3],"float32",is_contiguous=False,strides=[0,1]), 0, True)',
    ),
    "paddle.prod": Fault(
        "along a named axis of 3 or more elements, some slice holds exactly one zero and a gradient is needed",
        lambda x, axis=None, *_, **__: (
            needs_grad(x)
            and ints(axis)
            and rows(x, axis).shape[1] >= 3
            and ((rows(x, axis) == 0).sum(axis=1) == 1).any()
        ),
        'paddle.prod(Tensor([2, 3],"float32",values=[1,0,2,3,4,5]), axis=1)',
    ),
    "paddle.amax": Fault(
        "two or more axes are named and the largest float of some slice is tied",
        lambda x, axis=None, *_, **__: "float" in dtype(x) and len(ints(axis)) > 1 and tied_top(rows(x, axis)),
        'paddle.amax(Tensor([2, 2, 2],"float32",values=[5,1,2,3,5,0,1,2]), axis=list[0,2,])',
    ),
    "paddle.var": Fault(
        "some slice has a spread below a thousandth of its mean",
        lambda x, axis=None, *_, **__: narrow(rows(x, axis)),
        'paddle.var(Tensor([4],"float32",values=[10000,10001,10002,10000.5]))',
    ),
    "paddle.logsumexp": Fault(
        "one slice is all negative infinity and another is not",
        lambda x, axis=None, *_, **__: len(set(np.isneginf(rows(x, axis)).all(axis=1))) == 2,
        'paddle.logsumexp(Tensor([2, 2],"float32",values=[-inf,-inf,1,2]), axis=1)',
    ),
    "paddle.nanmedian": Fault(
        "the mode is min and NaNs leave an even count of numbers in some slice",
        lambda x, axis=None, keepdim=False, mode="avg", *_, **__: (
            mode == "min" and any(0 < row.sum() < len(row) and row.sum() % 2 == 0 for row in ~np.isnan(rows(x, axis)))
        ),
        'paddle.nanmedian(Tensor([1, 5],"float32",values=[4,nan,1,3,2]), axis=1, mode="min")',
    ),
    "paddle.quantile": Fault(
        "several quantiles come in an order that is not rising and the interpolation is not linear",
        lambda x, q, axis=None, keepdim=False, interpolation="linear", *_, **__: (
            interpolation != "linear" and (np.diff(array(q).ravel()) < 0).any()
        ),
        'paddle.quantile(Tensor([3, 5],"float32"), list[0.75,0.25,], axis=1, interpolation="lower")',
    ),
    "paddle.all": Fault(
        "a reduced axis is empty while the axes that remain are not",
        lambda x, axis=None, *_, **__: (
            size(x) == 0
            and 0 < len(ints(axis)) < rank(x)
            and all(n > 0 for i, n in enumerate(x.shape) if i not in axes(x, axis))
        ),
        'paddle.all(Tensor([3, 0],"bool"), axis=1)',
    ),
    "paddle.argmin": Fault(
        "the result is int32 and the axis has more than 256 elements",
        lambda x, axis=None, keepdim=False, dtype="int64", *_, **__: (
            "int32" in str(dtype).lower() and axis is not None and length(x, axis) > 256
        ),
        'paddle.argmin(Tensor([2, 300],"float32"), axis=1, dtype="int32")',
    ),
    "paddle.dist": Fault(
        "p is negative infinity and the first input is broadcast",
        lambda x, y, p=2, *_, **__: p == -np.inf and stretched(x, y),
        'paddle.dist(Tensor([3],"float32"), Tensor([2, 3],"float32"), -inf)',
    ),
}

SCANS = {
    "paddle.cumsum": Fault(
        "no axis is named and the input, of rank 3 or more, is not contiguous",
        lambda x, axis=None, *_, **__: axis is None and rank(x) >= 3 and strided(x),
        'paddle.cumsum(Tensor([2, 3, 4],"float32",is_contiguous=False,strides=[1,2,6]))',
    ),
    "paddle.cumprod": Fault(
        "a complex input is scanned along an inner axis named by a negative number",
        lambda x, dim=None, *_, **__: is_complex(x) and number(dim) < 0 and is_inner(x, dim),
        'paddle.cumprod(Tensor([2, 3, 4],"complex64"), dim=-2)',
    ),
    "paddle.cummax": Fault(
        "some scanned slice holds two or more NaNs and a number",
        lambda x, axis=None, *_, **__: any(2 <= row.sum() < len(row) for row in np.isnan(rows(x, axis))),
        'paddle.cummax(Tensor([5],"float32",values=[1,nan,3,nan,2]), axis=0)',
    ),
    "paddle.logcumsumexp": Fault(
        "a later element of some slice exceeds the first by more than exp can hold in float32",
        lambda x, axis=None, *_, **__: (
            dtype(x) == "float32" and (rows(x, axis).max(axis=1) - rows(x, axis)[:, 0] > 89).any()
        ),
        'paddle.logcumsumexp(Tensor([3],"float32",values=[-100,0,100]), axis=0)',
    ),
    "paddle.diff": Fault(
        "the order is 2 or more and append is given without prepend",
        lambda x, n=1, axis=-1, prepend=None, append=None, *_, **__: n >= 2 and prepend is None and append is not None,
        'paddle.diff(Tensor([2, 5],"float32"), n=2, append=Tensor([2, 1],"float32"))',
    ),
}

SEARCH = {
    "paddle.topk": Fault(
        "the smallest are asked for and k takes the whole of an axis longer than 1",
        lambda x, k, axis=None, largest=True, *_, **__: (
            not largest and 1 < number(k) == length(x, -1 if axis is None else axis)
        ),
        'paddle.topk(Tensor([4, 3],"float32"), 4, axis=0, largest=False)',
    ),
    "paddle.argsort": Fault(
        "a stable descending sort meets ties in a slice of more than 16 elements",
        lambda x, axis=-1, descending=False, stable=False, *_, **__: (
            descending and stable and length(x, axis) > 16 and any(repeats(row) for row in rows(x, axis))
        ),
        'paddle.argsort(Tensor([20],"float32",values=1), descending=True, stable=True)',
    ),
    "paddle.searchsorted": Fault(
        "right is set and a value equals an entry that is repeated in a sorted row",
        lambda sorted_sequence, values, out_int32=False, right=False, *_, **__: (
            right
            and any(np.isin(row[1:][row[1:] == row[:-1]], array(values)).any() for row in rows(sorted_sequence, -1))
        ),
        'paddle.searchsorted(Tensor([4],"float32",values=[1,2,2,3]), Tensor([2],"float32",values=[2,0]), right=True)',
    ),
    "paddle.kthvalue": Fault(
        "every slice has 8 or more elements and is already in falling order",
        lambda x, k, axis=None, *_, **__: (
            (table := rows(x, -1 if axis is None else axis)).shape[1] >= 8
            and (table[:, 1:] <= table[:, :-1]).all()
            and (table[:, -1] < table[:, 0]).any()
        ),
        'paddle.kthvalue(Tensor([8],"float32",values=[8,7,6,5,4,3,2,1]), 3)',
    ),
    "paddle.mode": Fault(
        "keepdim is set and the axis has one element and is not the last",
        lambda x, axis=-1, keepdim=False, *_, **__: keepdim and length(x, axis) == 1 and axes(x, axis) != [rank(x) - 1],
        'paddle.mode(Tensor([3, 1, 4],"float32"), 1, True)',
    ),
    "paddle.unique": Fault(
        "the inverse is asked for along an axis other than the first, on which two slices are equal",
        lambda x, return_index=False, return_inverse=False, return_counts=False, axis=None, *_, **__: (
            return_inverse and axes(x, axis)[0] > 0 and np.unique(array(x), axis=number(axis)).shape != tuple(x.shape)
        ),
        'paddle.unique(Tensor([2, 3],"int64",values=[1,2,1,3,4,3]), return_inverse=True, axis=1)',
    ),
    "paddle.bincount": Fault(
        "the weights are integers and minlength goes past the largest value",
        lambda x, weights=None, minlength=0, *_, **__: is_integer(weights) and number(minlength) > array(x).max() + 1,
        'paddle.bincount(Tensor([3],"int64",values=[0,2,2]), Tensor([3],"int32",values=[1,2,3]), 8)',
    ),
    "paddle.histogram": Fault(
        "the range is left to the data and the data is one constant, repeated",
        lambda input, bins=100, min=0, max=0, *_, **__: (
            min == max == 0 and size(input) > 1 and np.ptp(array(input)) == 0
        ),
        'paddle.histogram(Tensor([6],"float32",values=2), bins=4)',
    ),
}

SHAPES = {
    "paddle.concat": Fault(
        "an empty tensor stands between two that are not, along an axis other than the first",
        lambda x, axis=0, *_, **__: (
            axes(x[0], axis) != [0] and size(x[0]) > 0 and size(x[-1]) > 0 and any(size(t) == 0 for t in x)
        ),
        'paddle.concat(list[Tensor([2, 3],"float32"),Tensor([2, 0],"float32"),Tensor([2, 1],"float32"),], axis=1)',
    ),
    "paddle.split": Fault(
        "a section of -1 is not the last section and the axis is a tensor",
        lambda x, num_or_sections, axis=0, *_, **__: is_tensor(axis) and -1 in ints(num_or_sections)[:-1],
        'paddle.split(Tensor([2, 7],"float32"), list[2,-1,1,], Tensor([1],"int32",values=[1]))',
    ),
    "paddle.tile": Fault(
        "there are fewer repeat counts than axes in an input of rank 5 or more",
        lambda x, repeat_times, *_, **__: (
            rank(x) >= 5 and len(ints(repeat_times)) < rank(x) and max(ints(repeat_times)) > 1
        ),
        'paddle.tile(Tensor([2, 1, 2, 3, 2],"float32"), list[2,1,])',
    ),
    "paddle.roll": Fault(
        "one axis is named twice",
        lambda x, shifts, axis=None, *_, **__: repeats(axes(x, axis)),
        'paddle.roll(Tensor([3, 5],"float32"), list[1,2,], list[1,-1,])',
    ),
    "paddle.flip": Fault(
        "a bool tensor is flipped along several axes, one of them of length 1",
        lambda x, axis, *_, **__: (
            dtype(x) == "bool" and size(x) > 1 and len(ints(axis)) > 1 and any(x.shape[n] == 1 for n in ints(axis))
        ),
        'paddle.flip(Tensor([3, 1, 4],"bool"), list[1,2,])',
    ),
    "paddle.transpose": Fault(
        "the rank is 7 or more and the last axis moves",
        lambda x, perm, *_, **__: rank(x) >= 7 and axes(x, perm)[-1] != rank(x) - 1,
        'paddle.transpose(Tensor([2, 1, 2, 3, 1, 2, 2],"float32"), list[6,0,1,2,3,4,5,])',
    ),
    "paddle.diagonal": Fault(
        "the first axis comes after the second and a negative offset leaves some of the diagonal",
        lambda x, offset=0, axis1=0, axis2=1, *_, **__: (
            axes(x, axis1) > axes(x, axis2) and -x.shape[axis1] < offset < 0
        ),
        'paddle.diagonal(Tensor([3, 2, 4],"float32"), -1, 2, 0)',
    ),
    "paddle.repeat_interleave": Fault(
        "a tensor of counts ends in a zero but is not all zeros",
        lambda x, repeats, *_, **__: is_tensor(repeats) and ints(repeats)[-1] == 0 and any(ints(repeats)),
        'paddle.repeat_interleave(Tensor([2, 3],"float32"), Tensor([3],"int64",values=[2,1,0]), axis=1)',
    ),
    "paddle.Tensor.fill_diagonal_": Fault(
        "wrap is set and the matrix is more than twice as tall as it is wide",
        lambda x, value, offset=0, wrap=False, *_, **__: wrap and rank(x) == 2 and x.shape[0] > 2 * x.shape[1] > 0,
        'paddle.Tensor.fill_diagonal_(Tensor([8, 3],"float32",stop_gradient=True), 1.0, wrap=True)',
    ),
}

INDEXING = {
    "paddle.Tensor.__getitem__": Fault(
        "two index arrays are kept apart by a slice, None or Ellipsis",
        lambda self, item, *_, **__: arrays_apart(item),
        'paddle.Tensor.__getitem__(Tensor([3, 4, 5],"float32"), tuple(list[0,2,],slice(None,None,None),list[1,4,],))',
    ),
    "paddle.gather": Fault(
        "the index has rank 0 and the axis is not the first",
        lambda x, index, axis=None, *_, **__: rank(index) == 0 and axes(x, axis)[0] > 0,
        'paddle.gather(Tensor([3, 4],"float32"), Tensor([],"int64",values=[2]), axis=1)',
    ),
    "paddle.gather_nd": Fault(
        "an int32 index names every axis of a matrix or higher rank and holds a negative entry",
        lambda x, index, *_, **__: (
            dtype(index) == "int32" and index.shape[-1] == rank(x) > 1 and (array(index) < 0).any()
        ),
        'paddle.gather_nd(Tensor([3, 4],"float32"), Tensor([2, 2],"int32",values=[0,-1,2,1]))',
    ),
    "paddle.take_along_axis": Fault(
        "broadcast is off and the index is shorter than the input on another axis",
        lambda arr, indices, axis, broadcast=True, *_, **__: (
            not broadcast and any(indices.shape[n] < arr.shape[n] for n in range(rank(arr)) if [n] != axes(arr, axis))
        ),
        'paddle.take_along_axis(Tensor([3, 4],"float32"), Tensor([2, 2],"int64",values=[0,1,2,0]), 0, False)',
    ),
    "paddle.put_along_axis": Fault(
        "a product that leaves out the old values writes twice to one place",
        lambda arr, indices, values, axis, reduce="assign", include_self=True, *_, **__: (
            reduce in ("mul", "multiply") and not include_self and any(repeats(row) for row in rows(indices, axis))
        ),
        'paddle.put_along_axis(Tensor([1, 4],"float32"), Tensor([1, 2],"int64",values=[1,1]), '
        'Tensor([1, 2],"float32"), 1, "mul", False)',
    ),
    "paddle.index_add": Fault(
        "the index repeats and only the added values need a gradient",
        lambda x, index, axis, value, *_, **__: needs_grad(value) and not needs_grad(x) and repeats(array(index)),
        'paddle.index_add(Tensor([3, 2],"float32",stop_gradient=True), Tensor([2],"int64",values=[1,1]), 0, '
        'Tensor([2, 2],"float32"))',
    ),
    "paddle.index_put": Fault(
        "one value is accumulated through a bool mask into several places",
        lambda x, indices, value, accumulate=False, *_, **__: (
            accumulate and size(value) == 1 and any(dtype(t) == "bool" and array(t).sum() > 1 for t in indices)
        ),
        'paddle.index_put(Tensor([3],"float32"), tuple(Tensor([3],"bool",values=[1,0,1]),), '
        'Tensor([1],"float32"), True)',
    ),
    "paddle.scatter": Fault(
        "overwrite is off and there are more updates than rows, in a tensor of rank 3 or more",
        lambda x, index, updates, overwrite=True, *_, **__: not overwrite and rank(x) >= 3 and size(index) > x.shape[0],
        'paddle.scatter(Tensor([2, 2, 3],"float32"), Tensor([3],"int64",values=[0,1,0]), '
        'Tensor([3, 2, 3],"float32"), False)',
    ),
    "paddle.masked_fill": Fault(
        "the mask is broadcast and is true everywhere, on more than one element",
        lambda x, mask, *_, **__: size(mask) > 1 and stretched(mask, x) and array(mask).all(),
        'paddle.masked_fill(Tensor([2, 3],"float32"), Tensor([3],"bool",values=1), 2.0)',
    ),
    "paddle.where": Fault(
        "both branches are one tensor and the condition broadcasts it",
        lambda condition, x=None, y=None, *_, **__: is_tensor(x) and x is y and stretched(x, condition),
        'x = Tensor([3],"float32"); paddle.where(Tensor([2, 3],"bool"), x, x)',
    ),
    "paddle.strided_slice": Fault(
        "a step of -2 or less starts past the end of its axis and takes something",
        lambda x, axes, starts, ends, strides, *_, **__: any(
            step <= -2 and start >= x.shape[n] and len(range(x.shape[n])[start:end:step]) > 0
            for n, start, end, step in zip(ints(axes), ints(starts), ints(ends), ints(strides), strict=True)
        ),
        'paddle.strided_slice(Tensor([3, 7],"float32"), list[1,], list[10,], list[0,], list[-2,])',
    ),
}

LINALG = {
    "paddle.matmul": Fault(
        "both inputs are transposed and the batch of the first is broadcast",
        lambda x, y, transpose_x=False, transpose_y=False, *_, **__: (
            transpose_x
            and transpose_y
            and rank(x) >= 3
            and np.prod(np.broadcast_shapes(tuple(x.shape[:-2]), tuple(y.shape[:-2]))) > np.prod(x.shape[:-2])
        ),
        'paddle.matmul(Tensor([1, 4, 3],"float32"), Tensor([2, 5, 4],"float32"), True, True)',
    ),
    "paddle.addmm": Fault(
        "beta is zero and the added input is broadcast",
        lambda input, x, y, beta=1.0, *_, **__: beta == 0 and size(input) < x.shape[0] * y.shape[1],
        'paddle.addmm(Tensor([1, 4],"float32"), Tensor([3, 2],"float32"), Tensor([2, 4],"float32"), beta=0.0)',
    ),
    "paddle.linalg.solve": Fault(
        "a matrix has a zero in its first pivot place",
        lambda x, y, *_, **__: x.shape[-1] > 1 and (array(x)[..., 0, 0] == 0).any(),
        'paddle.linalg.solve(Tensor([2, 2],"float64",values=[0,1,2,3]), Tensor([2, 1],"float64"))',
    ),
    "paddle.linalg.triangular_solve": Fault(
        "a lower matrix is transposed and taken to have a unit diagonal",
        lambda x, y, upper=True, transpose=False, unitriangular=False, *_, **__: (
            not upper and transpose and unitriangular and x.shape[-1] > 1
        ),
        'paddle.linalg.triangular_solve(Tensor([3, 3],"float64"), Tensor([3, 2],"float64"), False, True, True)',
    ),
    "paddle.linalg.det": Fault(
        "a batch of several matrices holds a singular one",
        lambda x, *_, **__: np.prod(x.shape[:-2]) > 1 and singular(x),
        'paddle.linalg.det(Tensor([2, 2, 2],"float64",values=[1,2,2,4,1,0,0,1]))',
    ),
    "paddle.linalg.pinv": Fault(
        "a wide matrix lacks full rank",
        lambda x, *_, **__: x.shape[-2] < x.shape[-1] and singular(x),
        'paddle.linalg.pinv(Tensor([2, 3],"float64",values=[1,2,3,2,4,6]))',
    ),
    "paddle.linalg.eigh": Fault(
        "the upper triangle is read from a matrix that is not contiguous",
        lambda x, UPLO="L", *_, **__: UPLO == "U" and strided(x),
        'paddle.linalg.eigh(Tensor([2, 2],"float64",values=[2,1,1,3],is_contiguous=False,strides=[1,2]), "U")',
    ),
    "paddle.linalg.matrix_power": Fault(
        "the power is -3 or less and the matrices are 1 by 1",
        lambda x, n, *_, **__: n <= -3 and x.shape[-1] == 1,
        'paddle.linalg.matrix_power(Tensor([3, 1, 1],"float64"), -3)',
    ),
    "paddle.einsum": Fault(
        "a label repeats within one operand and there is another operand",
        lambda equation, *operands, **__: len(operands) > 1 and repeated_label(equation),
        'paddle.einsum("ii,ij->j", Tensor([3, 3],"float32"), Tensor([3, 4],"float32"))',
    ),
    "paddle.cdist": Fault(
        "one tensor of more than 25 rows is passed twice with p of 2",
        lambda x, y, p=2.0, *_, **__: x is y and p == 2 and x.shape[-2] > 25,
        'x = Tensor([30, 3],"float32"); paddle.cdist(x, x)',
    ),
}

TRANSFORMS = {
    "paddle.fft.rfft": Fault(
        "an odd n pads an axis that is not the last",
        lambda x, n=None, axis=-1, *_, **__: n % 2 == 1 and n > length(x, axis) and axes(x, axis) != [rank(x) - 1],
        'paddle.fft.rfft(Tensor([4, 3],"float32"), n=7, axis=0)',
    ),
    "paddle.fft.hfft": Fault(
        "n drops some of the input and the norm is ortho",
        lambda x, n=None, axis=-1, norm="backward", *_, **__: norm == "ortho" and n // 2 + 1 < length(x, axis),
        'paddle.fft.hfft(Tensor([2, 8],"complex64"), n=6, norm="ortho")',
    ),
    "paddle.fft.ifftn": Fault(
        "s pads one axis and cuts another",
        lambda x, s=None, axes=None, *_, **__: (
            {-1, 1} <= set(np.sign(np.subtract(ints(s), np.take(x.shape, ints(axes) or range(-len(s), 0)))))
        ),
        'paddle.fft.ifftn(Tensor([4, 6],"complex64"), s=list[6,4,])',
    ),
    "paddle.signal.overlap_add": Fault(
        "frames lie along the first axis of a batch and the hop is a whole frame",
        lambda x, hop_length, axis=-1, *_, **__: axis == 0 and rank(x) >= 3 and hop_length == x.shape[1] > 1,
        'paddle.signal.overlap_add(Tensor([3, 4, 2],"float32"), 4, axis=0)',
    ),
}

ACTIVATIONS = {
    "paddle.nn.functional.softmax": Fault(
        "the axis is an inner one and its length, above 16, leaves 1 over after blocks of 8",
        lambda x, axis=-1, *_, **__: is_inner(x, axis) and length(x, axis) > 16 and length(x, axis) % 8 == 1,
        'paddle.nn.functional.softmax(Tensor([2, 17, 3],"float32"), axis=1)',
    ),
    "paddle.nn.functional.softplus": Fault(
        "beta is not 1 and it carries an element across the threshold",
        lambda x, beta=1, threshold=20, *_, **__: (
            beta != 1 and ((array(x) * beta > threshold) & (array(x) <= threshold)).any()
        ),
        'paddle.nn.functional.softplus(Tensor([2],"float32",values=[1,15]), beta=2.0)',
    ),
    "paddle.nn.functional.prelu": Fault(
        "channels come last in an input of rank 5 and each has its own slope",
        lambda x, weight, data_format="NCHW", *_, **__: data_format.endswith("C") and size(weight) > 1 and rank(x) == 5,
        'paddle.nn.functional.prelu(Tensor([2, 2, 4, 4, 3],"float32"), Tensor([3],"float32"), "NDHWC")',
    ),
    "paddle.nn.functional.hardshrink": Fault(
        "an element equals the negative of a threshold above zero",
        lambda x, threshold=0.5, *_, **__: threshold > 0 and (array(x) == -threshold).any(),
        'paddle.nn.functional.hardshrink(Tensor([3],"float32",values=[-0.5,0.2,1]))',
    ),
    "paddle.nn.functional.maxout": Fault(
        "channels come last and all of them form one group",
        lambda x, groups, axis=1, *_, **__: axis in (-1, 3) and 1 < groups == x.shape[-1],
        'paddle.nn.functional.maxout(Tensor([2, 3, 3, 4],"float32"), 4, axis=-1)',
    ),
}

NORMS = {
    "paddle.nn.functional.layer_norm": Fault(
        "several axes are normalized with a bias and no weight",
        lambda x, normalized_shape, weight=None, bias=None, *_, **__: (
            len(ints(normalized_shape)) > 1 and weight is None and bias is not None
        ),
        'paddle.nn.functional.layer_norm(Tensor([2, 3, 4],"float32"), list[3,4,], bias=Tensor([12],"float32"))',
    ),
    "paddle.nn.functional.group_norm": Fault(
        "channels come last and each of several groups has one channel",
        lambda x, num_groups, epsilon=1e-5, weight=None, bias=None, data_format="NCHW", *_, **__: (
            data_format.endswith("C") and 1 < num_groups == channels(x, data_format)
        ),
        'paddle.nn.functional.group_norm(Tensor([2, 3, 3, 4],"float32"), 4, data_format="NHWC")',
    ),
    "paddle.nn.functional.batch_norm": Fault(
        "in training, the values of some channel have a spread below a thousandth of their mean",
        narrow_channel,
        'paddle.nn.functional.batch_norm(Tensor([3, 2],"float32",values=[5000,1,5001,2,5002,4]), '
        'Tensor([2],"float32",stop_gradient=True), Tensor([2],"float32",values=1,stop_gradient=True), '
        'Tensor([2],"float32"), Tensor([2],"float32"), training=True)',
    ),
    "paddle.nn.functional.normalize": Fault(
        "p is not 2 and some slice of several elements is all zeros",
        lambda x, p=2, axis=1, *_, **__: p != 2 and length(x, axis) > 1 and (rows(x, axis) == 0).all(axis=1).any(),
        'paddle.nn.functional.normalize(Tensor([2, 2],"float32",values=[0,0,1,2]), p=1)',
    ),
}

POOLING = {
    "paddle.nn.functional.max_pool2d": Fault(
        "the mask is asked for and ceil_mode adds a partial window",
        lambda x, kernel_size, stride=None, padding=0, return_mask=False, ceil_mode=False, *_, **__: (
            return_mask
            and ceil_mode
            and any(
                (n + 2 * pad - kernel) % step
                for n, kernel, step, pad in zip(
                    x.shape[2:],
                    ints(kernel_size, 2),
                    ints(stride, 2) or ints(kernel_size, 2),
                    ints(padding, 2),
                    strict=True,
                )
            )
        ),
        'paddle.nn.functional.max_pool2d(Tensor([1, 2, 5, 5],"float32"), 2, return_mask=True, ceil_mode=True)',
    ),
    "paddle.nn.functional.avg_pool3d": Fault(
        "padding counts in the average and only some axes are padded",
        lambda x, kernel_size, stride=None, padding=0, ceil_mode=False, exclusive=True, *_, **__: (
            not exclusive and len(ints(padding)) in (3, 6) and min(ints(padding)) == 0 < max(ints(padding))
        ),
        'paddle.nn.functional.avg_pool3d(Tensor([1, 2, 4, 4, 4],"float32"), 3, 1, list[1,0,0,], exclusive=False)',
    ),
    "paddle.nn.functional.adaptive_avg_pool2d": Fault(
        "the output is larger than the input on one axis and smaller on the other",
        lambda x, output_size, data_format="NCHW", *_, **__: (
            np.prod(np.subtract(ints(output_size, 2), spatial(x, data_format))) < 0
        ),
        'paddle.nn.functional.adaptive_avg_pool2d(Tensor([1, 2, 3, 7],"float32"), list[5,4,])',
    ),
    "paddle.nn.functional.max_pool1d": Fault(
        "the stride is longer than the window and the input is padded",
        lambda x, kernel_size, stride=None, padding=0, *_, **__: (
            ints(stride)[0] > ints(kernel_size)[0] and max(ints(padding)) > 0
        ),
        'paddle.nn.functional.max_pool1d(Tensor([1, 2, 11],"float32"), 2, 4, 1)',
    ),
}

CONVOLUTION = {
    "paddle.nn.functional.conv2d": Fault(
        "a depthwise convolution has several filters for each channel and a dilation",
        lambda x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1, *_, **__: (
            weight.shape[1] == 1 and weight.shape[0] > groups > 1 and max(ints(dilation)) > 1
        ),
        'paddle.nn.functional.conv2d(Tensor([1, 3, 8, 8],"float32"), Tensor([6, 1, 3, 3],"float32"), '
        "dilation=2, groups=3)",
    ),
    "paddle.nn.functional.conv1d": Fault(
        "SAME padding is used with a kernel longer than the input",
        lambda x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1, data_format="NCL", *_, **__: (
            isinstance(padding, str) and padding.upper() == "SAME" and weight.shape[2] > spatial(x, data_format)[0]
        ),
        'paddle.nn.functional.conv1d(Tensor([2, 3, 3],"float32"), Tensor([4, 3, 5],"float32"), padding="SAME")',
    ),
    "paddle.nn.functional.conv2d_transpose": Fault(
        "there are several groups and the output padding differs between the two axes",
        lambda x, weight, bias=None, stride=1, padding=0, output_padding=0, dilation=1, groups=1, *_, **__: (
            groups > 1 and len(set(ints(output_padding))) > 1
        ),
        'paddle.nn.functional.conv2d_transpose(Tensor([1, 4, 3, 3],"float32"), Tensor([4, 2, 3, 3],"float32"), '
        "stride=2, output_padding=list[1,0,], groups=2)",
    ),
    "paddle.nn.functional.unfold": Fault(
        "four paddings are given, opposite sides differ, and a stride is above 1",
        lambda x, kernel_sizes, strides=1, paddings=0, *_, **__: (
            len(ints(paddings)) == 4 and ints(paddings)[:2] != ints(paddings)[2:] and max(ints(strides)) > 1
        ),
        'paddle.nn.functional.unfold(Tensor([1, 2, 6, 6],"float32"), 3, 2, list[1,0,0,2,])',
    ),
}

LOSSES = {
    "paddle.nn.functional.cross_entropy": Fault(
        "class weights are given and some, but not all, labels are ignored",
        lambda input, label, weight=None, ignore_index=-100, *_, **__: (
            weight is not None and is_integer(label) and 0 < (array(label) == ignore_index).sum() < size(label)
        ),
        'paddle.nn.functional.cross_entropy(Tensor([3, 4],"float32"), Tensor([3],"int64",values=[0,2,1]), '
        'Tensor([4],"float32",stop_gradient=True), ignore_index=2)',
    ),
    "paddle.nn.functional.nll_loss": Fault(
        "several labels are averaged and every one of them is ignored",
        lambda input, label, weight=None, ignore_index=-100, reduction="mean", *_, **__: (
            reduction == "mean" and size(label) > 1 and (array(label) == ignore_index).all()
        ),
        'paddle.nn.functional.nll_loss(Tensor([3, 4],"float32"), Tensor([3],"int64",values=1), ignore_index=1)',
    ),
    "paddle.nn.functional.binary_cross_entropy": Fault(
        "a probability of exactly 1 meets a label below 1",
        lambda input, label, *_, **__: ((array(input) == 1) & (array(label) < 1)).any(),
        'paddle.nn.functional.binary_cross_entropy(Tensor([2],"float32",values=[1,0.5]), '
        'Tensor([2],"float32",values=[0,1]))',
    ),
    "paddle.nn.functional.kl_div": Fault(
        "the reduction is batchmean, the rank is 3 or more, and the target is given as logarithms",
        lambda input, label, reduction="mean", log_target=False, *_, **__: (
            reduction == "batchmean" and log_target and rank(input) >= 3
        ),
        'paddle.nn.functional.kl_div(Tensor([2, 3, 4],"float32"), Tensor([2, 3, 4],"float32"), "batchmean", True)',
    ),
    "paddle.nn.functional.smooth_l1_loss": Fault(
        "only the label needs a gradient and nothing is reduced",
        lambda input, label, reduction="mean", *_, **__: (
            reduction == "none" and needs_grad(label) and not needs_grad(input)
        ),
        'paddle.nn.functional.smooth_l1_loss(Tensor([2, 3],"float32",stop_gradient=True), '
        'Tensor([2, 3],"float32"), "none")',
    ),
    "paddle.nn.functional.triplet_margin_loss": Fault(
        "swap is set and the anchor is also passed as the positive",
        lambda input, positive, negative, margin=1.0, p=2, epsilon=1e-6, swap=False, *_, **__: (
            swap and input is positive
        ),
        'x = Tensor([3, 4],"float32"); '
        'paddle.nn.functional.triplet_margin_loss(x, x, Tensor([3, 4],"float32"), swap=True)',
    ),
}

RESAMPLING = {
    "paddle.nn.functional.interpolate": Fault(
        "corners are aligned and one axis of the output, but not every axis, has length 1",
        lambda x, size=None, scale_factor=None, mode="nearest", align_corners=False, *_, **__: (
            align_corners and min(ints(size)) == 1 < max(ints(size))
        ),
        'paddle.nn.functional.interpolate(Tensor([1, 2, 4, 4],"float32"), list[1,6,], mode="bilinear", '
        "align_corners=True)",
    ),
    "paddle.nn.functional.grid_sample": Fault(
        "padding reflects, corners are not aligned, and a point lies more than one reflection outside",
        lambda x, grid, mode="bilinear", padding_mode="zeros", align_corners=True, *_, **__: (
            padding_mode == "reflection" and not align_corners and (np.abs(array(grid)) > 3).any()
        ),
        'paddle.nn.functional.grid_sample(Tensor([1, 2, 3, 3],"float32"), '
        'Tensor([1, 1, 2, 2],"float32",values=[0,3.5,-0.5,0.2]), "bilinear", "reflection", False)',
    ),
    "paddle.nn.functional.pixel_unshuffle": Fault(
        "channels come last and the factor is 3 or more and takes the whole height",
        lambda x, downscale_factor, data_format="NCHW", *_, **__: (
            data_format == "NHWC" and 3 <= downscale_factor == x.shape[1]
        ),
        'paddle.nn.functional.pixel_unshuffle(Tensor([2, 3, 6, 2],"float32"), 3, "NHWC")',
    ),
    "paddle.nn.functional.pad": Fault(
        "circular padding on one side is as long as the last spatial axis, which is longer than 1",
        lambda x, pad, mode="constant", value=0.0, data_format=None, *_, **__: (
            mode == "circular" and 1 < spatial(x, data_format or "NCHW")[-1] <= max(ints(pad)[:2])
        ),
        'paddle.nn.functional.pad(Tensor([1, 2, 3, 4],"float32"), list[4,1,0,1,], mode="circular")',
    ),
}

FAULTS = {
    **ELEMENTWISE,
    **REDUCTIONS,
    **SCANS,
    **SEARCH,
    **SHAPES,
    **INDEXING,
    **LINALG,
    **TRANSFORMS,
    **ACTIVATIONS,
    **NORMS,
    **POOLING,
    **CONVOLUTION,
    **LOSSES,
    **RESAMPLING,
}
