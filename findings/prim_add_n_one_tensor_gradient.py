"""Decomposed, a graph that returns y and add_n([y]) loses the gradient of one of them.

Severity: wrong
Line: y = paddle.scale(Tensor([2],"float64")); paddle.add_n(list[y,])
Options: --subject paddle-prim
Source: both results are 2 * x, so their sum has the derivative 4.
"""

import numpy as np
import paddle


def function(x):
    y = 2 * x
    return y, paddle.add_n([y])


paddle.base.core._set_prim_all_enabled(True)
static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([1.0, 2.0], "float64", stop_gradient=False)
first, second = static(x)
(first + second).sum().backward()
np.testing.assert_array_equal(x.grad, [4, 4])
