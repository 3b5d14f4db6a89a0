"""deform_conv2d gives the mask no gradient if the offset needs none.

Severity: wrong
Line: paddle.vision.ops.deform_conv2d(Tensor([1, 1, 2, 2],"float64"), Tensor([1, 2, 2, 2],"float64",stop_gradient=True), Tensor([1, 1, 1, 1],"float64"), mask=Tensor([1, 1, 2, 2],"float64"))
Source: the documented output is linear in the mask.
"""

import numpy as np
import paddle

x, offset, weight = paddle.ones([1, 1, 2, 2]), paddle.zeros([1, 2, 2, 2]), paddle.ones([1, 1, 1, 1])
mask = paddle.ones([1, 1, 2, 2])
mask.stop_gradient = False
paddle.vision.ops.deform_conv2d(x, offset, weight, mask=mask).sum().backward()
assert mask.grad is not None
np.testing.assert_allclose(mask.grad, 1)
