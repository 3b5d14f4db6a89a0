"""The second backward pass of conv2d_transpose raises if x or the weight needs no gradient.

Severity: refused
Line: paddle.nn.functional.conv2d_transpose(Tensor([1, 1, 2, 2],"float64"), Tensor([1, 1, 1, 1],"float64",stop_gradient=True))
Options: --order 2
Raises: empty GradSlotMeta
Source: with a weight of 1 the loss is the square of x, whose second derivative is 2.
"""

import paddle

x = paddle.to_tensor([[[[3.0]]]], stop_gradient=False)
loss = (paddle.nn.functional.conv2d_transpose(x, paddle.ones([1, 1, 1, 1])) ** 2).sum()
paddle.grad(loss, x, create_graph=True)[0].sum().backward()
assert x.grad.item() == 2
