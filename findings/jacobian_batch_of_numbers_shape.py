"""The jacobian of a batch of numbers states one shape, and has another once it is evaluated.

Severity: wrong
Class: trivial
Line: paddle.autograd.jacobian(Tensor([2],"float64"), Tensor([2, 3],"float64"), batch_axis=0)
Source: the documentation allows such ys and gives no shape for them, but the two must agree, as they do without a
    batch.
"""

import paddle

x = paddle.to_tensor([[1.0, 2, 3], [4, 5, 6]], stop_gradient=False)
jacobian = paddle.autograd.jacobian(x.sum(1), x, batch_axis=0)
assert list(jacobian[:].shape) == list(jacobian.shape), (jacobian[:].shape, jacobian.shape)
