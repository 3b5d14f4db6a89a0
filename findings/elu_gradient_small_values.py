"""The gradients of elu and selu add alpha to the output, and so are 0 below about -17 in float32.

Severity: precision
Class: trivial
Line: paddle.nn.functional.elu(Tensor([2],"float32",values=[-20.0,-1.0]), )
Source: the derivative of the documented formula is alpha * exp(x), which float32 holds down to -87. Torch gives it.
"""

import numpy as np
import paddle

x = paddle.to_tensor([-20.0], stop_gradient=False)
paddle.nn.functional.elu(x).backward()
np.testing.assert_allclose(x.grad, [np.exp(-20)], rtol=1e-3)
