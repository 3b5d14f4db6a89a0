"""With unitriangular=True, triangular_solve gives a gradient to elements that it does not read.

Severity: wrong
Line: paddle.linalg.triangular_solve(Tensor([4, 4],"float32"), Tensor([4, 2],"float32"), upper=False, unitriangular=True)
Source: the diagonal is documented as not referenced, and neither is the other triangle.
"""

import numpy as np
import paddle

x = paddle.to_tensor([[5.0, 0], [2, 5]], stop_gradient=False)
y = paddle.to_tensor([[1.0], [1]], stop_gradient=False)
paddle.linalg.triangular_solve(x, y, upper=False, unitriangular=True).sum().backward()
np.testing.assert_array_equal(x.grad, [[0, 0], [-1, 0]])
