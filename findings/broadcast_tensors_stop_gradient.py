"""The backward pass of broadcast_tensors segfaults if one of the tensors needs no gradient.

Severity: crash
Line: paddle.broadcast_tensors(list[Tensor([1],"float32"),Tensor([2],"float32",stop_gradient=True),])
Source: the element of x stands twice in the first output.
"""

import numpy as np
import paddle

x = paddle.to_tensor([1.0], stop_gradient=False)
first, second = paddle.broadcast_tensors([x, paddle.ones([2])])
(first * second).sum().backward()
np.testing.assert_array_equal(x.grad, [2])
