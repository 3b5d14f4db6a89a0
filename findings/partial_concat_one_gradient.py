"""The backward passes of partial_concat and partial_sum segfault if one of the inputs needs no gradient.

Severity: crash
Class: trivial
Line: paddle._C_ops.partial_concat(list[Tensor([3, 5],"float32",stop_gradient=True),Tensor([3, 5],"float32"),], 1, 2)
Line: paddle._C_ops.partial_sum(list[Tensor([3, 5],"float32",stop_gradient=True),Tensor([3, 5],"float32"),], 1, 2)
Source: the columns that are taken have a gradient of 1.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[1.0, 2]], stop_gradient=False)
paddle._C_ops.partial_concat([paddle.ones([1, 2]), x], 0, 1).sum().backward()
np.testing.assert_array_equal(x.grad, [[1, 0]])
