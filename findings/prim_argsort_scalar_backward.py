"""Decomposed, the backward pass of argsort segfaults for a tensor without dimensions.

Severity: crash
Line: y = paddle.scale(Tensor([],"float64")); paddle.argsort(y)
Options: --subject paddle-prim
Source: the indices have no gradient, so that of 2 * x is left, as without the decomposition.
"""

import numpy as np
import paddle


def function(x):
    return 2 * x, paddle.argsort(x)


paddle.base.core._set_prim_all_enabled(True)
static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor(1.0, "float64", stop_gradient=False)
static(x)[0].backward()
np.testing.assert_array_equal(x.grad, 2)
