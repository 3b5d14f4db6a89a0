"""The second backward pass of batch_norm raises if its input needs no gradient, as in a first layer.

Severity: refused
Line: paddle.nn.BatchNorm1D(2)(Tensor([3, 2],"float64",stop_gradient=True))
Options: --order 2
Raises: shall not be nullptr
Source: the same call works if the input needs a gradient, which the weight's does not depend on.
"""

import numpy as np
import paddle

layer = paddle.nn.BatchNorm1D(1)
loss = (layer(paddle.to_tensor([[-1.0], [1.0]])) ** 2).sum()
sum(paddle.grad(loss, [layer.weight, layer.bias], create_graph=True)).backward()
np.testing.assert_allclose(layer.weight.grad, [4], rtol=1e-3)
