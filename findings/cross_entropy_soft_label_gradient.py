"""With a weight, cross_entropy gives a soft label only the gradient of its weight.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.cross_entropy(Tensor([6, 5],"float32"), Tensor([6, 5],"float32"), Tensor([5],"float32"), soft_label=True)
Source: finite differences of the forward pass. Without a weight the label gets no gradient, and with one it gets a
    wrong one.
"""

import numpy as np
import paddle
import paddle.nn.functional as F


def loss(label):
    scores, weight = paddle.to_tensor([[0.0, 2.0]], "float64"), paddle.to_tensor([1.0, 3.0], "float64")
    return F.cross_entropy(scores, label, weight, reduction="sum", soft_label=True)


label = paddle.to_tensor([[0.5, 0.5]], "float64", stop_gradient=False)
step = paddle.to_tensor([[1e-6, -1e-6]], "float64")
loss(label).backward()
if label.grad is not None:  # no gradient at all would be honest too
    np.testing.assert_allclose((label.grad * step).sum(), (loss(label + step) - loss(label - step)) / 2, rtol=1e-5)
