"""put_along_axis takes indices that do not broadcast to the tensor, and writes outside it.

Severity: not-refused
Line: paddle.put_along_axis(Tensor([6, 4],"float32"), Tensor([3, 9],"int64"), Tensor([3, 9],"float32"), 1)
Source: the indices are documented to broadcast against the tensor.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.put_along_axis(paddle.zeros([6, 4]), paddle.zeros([3, 9], "int64"), paddle.ones([3, 9]), 1)
