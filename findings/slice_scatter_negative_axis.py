"""slice_scatter does not count a negative axis from the end: it refuses a value that fits, hangs or aborts.

Severity: refused
Line: paddle.slice_scatter(Tensor([3, 7],"float32"), Tensor([3, 3],"float32"), list[-1,], list[1,], list[7,], list[2,])
Raises: must match the shape
Source: the axis is not refused as such, and slice and select_scatter count it from the end.
"""

import numpy as np
import paddle

out = paddle.slice_scatter(paddle.zeros([3, 7]), paddle.ones([3, 3]), [-1], [1], [7], [2])
np.testing.assert_array_equal(out[0], [0, 1, 0, 1, 0, 1, 0])
