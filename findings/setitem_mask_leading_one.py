"""An assignment through a mask crashes if the value has a further dimension of size 1 in front.

Severity: crash
Line: paddle.Tensor.__setitem__(Tensor([6, 5],"float32"), Tensor([6],"bool"), Tensor([1, 4, 5],"float32"))
Source: NumPy and Torch drop such dimensions, and so does Paddle for a slice.
"""

import numpy as np
import paddle

x = paddle.zeros([3, 2])
x[paddle.to_tensor([True, False, True])] = paddle.ones([1, 2, 2])
np.testing.assert_array_equal(x, [[1, 1], [0, 0], [1, 1]])
