"""The operators of the transposed convolutions divide by 0 groups.

Severity: invalid-crash
Class: trivial
Line: paddle._C_ops.conv2d_transpose(Tensor([1, 1, 2, 2],"float32"), Tensor([1, 1, 1, 1],"float32"), list[1,1], list[0,0], list[], list[], "EXPLICIT", 0, list[1,1], "NCHW")
Source: there must be a group, and nn.functional.conv2d_transpose raises for this.
"""

import numpy as np
import paddle

x, weight = paddle.ones([1, 1, 2, 2]), paddle.ones([1, 1, 1, 1])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle._C_ops.conv2d_transpose(x, weight, [1, 1], [0, 0], [], [], "EXPLICIT", 0, [1, 1], "NCHW")
