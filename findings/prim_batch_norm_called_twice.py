"""Decomposed, a batch norm that a graph calls twice updates its running statistics only once.

Severity: wrong
Line: paddle.nn.BatchNorm2D(3)(Tensor([2, 3, 2, 2],"float32"))
Options: --subject paddle-prim
Source: each call moves the mean half way to 2, as it does without the decomposition.
"""

import paddle

layer = paddle.nn.BatchNorm1D(1, momentum=0.5)


def twice(x):
    return layer(x) + layer(x)


paddle.base.core._set_prim_all_enabled(True)
paddle.jit.to_static(twice, full_graph=True, backend=None)(paddle.to_tensor([[1.0], [3.0]]))
assert layer._mean.item() == 1.5
