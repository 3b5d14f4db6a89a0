"""put_along_axis gives values that are larger than the indices a gradient of the indices' shape.

Severity: wrong
Class: trivial
Line: paddle.put_along_axis(Tensor([2, 3],"float32"), Tensor([1, 1],"int64"), Tensor([2, 3],"float32"), 1, broadcast=False)
Source: the forward pass takes such values, and a gradient has the shape of its tensor.
"""

import numpy as np
import paddle

values = paddle.ones([2, 3])
values.stop_gradient = False
paddle.put_along_axis(paddle.zeros([2, 3]), paddle.to_tensor([[0]]), values, 1, broadcast=False).sum().backward()
np.testing.assert_array_equal(values.grad, [[1, 0, 0], [0, 0, 0]])
