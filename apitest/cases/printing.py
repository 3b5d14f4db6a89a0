"""Writes a `Call` as a config line, and names it by a hash of that line."""

import json
import math
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from apitest.cases.model import Call, DType, Place, TensorSpec

# Stored runs and baselines go by these ids: any change to what is hashed needs a new version and a migration.
_ID_VERSION = b"apitest case 1"
_ID_BYTES = 10


def print_call(call: Call) -> str:
    return _line(call, call.kwargs.items())


def case_id(call: Call) -> str:
    """The same for every spelling of a call, whatever its spacing or the order of its named arguments."""
    return text_id(_line(call, sorted(call.kwargs.items())))


def text_id(text: str) -> str:
    """The id of a case that is no call, such as a line that does not parse."""
    return blake2b(text.encode(), digest_size=_ID_BYTES, person=_ID_VERSION).hexdigest()


def print_value(value: Any) -> str:
    kind = type(value)
    if kind is TensorSpec:
        return _tensor(value)
    if kind is int or kind is bool or value is None or value is Ellipsis:
        return repr(value)
    if kind is list:
        return f"list[{_items(value)}]"
    if kind is tuple:
        return f"tuple({_items(value)})"
    if kind is float:
        return repr(value) if math.isfinite(value) else repr(value).replace("inf", "math.inf")
    if kind is str:
        return json.dumps(value)
    if kind is slice:
        return f"slice({print_value(value.start)},{print_value(value.stop)},{print_value(value.step)})"
    if kind is complex:
        return f"complex({print_value(value.real)},{print_value(value.imag)})"
    if kind is DType:
        return f"{value.form}({value.spelling})"
    if kind is Place:
        return f"Place({value.kind})" if value.index is None else f"Place({value.kind}:{value.index})"
    raise TypeError(f"a config line cannot hold a {kind.__name__}")


def _line(call: Call, named: Iterable[tuple[str, Any]]) -> str:
    parts = [f"{print_value(value)}, " for value in call.args]
    parts += [f"{name}={print_value(value)}, " for name, value in named]
    return f"{call.api}({''.join(parts)})"


def _items(values: Iterable[Any]) -> str:
    return "".join([f"{print_value(value)}," for value in values])


def _tensor(spec: TensorSpec) -> str:
    text = f'Tensor({list(spec.shape)},"{spec.dtype}"'
    if spec.place is not None:
        text += f",place={print_value(spec.place)}"
    if spec.strides is not None:
        text += f",is_contiguous=False,strides=[{','.join(map(str, spec.strides))}]"
    return text + ")"
