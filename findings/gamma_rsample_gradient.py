"""Gamma.rsample and Chi2.rsample pass no gradient to the concentration.

Severity: wrong
Line: paddle.distribution.Gamma(Tensor([3],"float32"), Tensor([3],"float32")).rsample()
Line: paddle.distribution.Chi2(Tensor([3],"float32")).rsample()
Source: the samples are documented as reparameterized. Their mean is concentration / rate, whose derivative is 1 / rate.
"""

import numpy as np
import paddle

paddle.seed(0)
concentration = paddle.to_tensor([2.0], stop_gradient=False)
samples = paddle.distribution.Gamma(concentration, paddle.to_tensor([1.0])).rsample([10_000])
(samples.mean() + 0 * concentration).backward()
np.testing.assert_allclose(concentration.grad, [1], atol=0.05)
