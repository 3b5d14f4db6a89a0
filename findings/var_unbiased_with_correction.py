"""var refuses correction beside unbiased.

Severity: refused
Class: trivial
Line: paddle.var(Tensor([6],"float32"), unbiased=False, correction=2, )
Source: the documentation says that correction is ignored if unbiased is given.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.var(paddle.to_tensor([1.0, 3]), unbiased=False, correction=2), 1)
