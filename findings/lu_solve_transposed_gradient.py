"""With trans="T" or "C", lu_solve gives lu a wrong gradient.

Severity: wrong
Line: paddle.linalg.lu_solve(Tensor([2, 1],"float32"), Tensor([2, 2],"float32"), Tensor([2],"int32"), "T")
Source: central differences of its own result.
"""

import numpy as np
import paddle

b, pivots = paddle.to_tensor([[1.0], [2]], "float64"), paddle.to_tensor([1, 2], "int32")
lu = paddle.to_tensor([[2.0, 1], [0.5, 3]], "float64", stop_gradient=False)


def total(factors):
    return paddle.linalg.lu_solve(b, factors, pivots, "T").sum()


steps = 1e-6 * paddle.eye(4, dtype="float64").reshape([4, 2, 2])
right = [(total(lu + step) - total(lu - step)).item() / 2e-6 for step in steps]
total(lu).backward()
np.testing.assert_allclose(lu.grad.flatten(), right, atol=1e-6)
