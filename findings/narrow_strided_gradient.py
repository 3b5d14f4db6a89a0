"""narrow sends the gradient to the wrong elements if its input is not contiguous.

Severity: wrong
Line: paddle.narrow(Tensor([3, 2],"float32",strides=[1, 3]), 0, 1, 1)
Source: the result is the middle column of x. The backward pass of as_strided applies the strides to a contiguous
    gradient.
"""

import numpy as np
import paddle

x = paddle.to_tensor(np.ones((2, 3)), stop_gradient=False)
paddle.narrow(x.t(), 0, 1, 1).sum().backward()
np.testing.assert_array_equal(x.grad, [[0, 1, 0], [0, 1, 0]])
