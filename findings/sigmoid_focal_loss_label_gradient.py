"""sigmoid_focal_loss gives its label only a part of its gradient.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.sigmoid_focal_loss(Tensor([4, 5],"float32"), Tensor([4, 5],"float32"))
Source: with gamma=0 the documented loss is linear in the label, so its slope is the difference of two losses. The cross
    entropy inside has no gradient for the label, but the factors around it do.
"""

import numpy as np
import paddle
import paddle.nn.functional as F


def loss(label):
    return F.sigmoid_focal_loss(paddle.to_tensor([2.0]), label, alpha=0.5, gamma=0.0)


label = paddle.to_tensor([1.0], stop_gradient=False)
loss(label).backward()
if label.grad is not None:  # no gradient at all would be honest too
    np.testing.assert_allclose(label.grad, loss(paddle.ones([1])) - loss(paddle.zeros([1])), rtol=1e-5)
