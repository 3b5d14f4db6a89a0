"""group_norm takes the variance as a difference of squares, so a large mean ruins it.

Severity: precision
Line: paddle.nn.functional.group_norm(Tensor([2, 4, 8],"float32",values="large_mean"), 2)
Source: by the documented formula, two values that are 2 apart become -1 and 1. layer_norm gets them right.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([[[10000.0, 10002.0]]])
np.testing.assert_allclose(F.layer_norm(x, 2), [[[-1, 1]]], atol=1e-2)
np.testing.assert_allclose(F.group_norm(x, 1), [[[-1, 1]]], atol=1e-2)
