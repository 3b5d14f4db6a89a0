"""Under to_static with gradients, an operator writes its result over an operand that the function also returns.

Severity: wrong
Line: y = paddle.atan(Tensor([3],"float32")); paddle.subtract(y, y)
Options: --subject paddle-static
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def both(x):
    y = paddle.atan(x)
    return y, y - y


x = paddle.to_tensor([0.5, 2.0, 3.0], stop_gradient=False)
y, _ = paddle.jit.to_static(both, full_graph=True, backend=None)(x)
np.testing.assert_allclose(y.numpy(), np.arctan(x.numpy()), rtol=1e-6)
