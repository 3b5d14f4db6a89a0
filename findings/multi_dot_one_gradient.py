"""The backward pass of multi_dot raises if one of the matrices needs no gradient.

Severity: refused
Line: paddle.linalg.multi_dot(list[Tensor([2, 3],"float32",stop_gradient=True),Tensor([3, 4],"float32"),])
Raises: Required tensor shall not be nullptr
Source: the product with the identity is the other matrix.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[1.0], [2]], stop_gradient=False)
paddle.linalg.multi_dot([paddle.to_tensor([[1.0, 0], [0, 1]]), x]).sum().backward()
np.testing.assert_array_equal(x.grad, [[1], [1]])
