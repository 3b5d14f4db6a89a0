"""Fractional max pooling divides by an output size of 0.

Severity: invalid-crash
Class: trivial
Line: paddle.nn.functional.fractional_max_pool2d(Tensor([2, 3, 7, 7],"float32"), list[4,0], None, 0.45)
Source: the documented alpha is the input size over the output size, so the call must raise.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.ones([2, 3, 7, 7])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    F.fractional_max_pool2d(x, [4, 0], None, 0.45)
