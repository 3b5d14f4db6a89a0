"""The backward pass of addmm segfaults if input is a vector that needs no gradient.

Severity: crash
Line: paddle.addmm(Tensor([2],"float32",stop_gradient=True), Tensor([3, 4],"float32"), Tensor([4, 2],"float32"))
Source: the gradient of x is that of the product, whatever is added to it.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[1.0, 2]], stop_gradient=False)
paddle.addmm(paddle.ones([3]), x, paddle.ones([2, 3])).sum().backward()
np.testing.assert_array_equal(x.grad, [[3, 3]])
