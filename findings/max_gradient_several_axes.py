"""max never writes its gradient if it reduces several axes of a tensor with five dimensions or more.

Severity: wrong
Line: paddle.max(Tensor([2, 2, 2, 2, 2],"float64"), axis=list[2,3,])
Source: the largest element of each block has the gradient 1, and the others 0.
"""

import numpy as np
import paddle

x = paddle.to_tensor(np.arange(32.0).reshape(2, 2, 2, 2, 2), stop_gradient=False)
paddle.max(x, axis=[3, 4]).sum().backward()
np.testing.assert_array_equal(x.grad.flatten(), [0, 0, 0, 1] * 8)
