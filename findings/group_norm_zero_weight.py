"""group_norm gives a weight of 0 no gradient, so a weight that starts at 0 is never trained.

Severity: wrong
Line: paddle.nn.functional.group_norm(Tensor([2, 4, 3],"float64"), 2, weight=Tensor([4],"float64",values=[0.0]), bias=Tensor([4],"float64"))
Source: the result is documented as the weight times the normalised input plus the bias, so the weight's gradient does
    not depend on the weight.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([[[1.0, 3.0], [2.0, 7.0]]])
weight, bias = paddle.zeros([2]), paddle.zeros([2])
x.stop_gradient = weight.stop_gradient = bias.stop_gradient = False
F.group_norm(x, 1, weight=weight, bias=bias).sum().backward()
values = x.numpy()
np.testing.assert_allclose(weight.grad, ((values - values.mean()) / values.std()).sum((0, 2)), rtol=1e-4)
