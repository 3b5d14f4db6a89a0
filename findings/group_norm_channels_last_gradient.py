"""The gradient of group_norm is wrong with the channels last and no weight.

Severity: wrong
Line: paddle.nn.functional.group_norm(Tensor([2, 5, 6],"float64"), 3, data_format="NLC")
Source: no weight means a weight of 1, and the forward pass agrees.
"""

import numpy as np
import paddle
import paddle.nn.functional as F


def gradient(weight, bias):
    x = paddle.to_tensor(np.arange(8, dtype="float32").reshape(1, 2, 4) ** 2, stop_gradient=False)
    F.group_norm(x, 2, 1e-5, weight, bias, "NLC").backward(x.detach().sin())
    return x.grad


np.testing.assert_allclose(gradient(None, None), gradient(paddle.ones([4]), paddle.zeros([4])), atol=1e-5)
