"""sparse.rad2deg and deg2rad scale float64 by a float32 factor.

Severity: precision
Class: trivial
Line: paddle.sparse.rad2deg(Tensor([5, 7],"float64"))
Source: float64 is a documented dtype, and the documented factor is 180 / pi.
"""

import numpy as np
import paddle

x = paddle.to_tensor([1.0], "float64").to_sparse_coo(1)
np.testing.assert_allclose(paddle.sparse.rad2deg(x).values(), [180 / np.pi], rtol=1e-12)
