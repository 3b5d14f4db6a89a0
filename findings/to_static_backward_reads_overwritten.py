"""Under to_static, the backward pass reads a result that increment has overwritten, and gives a wrong gradient.

Severity: wrong
Line: y = paddle.tanh(Tensor([1],"float32")); paddle.increment(y, value=5.0)
Options: --subject paddle-static
Source: to_static is documented to keep the meaning of the function. Eager mode refuses this backward pass, which would
    do too.
"""

import numpy as np
import paddle


def function(x):
    return paddle.increment(paddle.exp(x))


static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([0.0], stop_gradient=False)
try:
    static(x).sum().backward()
except RuntimeError as error:
    assert "inplace" in str(error)
else:
    np.testing.assert_array_equal(x.grad, [1])
