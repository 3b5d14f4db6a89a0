"""zeropad2d segfaults on a tensor with no dimensions.

Severity: invalid-crash
Class: trivial
Line: paddle.nn.functional.zeropad2d(Tensor([],"float32"), list[1,0,2,3])
Source: the input is documented to have 4 dimensions.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.ones([])
with np.testing.assert_raises((ValueError, IndexError, RuntimeError, TypeError)):
    F.zeropad2d(x, [1, 0, 2, 3])
