"""triangular_solve gives x a gradient of garbage if y needs none.

Severity: wrong
Reported: 57863
Line: paddle.linalg.triangular_solve(Tensor([1, 1],"float32"), Tensor([1, 1],"float32",stop_gradient=True))
Source: the solution is y / x, whose derivative by x is -y / x^2.
"""

import ctypes

import numpy as np
import paddle

ctypes.CDLL(None).mallopt(-6, 0xAA)  # M_PERTURB: new memory is filled with 0x55
x = paddle.to_tensor([[2.0]], stop_gradient=False)
paddle.linalg.triangular_solve(x, paddle.to_tensor([[6.0]])).backward()
np.testing.assert_allclose(x.grad, [[-1.5]])
