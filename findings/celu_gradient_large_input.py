"""The gradient of celu is NaN where exp(x / alpha) overflows.

Severity: wrong
Line: paddle.nn.functional.celu(Tensor([8, 16],"float32"))
Source: celu(x) is x for positive x, so its derivative there is 1.
"""

import numpy as np
import paddle

x = paddle.to_tensor([100.0], stop_gradient=False)
paddle.nn.functional.celu(x).backward()
np.testing.assert_allclose(x.grad, [1])
