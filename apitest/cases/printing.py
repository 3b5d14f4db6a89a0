"""Writes a `Call` as a config line, and names it by a hash of that line."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from apitest.cases.model import USE, Call, DType, Earlier, Place, Program, TensorSpec

# Stored runs and baselines go by these ids: any change to what is hashed needs a new version and a migration.
_ID_VERSION = b"apitest case 1"
_ID_BYTES = 10


def print_call(call: Call) -> str:
    return _line(call, in_order=False)


def case_id(call: Call) -> str:
    """The same for every spelling of a call, whatever its spacing or the order of its named arguments."""
    return text_id(_line(call, in_order=True))


def text_id(text: str) -> str:
    """The id of a case that is no call, such as a line that does not parse."""
    return blake2b(text.encode(), digest_size=_ID_BYTES, person=_ID_VERSION).hexdigest()


def print_value(value: Any, named: list[TensorSpec] | None = None) -> str:
    """A tensor with a name is written out too, and added to `named`."""
    kind = type(value)
    if kind is TensorSpec:
        if value.name and named is not None:
            named.append(value)
        return _tensor(value)
    if kind is int or kind is bool or value is None or value is Ellipsis:
        return repr(value)
    if kind is list:
        return f"list[{_items(value, named)}]"
    if kind is tuple:
        return f"tuple({_items(value, named)})"
    if kind is float:
        return repr(value) if math.isfinite(value) else repr(value).replace("inf", "math.inf")
    if kind is str:
        return json.dumps(value)
    if kind is slice:
        return f"slice({_items((value.start, value.stop, value.step), named)[:-1]})"
    if kind is complex:
        return f"complex({print_value(value.real)},{print_value(value.imag)})"
    if kind is DType:
        return f"{value.form}({value.spelling})"
    if kind is Place:
        return f"Place({value.kind})" if value.index is None else f"Place({value.kind}:{value.index})"
    if kind is Call:
        return _step(value, named)
    if kind is _Name:
        return str(value)
    raise TypeError(f"a config line cannot hold a {kind.__name__}")


class _Name(str):
    """Stands for a tensor or a result that the line names."""


def _line(call: Call, in_order: bool) -> str:
    named: list[TensorSpec] = []
    if in_order and call.kwargs:
        call = _sorted(call)
    if not isinstance(call, Program):
        text = _step(call, named)
        if not named and (not in_order or text.count("paddle.") == 1):
            return text
    if in_order:
        call = call.changed(lambda inner, _: _sorted(inner), Call)
    # Names are given in the order of their use, so the user's own do not reach the id.
    repeated = [spec for spec, uses in Counter(spec for spec in call.tensors() if spec.name).items() if uses > 1]
    names: dict[Any, _Name] = {spec: _Name(f"x{at or ''}") for at, spec in enumerate(repeated)}
    parts = [f"{name} = {_tensor(spec)}" for spec, name in names.items()]
    if not isinstance(call, Program):
        return "; ".join([*parts, _step(call.changed(lambda spec, _: names.get(spec, spec), TensorSpec))])
    used = {each.step for each, _ in call.values(Earlier)}
    for at, (step, count) in enumerate(zip(call.args, call.unpacked, strict=True)):
        results = [Earlier(at, item) for item in range(count)] or [Earlier(at)]
        text = _step(step.changed(lambda each, _: names.get(each, each), TensorSpec, Earlier))
        for each in results if at in used else ():
            names[each] = _Name(f"y{len(names) - len(repeated) or ''}")
        parts.append(f"{', '.join(names[each] for each in results)} = {text}" if at in used else text)
    return "; ".join(parts)


def _sorted(call: Call) -> Call:
    return Call(call.api, call.args, dict(sorted(call.kwargs.items())))


def _step(call: Call, named: list[TensorSpec] | None = None) -> str:
    if USE in call.kwargs:
        built, use = call.parted()
        assert use
        return f"{_step(built, named)}{'.' * bool(use.api)}{_step(use, named)}"
    parts = [f"{print_value(value, named)}, " for value in call.args]
    parts += [f"{name}={print_value(value, named)}, " for name, value in call.kwargs.items()]
    return f"{call.api}({''.join(parts)})"


def _items(values: Iterable[Any], named: list[TensorSpec] | None = None) -> str:
    return "".join([f"{print_value(value, named)}," for value in values])


def _tensor(spec: TensorSpec) -> str:
    text = f'Tensor({list(spec.shape)},"{spec.dtype}"'
    if spec.place is not None:
        text += f",place={print_value(spec.place)}"
    if spec.strides is not None:
        text += f",is_contiguous=False,strides=[{','.join(map(str, spec.strides))}]"
    if spec.offset:
        text += f",offset={spec.offset}"
    if spec.values is not None:
        text += f",values={print_value(spec.values) if type(spec.values) is str else f'[{_items(spec.values)[:-1]}]'}"
    return text + (",stop_gradient=True)" if spec.stop_gradient else ")")
