"""The backward pass of solve fails when a batch is broadcast and has a lower rank.

Severity: refused
Line: paddle.linalg.solve(Tensor([2, 2, 3, 3],"float64"), Tensor([1, 3, 3],"float64"), )
Source: batches are documented for both operands, and the forward pass broadcasts them.
"""

import numpy as np
import paddle

x, y = paddle.eye(3).tile([2, 2, 1, 1]), paddle.ones([1, 3, 3])
x.stop_gradient = y.stop_gradient = False
paddle.linalg.solve(x, y).sum().backward()
np.testing.assert_allclose(y.grad, np.full([1, 3, 3], 4))
