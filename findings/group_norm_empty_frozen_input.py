"""The backward pass of group_norm raises on an empty input that needs no gradient.

Severity: refused
Class: trivial
Line: paddle.nn.functional.group_norm(Tensor([2, 4, 0],"float32",stop_gradient=True), 2, weight=Tensor([4],"float32"), bias=Tensor([4],"float32"))
Raises: shall not be nullptr
Source: it takes an empty input that needs a gradient, and any other that needs none.
"""

import paddle
import paddle.nn.functional as F

weight, bias = paddle.ones([4]), paddle.zeros([4])
weight.stop_gradient = bias.stop_gradient = False
F.group_norm(paddle.ones([2, 4, 0]), 2, weight=weight, bias=bias).sum().backward()
