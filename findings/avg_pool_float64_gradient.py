"""The float64 gradient of average pooling has seven right digits.

Severity: precision
Class: trivial
Line: paddle.nn.functional.avg_pool2d(Tensor([1, 1, 6, 6],"float64"), 3)
Line: paddle.nn.functional.adaptive_avg_pool2d(Tensor([1, 1, 6, 6],"float64"), 2)
Source: float64 is a documented dtype, and each element of a window of three has the weight 1 / 3.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.ones([1, 1, 3], "float64")
x.stop_gradient = False
F.avg_pool1d(x, 3).backward()
np.testing.assert_allclose(x.grad, 1 / 3, rtol=1e-12)
