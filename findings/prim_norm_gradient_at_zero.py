"""Decomposed, the gradient of a p-norm is NaN at a vector of zeros, so that of pdist is NaN for every input.

Severity: wrong
Line: paddle.pdist(Tensor([2, 2],"float64"), p=4)
Options: --subject paddle-prim
Source: the distance of two points on a line has the derivatives -1 and 1.
"""

import numpy as np
import paddle


def function(x):
    return paddle.pdist(x, p=4.0)


paddle.base.core._set_prim_all_enabled(True)
static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([[1.0], [3.0]], "float64", stop_gradient=False)
static(x).sum().backward()
np.testing.assert_allclose(x.grad, [[-1], [1]])
