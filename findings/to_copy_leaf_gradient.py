"""Tensor.to with copy=True cuts a leaf off from the graph if the dtype stays the same.

Severity: wrong
Line: paddle.Tensor.to(Tensor([3],"float32"), Dtype(float32), copy=True)
Source: the gradient does reach a tensor that is no leaf, and Torch passes it to both.
"""

import numpy as np
import paddle

x = paddle.to_tensor([1.0, 2], stop_gradient=False)
x.to(paddle.float32, copy=True).sum().backward()
assert x.grad is not None
np.testing.assert_array_equal(x.grad, [1, 1])
