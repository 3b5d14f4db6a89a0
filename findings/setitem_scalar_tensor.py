"""x[...] = value is refused for an x without dimensions, if the value is a tensor or x is complex.

Severity: refused
Line: paddle.Tensor.__setitem__(Tensor([],"float32"), Ellipsis, Tensor([],"float32"))
Raises: but received 0
Source: Paddle's indexing follows NumPy's, and it takes a real number here.
"""

import numpy as np
import paddle

x = paddle.zeros([])
x[...] = paddle.ones([])
np.testing.assert_array_equal(x, 1)
