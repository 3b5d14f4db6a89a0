"""The backward pass of deform_conv2d segfaults if the mask needs no gradient.

Severity: crash
Line: paddle.vision.ops.deform_conv2d(Tensor([1, 1, 2, 2],"float64"), Tensor([1, 2, 2, 2],"float64"), Tensor([1, 1, 1, 1],"float64"), mask=Tensor([1, 1, 2, 2],"float64",stop_gradient=True))
Source: a mask of ones is documented to change nothing.
"""

import numpy as np
import paddle

x, offset, weight = paddle.ones([1, 1, 2, 2]), paddle.zeros([1, 2, 2, 2]), paddle.ones([1, 1, 1, 1])
offset.stop_gradient = weight.stop_gradient = False
paddle.vision.ops.deform_conv2d(x, offset, weight, mask=paddle.ones([1, 1, 2, 2])).sum().backward()
np.testing.assert_allclose(weight.grad, 4)
