"""cholesky_solve leaves the gradient of a matrix x unwritten when y is a batch of one.

Severity: wrong
Line: paddle.linalg.cholesky_solve(Tensor([4, 1],"float64"), Tensor([1, 4, 4],"float64"), )
Source: batches are documented, and the forward pass broadcasts them.
"""

import numpy as np
import paddle

x, y = paddle.ones([4, 1], "float64"), paddle.eye(4, dtype="float64")[None]
x.stop_gradient = y.stop_gradient = False
(paddle.linalg.cholesky_solve(x, y) * 3).sum().backward()
np.testing.assert_allclose(x.grad, np.full([4, 1], 3))
