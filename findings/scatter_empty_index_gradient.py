"""With an empty index, scatter never writes the gradient of updates.

Severity: wrong
Class: trivial
Line: paddle.scatter(Tensor([3, 2],"float32"), Tensor([0],"int64"), Tensor([40, 2],"float32"))
Source: no update is used, so their gradient is zero.
"""

import ctypes

import numpy as np
import paddle

ctypes.CDLL(None).mallopt(-6, 0xAA)  # M_PERTURB: new memory is filled with 0x55
updates = paddle.ones([400, 2])
updates.stop_gradient = False
paddle.scatter(paddle.ones([3, 2]), paddle.zeros([0], "int64"), updates).sum().backward()
np.testing.assert_array_equal(updates.grad, 0)
