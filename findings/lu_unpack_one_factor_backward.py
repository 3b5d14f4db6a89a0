"""The backward pass of lu_unpack segfaults unless both L and U are used.

Severity: crash
Line: paddle.linalg.lu_unpack(Tensor([2, 2],"float64"), Tensor([2],"int32"), unpack_ludata=False)
Source: a result that is not used has a gradient of zero, and L is the part of x below its diagonal.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[2.0, 1], [0.5, 3]], stop_gradient=False)
paddle.linalg.lu_unpack(x, paddle.to_tensor([1, 2], "int32"))[1].sum().backward()
np.testing.assert_array_equal(x.grad, [[0, 0], [1, 0]])
