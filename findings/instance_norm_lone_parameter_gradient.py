"""instance_norm gives its weight and its bias no gradient unless both need one.

Severity: wrong
Line: paddle.nn.functional.instance_norm(Tensor([2, 3, 4],"float32"), bias=Tensor([3],"float32"))
Source: weight and bias are documented as optional, each by itself, and the bias is added to each of the three values.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x, bias = paddle.randn([1, 2, 3]), paddle.zeros([2])
x.stop_gradient = bias.stop_gradient = False
F.instance_norm(x, weight=paddle.ones([2]), bias=bias).sum().backward()
assert bias.grad is not None
np.testing.assert_allclose(bias.grad, 3)
