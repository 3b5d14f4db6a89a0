"""avg_pool2d and avg_pool3d do not divide by divisor_override beside padding.

Severity: wrong
Line: paddle.nn.functional.avg_pool2d(Tensor([1, 1, 4, 4],"float32"), 2, padding=1, divisor_override=3)
Source: it is documented as the divisor, and each window here holds a single 1.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_allclose(
    F.avg_pool2d(paddle.ones([1, 1, 2, 2]), 2, padding=1, divisor_override=1), np.ones([1, 1, 2, 2])
)
