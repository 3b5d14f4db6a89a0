"""scatter takes empty updates for a row that is not empty, and its backward pass segfaults.

Severity: invalid-crash
Class: trivial
Line: paddle.scatter(Tensor([1, 1],"float32"), Tensor([1],"int64"), Tensor([1, 0],"float32"))
Source: the rows of updates are documented to have the shape of those of x.
"""

import numpy as np
import paddle

paddle.disable_signal_handler()  # It can hang once the heap is corrupt.

x, updates = paddle.ones([1, 1]), paddle.ones([1, 0])
x.stop_gradient = updates.stop_gradient = False
with np.testing.assert_raises(Exception):
    paddle.scatter(x, paddle.to_tensor([0]), updates).sum().backward()
