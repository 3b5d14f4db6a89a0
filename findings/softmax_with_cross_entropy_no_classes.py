"""softmax_with_cross_entropy returns unwritten memory for rows without a class.

Severity: not-refused
Class: trivial
Line: paddle.nn.functional.softmax_with_cross_entropy(Tensor([3, 0],"float32"), Tensor([3, 1],"int64"))
Source: a label must be a class.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    F.softmax_with_cross_entropy(paddle.ones([3, 0]), paddle.zeros([3, 1], "int64"))
