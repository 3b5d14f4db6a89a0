"""The backward pass of einsum raises if a label is broadcast.

Severity: refused
Line: paddle.einsum("ij,ij->j", Tensor([3, 2],"float32"), Tensor([1, 2],"float32"))
Raises: dimension is out of bound
Source: the forward pass broadcasts an axis of length 1, as NumPy does.
"""

import numpy as np
import paddle

x, y = paddle.ones([3, 2]), paddle.ones([1, 2])
x.stop_gradient = y.stop_gradient = False
paddle.einsum("ij,ij->j", x, y).sum().backward()
np.testing.assert_array_equal(y.grad, [[3, 3]])
