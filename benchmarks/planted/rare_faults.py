"""One hundred faults, each firing only on a rare kind of valid call to one Paddle API."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Fault(NamedTuple):
    when: str
    fires: Callable[..., object]
    witness: str


def is_tensor(v):
    return hasattr(v, "stop_gradient")


def dims(x):
    return list(x.shape)


def rank(x):
    return len(x.shape)


def count(x):
    return int(np.prod(dims(x)))


def kind(x):
    return str(x.dtype).split(".")[-1]


def data(v):
    return np.asarray(v.numpy() if is_tensor(v) else v)


def ints(v):
    """An attribute given as a number, list, tuple or tensor, as a flat list of integers."""
    if isinstance(v, (list, tuple)):
        return [n for item in v for n in ints(item)]
    return [int(n) for n in data(v).ravel()]


def one(v):
    return data(v).item()


def each(v, n):
    """An attribute with one integer for each of n axes."""
    found = ints(v)
    return found * n if len(found) == 1 else found


def axes_of(x, axis):
    """The sorted, non-negative axes that a reduction covers."""
    named = [] if axis is None else ints(axis)
    return sorted(a % rank(x) for a in named) or list(range(rank(x)))


def length(x, axis):
    return count(x) if axis is None else dims(x)[one(axis)]


def rows(x, axis):
    """The values, with one row for each slice along the given axes."""
    axes = axes_of(x, axis)
    moved = np.moveaxis(data(x), axes, range(-len(axes), 0))
    return moved.reshape(-1, int(np.prod([dims(x)[a] for a in axes])))


def strided(x):
    return count(x) > 1 and not x.is_contiguous()


def expanded(x):
    return count(x) > 1 and any(s == 0 and n > 1 for s, n in zip(x.strides, x.shape, strict=True))


def stretched(x, y):
    """The axes of the broadcast result along which x is repeated."""
    full = np.broadcast_shapes(dims(x), dims(y))
    padded = [1] * (len(full) - rank(x)) + dims(x)
    return [a for a, n in enumerate(full) if n > 1 and padded[a] == 1]


def tail(n, width):
    return n > width and n % width != 0


def repeats_in(values):
    return np.unique(values).size < np.size(values)


def tied_maximum(r):
    return (r == r.max(1, keepdims=True)).sum(1) > 1


def far_from_zero(r):
    """Some row has a mean over 1,000 times its nonzero spread."""
    r = r.astype("float64")
    return ((r.std(1) > 0) & (abs(r.mean(1)) > 1000 * r.std(1))).any()


def deficient(x):
    return (np.linalg.matrix_rank(data(x)) < min(dims(x)[-2:])).any()


def negative_zero(a):
    return (a == 0) & np.signbit(a)


def tie_at_cut(x, k, axis, largest):
    r = np.sort(rows(x, -1 if axis is None else axis))
    r = r[:, ::-1] if largest else r
    return (r[:, k - 1] == r[:, k]).any()


def tied_modes(row):
    counts = np.unique(row, return_counts=True)[1]
    return counts.max() > 1 and (counts == counts.max()).sum() > 1


def index_array(item):
    return isinstance(item, (list, np.ndarray)) or (is_tensor(item) and rank(item) > 0)


def separated_arrays(items):
    places = [n for n, item in enumerate(items) if index_array(item)]
    return len(places) > 1 and any(isinstance(i, slice) or i is Ellipsis for i in items[places[0] : places[-1]])


def frozen_channels_last(
    x,
    running_mean,
    running_var,
    weight=None,
    bias=None,
    training=False,
    momentum=0.9,
    epsilon=1e-05,
    data_format="NCHW",
    use_global_stats=None,
    *_,
    **__,
):
    return training and use_global_stats and data_format in ("NLC", "NHWC", "NDHWC") and count(x) > 0


FAULTS = {
    "paddle.add": Fault(
        "each operand is broadcast along some axis and the result has rank 5 or more",
        lambda x, y, *_, **__: max(rank(x), rank(y)) >= 5 and stretched(x, y) and stretched(y, x),
        'paddle.add(Tensor([2, 1, 3, 1, 2],"float32"), Tensor([4, 1, 2, 2],"float32"))',
    ),
    "paddle.subtract": Fault(
        "x has lower rank than y, has several elements, and alone needs a gradient",
        lambda x, y, *_, **__: (
            rank(x) < rank(y) and count(x) > 1 and count(y) > 0 and not x.stop_gradient and y.stop_gradient
        ),
        'paddle.subtract(Tensor([4],"float32"), Tensor([3, 4],"float32",stop_gradient=True))',
    ),
    "paddle.multiply": Fault(
        "one non-contiguous tensor is passed as both operands",
        lambda x, y, *_, **__: x is y and strided(x),
        'x = Tensor([2, 3],"float32",is_contiguous=False,strides=[1,2]); paddle.multiply(x, x)',
    ),
    "paddle.divide": Fault(
        "a real tensor is divided by a complex tensor",
        lambda x, y, *_, **__: kind(x).startswith("float") and kind(y).startswith("complex") and count(x) and count(y),
        'paddle.divide(Tensor([2, 3],"float32"), Tensor([2, 3],"complex64"))',
    ),
    "paddle.remainder": Fault(
        "an integer is a nonzero exact multiple of its negative divisor",
        lambda x, y, *_, **__: (
            kind(x).startswith("int")
            and ((data(y) < -1) & (data(x) != 0) & (data(x) % np.where(data(y) == 0, 1, data(y)) == 0)).any()
        ),
        'paddle.remainder(Tensor([3],"int32",values=[6,7,8]), Tensor([3],"int32",values=[-3,2,5]))',
    ),
    "paddle.floor_divide": Fault(
        "an int64 dividend is too large for a double to hold exactly",
        lambda x, y, *_, **__: kind(x) == "int64" and count(y) > 0 and ((data(x) > 2**53) | (data(x) < -(2**53))).any(),
        'paddle.floor_divide(Tensor([2],"int64",values=[9007199254740995,4]), Tensor([2],"int64",values=3))',
    ),
    "paddle.pow": Fault(
        "the exponent is a tensor and a zero base meets a zero exponent",
        lambda x, y, *_, **__: is_tensor(y) and ((data(x) == 0) & (data(y) == 0)).any(),
        'paddle.pow(Tensor([3],"float32",values=[0,1,2]), Tensor([3],"float32",values=[0,2,1]))',
    ),
    "paddle.maximum": Fault(
        "y is broadcast and holds a NaN while x holds none",
        lambda x, y, *_, **__: stretched(y, x) and np.isnan(data(y)).any() and not np.isnan(data(x)).any(),
        'paddle.maximum(Tensor([2, 3],"float32"), Tensor([3],"float32",values=[1,nan,2]))',
    ),
    "paddle.atan2": Fault(
        "both arguments are infinite at the same place",
        lambda x, y, *_, **__: (np.isinf(data(x)) & np.isinf(data(y))).any(),
        'paddle.atan2(Tensor([2],"float32",values=[inf,1]), Tensor([2],"float32",values=[-inf,1]))',
    ),
    "paddle.lerp": Fault(
        "the weight is a tensor of higher rank than both ends",
        lambda x, y, weight, *_, **__: rank(weight) > max(rank(x), rank(y)) and count(weight) > 1,
        'paddle.lerp(Tensor([3],"float32"), Tensor([3],"float32"), Tensor([2, 3],"float32"))',
    ),
    "paddle.clip": Fault(
        "one bound is a tensor and the other is a Python number",
        lambda x, min=None, max=None, *_, **__: (
            min is not None and max is not None and is_tensor(min) != is_tensor(max) and count(x) > 0
        ),
        'paddle.clip(Tensor([2, 3],"float32"), Tensor([1],"float32",values=-0.25,stop_gradient=True), 0.25)',
    ),
    "paddle.where": Fault(
        "y has rank 0 and the condition is broadcast over x",
        lambda condition, x=None, y=None, *_, **__: rank(y) == 0 and stretched(condition, x),
        'paddle.where(Tensor([3],"bool"), Tensor([2, 3],"float32"), Tensor([],"float32"))',
    ),
    "paddle.isclose": Fault(
        "equal_nan is set and a NaN faces a number",
        lambda x, y, rtol=1e-05, atol=1e-08, equal_nan=False, *_, **__: (
            equal_nan and (np.isnan(data(x)) != np.isnan(data(y))).any()
        ),
        'paddle.isclose(Tensor([2],"float32",values=[nan,1]), Tensor([2],"float32",values=[1,1]), equal_nan=True)',
    ),
    "paddle.bitwise_right_shift": Fault(
        "a logical shift acts on a negative int8 or int16 value",
        lambda x, y, is_arithmetic=True, *_, **__: (
            not is_arithmetic and kind(x) in ("int8", "int16") and (data(x) < 0).any()
        ),
        'paddle.bitwise_right_shift(Tensor([2],"int8",values=[-8,8]), Tensor([2],"int8",values=1), '
        "is_arithmetic=False)",
    ),
    "paddle.copysign": Fault(
        "the sign comes from a negative zero",
        lambda x, y, *_, **__: count(x) > 0 and negative_zero(data(y)).any(),
        'paddle.copysign(Tensor([2],"float32",values=[1,2]), Tensor([2],"float32",values=[-0.0,1]))',
    ),
    "paddle.scale": Fault(
        "the scale is a tensor and a nonzero bias is added first",
        lambda x, scale=1.0, bias=0.0, bias_after_scale=True, *_, **__: (
            is_tensor(scale) and bias != 0 and not bias_after_scale and count(x) > 0
        ),
        'paddle.scale(Tensor([2, 3],"float32"), Tensor([1],"float32",values=2,stop_gradient=True), 1.0, False)',
    ),
    "paddle.Tensor.add_": Fault(
        "the target is non-contiguous and y is broadcast over it",
        lambda x, y, *_, **__: strided(x) and stretched(y, x),
        'paddle.Tensor.add_(Tensor([2, 3],"float32",stop_gradient=True,is_contiguous=False,strides=[1,2]), '
        'Tensor([3],"float32",stop_gradient=True))',
    ),
    "paddle.Tensor.fill_diagonal_": Fault(
        "wrap is set and the matrix is tall enough for two wraps",
        lambda x, value, offset=0, wrap=False, *_, **__: (
            wrap and rank(x) == 2 and dims(x)[1] > 0 and dims(x)[0] > 2 * (dims(x)[1] + 1)
        ),
        'paddle.Tensor.fill_diagonal_(Tensor([9, 3],"float32",stop_gradient=True), 1.0, wrap=True)',
    ),
    "paddle.Tensor.clip_": Fault(
        "the two bounds are equal",
        lambda x, min=None, max=None, *_, **__: min is not None and one(min) == one(max) and count(x) > 0,
        'paddle.Tensor.clip_(Tensor([2, 3],"float32",stop_gradient=True), 0.5, 0.5)',
    ),
    "paddle.sum": Fault(
        "the input has rank 5 or more and the reduced axes, all longer than 1, are not adjacent",
        lambda x, axis=None, *_, **__: (
            rank(x) >= 5 and (np.diff(axes_of(x, axis)) > 1).any() and all(dims(x)[a] > 1 for a in axes_of(x, axis))
        ),
        'paddle.sum(Tensor([2, 3, 2, 3, 2],"float32"), axis=list[0,2,])',
    ),
    "paddle.mean": Fault(
        "the input is an expanded view and only some axes are reduced",
        lambda x, axis=None, *_, **__: expanded(x) and len(axes_of(x, axis)) < rank(x),
        'paddle.mean(Tensor([3, 4],"float32",is_contiguous=False,strides=[0,1]), axis=0)',
    ),
    "paddle.prod": Fault(
        "an axis is named, a gradient is needed and a reduced slice holds two or more zeros",
        lambda x, axis=None, *_, **__: (
            axis is not None and not x.stop_gradient and ((rows(x, axis) == 0).sum(1) >= 2).any()
        ),
        'paddle.prod(Tensor([2, 3],"float32",values=[0,2,0,1,2,3]), axis=1)',
    ),
    "paddle.amax": Fault(
        "several but not all axes are reduced with keepdim and the maximum is tied",
        lambda x, axis=None, keepdim=False, *_, **__: (
            keepdim and 1 < len(axes_of(x, axis)) < rank(x) and tied_maximum(rows(x, axis)).any()
        ),
        'paddle.amax(Tensor([2, 2, 2],"float32",values=[1,3,3,0,1,2,3,4]), list[1,2,], True)',
    ),
    "paddle.logsumexp": Fault(
        "one reduced slice is all minus infinity while another is not",
        lambda x, axis=None, *_, **__: len(set(np.isneginf(rows(x, axis)).all(1))) == 2,
        'paddle.logsumexp(Tensor([2, 2],"float32",values=[-inf,-inf,1,2]), axis=1)',
    ),
    "paddle.var": Fault(
        "a float32 slice has a mean over 1,000 times its spread",
        lambda x, axis=None, *_, **__: kind(x) == "float32" and far_from_zero(rows(x, axis)),
        'paddle.var(Tensor([4],"float32",values=[10000,10001,10002,10001]))',
    ),
    "paddle.nanmedian": Fault(
        "one reduced slice is all NaN while another is not",
        lambda x, axis=None, *_, **__: len(set(np.isnan(rows(x, axis)).all(1))) == 2,
        'paddle.nanmedian(Tensor([2, 2],"float32",values=[nan,nan,1,2]), axis=1)',
    ),
    "paddle.quantile": Fault(
        "several quantiles are asked for in unsorted order with an interpolation other than linear",
        lambda x, q, axis=None, keepdim=False, interpolation="linear", *_, **__: (
            interpolation != "linear" and (np.diff(data(q)) < 0).any()
        ),
        'paddle.quantile(Tensor([3, 5],"float32"), list[0.75,0.25,], axis=1, interpolation="lower")',
    ),
    "paddle.all": Fault(
        "a reduced slice of more than 32 elements has exactly one false element",
        lambda x, axis=None, *_, **__: rows(x, axis).shape[1] > 32 and ((rows(x, axis) == 0).sum(1) == 1).any(),
        'paddle.all(Tensor([33],"bool",values=[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,0]))',
    ),
    "paddle.cumsum": Fault(
        "an axis other than the last is scanned and has over 128 elements, not a multiple of 128",
        lambda x, axis=None, *_, **__: (
            one(axis) % rank(x) < rank(x) - 1 and tail(length(x, axis), 128) and count(x) > length(x, axis)
        ),
        'paddle.cumsum(Tensor([130, 3],"float32"), axis=0)',
    ),
    "paddle.cumprod": Fault(
        "the input is complex and holds a zero",
        lambda x, dim=None, *_, **__: kind(x).startswith("complex") and (data(x) == 0).any(),
        'paddle.cumprod(Tensor([4],"complex64",values=[1,0,2,3]), dim=0)',
    ),
    "paddle.cummax": Fault(
        "int32 indices are asked for and a NaN follows a number along the axis",
        lambda x, axis=None, dtype="int64", *_, **__: (
            "int32" in str(dtype).lower() and (np.diff(np.isnan(rows(x, axis)).astype(int)) > 0).any()
        ),
        'paddle.cummax(Tensor([4],"float32",values=[1,nan,2,3]), axis=0, dtype="int32")',
    ),
    "paddle.logcumsumexp": Fault(
        "a scanned slice starts with two minus infinities",
        lambda x, axis=None, *_, **__: (np.isneginf(rows(x, axis)[:, :2]).sum(1) == 2).any(),
        'paddle.logcumsumexp(Tensor([4],"float32",values=[-inf,-inf,1,2]), axis=0)',
    ),
    "paddle.diff": Fault(
        "n is 2 or more and both prepend and append are given",
        lambda x, n=1, axis=-1, prepend=None, append=None, *_, **__: (
            n >= 2
            and prepend is not None
            and append is not None
            and count(x) > 0
            and length(x, axis) + length(prepend, axis) + length(append, axis) > n
        ),
        'paddle.diff(Tensor([2, 4],"float32"), n=2, prepend=Tensor([2, 1],"float32"), append=Tensor([2, 2],"float32"))',
    ),
    "paddle.argmax": Fault(
        "the searched slice has more than 256 elements and its maximum is tied",
        lambda x, axis=None, *_, **__: length(x, axis) > 256 and tied_maximum(rows(x, axis)).any(),
        'paddle.argmax(Tensor([2, 300],"float32",values=1), axis=1)',
    ),
    "paddle.argsort": Fault(
        "a stable descending sort meets ties in a slice of more than 16 elements",
        lambda x, axis=-1, descending=False, stable=False, *_, **__: (
            descending and stable and length(x, axis) > 16 and any(repeats_in(r) for r in rows(x, axis))
        ),
        'paddle.argsort(Tensor([20],"float32",values=1), descending=True, stable=True)',
    ),
    "paddle.topk": Fault(
        "the smallest elements are asked for, k is over 1 and a tie spans the cut",
        lambda x, k, axis=None, largest=True, *_, **__: (
            not largest and one(k) > 1 and tie_at_cut(x, one(k), axis, largest)
        ),
        'paddle.topk(Tensor([5],"float32",values=[1,2,2,3,4]), 2, largest=False)',
    ),
    "paddle.kthvalue": Fault(
        "k is the whole length, over 1, of a middle axis",
        lambda x, k, axis=None, *_, **__: (
            0 < one(axis) % rank(x) < rank(x) - 1 and k == length(x, axis) > 1 and count(x) > 0
        ),
        'paddle.kthvalue(Tensor([2, 4, 3],"float32"), 4, axis=1)',
    ),
    "paddle.mode": Fault(
        "two repeated values are equally frequent along an axis other than the last",
        lambda x, axis=-1, *_, **__: axis % rank(x) < rank(x) - 1 and any(tied_modes(r) for r in rows(x, axis)),
        'paddle.mode(Tensor([4, 2],"float32",values=[1,1,1,2,2,3,2,4]), axis=0)',
    ),
    "paddle.searchsorted": Fault(
        "right is set and a value equals a repeated element of the sequence",
        lambda sorted_sequence, values, out_int32=False, right=False, *_, side=None, **__: (
            (right or side == "right")
            and np.isin(data(values), data(sorted_sequence)[..., 1:][np.diff(data(sorted_sequence)) == 0]).any()
        ),
        'paddle.searchsorted(Tensor([4],"float32",values=[1,2,2,3]), Tensor([2],"float32",values=[2,0]), right=True)',
    ),
    "paddle.unique": Fault(
        "the inverse is asked for along an axis other than the first and two slices are equal",
        lambda x, return_index=False, return_inverse=False, return_counts=False, axis=None, *_, **__: (
            return_inverse
            and one(axis) % rank(x) > 0
            and count(x) > 0
            and np.unique(data(x), axis=one(axis)).size < count(x)
        ),
        'paddle.unique(Tensor([2, 3],"int64",values=[1,2,1,3,4,3]), return_inverse=True, axis=1)',
    ),
    "paddle.bincount": Fault(
        "the weights are integers and minlength adds empty bins",
        lambda x, weights=None, minlength=0, *_, **__: (
            kind(weights).startswith("int") and one(minlength) > data(x).max() + 1
        ),
        'paddle.bincount(Tensor([3],"int64",values=[0,1,1]), Tensor([3],"int32",values=[1,2,3]), 5)',
    ),
    "paddle.histogram": Fault(
        "the range is left to the data and several elements are all equal",
        lambda input, bins=100, min=0.0, max=0.0, *_, **__: (
            min == max == 0 and count(input) > 1 and np.ptp(data(input)) == 0
        ),
        'paddle.histogram(Tensor([5],"float32",values=2), bins=4)',
    ),
    "paddle.concat": Fault(
        "an empty tensor stands between non-empty ones along an axis other than the first",
        lambda x, axis=0, *_, **__: (
            one(axis) % rank(x[0]) > 0 and count(x[0]) and count(x[-1]) and any(count(t) == 0 for t in x[1:-1])
        ),
        'paddle.concat(list[Tensor([2, 3],"float32"),Tensor([2, 0],"float32"),Tensor([2, 1],"float32"),], axis=1)',
    ),
    "paddle.split": Fault(
        "the sections hold both -1 and 0",
        lambda x, num_or_sections, *_, **__: {-1, 0} <= set(ints(num_or_sections)) and count(x) > 0,
        'paddle.split(Tensor([5, 2],"float32"), list[2,0,-1,])',
    ),
    "paddle.tile": Fault(
        "the repeats are given with tensors and outnumber the axes of the input",
        lambda x, repeat_times, *_, **__: (
            (is_tensor(repeat_times) or any(is_tensor(n) for n in repeat_times))
            and len(ints(repeat_times)) > rank(x)
            and count(x) > 0
        ),
        'paddle.tile(Tensor([3],"float32"), Tensor([2],"int32",values=[2,2]))',
    ),
    "paddle.roll": Fault(
        "several axes are rolled and one shift is negative and longer than its axis",
        lambda x, shifts, axis=None, *_, **__: (
            len(ints(axis)) > 1
            and count(x) > 0
            and any(s < -dims(x)[a] < -1 for s, a in zip(ints(shifts), ints(axis), strict=True))
        ),
        'paddle.roll(Tensor([3, 4],"float32"), list[1,-6,], list[0,1,])',
    ),
    "paddle.flip": Fault(
        "the elements are one byte wide and the flipped last axis has over 16 of them, not a multiple of 16",
        lambda x, axis, *_, **__: (
            kind(x) in ("bool", "int8", "uint8")
            and rank(x) - 1 in [a % rank(x) for a in ints(axis)]
            and tail(dims(x)[-1], 16)
            and count(x) > 0
        ),
        'paddle.flip(Tensor([2, 19],"bool"), list[1,])',
    ),
    "paddle.transpose": Fault(
        "the input has rank 7 or more and the last axis moves",
        lambda x, perm, *_, **__: rank(x) >= 7 and ints(perm)[-1] % rank(x) != rank(x) - 1 and count(x) > 1,
        'paddle.transpose(Tensor([2, 1, 2, 2, 1, 2, 3],"float32"), list[6,0,1,2,3,4,5,])',
    ),
    "paddle.repeat_interleave": Fault(
        "the repeats are a tensor whose first or last entry is 0 while another is positive",
        lambda x, repeats, *_, **__: (
            is_tensor(repeats)
            and 0 in (ints(repeats)[0], ints(repeats)[-1])
            and max(ints(repeats)) > 0
            and count(x) > 0
        ),
        'paddle.repeat_interleave(Tensor([3, 2],"float32"), Tensor([3],"int64",values=[0,2,1]), axis=0)',
    ),
    "paddle.diagonal": Fault(
        "the offset is negative and the two axes come in falling order with unequal lengths",
        lambda x, offset=0, axis1=0, axis2=1, *_, **__: (
            -dims(x)[axis1] < offset < 0
            and axis1 % rank(x) > axis2 % rank(x)
            and dims(x)[axis1] != dims(x)[axis2]
            and count(x) > 0
        ),
        'paddle.diagonal(Tensor([3, 2, 4],"float32"), -1, 2, 0)',
    ),
    "paddle.tril": Fault(
        "the matrices are batched and the diagonal lies wholly below them",
        lambda x, diagonal=0, *_, **__: rank(x) > 2 and diagonal <= -dims(x)[-2] and count(x) > 0,
        'paddle.tril(Tensor([2, 3, 4],"float32"), -3)',
    ),
    "paddle.Tensor.__getitem__": Fault(
        "two index arrays are separated by a slice or an ellipsis",
        lambda x, item, *_, **__: isinstance(item, tuple) and separated_arrays(item) and count(x) > 0,
        'paddle.Tensor.__getitem__(Tensor([3, 4, 5],"float32"), tuple(list[0,2,],slice(None,None,None),list[1,3,],))',
    ),
    "paddle.gather": Fault(
        "the index has rank 0 and the axis is not the first",
        lambda x, index, axis=None, *_, **__: rank(index) == 0 and one(axis) % rank(x) > 0 and count(x) > 0,
        'paddle.gather(Tensor([2, 3, 4],"float32"), Tensor([],"int64",values=1), axis=1)',
    ),
    "paddle.gather_nd": Fault(
        "the index addresses single elements of a tensor of rank 3 or more and holds a negative entry",
        lambda x, index, *_, **__: dims(index)[-1] == rank(x) >= 3 and (data(index) < 0).any(),
        'paddle.gather_nd(Tensor([2, 3, 4],"float32"), Tensor([2, 3],"int64",values=[0,1,-1,1,2,3]))',
    ),
    "paddle.index_select": Fault(
        "the index is non-contiguous",
        lambda x, index, *_, **__: strided(index) and count(x) > 0,
        'paddle.index_select(Tensor([4, 3],"float32"), '
        'Tensor([3],"int64",values=[0,2,1],is_contiguous=False,strides=[2]))',
    ),
    "paddle.take_along_axis": Fault(
        "broadcast is off and the indices are shorter than the input along another axis",
        lambda arr, indices, axis, broadcast=True, *_, **__: (
            not broadcast
            and count(indices) > 0
            and any(dims(indices)[a] < dims(arr)[a] for a in range(rank(arr)) if a != axis % rank(arr))
        ),
        'paddle.take_along_axis(Tensor([3, 4],"float32"), Tensor([2, 2],"int64",values=[0,1,3,2]), 1, broadcast=False)',
    ),
    "paddle.masked_select": Fault(
        "the input is broadcast to fit the mask",
        lambda x, mask, *_, **__: stretched(x, mask) and data(mask).any() and count(x) > 0,
        'paddle.masked_select(Tensor([3],"float32"), Tensor([2, 3],"bool",values=[1,0,1,0,1,1]))',
    ),
    "paddle.masked_fill": Fault(
        "the value is a tensor that needs a gradient while the input needs none",
        lambda x, mask, value, *_, **__: (
            not value.stop_gradient and x.stop_gradient and data(mask).any() and count(x) > 0
        ),
        'paddle.masked_fill(Tensor([2, 3],"float32",stop_gradient=True), Tensor([3],"bool",values=[1,0,1]), '
        'Tensor([],"float32"))',
    ),
    "paddle.put_along_axis": Fault(
        "a product or mean leaves out the old value and an index repeats along the axis",
        lambda arr, indices, values, axis, reduce="assign", include_self=True, *_, **__: (
            reduce in ("mul", "multiply", "mean")
            and not include_self
            and any(repeats_in(r) for r in rows(indices, axis))
        ),
        'paddle.put_along_axis(Tensor([2, 3],"float32"), Tensor([2, 2],"int64",values=[1,1,0,2]), Tensor([2, '
        '2],"float32"), 1, "mul", False)',
    ),
    "paddle.scatter": Fault(
        "updates accumulate and one int32 index appears three or more times",
        lambda x, index, updates, overwrite=True, *_, **__: (
            not overwrite
            and kind(index) == "int32"
            and np.unique(data(index), return_counts=True)[1].max() >= 3
            and count(x) > 0
        ),
        'paddle.scatter(Tensor([3, 2],"float32"), Tensor([4],"int32",values=[1,1,0,1]), Tensor([4, 2],"float32"),'
        " overwrite=False)",
    ),
    "paddle.scatter_nd_add": Fault(
        "the index has rank 3 or more and addresses one place twice",
        lambda x, index, updates, *_, **__: (
            rank(index) >= 3 and count(updates) > 0 and np.unique(rows(index, -1), axis=0).size < count(index)
        ),
        'paddle.scatter_nd_add(Tensor([3, 2],"float32"), Tensor([2, 2, 1],"int64",values=[0,1,1,2]), Tensor([2, '
        '2, 2],"float32"))',
    ),
    "paddle.index_add": Fault(
        "an index repeats and the axis, not the last, is named by a negative number",
        lambda x, index, axis, value, *_, **__: axis < -1 and repeats_in(data(index)) and count(x) > 0,
        'paddle.index_add(Tensor([2, 3, 4],"float32"), Tensor([2],"int64",values=[1,1]), -2, Tensor([2, 2, '
        '4],"float32"))',
    ),
    "paddle.index_put": Fault(
        "values accumulate through a boolean mask and the value has one element",
        lambda x, indices, value, accumulate=False, *_, **__: (
            accumulate
            and count(value) == 1
            and count(x) > 0
            and any(kind(i) == "bool" and data(i).any() for i in indices)
        ),
        'paddle.index_put(Tensor([3, 2],"float32"), tuple(Tensor([3],"bool",values=[1,0,1]),), '
        'Tensor([1],"float32"), True)',
    ),
    "paddle.matmul": Fault(
        "a vector multiplies a batch of transposed matrices",
        lambda x, y, transpose_x=False, transpose_y=False, *_, **__: (
            rank(x) == 1 and rank(y) >= 3 and transpose_y and count(y) > 0
        ),
        'paddle.matmul(Tensor([4],"float32"), Tensor([2, 3, 4],"float32"), transpose_y=True)',
    ),
    "paddle.addmm": Fault(
        "beta is 0 and the input holds a NaN or an infinity",
        lambda input, x, y, beta=1.0, *_, **__: beta == 0 and not np.isfinite(data(input)).all(),
        'paddle.addmm(Tensor([2, 2],"float32",values=[nan,1,2,3]), Tensor([2, 3],"float32"), Tensor([3, '
        '2],"float32"), beta=0.0)',
    ),
    "paddle.einsum": Fault(
        "the output is implicit and the ellipsis is used by operands of different ranks",
        lambda equation, *operands, **__: (
            "->" not in equation
            and equation.count("...") > 1
            and len({rank(t) for t in operands}) > 1
            and all(map(count, operands))
        ),
        'paddle.einsum("...ij,...jk", Tensor([2, 3, 2, 4],"float32"), Tensor([3, 4, 2],"float32"))',
    ),
    "paddle.kron": Fault(
        "the ranks differ by 2 or more and the operand of lower rank comes first",
        lambda x, y, *_, **__: rank(y) - rank(x) >= 2 and count(x) > 1 and count(y) > 1,
        'paddle.kron(Tensor([3],"float32"), Tensor([2, 2, 2],"float32"))',
    ),
    "paddle.linalg.solve": Fault(
        "a matrix of order 3 or more has a zero as its first pivot",
        lambda x, y, *_, **__: dims(x)[-1] >= 3 and (data(x)[..., 0, 0] == 0).any() and count(y) > 0,
        'paddle.linalg.solve(Tensor([3, 3],"float64",values=[0,1,2,1,0,3,4,1,0]), Tensor([3, 2],"float64"))',
    ),
    "paddle.linalg.triangular_solve": Fault(
        "transpose and unitriangular are set and the matrix is broadcast over a batch",
        lambda x, y, upper=True, transpose=False, unitriangular=False, *_, **__: (
            transpose and unitriangular and count(y) > 0 and np.prod(dims(x)[:-2]) < np.prod(dims(y)[:-2])
        ),
        'paddle.linalg.triangular_solve(Tensor([3, 3],"float64"), Tensor([2, 3, 2],"float64"), transpose=True, '
        "unitriangular=True)",
    ),
    "paddle.linalg.det": Fault(
        "a batch holds both a singular and a regular matrix",
        lambda x, *_, **__: len(set(np.ravel(np.linalg.matrix_rank(data(x)) < dims(x)[-1]))) == 2,
        'paddle.linalg.det(Tensor([2, 2, 2],"float64",values=[1,2,2,4,1,0,0,1]))',
    ),
    "paddle.linalg.pinv": Fault(
        "the matrix is wide, nonzero and not of full rank",
        lambda x, *_, **__: dims(x)[-2] < dims(x)[-1] and data(x).any() and deficient(x),
        'paddle.linalg.pinv(Tensor([2, 3],"float64",values=[1,2,3,2,4,6]))',
    ),
    "paddle.linalg.matrix_power": Fault(
        "a batch is raised to a power of -3 or lower",
        lambda x, n, *_, **__: n <= -3 and rank(x) > 2 and count(x) > 0,
        'paddle.linalg.matrix_power(Tensor([2, 2, 2],"float64",values=[2,1,1,3,1,0,0,2]), -3)',
    ),
    "paddle.linalg.norm": Fault(
        "a matrix norm of order 1 or infinity, of either sign, takes its two axes in falling order",
        lambda x, p=None, axis=None, *_, **__: (
            abs(p) in (1, np.inf)
            and len(ints(axis)) == 2
            and ints(axis)[0] % rank(x) > ints(axis)[1] % rank(x)
            and count(x) > 0
        ),
        'paddle.linalg.norm(Tensor([2, 3, 4],"float32"), p=1, axis=list[2,0,])',
    ),
    "paddle.linalg.qr": Fault(
        "the complete factors of a single column are asked for",
        lambda x, mode="reduced", *_, **__: (
            mode == "complete" and dims(x)[-1] == 1 and dims(x)[-2] > 1 and count(x) > 0
        ),
        'paddle.linalg.qr(Tensor([4, 1],"float64",stop_gradient=True), mode="complete")',
    ),
    "paddle.fft.rfft": Fault(
        "the signal is padded to an odd length along an axis other than the last",
        lambda x, n=None, axis=-1, *_, **__: (
            n % 2 == 1 and n > length(x, axis) and axis % rank(x) < rank(x) - 1 and count(x) > 0
        ),
        'paddle.fft.rfft(Tensor([4, 3],"float32"), n=7, axis=0)',
    ),
    "paddle.fft.irfft": Fault(
        'an odd length cuts the spectrum short and the norm is "forward"',
        lambda x, n=None, axis=-1, norm="backward", *_, **__: (
            norm == "forward" and n % 2 == 1 and n // 2 + 1 < length(x, axis) and count(x) > 0
        ),
        'paddle.fft.irfft(Tensor([2, 6],"complex64"), n=5, norm="forward")',
    ),
    "paddle.fft.fftn": Fault(
        "the axes are unsorted and the lengths in s differ",
        lambda x, s=None, axes=None, *_, **__: (
            len(set(ints(s))) > 1 and [a % rank(x) for a in ints(axes)] != axes_of(x, axes) and count(x) > 0
        ),
        'paddle.fft.fftn(Tensor([3, 4, 5],"complex64"), s=list[4,2,], axes=list[2,0,])',
    ),
    "paddle.nn.functional.softmax": Fault(
        "a slice along an axis other than the last mixes minus infinity with finite values",
        lambda x, axis=-1, *_, **__: (
            axis % rank(x) < rank(x) - 1
            and (np.isneginf(rows(x, axis)).any(1) & np.isfinite(rows(x, axis)).any(1)).any()
        ),
        'paddle.nn.functional.softmax(Tensor([2, 2],"float32",values=[-inf,1,2,3]), axis=0)',
    ),
    "paddle.nn.functional.prelu": Fault(
        "channels come last, each has its own weight and there are over 8, not a multiple of 8",
        lambda x, weight, data_format="NCHW", *_, **__: (
            data_format in ("NLC", "NHWC", "NDHWC") and rank(x) > 2 and tail(count(weight), 8) and count(x) > 0
        ),
        'paddle.nn.functional.prelu(Tensor([2, 3, 3, 11],"float32"), Tensor([11],"float32"), data_format="NHWC")',
    ),
    "paddle.nn.functional.softplus": Fault(
        "an element times beta lands exactly on the threshold",
        lambda x, beta=1, threshold=20, *_, **__: (data(x) * beta == threshold).any(),
        'paddle.nn.functional.softplus(Tensor([3],"float32",values=[1,2,3]), beta=2, threshold=4)',
    ),
    "paddle.nn.functional.layer_norm": Fault(
        "several axes are normalized with a bias but no weight",
        lambda x, normalized_shape, weight=None, bias=None, *_, **__: (
            weight is None and bias is not None and len(ints(normalized_shape)) > 1 and count(x) > 0
        ),
        'paddle.nn.functional.layer_norm(Tensor([2, 3, 4],"float32"), list[3,4,], bias=Tensor([12],"float32"))',
    ),
    "paddle.nn.functional.batch_norm": Fault(
        "training uses the global statistics with channels last",
        frozen_channels_last,
        'paddle.nn.functional.batch_norm(Tensor([2, 3, 3, 4],"float32"), '
        'Tensor([4],"float32",stop_gradient=True), Tensor([4],"float32",values=1,stop_gradient=True), '
        'Tensor([4],"float32"), Tensor([4],"float32"), training=True, data_format="NHWC", use_global_stats=True)',
    ),
    "paddle.nn.functional.group_norm": Fault(
        "channels come first and one of several groups has several elements, all equal and nonzero",
        lambda x, num_groups, epsilon=1e-05, weight=None, bias=None, data_format="NCHW", *_, **__: (
            data_format.startswith("NC")
            and num_groups > 1
            and any(g.size > 1 and g[0] != 0 and np.ptp(g) == 0 for g in data(x).reshape(dims(x)[0] * num_groups, -1))
        ),
        'paddle.nn.functional.group_norm(Tensor([2, 4, 2, 2],"float32",values=3), 2)',
    ),
    "paddle.nn.functional.normalize": Fault(
        "p is not 2 and a slice is all zeros",
        lambda x, p=2, axis=1, *_, **__: p != 2 and count(x) > 0 and (rows(x, axis) == 0).all(1).any(),
        'paddle.nn.functional.normalize(Tensor([2, 2],"float32",values=[0,0,1,2]), p=3)',
    ),
    "paddle.nn.functional.max_pool2d": Fault(
        "the mask is returned in ceil mode and a stride is longer than its window",
        lambda x, kernel_size, stride=None, padding=0, return_mask=False, ceil_mode=False, *_, **__: (
            return_mask and ceil_mode and np.greater(each(stride, 2), each(kernel_size, 2)).any() and count(x) > 0
        ),
        'paddle.nn.functional.max_pool2d(Tensor([1, 2, 7, 7],"float32"), 2, 3, return_mask=True, ceil_mode=True)',
    ),
    "paddle.nn.functional.avg_pool2d": Fault(
        "nonzero padding counts toward the average in ceil mode",
        lambda x, kernel_size, stride=None, padding=0, ceil_mode=False, exclusive=True, *_, **__: (
            ceil_mode and not exclusive and max(ints(padding)) > 0 and count(x) > 0
        ),
        'paddle.nn.functional.avg_pool2d(Tensor([1, 2, 6, 6],"float32"), 3, 2, 1, ceil_mode=True, exclusive=False)',
    ),
    "paddle.nn.functional.adaptive_avg_pool2d": Fault(
        "the output is larger than the input along one axis and smaller along the other",
        lambda x, output_size, data_format="NCHW", *_, **__: (
            np.subtract(each(output_size, 2), dims(x)[2:] if data_format == "NCHW" else dims(x)[1:3]).prod() < 0
            and count(x) > 0
        ),
        'paddle.nn.functional.adaptive_avg_pool2d(Tensor([1, 2, 3, 7],"float32"), list[5,4,])',
    ),
    "paddle.nn.functional.conv1d": Fault(
        'the padding is "SAME", the kernel has even length and the stride is over 1',
        lambda x, weight, bias=None, stride=1, padding=0, *_, **__: (
            padding.upper() == "SAME" and dims(weight)[-1] % 2 == 0 and ints(stride)[0] > 1 and count(x) > 0
        ),
        'paddle.nn.functional.conv1d(Tensor([2, 3, 9],"float32"), Tensor([4, 3, 4],"float32"), stride=2, '
        'padding="SAME")',
    ),
    "paddle.nn.functional.conv2d": Fault(
        "a depthwise convolution multiplies its channels and is dilated",
        lambda x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1, *_, **__: (
            groups > 1
            and dims(weight)[1] == 1
            and dims(weight)[0] > groups
            and max(ints(dilation)) > 1
            and count(x) > 0
        ),
        'paddle.nn.functional.conv2d(Tensor([1, 3, 8, 8],"float32"), Tensor([6, 1, 3, 3],"float32"), dilation=2, '
        "groups=3)",
    ),
    "paddle.nn.functional.conv2d_transpose": Fault(
        "there are several groups and the output padding differs between the two axes",
        lambda x, weight, bias=None, stride=1, padding=0, output_padding=0, dilation=1, groups=1, *_, **__: (
            groups > 1 and len(set(ints(output_padding))) > 1 and count(x) > 0
        ),
        'paddle.nn.functional.conv2d_transpose(Tensor([1, 4, 4, 4],"float32"), Tensor([4, 3, 3, 3],"float32"), '
        "stride=2, output_padding=list[1,0,], groups=2)",
    ),
    "paddle.nn.functional.conv3d": Fault(
        "the kernel is a single point, the stride is 1 and the padding is nonzero",
        lambda x, weight, bias=None, stride=1, padding=0, *_, **__: (
            dims(weight)[2:] == [1, 1, 1] and set(ints(stride)) == {1} and max(ints(padding)) > 0 and count(x) > 0
        ),
        'paddle.nn.functional.conv3d(Tensor([1, 2, 3, 3, 3],"float32"), Tensor([4, 2, 1, 1, 1],"float32"), padding=1)',
    ),
    "paddle.nn.functional.cross_entropy": Fault(
        "class weights are given and a hard label equals a non-negative ignore_index",
        lambda input, label, weight=None, ignore_index=-100, reduction="mean", soft_label=False, *_, **__: (
            weight is not None and not soft_label and ignore_index >= 0 and (data(label) == ignore_index).any()
        ),
        'paddle.nn.functional.cross_entropy(Tensor([3, 4],"float32"), Tensor([3],"int64",values=[0,2,1]), '
        'weight=Tensor([4],"float32",values=[1,2,3,4],stop_gradient=True), ignore_index=2)',
    ),
    "paddle.nn.functional.nll_loss": Fault(
        "the loss is averaged and every label is ignored",
        lambda input, label, weight=None, ignore_index=-100, reduction="mean", *_, **__: (
            reduction == "mean" and count(label) > 0 and (data(label) == ignore_index).all()
        ),
        'paddle.nn.functional.nll_loss(Tensor([3, 4],"float32"), Tensor([3],"int64",values=1), ignore_index=1)',
    ),
    "paddle.nn.functional.binary_cross_entropy_with_logits": Fault(
        "pos_weight is given and a logit is low enough for a float32 exponential to overflow",
        lambda logit, label, weight=None, reduction="mean", pos_weight=None, *_, **__: (
            pos_weight is not None and (data(logit) < -89).any()
        ),
        'paddle.nn.functional.binary_cross_entropy_with_logits(Tensor([2],"float32",values=[-100,1]), '
        'Tensor([2],"float32",values=[1,0]), pos_weight=Tensor([2],"float32",values=2))',
    ),
    "paddle.nn.functional.kl_div": Fault(
        'the reduction is "batchmean" and a target probability is exactly 0',
        lambda input, label, reduction="mean", log_target=False, *_, **__: (
            reduction == "batchmean" and not log_target and (data(label) == 0).any()
        ),
        'paddle.nn.functional.kl_div(Tensor([2, 2],"float32"), Tensor([2, 2],"float32",values=[0,1,0.5,0.5]), '
        'reduction="batchmean")',
    ),
    "paddle.nn.functional.interpolate": Fault(
        "corners are aligned and one, but not every, output size is 1",
        lambda x, size=None, scale_factor=None, mode="nearest", align_corners=False, *_, **__: (
            align_corners and min(ints(size)) == 1 < max(ints(size)) and count(x) > 0
        ),
        'paddle.nn.functional.interpolate(Tensor([1, 2, 4, 4],"float32"), size=list[1,6,], mode="bilinear", '
        "align_corners=True)",
    ),
    "paddle.nn.functional.grid_sample": Fault(
        "corners are not aligned and a point is far enough out to be reflected twice",
        lambda x, grid, mode="bilinear", padding_mode="zeros", align_corners=True, *_, **__: (
            padding_mode == "reflection" and not align_corners and (abs(data(grid)) > 3).any() and count(x) > 0
        ),
        'paddle.nn.functional.grid_sample(Tensor([1, 1, 3, 3],"float32"), Tensor([1, 1, 2, '
        '2],"float32",values=[3.5,0,0.5,-0.5]), padding_mode="reflection", align_corners=False)',
    ),
    "paddle.nn.functional.pad": Fault(
        "circular padding is as wide as the last spatial axis, of length 2 or more",
        lambda x, pad, mode="constant", value=0.0, data_format=None, *_, **__: (
            mode == "circular"
            and count(x) > 0
            and max(ints(pad)[:2]) == dims(x)[-2 if data_format in ("NLC", "NHWC", "NDHWC") else -1] > 1
        ),
        'paddle.nn.functional.pad(Tensor([1, 2, 4, 3],"float32"), list[3,1,0,1,], mode="circular")',
    ),
    "paddle.nn.functional.embedding": Fault(
        "padding_idx is negative and its row is looked up more than once",
        lambda x, weight, padding_idx=None, *_, **__: (
            padding_idx < 0 and (data(x) == dims(weight)[0] + padding_idx).sum() > 1 and count(weight) > 0
        ),
        'paddle.nn.functional.embedding(Tensor([4],"int64",values=[4,0,4,1]), Tensor([5, 3],"float32"), '
        "padding_idx=-1)",
    ),
    "paddle.nn.functional.fold": Fault(
        "the paddings are nonzero and the dilation differs between the two axes",
        lambda x, output_sizes, kernel_sizes, strides=1, paddings=0, dilations=1, *_, **__: (
            max(ints(paddings)) > 0 and len(set(ints(dilations))) > 1 and count(x) > 0
        ),
        'paddle.nn.functional.fold(Tensor([1, 8, 20],"float32"), list[4,4,], 2, paddings=1, dilations=list[1,2,])',
    ),
}
