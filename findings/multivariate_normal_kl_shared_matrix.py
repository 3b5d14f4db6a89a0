"""The divergence of two MultivariateNormal batches raises if only one of them shares a single matrix.

Severity: refused
Line: paddle.distribution.kl_divergence(paddle.distribution.MultivariateNormal(Tensor([3, 2],"float32"), Tensor([3, 2, 2],"float32")), paddle.distribution.MultivariateNormal(Tensor([3, 2],"float32"), Tensor([2, 2],"float32")))
Raises: axis's size
Source: both have the same batch_shape and event_shape, which is all that is demanded. They are equal here.
"""

import numpy as np
import paddle

p = paddle.distribution.MultivariateNormal(paddle.zeros([3, 2]), paddle.eye(2).tile([3, 1, 1]))
q = paddle.distribution.MultivariateNormal(paddle.zeros([3, 2]), paddle.eye(2))
np.testing.assert_allclose(p.kl_divergence(q), [0, 0, 0], atol=1e-6)
