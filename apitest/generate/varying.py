"""What may be done to any valid call and leave it valid: other layouts, values, gradients and spellings."""

from dataclasses import replace
from itertools import permutations
from typing import Any

from apitest.cases.model import ITEM_BYTES, Call, DType, TensorSpec, Where
from apitest.catalog import Entry
from apitest.catalog.kit import sparse
from apitest.catalog.kit.arg import DTYPES
from apitest.catalog.kit.choices import Choices, weighted
from apitest.generate import ties
from apitest.generate.mutations import dense_strides, with_value

_VALUES = weighted(
    {"ties": 5, "constant": 3, "sorted": 2, "reversed": 1.5, "negative": 2, "some_zeros": 3, "halves": 2}
    | {"large_mean": 2.5, "tiny": 1, "huge": 1, "singular": 1.5, "special": 3, "some_nan": 2, "some_inf": 2, "": 1.5}
)
_WHOLE_VALUES = weighted(
    {
        "ties": 4,
        "constant": 2,
        "sorted": 2,
        "reversed": 1.5,
        "negative": 3,
        "some_zeros": 1,
        "large_mean": 1,
        "special": 1,
        "": 1,
    }
)
# In a sum of so many equal terms, the roundings lean one way and add up.
_LONG = 1024
_KINDS_OF_DTYPE = [DTYPES[:2] + DTYPES[4:8], DTYPES]


def is_float(tensor: TensorSpec) -> bool:
    return "int" not in tensor.dtype and tensor.dtype != "bool"


def varied(entry: Entry, call: Call, c: Choices, plain: bool = False) -> Call:
    """With `plain`, it leaves the values and the need for gradients as they are."""
    for share, vary in (each for each in _VARIATIONS if not (plain and each[1] in (_values, _gradients))):
        call = vary(entry, call, c) if c.chance(share) else call
    return call


def operands_of(entry: Entry, call: Call) -> list[tuple[TensorSpec, Where]]:
    plan = entry.signature.plan(call.args, call.kwargs)
    return [(each, where) for each, where in call.values(TensorSpec) if plan[where[0]] not in entry.signature.plain]


def _some(c: Choices, found: list[Any]) -> list[Any]:
    """One of them, or all, or any."""
    how = c.share()
    return [c.pick(found)] if found and how < 0.55 else [each for each in found if how < 0.85 or c.chance(0.5)]


def with_tensors_at(call: Call, new: dict[Where, TensorSpec]) -> Call:
    return call.changed(lambda tensor, where: new.get(where, tensor), TensorSpec)


def _layouts(entry: Entry, call: Call, c: Choices) -> Call:
    plan, written = entry.signature.plan(call.args, call.kwargs), (entry.overwritten, *entry.writes)
    chosen = _some(c, [(each, where) for each, where in operands_of(entry, call) if each.numel])
    return with_tensors_at(call, {where: _laid_out(each, c, plan[where[0]] in written) for each, where in chosen})


def _laid_out(tensor: TensorSpec, c: Choices, written: bool) -> TensorSpec:
    shape, how = list(tensor.shape), c.pick(("transposed", "transposed", "gaps", "gaps", "expanded", "offset"))
    if how == "offset" or not shape:
        return replace(tensor, offset=c.pick((1, 2, 3, 16)))
    order, axis = list(range(len(shape))), c.pick([*range(len(shape)), len(shape) - 1])
    if how == "transposed" and len(shape) > 1:
        order = c.pick([[*order[:-2], order[-1], order[-2]], order[::-1], c.shuffled(order)])
        strides = list(dense_strides(shape, order))
    elif how == "expanded" and not written:
        strides = list(dense_strides([1 if at == axis else size for at, size in enumerate(shape)]))
        strides[axis] = 0
    else:
        step = c.pick((1, 2, 3)) if axis else 2
        shape[axis] = shape[axis] * step + (step == 1)
        strides = list(dense_strides(shape))
        strides[axis] *= step
    return replace(tensor, strides=tuple(strides), offset=c.pick((0, 0, 0, 1, 5)))


def _values(entry: Entry, call: Call, c: Choices) -> Call:
    share, new = c.share(), {}
    for tensor, where in _some(c, [(each, where) for each, where in operands_of(entry, call) if each.numel]):
        kind = (_VALUES if is_float(tensor) else _WHOLE_VALUES)(share if c.chance(0.7) else c.share())
        kind = "constant" if tensor.numel >= _LONG and c.chance(0.3) else kind
        new[where] = replace(tensor, values=kind or (c.pick((0.0, 1.0) if is_float(tensor) else (0, 1)),))
    return with_tensors_at(call, new)


def _gradients(entry: Entry, call: Call, c: Choices) -> Call:
    floats = [(each, where) for each, where in operands_of(entry, call) if is_float(each)]
    if len(floats) < 2 and c.chance(0.75):
        return call
    stopped = c.shuffled(floats)[: c.whole(1, len(floats) - c.chance(0.9))]
    return with_tensors_at(call, {where: replace(each, stop_gradient=True) for each, where in stopped})


def _twice(entry: Entry, call: Call, c: Choices) -> Call:
    has_sparse = any(isinstance(domain, sparse) for domain in entry.domains.values())
    seen: dict[tuple[Any, ...], tuple[TensorSpec, Where]] = {}
    if has_sparse or entry.writes or (entry.overwritten and not entry.elementwise):
        return call
    for tensor, where in c.shuffled(operands_of(entry, call)):
        first, at = seen.setdefault((tensor.shape, tensor.dtype), (tensor, where))
        if at != where:
            return with_tensors_at(call, dict.fromkeys((at, where), replace(first, name="x")))
    # Two sizes are seldom equal by chance. One tensor may still fit the other's place, if no number rests on that.
    pairs = [(x, (at, where)) for (x, at), (y, where) in permutations(seen.values(), 2) if x.dtype == y.dtype]
    if pairs and not call.values(list) and not entry.usage:
        tensor, places = c.pick(pairs)
        twice = with_tensors_at(call, dict.fromkeys(places, replace(tensor, name="x")))
        return twice if not entry.overwritten and ties.described_ties(twice) is not None else call
    return call


def _mixed(entry: Entry, call: Call, c: Choices) -> Call:
    operands = operands_of(entry, call)
    alike = [(each, where) for each, where in operands if each.dtype == operands[0][0].dtype]
    if len(alike) < 2 or not (entry.elementwise or c.chance(0.3)):
        return call
    tensor, where = c.pick(alike)
    return with_value(
        call, where, replace(tensor, dtype=c.pick(_KINDS_OF_DTYPE[c.chance(0.4) or not is_float(tensor)]))
    )


def _attributes(entry: Entry, call: Call) -> list[tuple[Any, Where]]:
    plan = entry.signature.plan(call.args, call.kwargs)
    plain = () if entry.usage or call.api.startswith("paddle._C_ops.") else entry.signature.plain
    return [(value, where) for value, where in call.values(int, float, list) if plan[where[0]] in plain]


def _as_tensor(entry: Entry, call: Call, c: Choices) -> Call:
    found = [
        (value, where)
        for value, where in _attributes(entry, call)
        if type(value) is not list or (value and all(type(each) is int for each in value))
    ]
    if not found:
        return call
    value, where = c.pick(found)
    listed = value if type(value) is list else [value]
    shape = (len(listed),) if type(value) is list else c.pick(((), (1,)))
    dtype = "float32" if type(value) is float else c.pick(("int64", "int32"))
    return with_value(call, where, TensorSpec(shape, dtype, values=tuple(listed), stop_gradient=type(value) is float))


def _as_tuples(entry: Entry, call: Call, c: Choices) -> Call:
    """In a subscript, a tuple would mean something else."""
    if call.api.endswith("__") or call.api.startswith("paddle._C_ops."):
        return call
    return call.changed(lambda items, where: tuple(items) if len(where) == 1 else items, list)


def _dtype_objects(entry: Entry, call: Call, c: Choices) -> Call:
    return call.changed(lambda text, _: DType("Dtype", text) if text in ITEM_BYTES else text, str)


def _with_out(entry: Entry, call: Call, c: Choices) -> Call:
    """Only of an elementwise API is the result's shape known here."""
    tensors = call.tensors()
    if not (entry.elementwise and tensors) or entry.overwritten or entry.writes or call.api.count(".") > 1:
        return call
    like = max(tensors, key=lambda each: (each.numel, len(each.shape)))
    if any(each.shape not in (like.shape, ()) or each.dtype != like.dtype for each in tensors):
        return call
    return Call(call.api, call.args, call.kwargs | {"out": TensorSpec(like.shape, like.dtype, stop_gradient=True)})


def with_dtype(call: Call, dtype: str) -> Call:
    """In place of its first tensor's, wherever that stands."""
    tensors = call.tensors()
    return call.changed(
        lambda each, _: replace(each, dtype=dtype, values=None) if each.dtype == tensors[0].dtype else each, TensorSpec
    )


# Each with the share of calls that it is tried on.
_VARIATIONS = (
    (0.12, _mixed),
    (0.2, _layouts),
    (0.3, _values),
    (0.25, _gradients),
    (0.12, _twice),
    (0.12, _as_tensor),
    (0.15, _as_tuples),
    (0.3, _dtype_objects),
    (0.04, _with_out),
)
