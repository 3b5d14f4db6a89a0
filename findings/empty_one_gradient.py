"""The backward passes of atan2, index_put and layer_norm raise if an input is empty and only some need a gradient.

Severity: refused
Class: trivial
Line: paddle.atan2(Tensor([],"float32",stop_gradient=True), Tensor([0],"float32"))
Line: paddle.index_put(Tensor([0],"float64",stop_gradient=True), list[Tensor([0],"int64"),], Tensor([0],"float64"))
Line: paddle.layer_norm(Tensor([1, 0],"float64",stop_gradient=True), 0, weight=Tensor([0],"float64"))
Raises: Required tensor shall not be nullptr
Source: an empty tensor has an empty gradient, whichever other inputs need one.
"""

import paddle

y = paddle.zeros([0])
y.stop_gradient = False
paddle.atan2(paddle.ones([]), y).sum().backward()
assert y.grad.shape == [0]
