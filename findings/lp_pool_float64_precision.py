"""lp_pool computes float64 in float32.

Severity: precision
Class: trivial
Line: paddle.nn.functional.lp_pool1d(Tensor([1, 2, 6],"float64"), 2, 3)
Source: float64 is a documented dtype, and the 2-norm of three ones is the root of 3.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

np.testing.assert_allclose(F.lp_pool1d(paddle.ones([1, 1, 3], "float64"), 2, 3), 3**0.5, rtol=1e-12)
