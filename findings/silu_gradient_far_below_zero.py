"""The gradient of silu is NaN below about -89 in float32.

Severity: wrong
Line: paddle.nn.functional.silu(Tensor([8, 16],"float32"))
Source: the derivative of x times sigmoid(x) goes to 0 there. One such activation turns a whole training step into NaN.
"""

import numpy as np
import paddle

x = paddle.to_tensor([-100.0], stop_gradient=False)
paddle.nn.functional.silu(x).backward()
np.testing.assert_allclose(x.grad, [0], atol=1e-30)
