"""In send_u_recv, an edge that comes several times multiplies the gradient of a maximum.

Severity: wrong
Class: trivial
Line: paddle.geometric.send_u_recv(Tensor([3, 3],"float32"), Tensor([60],"int32"), Tensor([60],"int32"), "max")
Source: the result here is x itself.
"""

import numpy as np
import paddle

x, edges = paddle.to_tensor([[1.0]], stop_gradient=False), paddle.to_tensor([0, 0, 0])
paddle.geometric.send_u_recv(x, edges, edges, "max").backward()
np.testing.assert_allclose(x.grad, [[1]], rtol=1e-6)
