"""pixel_shuffle takes a negative factor, and returns a tensor of negative sizes.

Severity: not-refused
Class: trivial
Line: paddle.nn.functional.pixel_shuffle(Tensor([2, 4, 4, 9],"float32"), -3, "NHWC")
Source: the factor is documented to increase the resolution.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.ones([2, 4, 4, 9])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    F.pixel_shuffle(x, -3, "NHWC")
