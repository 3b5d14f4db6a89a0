"""Under to_static, the result of overlap_add and the rank of lstsq count as float32, so the next operator fails.

Severity: refused
Line: y = paddle.signal.overlap_add(Tensor([3, 4],"float64"), 2); paddle.rsqrt(y)
Line: y, y1, y2, y3 = paddle.linalg.lstsq(Tensor([2, 2],"float64"), Tensor([2, 3],"float64")); paddle.logical_not(y2)
Options: --subject paddle-static
Raises: The type of data we are trying to retrieve
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.signal.overlap_add(x, 2).rsqrt()


static = paddle.jit.to_static(function, full_graph=True, backend=None)
np.testing.assert_array_equal(static(paddle.ones([2, 2], "float64")), [1, 1, 1, 1])
