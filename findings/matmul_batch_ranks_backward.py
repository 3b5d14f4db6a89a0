"""The backward pass of matmul raises if both operands have batch axes, but not equally many.

Severity: refused
Line: paddle.matmul(Tensor([2, 3, 4, 5],"float32"), Tensor([3, 5, 2],"float32"))
Raises: Input dimension size should be equal to
Source: batch axes are documented to broadcast, and the forward pass does so.
"""

import numpy as np
import paddle

x, y = paddle.ones([2, 3, 4, 5]), paddle.ones([3, 5, 2])
x.stop_gradient = y.stop_gradient = False
paddle.matmul(x, y).sum().backward()
np.testing.assert_array_equal(x.grad, np.full(x.shape, 2))
np.testing.assert_array_equal(y.grad, np.full(y.shape, 8))
