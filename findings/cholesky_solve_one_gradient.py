"""The backward pass of cholesky_solve segfaults if only one of x and y needs a gradient.

Severity: crash
Line: paddle.linalg.cholesky_solve(Tensor([2, 1],"float32"), Tensor([2, 2],"float32",stop_gradient=True))
Source: with a factor of twice the identity, the solution is x / 4.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[1.0], [2]], stop_gradient=False)
paddle.linalg.cholesky_solve(x, 2 * paddle.eye(2)).sum().backward()
np.testing.assert_allclose(x.grad, [[0.25], [0.25]])
