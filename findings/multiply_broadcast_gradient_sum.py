"""In multiply and divide, the gradient of a float32 number that is broadcast a million times is off by 1%.

Severity: precision
Class: convention
Line: paddle.nn.functional.sigmoid_focal_loss(Tensor([15000, 80],"float32"), Tensor([15000, 80],"float32"), normalizer=Tensor([],"float32"))
Source: the gradient is the sum of the other operand, which paddle.sum gets right. Adding its terms in order in float32
    is defensible.
"""

import numpy as np
import paddle

y = paddle.to_tensor(1.0, stop_gradient=False)
(paddle.full([1_000_000], 0.1) * y).sum().backward()
np.testing.assert_allclose(y.grad, 100_000, rtol=1e-3)
