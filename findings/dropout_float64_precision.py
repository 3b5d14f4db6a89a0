"""dropout computes 1 - p in float32, also for float64.

Severity: precision
Class: trivial
Line: paddle.nn.functional.dropout(Tensor([40],"float64"), p=0.1)
Source: float64 is a documented dtype, and what is kept is divided by 1 - p. This p is exact in float32.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

p = float(np.float32(0.1))
np.testing.assert_allclose(F.dropout(paddle.ones([100], "float64"), p).max(), 1 / (1 - p), rtol=1e-12)
