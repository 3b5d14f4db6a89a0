"""deform_conv2d divides by a deformable_groups of 0.

Severity: invalid-crash
Class: trivial
Line: paddle.vision.ops.deform_conv2d(Tensor([1, 1, 1, 1],"float32"), Tensor([1, 2, 1, 1],"float32"), Tensor([1, 1, 1, 1],"float32"), deformable_groups=0)
Source: the channels cannot be split into no groups, so the call must raise.
"""

import numpy as np
import paddle

x = paddle.ones([1, 1, 1, 1])
with np.testing.assert_raises((ValueError, RuntimeError)):
    paddle.vision.ops.deform_conv2d(x, paddle.zeros([1, 2, 1, 1]), x, deformable_groups=0)
