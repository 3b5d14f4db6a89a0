"""Uniform has the density 0 at low, a value that sample can return.

Severity: wrong
Line: paddle.distribution.Uniform(0.0, 2.0).probs(Tensor([1],"float32",values=[0.0]))
Source: the density is documented as 1 / (high - low) for low <= x < high.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.distribution.Uniform(0.0, 2.0).probs(paddle.zeros([1])), [0.5])
