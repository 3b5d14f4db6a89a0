"""softmax, log_softmax and cross_entropy clip scores at 64 below the largest.

Severity: wrong
Line: paddle.nn.functional.log_softmax(Tensor([4, 8],"float32"))
Options: --inputs special
Source: the documented formulas have no clipping, so a loss can be above 64.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([[0.0, -100.0]])
np.testing.assert_allclose(F.log_softmax(x), [[0, -100]], atol=1e-4)
np.testing.assert_allclose(F.cross_entropy(x, paddle.to_tensor([1])), 100, rtol=1e-5)
