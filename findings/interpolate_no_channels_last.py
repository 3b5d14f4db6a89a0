"""Trilinear interpolate refuses zero channels if they come last.

Severity: refused
Class: trivial
Line: paddle.nn.functional.interpolate(Tensor([1, 2, 2, 2, 0],"float32"), list[3,3,3,], mode="trilinear", data_format="NDHWC")
Raises: The shape of input(x) should be larger than 0
Source: it takes them if they come first.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

out = F.interpolate(paddle.ones([1, 2, 2, 2, 0]), [3, 3, 3], mode="trilinear", data_format="NDHWC")
np.testing.assert_array_equal(list(out.shape), [1, 3, 3, 3, 0])
