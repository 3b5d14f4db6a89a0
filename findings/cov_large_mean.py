"""cov and corrcoef centre only one of the two factors, so a large mean spoils them: 11 for 0.85 at a mean of 10,000.

Severity: precision
Line: paddle.linalg.cov(Tensor([2, 50],"float32",values="large_mean"), )
Source: a covariance does not depend on the mean. NumPy and Torch keep four digits of it here in float32.
"""

import numpy as np
import paddle

x = (np.random.default_rng(0).normal(size=(2, 50)) + 10000).astype("float32")
np.testing.assert_allclose(paddle.linalg.cov(paddle.to_tensor(x)), np.cov(x), atol=0.01)
