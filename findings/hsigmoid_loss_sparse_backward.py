"""The backward pass of hsigmoid_loss segfaults with is_sparse=True.

Severity: crash
Line: paddle.nn.functional.hsigmoid_loss(Tensor([2, 3],"float32"), Tensor([2],"int64"), 4, Tensor([3, 3],"float32"), None, Tensor([2, 2],"int64"), Tensor([2, 2],"int64"), True)
Source: is_sparse is documented to change only how the weight's gradient is stored.
"""

import numpy as np
import paddle
import paddle.nn.functional as F


def gradient(is_sparse):
    x, weight = paddle.ones([2, 3]), paddle.ones([3, 3])
    x.stop_gradient = weight.stop_gradient = False
    path = paddle.to_tensor([[0, 1], [0, 1]])
    F.hsigmoid_loss(x, paddle.to_tensor([0, 1]), 4, weight, None, path, path, is_sparse).sum().backward()
    return x.grad


np.testing.assert_allclose(gradient(True), gradient(False), rtol=1e-5)
