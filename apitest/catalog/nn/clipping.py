"""Holding gradients, and rows of an embedding, within a limit."""

from __future__ import annotations

import math

from apitest.catalog.kit import Tensor, arg, describe, indices, reference, refuse_if, torch


def _gradients(parameters: Tensor | list[Tensor]) -> list[Tensor]:
    """A line of one call gives its tensors none, so it shows only that the parameters themselves are left alone."""
    tensors = [parameters] if isinstance(parameters, Tensor) else parameters
    return [each.grad for each in tensors if each.is_leaf and each.grad is not None]


@reference("nn.utils.clip_grad_norm_", writes="parameters")
def clip_grad_norm_(
    parameters: Tensor | list[Tensor], max_norm: float, norm_type: float = 2.0, error_if_nonfinite: bool = False
) -> Tensor:
    gradients = _gradients(parameters)
    if not gradients:
        return torch.zeros(())
    norm = torch.linalg.vector_norm(torch.cat([each.flatten() for each in gradients]), norm_type)
    refuse_if(error_if_nonfinite and not math.isfinite(norm), "the norm is not finite")
    for each in gradients:
        each.mul_((max_norm / norm).clamp(max=1))
    return norm


@reference("nn.utils.clip_grad_value_", writes="parameters")
def clip_grad_value_(parameters: Tensor | list[Tensor], clip_value: float) -> None:
    for each in _gradients(parameters):
        each.clamp_(-clip_value, clip_value)


@reference(
    "nn.functional.embedding_renorm_",
    x=indices(into="weight"),
    writes="weight",
    terms=lambda args: args.weight.shape[-1],
)
def embedding_renorm_(x: Tensor, weight: Tensor, max_norm: float, norm_type: float = 2.0) -> Tensor:
    refuse_if(x.dtype not in (torch.int32, torch.int64), "x must be int32 or int64")
    refuse_if(weight.ndim != 2 or not weight.is_floating_point(), "weight must be a matrix of floats")
    refuse_if(x.numel() and not len(weight), "there is no row to look up")
    norms = torch.linalg.vector_norm(weight, norm_type, 1, keepdim=True)
    used = torch.isin(torch.arange(len(weight), device=x.device), x)[:, None]
    # Torch adds the same 1e-7, which keeps a row under the limit after rounding.
    with torch.no_grad():
        return weight.mul_(torch.where(used & (norms > max_norm), max_norm / (norms + 1e-7), 1))


describe("nn.utils.clip_grad_norm_", "nn.utils.clip_grad_value_", parameters=arg.several("*"), norm_type=(1.0, 2.0))
describe("nn.functional.embedding_renorm_", x=arg.integers("*"), weight="V D", norm_type=(1.0, 2.0, 3.0))
