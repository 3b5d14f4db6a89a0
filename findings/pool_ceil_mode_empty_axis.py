"""With ceil_mode, pooling gives an empty axis a window.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.max_pool1d(Tensor([1, 2, 0],"float32"), 2, ceil_mode=True)
Source: there are ceil((0 - 2) / 2) + 1 = 0 windows, as without ceil_mode.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_array_equal(list(F.max_pool1d(paddle.ones([1, 1, 0]), 2, ceil_mode=True).shape), [1, 1, 0])
