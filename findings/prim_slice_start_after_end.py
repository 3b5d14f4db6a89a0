"""Decomposed, the backward pass of a slice raises if it starts after its end, as in diff and tensor_split.

Severity: refused
Class: trivial
Line: paddle.Tensor.__getitem__(Tensor([2],"float64"), slice(3,2,None))
Line: paddle.diff(Tensor([2],"float64"), n=4)
Options: --subject paddle-prim
Raises: is expected to be no less than 0
Source: such a slice is empty, and has the gradient 0 without the decomposition.
"""

import numpy as np
import paddle


def function(x):
    return x[3:2]


paddle.base.core._set_prim_all_enabled(True)
static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([1.0, 2.0], "float64", stop_gradient=False)
static(x).sum().backward()
np.testing.assert_array_equal(x.grad, [0, 0])
