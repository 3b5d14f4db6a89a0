"""The gradient of det is zero at a singular matrix.

Severity: wrong
Reported: 74179
Line: paddle.linalg.det(Tensor([2, 1, 4, 3, 6, 6],"complex64"))
Source: the determinant is ad - bc, whose gradient is [[d, -c], [-b, a]] everywhere.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[1.0, 2], [2, 4]], stop_gradient=False)
paddle.linalg.det(x).backward()
np.testing.assert_allclose(x.grad, [[4, -2], [-2, 1]], atol=1e-4)
