"""Exponential.icdf, and Gamma.prob and log_prob, refuse a number.

Severity: refused
Class: trivial
Line: paddle.distribution.Exponential(2.0).icdf(0.25)
Line: paddle.distribution.Gamma(2.0, 1.0).log_prob(0.25)
Raises: must be Tensor
Source: value is documented as a float or a tensor.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.distribution.Exponential(2.0).icdf(0.25), -np.log(0.75) / 2, rtol=1e-6)
