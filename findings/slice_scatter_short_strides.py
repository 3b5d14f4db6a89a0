"""slice_scatter segfaults if strides is shorter than axes.

Severity: invalid-crash
Reported: 79621
Line: paddle.slice_scatter(Tensor([6],"float32"), Tensor([3],"float32"), list[0,], list[1,], list[4,], list[])
Source: the documentation says that axes, starts, ends and strides must be equally long.
"""

import numpy as np
import paddle

with np.testing.assert_raises((ValueError, IndexError, RuntimeError)):
    paddle.slice_scatter(paddle.zeros([4]), paddle.ones([2]), [0], [0], [2], [])
