"""The backward pass of cross segfaults if only one operand needs a gradient.

Severity: crash
Line: paddle.cross(Tensor([3],"float32",stop_gradient=True), Tensor([3],"float32"))
Source: the first axis crossed with y is [0, -y[2], y[1]].
"""

import numpy as np
import paddle

y = paddle.to_tensor([1.0, 2, 3], stop_gradient=False)
paddle.cross(paddle.to_tensor([1.0, 0, 0]), y).sum().backward()
np.testing.assert_array_equal(y.grad, [0, 1, -1])
