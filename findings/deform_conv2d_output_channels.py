"""deform_conv2d demands that deformable_groups divides the output channels.

Severity: refused
Class: trivial
Line: paddle.vision.ops.deform_conv2d(Tensor([1, 2, 3, 3],"float32"), Tensor([1, 4, 3, 3],"float32"), Tensor([1, 2, 1, 1],"float32"), deformable_groups=2)
Raises: deformable groups
Source: the deformable groups partition the input's channels, and the documentation puts no such limit on the output's.
"""

import numpy as np
import paddle

x, offset, weight = paddle.ones([1, 2, 3, 3]), paddle.zeros([1, 4, 3, 3]), paddle.ones([1, 2, 1, 1])
out = paddle.vision.ops.deform_conv2d(x, offset, weight, deformable_groups=2)
np.testing.assert_array_equal(out, np.full([1, 1, 3, 3], 2))
