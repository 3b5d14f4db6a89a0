"""The linear and cubic modes of interpolate weigh float64 values with float32 weights.

Severity: precision
Class: trivial
Line: paddle.nn.functional.interpolate(Tensor([1, 2, 5, 5],"float64"), list[7,7,], mode="bilinear", align_corners=True)
Source: float64 is a documented dtype, and a straight line stays one.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

out = F.interpolate(paddle.to_tensor([[[0.0, 1.0]]], "float64"), [4], mode="linear", align_corners=True)
np.testing.assert_allclose(out[0, 0], np.linspace(0, 1, 4), rtol=1e-12)
