"""slice_scatter refuses an empty value for an empty slice.

Severity: refused
Class: trivial
Line: paddle.slice_scatter(Tensor([2, 3],"float32"), Tensor([2, 0],"float32"), list[1,], list[0,], list[0,], list[1,])
Raises: non-singleton dimension
Source: the value has the shape of the slice, and `x[:, 0:0] = value` leaves x as it is.
"""

import numpy as np
import paddle

x = paddle.ones([2, 3])
np.testing.assert_array_equal(paddle.slice_scatter(x, paddle.ones([2, 0]), [1], [0], [0], [1]), x)
