"""The backward pass of solve segfaults if only one of x and y needs a gradient.

Severity: crash
Line: paddle.linalg.solve(Tensor([2, 2],"float32",stop_gradient=True), Tensor([2, 1],"float32"))
Source: with x twice the identity, the solution is y / 2.
"""

import numpy as np
import paddle

y = paddle.to_tensor([[1.0], [2]], stop_gradient=False)
paddle.linalg.solve(2 * paddle.eye(2), y).sum().backward()
np.testing.assert_allclose(y.grad, [[0.5], [0.5]])
