"""The gradient of det is zero at a singular matrix, and for every other matrix of its batch.

Severity: wrong
Line: paddle.linalg.det(Tensor([16, 3, 3],"float64"), )
Source: the determinant is a polynomial, whose gradient is the matrix of cofactors. Torch too gives a singular matrix
zero.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[[1.0, 2], [2, 4]], [[1, 2], [3, 4]]], stop_gradient=False)
paddle.linalg.det(x).sum().backward()
np.testing.assert_allclose(x.grad, [[[4, -2], [-2, 1]], [[4, -3], [-2, 1]]], rtol=1e-5)
