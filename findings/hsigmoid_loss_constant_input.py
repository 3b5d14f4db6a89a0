"""The backward pass of hsigmoid_loss raises if its input needs no gradient.

Severity: refused
Line: paddle.nn.functional.hsigmoid_loss(Tensor([2, 3],"float32",stop_gradient=True), Tensor([2],"int64"), 4, Tensor([3, 3],"float32"))
Raises: nullptr
Source: the weight's gradient does not depend on whether the input gets one. This is the case of a layer that is fed
    plain data.
"""

import numpy as np
import paddle
import paddle.nn.functional as F


def gradient(constant):
    x, weight = paddle.ones([2, 3]), paddle.ones([3, 3])
    x.stop_gradient, weight.stop_gradient = constant, False
    F.hsigmoid_loss(x, paddle.to_tensor([0, 1]), 4, weight).sum().backward()
    return weight.grad


np.testing.assert_allclose(gradient(True), gradient(False), rtol=1e-5)
