"""scatter never writes the gradient of the rows of updates that lie past the index.

Severity: wrong
Line: paddle.scatter(Tensor([5, 5],"float32"), Tensor([3],"int64"), Tensor([5, 5],"float32"))
Source: the index is documented to be at most as long as updates. The other rows are not used, so their gradient is
zero.
"""

import ctypes

import numpy as np
import paddle

ctypes.CDLL(None).mallopt(-6, 0xAA)  # M_PERTURB: new memory is filled with 0x55
updates = paddle.ones([400, 2])
updates.stop_gradient = False
paddle.scatter(paddle.ones([400, 2]), paddle.to_tensor([1]), updates).sum().backward()
np.testing.assert_array_equal(updates.grad[1:], 0)
