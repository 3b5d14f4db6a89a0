"""The backward pass of svdvals raises for a batch of one matrix.

Severity: refused
Line: paddle.linalg.svdvals(Tensor([1, 4, 3],"float32"))
Raises: In operator matmul
Source: any batch axes are documented, and the forward pass takes them.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[[3.0, 0, 0], [0, 2, 0], [0, 0, 1], [0, 0, 0]]], stop_gradient=False)
paddle.linalg.svdvals(x).sum().backward()
np.testing.assert_allclose(x.grad, [np.eye(4, 3)], atol=1e-5)
