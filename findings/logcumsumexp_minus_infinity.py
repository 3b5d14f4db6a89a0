"""logcumsumexp turns a leading -inf into the lowest finite number.

Severity: special
Class: trivial
Line: paddle.logcumsumexp(Tensor([2],"float32",values=[-math.inf,1.0]))
Source: it is documented as the logarithm of a running sum of exponentials, and that sum is 0.
"""

import numpy as np
import paddle

np.testing.assert_allclose(paddle.logcumsumexp(paddle.to_tensor([-np.inf, 1.0])), [-np.inf, 1])
