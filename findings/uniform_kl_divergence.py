"""kl_divergence is registered for two Uniform distributions, but calls a method that Uniform lacks.

Severity: refused
Line: paddle.distribution.kl_divergence(paddle.distribution.Uniform(0.0, 1.0), paddle.distribution.Uniform(0.0, 2.0))
Raises: NotImplementedError
Source: where one interval holds the other, the divergence is the logarithm of the ratio of their lengths.
"""

import numpy as np
import paddle

p, q = paddle.distribution.Uniform(0.0, 1.0), paddle.distribution.Uniform(0.0, 2.0)
np.testing.assert_allclose(paddle.distribution.kl_divergence(p, q), np.log(2), rtol=1e-6)
