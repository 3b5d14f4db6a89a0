"""The backward pass of matmul raises if an operand is empty and only one needs a gradient.

Severity: refused
Class: trivial
Line: paddle.matmul(Tensor([0, 2],"float32",stop_gradient=True), Tensor([2, 3],"float32"))
Raises: Required tensor shall not be nullptr
Source: an empty batch gives a weight the gradient 0, as it does if both need one.
"""

import numpy as np
import paddle

weight = paddle.to_tensor([[1.0], [2]], stop_gradient=False)
paddle.matmul(paddle.ones([0, 2]), weight).sum().backward()
np.testing.assert_array_equal(weight.grad, [[0], [0]])
