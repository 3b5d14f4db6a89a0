"""Decomposed, the backward pass of minimum raises for integers that were counted from a tensor with a gradient.

Severity: refused
Class: trivial
Line: y = paddle.floor(Tensor([2],"float64")); y1 = paddle.count_nonzero(y); paddle.minimum(y1, Tensor([],"int64"))
Options: --subject paddle-prim
Raises: The type of data we are trying to retrieve
Source: minimum is documented to take int64, and the function runs without the decomposition.
"""

import numpy as np
import paddle


def function(x):
    return 2 * x, paddle.minimum(paddle.count_nonzero(x), paddle.ones([], "int64"))


paddle.base.core._set_prim_all_enabled(True)
static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([1.0, 2.0], "float64", stop_gradient=False)
static(x)[0].sum().backward()
np.testing.assert_array_equal(x.grad, [2, 2])
