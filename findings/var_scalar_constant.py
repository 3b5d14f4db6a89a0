"""Without a correction, var and std of a 0-D tensor are 0 even for NaN.

Severity: special
Class: trivial
Line: paddle.var(Tensor([],"float32",values=[math.nan]), unbiased=False, )
Source: the variance of a vector of one NaN is NaN, in Paddle as in NumPy.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.var(paddle.to_tensor(np.nan), unbiased=False), np.nan)
