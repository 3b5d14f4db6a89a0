"""The operator conv3d_transpose segfaults on an empty list of dilations.

Severity: invalid-crash
Class: trivial
Line: paddle._C_ops.conv3d_transpose(Tensor([1, 1, 1, 1, 1],"float32"), Tensor([1, 1, 1, 1, 1],"float32"), list[1,1,1], list[0,0,0], list[], list[], "VALID", 1, list[], "NCHW")
Source: each axis needs a dilation.
"""

import numpy as np
import paddle

x = paddle.ones([1, 1, 1, 1, 1])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle._C_ops.conv3d_transpose(x, x, [1, 1, 1], [0, 0, 0], [], [], "VALID", 1, [], "NCHW")
