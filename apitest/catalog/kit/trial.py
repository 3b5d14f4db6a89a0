"""What a property judge is given."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from apitest.catalog.kit.draw import Draw
from apitest.catalog.kit.entry import Args
from apitest.catalog.kit.lazy import Tensor


class Trial(Protocol):
    """One case whose outputs have the reference's structure, shapes and dtypes.

    A method that finds a fault ends the judge. If the judge returns without having looked at the gradients,
    they are compared with the reference's.
    """

    @property
    def args(self) -> Args:
        """The arguments as the reference gets them, before the call."""

    @property
    def outputs(self) -> list[Any]:
        """The subject's outputs as a flat list, in Torch."""

    @property
    def expected(self) -> list[Any]:
        """The reference's outputs."""

    @property
    def draw(self) -> Draw:
        """Seeded random values for the judge's own use."""

    def gradient(self, name: str) -> Tensor | None:
        """The subject's gradient of a parameter, which the judge must then check; None if none is to be judged."""

    def output_gradient(self, index: int = 0) -> Tensor:
        """The gradient that was fed to an output."""

    def require(self, holds: Any, fault: str) -> None:
        """A mismatch, with `fault` as its cause, unless `holds` (a bool or a tensor of them) is all true."""

    def close(self, actual: Tensor, expected: Tensor, what: str, terms: float = 1, scale: float = 0) -> None:
        """Holds `actual` to `expected` in the outputs' precision, relative to `scale` at least."""

    def compare(self, *outputs: int) -> None:
        """The usual judgement of these outputs, or of all."""

    def compare_by(self, view: Callable[[list[Any]], Tensor], what: str) -> None:
        """The usual judgement of something that is unique, computed from each side's outputs."""

    def against(self, function: Callable[[Args], Any]) -> None:
        """The whole usual judgement, with gradients, against a reference that follows the subject's choices.

        It is also run in float64, so it takes its tensors from the arguments that it is given.
        """

    def rerun(self, **changes: Any) -> list[Any]:
        """The outputs of another forward pass of the subject, with a new seed and these arguments changed."""
