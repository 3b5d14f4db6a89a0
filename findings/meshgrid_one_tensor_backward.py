"""The backward pass of meshgrid refuses one tensor, which the forward pass takes.

Severity: refused
Class: trivial
Line: paddle.meshgrid(Tensor([2],"float32"))
Raises: should be larger than 1
Source: the one grid equals the tensor, so its gradient passes through.
"""

import numpy as np
import paddle

x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
paddle.meshgrid(x)[0].sum().backward()
np.testing.assert_array_equal(x.grad, [1, 1])
