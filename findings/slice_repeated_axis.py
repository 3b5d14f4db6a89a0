"""slice, strided_slice and sparse.slice take an axis twice, and then read or write outside the tensor.

Severity: not-refused
Line: paddle.slice(Tensor([6, 7],"float32"), list[1,1,], list[0,2,], list[3,6,])
Source: an axis has one start and one end.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.slice(paddle.ones([6, 7]), [1, 1], [0, 2], [3, 6])
