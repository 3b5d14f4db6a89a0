"""split aborts on a negative number of parts.

Severity: invalid-crash
Line: paddle.split(Tensor([4, 10, 5],"float32"), -1)
Source: the number counts sub-tensors, and 0 is refused.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.split(paddle.ones([4, 10]), -1)
