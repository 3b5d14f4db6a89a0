"""Proposes a NumPy call for a Torch call. A proposal may be wrong: it counts only if it gives Torch's result."""

import operator
from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from apitest.executor.compare.values import dtype_name
from apitest.executor.dump import as_array
from apitest.executor.scripts import numpy_functions as own
from apitest.executor.scripts.step_log import OPERATORS

Function = Callable[..., Any]

_KEYWORDS = {"dim": "axis", "keepdim": "keepdims", "dim1": "axis1", "dim2": "axis2"}
_IGNORED = ("dtype", "device", "memory_format", "sorted")
_CASTS = "to type type_as double float half bfloat16 long int bool cpu cuda clone detach contiguous data"
_CASTS += " resolve_conj resolve_neg requires_grad as_tensor"
_RENAMED: dict[str, Function] = {
    **dict.fromkeys(("cat", "concat"), np.concatenate),
    **dict.fromkeys(("transpose", "swapdims"), np.swapaxes),
    **dict.fromkeys(("clamp", "clip", "clamp_min"), own.clamped),
    **dict.fromkeys(("setitem", "index_put"), own.assigned),
    **dict.fromkeys(("t", "T"), np.transpose),
    "atan": np.arctan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "neg": np.negative,
    "equal": np.array_equal,
    "unsqueeze": np.expand_dims,
    "movedim": np.moveaxis,
    "repeat_interleave": np.repeat,
    "nonzero": np.argwhere,
    "sort": own.sorted_along,
    "max": own.largest,
    "min": own.smallest,
    "sum": own.total,
    "nan_to_num": own.finite,
    "gather": own.gathered,
    "index_select": own.selected,
    "scatter": own.scattered,
    "masked_fill": own.filled,
    "lerp": own.between,
    "mH": own.adjoint,
    "view_as_real": own.parts,
    "diag_embed": own.on_diagonal,
    "linalg_vector_norm": own.length,
    "erf": own.error_function,
    "special_ndtr": own.normal_cdf,
    "sigmoid": own.logistic,
    "sgn": np.sign,
    "take_along_dim": np.take_along_axis,
    "linalg_inv": np.linalg.inv,
    "bool_of": bool,
    "float_of": float,
    "int_of": int,
    "index_of": int,
    "len_of": len,
}
_SIGNS = OPERATORS | {"truediv": "/", "mod": "%", "remainder": "%"}
_OPERATIONS = {"div": operator.truediv, "remainder": operator.mod, "and": operator.and_, "or": operator.or_}
# These give the same whatever the tensor holds.
BLIND = {f"{kind}_like" for kind in ("zeros", "ones", "full", "empty")}
BLIND |= {f"new_{kind}" for kind in ("zeros", "ones", "full", "empty")}


class Proposal(NamedTuple):
    function: Function
    args: tuple[Any, ...]
    kwargs: dict[str, Any] = {}  # noqa: RUF012
    # How it is written, with a `{}` for each argument, if not as a call.
    form: str = ""


def word_for(func: Function) -> tuple[str, bool]:
    """Its name without underscores, and whether it works in place."""
    name = getattr(func, "__name__", "")
    name = func.__self__.__name__ if name == "__get__" else name  # type: ignore[attr-defined]
    word, special = name.strip("_"), name.endswith("__")
    if special and word in ("bool", "float", "int", "index", "len"):
        return f"{word}_of", False
    if special and word[:1] == "i" and word[1:] in _SIGNS:
        return word[1:], True
    return word, word == "setitem" or (name.endswith("_") and not special)


def propose(word: str, method: bool, args: tuple[Any, ...], kwargs: dict[str, Any], result: Any) -> Proposal | None:
    kwargs = {_KEYWORDS.get(key, key): value for key, value in kwargs.items() if key not in _IGNORED}
    word, first, rest = word.removeprefix("bitwise_"), args[0], args[1:]
    if word[:1] == "r" and word[1:] in _SIGNS:
        word, args = word[1:], args[::-1]
    if word in _SIGNS and len(args) == 2 and not kwargs:
        operation = _OPERATIONS.get(word) or getattr(operator, word)
        return Proposal(operation, args, form=f"(({{}}) {_SIGNS[word]} ({{}}))")
    if word in _CASTS.split():
        return Proposal(np.asarray, (first,), form="{}")  # a result is given Torch's dtype in any case
    return _by_name(word, method, first, rest, kwargs, result)


def _by_name(
    word: str, method: bool, first: Any, rest: tuple[Any, ...], kwargs: dict[str, Any], result: Any
) -> Proposal | None:
    sizes = list(rest[0] if rest and isinstance(rest[0], list | tuple) else rest)
    match word:
        case "getitem":
            return Proposal(operator.getitem, (first, *rest), form="{}[{}]")
        case "invert" | "not":
            return Proposal(np.invert, (first,), form="(~{})")
        case "item" | "tolist":
            return Proposal(operator.methodcaller(word), (first,), form=f"{{}}.{word}()")
        case "flatten" if not (rest or kwargs):
            return Proposal(np.ravel, (first,))
        case "view" if isinstance(rest[0], torch.dtype):
            return Proposal(own.bits_as, (first, dtype_name(result)))
        case "copy":
            return Proposal(np.broadcast_to, (rest[0], list(result.shape)))
        case "reshape" | "view":
            return Proposal(np.reshape, (first, sizes))
        case "flatten" | "unflatten" | "squeeze" | "view_as" | "reshape_as":
            return Proposal(np.reshape, (first, list(result.shape)))
        case "expand" | "expand_as" | "broadcast_to":
            return Proposal(np.broadcast_to, (first, list(result.shape)))
        case "permute" | "repeat":
            return Proposal(np.transpose if word == "permute" else np.tile, (first, sizes))
        case "mT":
            return Proposal(np.swapaxes, (first, -1, -2))
        case "unbind":
            return Proposal(np.moveaxis, (first, rest[0] if rest else kwargs.get("axis", 0), 0))
        case "where" if method:
            return Proposal(np.where, (rest[0], first, *rest[1:]))
        case "max" | "min" if rest and isinstance(rest[0], Tensor):
            return Proposal(np.maximum if word == "max" else np.minimum, (first, *rest))
        case "scatter_add":
            return Proposal(own.scattered, (first, *rest), {"add": True})
        case "index_add":
            return Proposal(own.assigned, (first, (*[slice(None)] * (rest[0] % first.ndim), rest[1]), rest[2], True))
        case "split" | "chunk":
            axis = rest[1] if rest[1:] else kwargs.get("axis", 0)
            return Proposal(np.split, (first, [*accumulate(each.shape[axis] for each in result[:-1])], axis))
        case "searchsorted":
            side = "right" if kwargs.get("right") else kwargs.get("side", "left")
            return Proposal(own.places_among, (first, rest[0], side))
        case "erfc":
            return Proposal(own.error_function, (first, True))
        case "std" | "var":
            kwargs = {"ddof": 1} | kwargs
        case "all" | "any" | "mean" | "amax" | "amin" | "prod" | "argmax" | "argmin" if len(rest) == 2:
            rest, kwargs = rest[:1], kwargs | {"keepdims": rest[-1]}
    function = _RENAMED.get(word) or getattr(np, word, None)
    return Proposal(function, (first, *rest), kwargs) if callable(function) else None


def is_own(function: Function) -> bool:
    return getattr(function, "__module__", None) == own.__name__


def spelling(function: Function) -> str:
    name = function.__name__
    if getattr(np, name, None) is function:
        return f"np.{name}"
    return f"np.linalg.{name}" if getattr(np.linalg, name, None) is function else name


def agrees(found: Any, result: Any) -> bool:
    if not isinstance(result, Tensor):
        return bool(np.shape(found) == np.shape(result) and np.allclose(found, result, 1e-6, 0, equal_nan=True))
    wanted = as_array(result)
    if np.shape(found) != wanted.shape:
        return False
    if wanted.dtype.kind not in "fc":
        return np.array_equal(np.asarray(found, wanted.dtype), wanted)
    # The two libraries add in other orders.
    share = 64 * float(np.finfo(wanted.dtype).eps)
    scale = max(float(np.abs(wanted[np.isfinite(wanted)]).max(initial=0)), 1)
    return np.allclose(np.asarray(found, wanted.dtype), wanted, share, share * scale, equal_nan=True)
