"""The gradient of lu_solve is wrong for complex matrices.

Severity: wrong
Line: paddle.linalg.lu_solve(Tensor([2, 1],"complex64"), Tensor([2, 2],"complex64"), Tensor([2],"int32"))
Source: for one element it is a division, whose gradient is conjugated.
"""

import numpy as np
import paddle

b, lu = paddle.to_tensor([[1 + 2j]], stop_gradient=False), paddle.to_tensor([[1j]])
right = paddle.grad((b / lu).real().sum(), b)[0]
paddle.linalg.lu_solve(b, lu, paddle.to_tensor([1], "int32")).real().sum().backward()
np.testing.assert_allclose(b.grad, right)
