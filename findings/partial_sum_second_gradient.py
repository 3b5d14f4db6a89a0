"""partial_sum and partial_concat drop the second gradient without a word.

Severity: wrong
Class: trivial
Line: paddle.incubate.layers.partial_sum(list[Tensor([2, 2],"float32"),])
Options: --order 2
Source: the second derivative of a square is 2. Other operators that have no second gradient raise.
"""

import paddle

x = paddle.to_tensor([[3.0]], stop_gradient=False)
paddle.grad((paddle.incubate.layers.partial_sum([x]) ** 2).sum(), x, create_graph=True)[0].sum().backward()
assert x.grad is not None and x.grad.item() == 2
