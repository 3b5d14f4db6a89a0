"""The divergence of one Binomial from a batch of them sums over the batch, or raises.

Severity: wrong
Class: trivial
Line: paddle.distribution.Binomial(1, 0.5).kl_divergence(paddle.distribution.Binomial(1, Tensor([2],"float32",stop_gradient=True)))
Source: only an equal total_count is demanded, and with the two sides swapped the batch is broadcast.
"""

import numpy as np
import paddle

one, batch = paddle.distribution.Binomial(1, 0.5), paddle.distribution.Binomial(1, paddle.to_tensor([0.5, 0.2]))
np.testing.assert_allclose(one.kl_divergence(batch), [0, np.log(1.25)], atol=1e-6)
