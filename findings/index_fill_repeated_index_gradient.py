"""index_fill counts a repeated index twice in the gradient of its value.

Severity: wrong
Class: trivial
Line: paddle.index_fill(Tensor([1, 3],"float64"), Tensor([4],"int64"), 1, Tensor([],"float64"))
Source: one element holds the value, so the sum grows with it at a rate of 1.
"""

import numpy as np
import paddle

value = paddle.to_tensor(1.0, stop_gradient=False)
paddle.index_fill(paddle.zeros([3]), paddle.to_tensor([1, 1]), 0, value).sum().backward()
np.testing.assert_array_equal(value.grad, 1)
