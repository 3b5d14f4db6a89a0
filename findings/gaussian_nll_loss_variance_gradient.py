"""gaussian_nll_loss gives the variance no gradient.

Severity: wrong
Line: paddle.nn.functional.gaussian_nll_loss(Tensor([4, 5],"float32"), Tensor([4, 5],"float32"), Tensor([4, 5],"float32"))
Source: it is documented for a network that predicts the variance, and is log(variance) / 2 here. The code clips under
    no_grad.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

x, variance = paddle.zeros([1]), paddle.ones([1])
x.stop_gradient = variance.stop_gradient = False
F.gaussian_nll_loss(x, paddle.zeros([1]), variance).backward()
assert variance.grad is not None
np.testing.assert_allclose(variance.grad, [0.5])
