"""Decomposed, sum with a dtype gives a gradient of that dtype, so the rest of the backward pass raises.

Severity: refused
Line: y = paddle.scale(Tensor([2],"float64")); paddle.sum(y, dtype="float32")
Options: --subject paddle-prim
Raises: The type of data we are trying to retrieve
Source: a gradient has the dtype of its tensor, and does without the decomposition.
"""

import numpy as np
import paddle


def function(x):
    y = 2 * x
    return y, paddle.sum(y, dtype="float32")


paddle.base.core._set_prim_all_enabled(True)
static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([1.0, 2.0], "float64", stop_gradient=False)
y, total = static(x)
(y.sum() + total.astype("float64")).backward()
np.testing.assert_array_equal(x.grad, [4, 4])
