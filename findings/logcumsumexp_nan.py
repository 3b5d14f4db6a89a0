"""logcumsumexp drops a NaN.

Severity: special
Line: paddle.logcumsumexp(Tensor([6, 6],"float32"), 0)
Options: --inputs special
Source: it is documented as the logarithm of a running sum, which stays NaN after a NaN.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.logcumsumexp(paddle.to_tensor([1.0, np.nan, 2])), [1, np.nan, np.nan], rtol=1e-6)
