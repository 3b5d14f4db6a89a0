"""The backward pass of matmul fails for a vector with transpose_x.

Severity: refused
Line: paddle.matmul(Tensor([2],"float64"), Tensor([3, 2],"float64"), True, True, )
Source: the flag is documented to have no effect on a vector, and the forward pass ignores it.
"""

import numpy as np
import paddle

x, y = paddle.ones([2]), paddle.ones([3, 2])
x.stop_gradient = y.stop_gradient = False
paddle.matmul(x, y, True, True).sum().backward()
np.testing.assert_array_equal(x.grad, [3, 3])
np.testing.assert_array_equal(y.grad, np.ones([3, 2]))
