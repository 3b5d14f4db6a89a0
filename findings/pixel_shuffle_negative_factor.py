"""pixel_shuffle takes a negative factor, and hangs or returns a tensor of negative sizes.

Severity: invalid-crash
Class: trivial
Line: paddle.nn.functional.pixel_shuffle(Tensor([2, 9, 4, 4],"float32"), -1)
Source: the factor is documented to increase the resolution.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.ones([2, 9, 4, 4])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    F.pixel_shuffle(x, -1)
