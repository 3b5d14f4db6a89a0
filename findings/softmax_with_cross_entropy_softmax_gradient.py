"""No gradient flows back through the softmax that softmax_with_cross_entropy returns.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.softmax_with_cross_entropy(Tensor([12, 5],"float32"), Tensor([12, 1],"int64"), return_softmax=True)
Source: it is documented as the softmax of the logits, and its stop_gradient is False.
"""

import numpy as np
import paddle

x = paddle.zeros([1, 2])
x.stop_gradient = False
loss, softmax = paddle.nn.functional.softmax_with_cross_entropy(x, paddle.to_tensor([[0]]), return_softmax=True)
(loss * 0 + softmax[0, 0]).sum().backward()
np.testing.assert_allclose(x.grad, [[0.25, -0.25]])
