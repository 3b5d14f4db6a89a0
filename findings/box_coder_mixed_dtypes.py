"""box_coder aborts the process if its boxes have different dtypes.

Severity: invalid-crash
Line: paddle.vision.ops.box_coder(Tensor([7, 4],"float32"), Tensor([7, 4],"float64"), Tensor([5, 7, 4],"float64"), "decode_center_size")
Source: other operators raise on tensors of different dtypes.
"""

import numpy as np
import paddle

variances, targets = paddle.ones([7, 4], "float64"), paddle.ones([5, 7, 4], "float64")
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    paddle.vision.ops.box_coder(paddle.ones([7, 4], "float32"), variances, targets, "decode_center_size")
