"""Reading and writing elements by index."""

from __future__ import annotations

from apitest.catalog.kit import Tensor, indices, reference, torch


@reference("paddle.index_select", index=indices(into="x", along="axis"), exact=True)
def index_select(x: Tensor, index: Tensor, axis: int = 0) -> Tensor:
    return torch.index_select(x, axis, index.flatten())
