"""The hessian by an empty tensor cannot be evaluated.

Severity: refused
Class: trivial
Line: paddle.autograd.hessian(Tensor([2, 1],"float32"), Tensor([2, 0],"float32"), 0)
Raises: concat()
Source: the shapes are documented ones, and the result is empty.
"""

import numpy as np
import paddle

xs = paddle.zeros([2, 0])
xs.stop_gradient = False
np.testing.assert_array_equal(list(paddle.autograd.hessian(xs.sum(1, keepdim=True), xs, 0)[:].shape), [2, 0, 0])
