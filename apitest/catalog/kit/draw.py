"""The source of a case's random values."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from apitest.cases.model import TensorSpec
from apitest.catalog.kit.dtypes import dtype_named, inexact
from apitest.catalog.kit.entry import Args
from apitest.catalog.kit.lazy import Tensor, torch
from apitest.core.options import JUDGE

if TYPE_CHECKING:
    Domain = Callable[["Draw", TensorSpec], Tensor]
else:
    Domain = Callable

# Elements handled at a time, so that the workspace stays small beside a huge tensor.
CHUNK = 1 << 24
# Each part of a drawn tensor has a fixed cost, such as its bases.
_MOST_PARTS = 32
_SPREAD = 3.0  # sinh(3) = 10
_INTEGERS = 100


class Draw:
    """What a domain makes its values with. All of it is on the case's device, and follows from its seed.

    A domain is a function of a `Draw` and a `TensorSpec`. It returns as many values as the spec has elements
    (or values that broadcast to it), in any dtype.
    """

    def __init__(self, generator: torch.Generator, args: Args, specs: Args, judge: int = JUDGE) -> None:
        self.generator = generator
        # The judge's version. A recording holds only a hash of its inputs, so a released version's must never change.
        self.judge = judge
        self.device = generator.device
        # The other arguments, as the reference gets them. A tensor is made when it is first read.
        self.args = args
        # The arguments as the line gives them, with a `TensorSpec` for each tensor.
        self.specs = specs
        # The parameter that is being made, and which of its tensors, where it is a list.
        self.parameter = ""
        self.position = 0
        # Takes some of the values that a domain drew to other magnitudes, within bounds, where the case asks for that.
        self.sweep: Callable[[Tensor, TensorSpec, float, float], Tensor] | None = None
        # A part is not cut again, so the domains within a domain give it their full precision.
        self._in_part = False

    def uniform(self, like: TensorSpec | Sequence[int], low: float = 0.0, high: float = 1.0) -> Tensor:
        """Given a spec, in its precision (float32 at least) and complex if it is; given a shape, float64."""
        values = self._empty(like)
        _parts(values).uniform_(low, high, generator=self.generator)
        return values

    def normal(self, like: TensorSpec | Sequence[int], mean: float = 0.0, std: float = 1.0) -> Tensor:
        return self._empty(like).normal_(mean, std, generator=self.generator)

    def integers(self, like: TensorSpec | Sequence[int], low: int, high: int) -> Tensor:
        """From `low` up to but not including `high`; all `low` if there is no such number."""
        shape = like.shape if isinstance(like, TensorSpec) else tuple(like)
        return torch.randint(low, max(high, low + 1), shape, generator=self.generator, device=self.device)

    def chance(self, like: TensorSpec | Sequence[int], probability: float) -> Tensor:
        shape = like.shape if isinstance(like, TensorSpec) else tuple(like)
        if math.prod(shape) <= CHUNK:
            return torch.rand(shape, generator=self.generator, device=self.device) < probability
        values = torch.empty(shape, dtype=torch.bool, device=self.device)
        for part in values.view(-1).split(CHUNK):
            part.copy_(self.chance(part.shape, probability))
        return values

    def permutation(self, count: int) -> Tensor:
        return torch.randperm(count, generator=self.generator, device=self.device)

    def integer(self, low: int, high: int) -> int:
        return int(self.integers((), low, high))

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.device)

    def anything(self, spec: TensorSpec) -> Tensor:
        """The default domain: floats of either sign, spread over the magnitudes up to 10; integers to 100."""
        return self.varied(self.ordinary(spec.shape, dtype_named(spec.dtype)), spec)

    def varied(self, values: Tensor, spec: TensorSpec, low: float = -math.inf, high: float = math.inf) -> Tensor:
        """Freshly drawn floats, of which an elementwise API gets some far smaller or larger, but within the bounds."""
        return self.sweep(values, spec, low, high) if self.sweep and inexact(values.dtype) else values

    def ordinary(self, shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        values = torch.empty(shape, dtype=dtype, device=self.device)
        if dtype.is_complex or (dtype.is_floating_point and dtype.itemsize >= 4):
            _parts(values).uniform_(-_SPREAD, _SPREAD, generator=self.generator).sinh_()
        elif dtype.is_floating_point:  # drawn in a narrow dtype, most of its values would never come up
            for part in values.view(-1).split(CHUNK) if math.prod(shape) > CHUNK else (values,):
                part.copy_(self.ordinary(part.shape, torch.float32))
        elif dtype == torch.bool:
            values.random_(generator=self.generator)
        elif dtype.is_signed or dtype == torch.uint8:
            low = -_INTEGERS if dtype.is_signed else 0
            values.random_(low, low + 2 * _INTEGERS + 1, generator=self.generator)
        else:
            values.copy_(self.integers(shape, 0, 2 * _INTEGERS + 1))
        return values

    def in_chunks(self, spec: TensorSpec, make: Callable[..., Tensor], *beside: Tensor, whole: int = 0) -> Tensor:
        """`make(spec, *beside)`, a part at a time if it is large. Its last `whole` dimensions are never cut."""
        block = spec.shape[max(len(spec.shape) - whole, 0) :]
        size = math.prod(block)
        if self._in_part or spec.numel <= max(CHUNK, size):
            return make(spec, *beside)
        values = torch.empty(spec.shape, dtype=dtype_named(spec.dtype), device=self.device)
        step = math.ceil(max(CHUNK, spec.numel / _MOST_PARTS) / size)
        cut = (each.reshape(-1, *block).split(step) for each in (values, *beside))
        self._in_part = True
        try:
            for part, *others in zip(*cut, strict=True):
                part.copy_(make(TensorSpec(tuple(part.shape), spec.dtype), *others).reshape(part.shape))
        finally:
            self._in_part = False
        return values

    def _empty(self, like: TensorSpec | Sequence[int]) -> Tensor:
        if not isinstance(like, TensorSpec):
            return torch.empty(tuple(like), dtype=torch.float64, device=self.device)
        dtype = dtype_named(like.dtype)
        return torch.empty(
            like.shape,
            dtype=dtype if dtype.is_complex or dtype == torch.float64 else torch.float32,
            device=self.device,
        )


def _parts(values: Tensor) -> Tensor:
    return torch.view_as_real(values) if values.is_complex() else values
