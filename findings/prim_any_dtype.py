"""Decomposed, any of floats gives a float.

Severity: wrong
Line: paddle.any(Tensor([3],"float32"))
Options: --subject paddle-prim
Source: the result is documented to be bool, and is so without the decomposition.
"""

import paddle


def function(x):
    return paddle.any(x)


paddle.base.core._set_prim_all_enabled(True)
assert paddle.jit.to_static(function, full_graph=True, backend=None)(paddle.to_tensor([2.0, 0.0])).dtype == paddle.bool
