"""The backward pass of send_ue_recv raises if only one of x and y needs a gradient, as with fixed edge weights.

Severity: refused
Line: paddle.geometric.send_ue_recv(Tensor([2, 1],"float32"), Tensor([1, 1],"float32",stop_gradient=True), Tensor([1],"int64"), Tensor([1],"int64"))
Raises: Required tensor shall not be nullptr
Source: the message is x at the source plus the edge's y.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[1.0], [2]], stop_gradient=False)
paddle.geometric.send_ue_recv(x, paddle.ones([1, 1]), paddle.to_tensor([0]), paddle.to_tensor([1])).sum().backward()
np.testing.assert_array_equal(x.grad, [[1], [0]])
