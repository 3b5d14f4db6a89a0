"""Tensor.copy_ passes the gradient to the values that it overwrote, and none to its source.

Severity: wrong
Line: paddle.Tensor.copy_(Tensor([3],"float32"), Tensor([3],"float32"))
Source: the result does not depend on the old values. `x[:] = source` and Torch's copy_ both send the gradient to the
source.
"""

import numpy as np
import paddle

old, source = paddle.ones([2]), paddle.ones([2])
old.stop_gradient = source.stop_gradient = False
x = old * 1
x.copy_(source)
x.sum().backward()
assert old.grad is None or not old.grad.numpy().any(), old.grad
np.testing.assert_array_equal(source.grad, [1, 1])
