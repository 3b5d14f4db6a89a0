"""The backward pass of lu_solve raises on empty matrices.

Severity: refused
Class: trivial
Line: paddle.linalg.lu_solve(Tensor([0, 0],"float32"), Tensor([0, 0],"float32"), Tensor([0],"int32"))
Raises: should be greater than 0
Source: the forward pass takes the call, and the gradient of an empty tensor is empty.
"""

import numpy as np
import paddle

lu = paddle.ones([0, 0])
lu.stop_gradient = False
paddle.linalg.lu_solve(paddle.ones([0, 0]), lu, paddle.ones([0], "int32")).sum().backward()
np.testing.assert_array_equal(list(lu.grad.shape), [0, 0])
