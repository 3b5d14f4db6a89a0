"""Near 0, the gradient of sinc is rounding noise that can be above 1.

Severity: precision
Class: trivial
Line: paddle.sinc(Tensor([16, 64],"float32"))
Source: the derivative of sin(pi x) / (pi x) is about -3.3 x there.
"""

import numpy as np
import paddle

x = paddle.to_tensor(np.geomspace(1e-10, 1e-6, 1000, dtype="float32"), stop_gradient=False)
paddle.sinc(x).sum().backward()
np.testing.assert_allclose(x.grad, np.zeros(1000), atol=1e-2)
