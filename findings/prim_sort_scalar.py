"""Decomposed, the backward pass of sort raises or segfaults on a tensor without dimensions.

Severity: crash
Class: trivial
Line: paddle.sort(Tensor([],"float32"))
Options: --subject paddle-prim
Source: the result is x, so the gradient is 1, as it is without the decomposition.
"""

import paddle


def function(x):
    return paddle.sort(x)


paddle.base.core._set_prim_all_enabled(True)
x = paddle.to_tensor(2.0, stop_gradient=False)
paddle.jit.to_static(function, full_graph=True, backend=None)(x).backward()
assert x.grad.item() == 1
