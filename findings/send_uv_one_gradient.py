"""The backward pass of send_uv raises if only one of x and y needs a gradient.

Severity: refused
Line: paddle.geometric.send_uv(Tensor([2, 1],"float32"), Tensor([2, 1],"float32",stop_gradient=True), Tensor([1],"int64"), Tensor([1],"int64"))
Raises: Required tensor shall not be nullptr
Source: the message is x at the source plus y at the target.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[1.0], [2]], stop_gradient=False)
paddle.geometric.send_uv(x, paddle.ones([2, 1]), paddle.to_tensor([0]), paddle.to_tensor([1])).sum().backward()
np.testing.assert_array_equal(x.grad, [[1], [0]])
