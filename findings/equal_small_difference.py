"""equal and not_equal take floats less than 1e-15 apart for the same.

Severity: special
Line: paddle.equal(Tensor([9, 9],"float64"), Tensor([9, 9],"float64"))
Options: --inputs special
Source: the documentation gives x == y, and names no tolerance.
"""

import numpy as np
import paddle

x, y = paddle.to_tensor([1e-16], "float64"), paddle.to_tensor([2e-16], "float64")
np.testing.assert_array_equal(paddle.equal(x, y), [False])
np.testing.assert_array_equal(paddle.not_equal(x, y), [True])
