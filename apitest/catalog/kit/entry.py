"""The record of one API."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from apitest.catalog.kit.signature import Signature, Usage

if TYPE_CHECKING:
    from apitest.catalog.kit.draw import Domain, Draw
    from apitest.catalog.kit.trial import Trial

# The arguments of a call as attributes, by the reference's parameter names, with its defaults.
Args = Any

# The API that runs a custom operator, whose name is its first argument. Entries go by `"API name"`.
CUSTOM = "paddle._C_ops._run_custom_op"


class _Unspecified:
    def __repr__(self) -> str:
        return "UNSPECIFIED"


# What a reference returns in place of an output that the documentation leaves open.
UNSPECIFIED: Any = _Unspecified()


@dataclass(frozen=True)
class Entry:
    """The fields from `together` to `unshared` are keywords of `reference` and `same`.

    `exact`, `no_grad`, `writes` and `overruns` may be functions of the arguments, whose tensors are `TensorSpec`s.
    `writes_if` is such a function, for an API that `writes` only in some calls.
    `random_if` is one for an API that is random only in some calls, and only those go to its `judge`.
    `no_grad`, `held_as_float32` and `unshared` are waivers, which state their reason with `waive`.
    """

    api: str
    function: Callable[..., Any]
    domains: dict[str, Domain] = field(default_factory=dict)
    conditions: dict[str, Callable[[Args], Any]] = field(default_factory=dict)
    # Makes inputs that constrain each other; returns them by parameter.
    together: Callable[[Draw], dict[str, Any]] | None = None
    # Parameters that get no gradient, or True for all.
    no_grad: tuple[str, ...] | bool = ()
    # Parameters that the call changes. The reference changes them in place too.
    writes: tuple[str, ...] = ()
    # The parameter that the in-place form overwrites, if not the first.
    target: str | None = None
    # Attributes that Paddle may hold as float32.
    held_as_float32: tuple[str, ...] = ()
    # Other names for parameters, beyond those that all of Paddle takes.
    aliases: dict[str, str] = field(default_factory=dict)
    # How many roundings add up in one output element. By default, the largest input over the output.
    terms: int | Callable[[Args], float] | None = None
    # The least for one element of a gradient, where each holds a whole computation and not just its share of one.
    gradient_terms: int | Callable[[Args], float] = 1
    # By parameter, the size of terms that cancel in its gradient whatever the inputs, so that no probe shows them.
    cancelling: Callable[[Args], dict[str, Any]] | None = None
    # Each output element depends on the same element of each input, and any float is a valid input.
    elementwise: bool = False
    # The outputs only move or select values, so they must be equal.
    exact: bool = False
    # The outputs share memory with the inputs wherever the reference's do. They never may where its do not.
    view: bool = False
    # IEEE 754 defines the sign of a zero that it gives.
    signed_zero: bool = False
    # The same function of numbers, which takes the module mpmath and then the reference's arguments.
    formula: Callable[..., Any] | None = None
    # Why the gradient is not the derivative of the outputs, if it is not.
    not_derivative: str | None = None
    # It reaches or hands out the memory under a tensor, so a copy of an earlier step's result cannot stand for that.
    sees_storage: bool = False
    # Why a layer has no backward pass in evaluation mode, if it has none.
    no_backward_in_evaluation: str | None = None
    # It has no kernel for the CPU.
    gpu_only: bool = False
    # Whether special inputs include the largest numbers, as they do if it is elementwise or exact. Elsewhere
    # they overflow or cancel in an order that nothing specifies.
    takes_extremes: bool = False
    # The dtype that the API is documented to compute in, where that is coarser than its results'.
    computes_in: str | None = None
    # Only the shapes and dtypes of the outputs are specified.
    shape_only: bool = False
    # Judges by properties, in place of the comparison of values.
    judge: Callable[[Trial], None] | None = None
    # Turns what Paddle returns into tensors, where that is a lazy object.
    evaluate: Callable[[Any], Any] | None = None
    random: bool = False
    # Its CPU kernel is known to write outside its buffers. They are then set apart and checked, and the executor
    # ends after a case that does not pass, so that no later case suffers.
    overruns: bool = False
    # The elements of output and workspace, from arguments whose tensors are `TensorSpec`s.
    size: Callable[[Args], float] | None = None
    # The output surely takes `size` elements of memory.
    stated: bool = False
    # Further bytes for each element of the largest input, where indices or wider copies outweigh the tensors.
    scratch: int = 0
    # Which of "method" (Tensor.x), "in_place" (x_) and "c_op" (_C_ops.x) do not share this entry.
    unshared: tuple[str, ...] = ()
    # Whether it is `_C_ops.x` by sharing, so that its parameters and results are only presumed.
    presumed: bool = False
    # How a line uses it, if it is a class.
    usage: Usage | None = None
    # How `fuzz` makes its calls: for each form of call, what `describe` was given.
    forms: tuple[dict[str, Any], ...] = ()
    # Why each waiver is there, by option and then by name.
    reasons: dict[str, dict[str, str]] = field(default_factory=dict)

    @cached_property
    def signature(self) -> Signature:
        return Signature(self.function, self.aliases, int(self.api.startswith(CUSTOM)), self.usage)

    @cached_property
    def _variants(self) -> dict[tuple[Any, ...], Entry]:
        return {}

    def for_call(self, specs: Args) -> Entry:
        """With the fields that depend on the call filled in."""
        values = {name: condition(specs) for name, condition in self.conditions.items()}
        key = tuple(values.values())
        if key not in self._variants:
            self._variants[key] = replace(self, conditions={}, **values)
        return self._variants[key]

    @cached_property
    def overwritten(self) -> str | None:
        """For an in-place API, the parameter whose new value the reference returns."""
        if self.writes or not self.api.endswith("_") or self.api.endswith("__"):
            return None
        return self.target or self.signature.names[0]
