"""masked_fill gives a tensor value a wrong gradient.

Severity: wrong
Line: paddle.masked_fill(Tensor([12],"float32"), Tensor([12],"bool"), Tensor([],"float32"))
Source: the value gets the gradients of the places that it fills.
"""

import numpy as np
import paddle

x, value = paddle.ones([3]), paddle.to_tensor(5.0)
x.stop_gradient = value.stop_gradient = False
paddle.masked_fill(x, paddle.to_tensor([True, False, True]), value).sum().backward()
np.testing.assert_array_equal(value.grad, 2)
