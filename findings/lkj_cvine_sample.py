"""With "cvine", LKJCholesky puts the partial correlations of several draws in the wrong places.

Severity: wrong
Line: paddle.distribution.LKJCholesky(3, 1.0, "cvine").sample(list[2,])
Source: in the cited paper each correlation has the variance 1 / (2 * concentration + dim - 1), and log_prob treats them
all alike.
"""

import numpy as np
import paddle

paddle.seed(0)
factors = paddle.distribution.LKJCholesky(3, 1.0, "cvine").sample([20_000]).numpy()
correlations = factors @ factors.swapaxes(1, 2)
np.testing.assert_allclose(correlations.var(0)[np.tril_indices(3, -1)], 0.25, atol=0.012)
