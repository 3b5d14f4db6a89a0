"""Under to_static, silu with inplace=True takes its gradient at its result, not at its input.

Severity: wrong
Line: y = paddle.sin(Tensor([3],"float32")); paddle.nn.functional.silu(y, inplace=True)
Options: --subject paddle-static
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.nn.functional.silu(x * 1, inplace=True)


static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([1.0], stop_gradient=False)
static(x).sum().backward()
s = 1 / (1 + np.exp(-1))
np.testing.assert_allclose(x.grad, [s * (2 - s)], rtol=1e-5)
