"""Decomposed, scatter with an index without dimensions gives updates a gradient of the wrong shape.

Severity: wrong
Line: paddle.scatter(Tensor([3, 2],"float64"), Tensor([],"int64"), Tensor([2],"float64"))
Options: --subject paddle-prim
Source: a 0-D index is documented, and a gradient has the shape of its tensor.
"""

import numpy as np
import paddle


def function(x):
    return paddle.scatter(paddle.zeros([3, 2], "float64"), paddle.full([], 1, "int64"), x)


paddle.base.core._set_prim_all_enabled(True)
static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([1.0, 2.0], "float64", stop_gradient=False)
static(x).sum().backward()
np.testing.assert_array_equal(x.grad, [1, 1])
