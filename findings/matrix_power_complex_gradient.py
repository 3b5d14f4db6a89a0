"""The gradient of matrix_power is wrong for complex matrices.

Severity: wrong
Line: paddle.linalg.matrix_power(Tensor([3, 2, 4, 4],"complex64"), n=8, )
Source: it differs from the gradient of the same product by matmul. Only real dtypes are documented, but complex ones
have a kernel.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[1 + 1j, 2], [3j, 4]], stop_gradient=False)
(right,) = paddle.grad((x @ x).real().sum(), x)
(found,) = paddle.grad(paddle.linalg.matrix_power(x, 2).real().sum(), x)
np.testing.assert_allclose(found, right, rtol=1e-5)
