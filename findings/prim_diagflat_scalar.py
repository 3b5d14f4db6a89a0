"""Decomposing diagflat of a tensor without dimensions segfaults.

Severity: crash
Line: paddle.diagflat(Tensor([],"float64"))
Options: --subject paddle-prim
Source: x is documented to have any shape, and may be 0-D without the decomposition.
"""

import numpy as np
import paddle


def function(x):
    return paddle.diagflat(x)


paddle.base.core._set_prim_all_enabled(True)
static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor(2.0, "float64", stop_gradient=False)
static(x).sum().backward()
np.testing.assert_array_equal(x.grad, 1)
