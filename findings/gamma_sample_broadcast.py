"""Gamma cannot be sampled if rate has a larger shape than concentration.

Severity: refused
Line: paddle.distribution.Gamma(Tensor([1],"float32"), Tensor([3],"float32")).sample()
Raises: non-singleton dimension
Source: both parameters are documented to broadcast.
"""

import numpy as np
import paddle

samples = paddle.distribution.Gamma(paddle.ones([1]), paddle.ones([3])).sample([2])
np.testing.assert_array_equal(samples.shape, [2, 3])
