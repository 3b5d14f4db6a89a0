"""With hard=True, the gradient of gumbel_softmax is zero.

Severity: wrong
Line: paddle.nn.functional.gumbel_softmax(Tensor([6, 5],"float32"), hard=True)
Source: a hard sample is documented to be differentiated as the soft one, which grows with its own score.
"""

import paddle
import paddle.nn.functional as F

paddle.seed(0)
x = paddle.to_tensor([0.0, 0.0], stop_gradient=False)
F.gumbel_softmax(x, hard=True)[0].backward()
assert x.grad[0].item() > 0
