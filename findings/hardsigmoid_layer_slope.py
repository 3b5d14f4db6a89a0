"""Hardsigmoid has the slope 0.1666667, so its float64 results have six or seven right digits.

Severity: precision
Class: trivial
Line: paddle.nn.Hardsigmoid()(Tensor([8, 16],"float64"))
Source: the layer is documented as x / 6 + 1 / 2, and for float64. Unlike the function, it takes no slope.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.nn.Hardsigmoid()(paddle.to_tensor([-1.5], "float64")), [0.25], rtol=1e-12)
