"""The backward pass of broadcast_tensors refuses a list of one tensor, which the forward pass takes.

Severity: refused
Class: trivial
Line: paddle.broadcast_tensors(list[Tensor([2],"float32"),])
Raises: at least 2 input tensors
Source: the one output equals the input, so its gradient passes through.
"""

import numpy as np
import paddle

x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
paddle.broadcast_tensors([x])[0].sum().backward()
np.testing.assert_array_equal(x.grad, [1, 1])
