"""atan2 computes integers in float32.

Severity: precision
Class: trivial
Line: paddle.atan2(Tensor([9],"int64"), Tensor([9],"int64"))
Source: the result is documented as float64, but only seven digits are right.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.atan2(paddle.to_tensor([1]), paddle.to_tensor([1])), [np.pi / 4], rtol=1e-12)
