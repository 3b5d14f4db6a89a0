"""The infinity norm drops a NaN.

Severity: special
Line: paddle.linalg.vector_norm(Tensor([32, 32],"float32"), math.inf, 0)
Options: --inputs special
Source: it is documented as max(abs(x)), and paddle.max gives NaN for the same values.
"""

import numpy as np
import paddle

np.testing.assert_array_equal(paddle.linalg.vector_norm(paddle.to_tensor([1.0, np.nan, 2]), np.inf), np.nan)
