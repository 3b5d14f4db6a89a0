"""diagonal_scatter and fill_diagonal_tensor give y no gradient.

Severity: wrong
Line: paddle.diagonal_scatter(Tensor([3, 3],"float32"), Tensor([3],"float32"))
Line: paddle.Tensor.fill_diagonal_tensor(Tensor([3, 3],"float32"), Tensor([3],"float32"))
Source: the result depends on y. The documentation states no such limit, and select_scatter and slice_scatter have none.
"""

import numpy as np
import paddle

x, y = paddle.ones([2, 2]), paddle.ones([2])
x.stop_gradient = y.stop_gradient = False
paddle.diagonal_scatter(x, y).sum().backward()
assert y.grad is not None
np.testing.assert_array_equal(y.grad, [1, 1])
