"""gather with an index without dimensions sends the gradient to the wrong elements, along a middle axis.

Severity: wrong
Line: paddle.gather(Tensor([3, 2, 5],"float32"), Tensor([],"int64"), 1)
Source: the result is x[:, 1, :], so those elements get the gradient, as they do with a vector of one index.
"""

import numpy as np
import paddle

x = paddle.ones([2, 2, 2])
x.stop_gradient = False
paddle.gather(x, paddle.to_tensor(1), 1).backward(paddle.to_tensor([[1.0, 2], [3, 4]]))
np.testing.assert_array_equal(x.grad, [[[0, 0], [1, 2]], [[0, 0], [3, 4]]])
