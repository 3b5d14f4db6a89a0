"""Tensor.set_ and resize_ hand the gradient back as it is, so a leaf gets one of another shape.

Severity: wrong
Line: paddle.Tensor.resize_(Tensor([2, 3],"float32"), list[2,2,])
Line: paddle.Tensor.set_(Tensor([2],"float32"), Tensor([3, 4],"float32"))
Source: a gradient has the shape of its tensor. Torch refuses both calls on a tensor that needs a gradient.
"""

import numpy as np
import paddle

leaf = paddle.ones([2, 3])
leaf.stop_gradient = False
x = leaf.clone()
try:
    x.resize_([2, 2])
except (ValueError, RuntimeError):
    raise SystemExit from None
x.sum().backward()
np.testing.assert_array_equal(leaf.grad, [[1, 1, 1], [1, 0, 0]])
