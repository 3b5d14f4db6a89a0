"""The variance and stddev of Geometric pass no gradient to probs.

Severity: wrong
Class: trivial
Line: paddle.distribution.Geometric(Tensor([3],"float32")).variance
Source: the variance is (1 - p) / p**2, whose derivative at 0.5 is -12. The mean does pass its gradient on.
"""

import numpy as np
import paddle

probs = paddle.to_tensor([0.5], stop_gradient=False)
(paddle.distribution.Geometric(probs).variance + 0 * probs).backward()
np.testing.assert_allclose(probs.grad, [-12], rtol=1e-5)
