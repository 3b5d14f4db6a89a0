"""Decomposed, a subscript that picks one element gives it the gradient 1, whatever follows. In a matrix it raises.

Severity: wrong
Line: paddle.Tensor.__getitem__(Tensor([3],"float64"), 2)
Line: paddle.Tensor.__getitem__(Tensor([2, 2],"float64"), tuple(1,1,))
Options: --subject paddle-prim
Source: the derivative of 3 * x[2] is 3, and is so without the decomposition.
"""

import numpy as np
import paddle


def function(x):
    return 3 * x[2]


paddle.base.core._set_prim_all_enabled(True)
static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([1.0, 2.0, 3.0], "float64", stop_gradient=False)
static(x).sum().backward()
np.testing.assert_array_equal(x.grad, [0, 0, 3])
