"""With "cvine", LKJCholesky cannot be sampled if concentration has two axes.

Severity: refused
Class: trivial
Line: paddle.distribution.LKJCholesky(3, Tensor([2, 2],"float32"), "cvine").sample()
Raises: ReshapeOp
Source: "onion" and log_prob take such a batch.
"""

import numpy as np
import paddle

samples = paddle.distribution.LKJCholesky(3, paddle.ones([2, 2]), "cvine").sample()
np.testing.assert_array_equal(samples.shape, [2, 2, 3, 3])
