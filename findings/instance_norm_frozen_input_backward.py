"""The backward pass of instance_norm raises if x needs no gradient.

Severity: refused
Line: paddle.nn.functional.instance_norm(Tensor([2, 3, 4],"float32",stop_gradient=True), weight=Tensor([3],"float32"), bias=Tensor([3],"float32"))
Raises: X@GRAD
Source: a network may begin with this layer, and the bias is added to each of the three values.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

weight, bias = paddle.ones([2]), paddle.zeros([2])
weight.stop_gradient = bias.stop_gradient = False
F.instance_norm(paddle.randn([1, 2, 3]), weight=weight, bias=bias).sum().backward()
np.testing.assert_allclose(bias.grad, 3)
