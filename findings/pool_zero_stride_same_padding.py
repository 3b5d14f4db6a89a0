"""With SAME padding, pooling divides by a stride of 0.

Severity: invalid-crash
Class: trivial
Line: paddle.nn.functional.max_pool1d(Tensor([2, 3, 8],"float32"), 2, 0, "SAME")
Source: no windows follow from such a stride, so the call must raise.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    F.max_pool1d(paddle.ones([2, 3, 8]), 2, 0, "SAME")
