"""The gradient of selu multiplies scale and alpha in float32, also for float64.

Severity: precision
Class: trivial
Line: paddle.nn.functional.selu(Tensor([8, 16],"float64"))
Source: the derivative is scale times alpha times exp(x), which goes to 0. Instead it ends at the product's rounding
error.
"""

import numpy as np
import paddle

x = paddle.to_tensor([-50.0], "float64", stop_gradient=False)
paddle.nn.functional.selu(x).backward()
np.testing.assert_allclose(x.grad, [0], atol=1e-12)
