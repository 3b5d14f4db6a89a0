"""put_along_axis takes an index into an empty tensor, and its backward pass segfaults.

Severity: invalid-crash
Class: trivial
Line: paddle.put_along_axis(Tensor([0],"float32"), Tensor([1],"int64"), Tensor([1],"float32"), 0)
Source: the index is out of range, which raises for any tensor that is not empty.
"""

import numpy as np
import paddle

values = paddle.to_tensor([1.0], stop_gradient=False)
with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.put_along_axis(paddle.zeros([0]), paddle.to_tensor([0]), values, 0).sum().backward()
