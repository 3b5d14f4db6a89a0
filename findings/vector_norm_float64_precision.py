"""A float64 p-norm has seven right digits unless p is a power of two.

Severity: precision
Class: trivial
Line: paddle.linalg.vector_norm(Tensor([3, 4],"float64"), 3, 1)
Source: the norm of one number is its size. The exponent 1 / p is computed in float32.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.linalg.vector_norm(paddle.to_tensor([10.0], "float64"), 3), 10, rtol=1e-12)
