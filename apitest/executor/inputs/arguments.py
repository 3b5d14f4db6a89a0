"""A tensor among a call's arguments, and the arguments in a framework's own terms."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from torch import Tensor

from apitest.cases.model import Call, DType, Place, TensorSpec, walk
from apitest.catalog.kit import Domain, sparse
from apitest.executor.inputs.layout import overlaps

_SCALARS = frozenset({int, float, bool, str, type(None)})


@dataclass(slots=True, eq=False)
class Input:
    """One tensor argument. `value` is never handed to a side, only copies of it."""

    spec: TensorSpec
    index: int
    parameter: str
    position: int
    label: str
    value: Tensor = field(init=False)
    wants_grad: bool = False
    written: bool = False
    # Whether its values may lie on a kink, a tie or a pole.
    planted: bool = False
    # The other parameters that the line passes it for.
    also: tuple[str, ...] = ()
    # Its form, if Paddle gets it as a sparse tensor.
    sparse: sparse | None = None
    # Whether it belongs to an object's state, and not to the line.
    hidden: bool = False
    # If it is an argument of an object among the arguments: its domain there. If hidden: that of the whole state.
    inner: Domain | None = None
    # Whether an earlier step, or a running model, gave its values.
    supplied: bool = False
    # That of the derivative which is taken with respect to it.
    order: int = 1

    def but(self, **changes: Any) -> Input:
        item = replace(self, **changes)
        item.value = self.value
        return item

    @property
    def stated(self) -> bool:
        """Whether the line, and not only its domain, decides its values."""
        return self.spec.values is not None or bool(self.also) or self.supplied or self.repeats

    @property
    def repeats(self) -> bool:
        """Whether its strides make elements share memory."""
        return self.spec.strides is not None and overlaps(self.spec.shape, self.spec.strides)

    @property
    def after_name(self) -> str:
        return f"{self.label} after the call"

    @property
    def gradient_name(self) -> str:
        return f"{'second ' * (self.order == 2)}gradient of {self.label}"


def filled(value: Any, tensor: Callable[[Input], Any], other: Callable[[Any], Any]) -> Any:
    """An argument with its tensors in a framework's own terms, and by `other`, its dtypes, places and objects."""
    kind = type(value)
    if kind is Input:
        return tensor(value)
    if kind in _SCALARS:
        return value
    if kind is dict:
        return {name: tensor(item) for name, item in value.items()}
    kinds = (Input, DType, Place, Call)
    return walk(value, lambda each, _: tensor(each) if type(each) is Input else other(each), kinds)
