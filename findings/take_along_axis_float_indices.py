"""take_along_axis and gather take indices of floats, and return memory that they never wrote.

Severity: not-refused
Line: paddle.take_along_axis(Tensor([3, 4],"float32"), Tensor([3, 2],"float32"), 1)
Source: the indices are documented as int32 or int64.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    paddle.take_along_axis(paddle.ones([3, 4]), paddle.ones([3, 2]), 1)
