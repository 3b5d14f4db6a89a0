"""Decomposed, the gradient of gelu in float64 has only the precision of float32.

Severity: precision
Line: paddle.nn.functional.gelu(Tensor([99],"float64"))
Options: --subject paddle-prim
Source: the derivative at 1 is the normal distribution's CDF plus its density, both at 1.
"""

import numpy as np
import paddle


def function(x):
    return paddle.nn.functional.gelu(x)


paddle.base.core._set_prim_all_enabled(True)
static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor([1.0], "float64", stop_gradient=False)
static(x).sum().backward()
np.testing.assert_allclose(x.grad, [1.0833154705876864], rtol=1e-12)
