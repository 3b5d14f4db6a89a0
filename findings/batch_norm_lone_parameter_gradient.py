"""batch_norm gives its weight and its bias no gradient unless both need one.

Severity: wrong
Line: paddle.nn.functional.batch_norm(Tensor([4, 3],"float32"), Tensor([3],"float32"), Tensor([3],"float32"), bias=Tensor([3],"float32"))
Source: weight and bias are documented as optional, each by itself, and the bias is added to each of the three rows.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x, bias = paddle.randn([3, 2]), paddle.zeros([2])
x.stop_gradient = bias.stop_gradient = False
F.batch_norm(x, paddle.zeros([2]), paddle.ones([2]), paddle.ones([2]), bias, training=True).sum().backward()
assert bias.grad is not None
np.testing.assert_allclose(bias.grad, 3)
