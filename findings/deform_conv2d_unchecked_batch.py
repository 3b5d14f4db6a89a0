"""deform_conv2d does not check the batch of its offset and mask, and goes past their ends.

Severity: invalid-crash
Line: paddle.vision.ops.deform_conv2d(Tensor([4, 3, 5, 5],"float32"), Tensor([4, 18, 3, 3],"float32"), Tensor([5, 3, 3, 3],"float32"), mask=Tensor([0, 9, 3, 3],"float32"))
Source: offset and mask are documented to have the batch size of x.
"""

import numpy as np
import paddle

x, offset, weight = paddle.ones([4, 3, 5, 5]), paddle.zeros([4, 18, 3, 3]), paddle.ones([5, 3, 3, 3])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    paddle.vision.ops.deform_conv2d(x, offset, weight, mask=paddle.ones([0, 9, 3, 3]))
