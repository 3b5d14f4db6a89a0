"""The backward pass of a sparse convolution segfaults if x or the weight needs no gradient, as in a first layer.

Severity: crash
Line: paddle.sparse.nn.functional.conv2d(Tensor([1, 3, 3, 1],"float32",stop_gradient=True), Tensor([3, 3, 1, 1],"float32"))
Source: one window covers the image, so the gradient of the weight is the image.
"""

import numpy as np
import paddle

x = paddle.ones([1, 3, 3, 1]).to_sparse_coo(3)
weight = paddle.ones([3, 3, 1, 1])
weight.stop_gradient = False
paddle.sparse.nn.functional.conv2d(x, weight).to_dense().sum().backward()
np.testing.assert_array_equal(weight.grad, 1)
