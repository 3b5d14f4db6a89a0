"""put_along_axis does not broadcast indices that are longer than the tensor along the axis.

Severity: wrong
Line: paddle.put_along_axis(Tensor([1, 3],"float32"), Tensor([2, 1],"int64"), 1.0, 0, "add")
Source: the indices are documented to broadcast against the tensor, and one row of them does. Broadcasting is skipped if
    they are longer on any axis, so indices that do not broadcast are not refused either.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(
    paddle.put_along_axis(paddle.zeros([1, 3]), paddle.zeros([2, 1], "int64"), 1.0, 0, "add"), [[2, 2, 2]]
)
