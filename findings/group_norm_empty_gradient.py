"""group_norm of an empty input gives the weight a gradient of NaN.

Severity: wrong
Class: trivial
Line: paddle.nn.functional.group_norm(Tensor([2, 2, 0],"float32"), 2, weight=Tensor([2],"float32"), bias=Tensor([2],"float32"))
Source: the result is empty, so nothing depends on the weight.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x, weight, bias = paddle.ones([2, 2, 0]), paddle.ones([2]), paddle.ones([2])
x.stop_gradient = weight.stop_gradient = bias.stop_gradient = False
F.group_norm(x, 2, weight=weight, bias=bias).sum().backward()
np.testing.assert_array_equal(weight.grad, [0, 0])
