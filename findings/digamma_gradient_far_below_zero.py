"""In float32, the gradient of digamma loses its digits below about -7, and is garbage or NaN below -9.

Severity: wrong
Line: paddle.digamma(Tensor([3],"float32",values=[-7.3,-9.1,-9.6]))
Source: the derivative is polygamma(x, 1), which Paddle computes well, as it does this gradient in float64.
"""

import numpy as np
import paddle

x = paddle.to_tensor([-7.3, -9.1, -9.6], stop_gradient=False)
paddle.digamma(x).sum().backward()
np.testing.assert_allclose(x.grad, [14.9514, 103.2518, 10.8126], rtol=1e-3)
