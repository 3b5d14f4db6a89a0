"""Gumbel.log_prob is -inf from 5 scales below loc, because it takes the logarithm of prob.

Severity: wrong
Line: paddle.distribution.Gumbel(0.0, 1.0).log_prob(Tensor([1],"float32",values=[-5.0],stop_gradient=True))
Source: the logarithm of the documented density is -z - exp(-z), which float32 holds with ease.
"""

import numpy as np
import paddle

found = paddle.distribution.Gumbel(0.0, 1.0).log_prob(paddle.to_tensor([-5.0]))
np.testing.assert_allclose(found, [5 - np.exp(5)], rtol=1e-5)
