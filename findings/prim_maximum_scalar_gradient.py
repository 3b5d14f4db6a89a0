"""Decomposed, maximum gives a tensor without dimensions a gradient of the shape [1].

Severity: wrong
Class: trivial
Line: paddle.maximum(Tensor([],"float64"), Tensor([],"float64"))
Options: --subject paddle-prim
Source: a gradient has the shape of its tensor, and does without the decomposition.
"""

import paddle


def function(x):
    return paddle.maximum(x, paddle.zeros([], "float64"))


paddle.base.core._set_prim_all_enabled(True)
static = paddle.jit.to_static(function, full_graph=True, backend=None)
x = paddle.to_tensor(1.0, "float64", stop_gradient=False)
static(x).sum().backward()
assert x.grad.shape == []
