"""The backward pass of an assignment to all of a tensor raises if the value is broadcast along an axis of 1.

Severity: refused
Line: paddle.Tensor.__setitem__(Tensor([3, 4],"float32"), tuple(Ellipsis,slice(0,4,None),), Tensor([3, 1],"float32"))
Raises: Input dimension size should be equal
Source: the value gets the gradient of the places that it fills, as it does for a part of the tensor.
"""

import numpy as np
import paddle

x, value = paddle.ones([3, 4]), paddle.ones([3, 1])
value.stop_gradient = False
x[:] = value
x.sum().backward()
np.testing.assert_array_equal(value.grad, np.full([3, 1], 4))
