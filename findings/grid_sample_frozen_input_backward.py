"""The backward pass of grid_sample segfaults if only the grid needs a gradient.

Severity: crash
Line: paddle.nn.functional.grid_sample(Tensor([1, 1, 2, 2],"float32",stop_gradient=True), Tensor([1, 1, 1, 2],"float32"))
Source: a spatial transformer warps a fixed image. This one rises by 1 from left to right, which are 2 apart in the
    grid.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

grid = paddle.zeros([1, 1, 1, 2])
grid.stop_gradient = False
F.grid_sample(paddle.to_tensor([[[[0.0, 1.0], [0.0, 1.0]]]]), grid).sum().backward()
np.testing.assert_allclose(grid.grad.flatten(), [0.5, 0])
