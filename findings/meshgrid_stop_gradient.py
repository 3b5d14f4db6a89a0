"""The backward pass of meshgrid segfaults if one of the tensors needs no gradient.

Severity: crash
Line: paddle.meshgrid(Tensor([2],"float32",stop_gradient=True), Tensor([3],"float32"))
Source: each element of y stands in both rows of its grid.
"""

import numpy as np
import paddle

x, y = paddle.ones([2]), paddle.to_tensor([1.0, 2.0, 3.0], stop_gradient=False)
rows, columns = paddle.meshgrid(x, y)
(rows * columns).sum().backward()
np.testing.assert_array_equal(y.grad, [2, 2, 2])
