"""Under to_static, assign with an output returns a result that has no gradient.

Severity: wrong
Line: paddle.assign(Tensor([2],"float32"), output=Tensor([2],"float32"))
Options: --subject paddle-static
Source: to_static is documented to keep the meaning of the function.
"""

import numpy as np
import paddle


def function(x):
    return paddle.assign(x, output=paddle.zeros([2])) + x


static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
static(x).sum().backward()
np.testing.assert_array_equal(x.grad, [2, 2])
