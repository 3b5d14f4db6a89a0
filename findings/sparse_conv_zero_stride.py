"""Sparse convolution divides by a stride of 0.

Severity: invalid-crash
Class: trivial
Line: paddle.sparse.nn.functional.conv2d(Tensor([2, 6, 7, 3],"float32"), Tensor([3, 2, 3, 4],"float32"), None, 0)
Source: a stride is positive, and the dense convolution checks that.
"""

import numpy as np
import paddle

x = paddle.ones([1, 4, 4, 1]).to_sparse_coo(3)
with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.sparse.nn.functional.conv2d(x, paddle.ones([3, 3, 1, 1]), stride=[0, 1])
