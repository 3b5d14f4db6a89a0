"""expand_as stretches an axis of size 0, and its backward pass then divides by zero.

Severity: invalid-crash
Class: trivial
Line: paddle.expand_as(Tensor([1, 1, 1, 0],"float32"), Tensor([2, 3, 4, 5],"float32"))
Source: only an axis of size 1 can be broadcast.
"""

import numpy as np
import paddle

x = paddle.ones([1, 1, 1, 0])
x.stop_gradient = False
with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.expand_as(x, paddle.ones([2, 3, 4, 5])).sum().backward()
