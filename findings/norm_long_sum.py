"""linalg.norm of twenty million float32 values is off by 1%.

Severity: precision
Reported: 75212
Line: paddle.linalg.norm(Tensor([20000000],"float32"))
Options: --no-backward
Source: the norm of n equal values is their size times the root of n. Torch is off by 0.1% on random values.
"""

import numpy as np
import paddle

count = 20_000_000
np.testing.assert_allclose(paddle.linalg.norm(paddle.full([count], 1.1)), 1.1 * count**0.5, rtol=5e-3)
