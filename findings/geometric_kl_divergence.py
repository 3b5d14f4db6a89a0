"""The divergence of two Geometric distributions is that of two Bernoulli ones, too small by the factor probs.

Severity: wrong
Line: paddle.distribution.Geometric(0.5).kl_divergence(paddle.distribution.Geometric(0.1))
Source: the definition of the divergence, summed over Paddle's own pmf. The docstring's example prints the wrong value,
and its formula gives a third.
"""

import numpy as np
import paddle

p, q = paddle.distribution.Geometric(0.5), paddle.distribution.Geometric(0.1)
k = paddle.arange(60, dtype="float32")
np.testing.assert_allclose(p.kl_divergence(q), (p.pmf(k) * (p.log_pmf(k) - q.log_pmf(k))).sum(), rtol=1e-4)
