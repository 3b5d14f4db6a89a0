"""send_u_recv with out_size drops the further dimensions of an empty x.

Severity: wrong
Class: trivial
Line: paddle.geometric.send_u_recv(Tensor([6, 0],"float32"), Tensor([11],"int32"), Tensor([11],"int32"), "min", 8)
Source: the result is documented to have the shape of x, but for its first dimension.
"""

import numpy as np
import paddle

edges = paddle.to_tensor([0, 1])
np.testing.assert_array_equal(paddle.geometric.send_u_recv(paddle.ones([6, 0]), edges, edges, "min", 8).shape, [8, 0])
