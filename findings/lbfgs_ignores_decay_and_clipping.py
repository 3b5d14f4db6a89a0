"""LBFGS ignores weight_decay and grad_clip.

Severity: wrong
Line: paddle.optimizer.LBFGS(max_iter=2, parameters=[Tensor([4],"float32")], weight_decay=0.5)
Line: paddle.optimizer.LBFGS(0.1, max_iter=1, parameters=[Tensor([4],"float32")], grad_clip=paddle.nn.ClipGradByValue(0.25))
Source: both are documented as for any optimizer. With a decay of 2, the least of (x - 1)**2 + x**2 lies at 0.5.
"""

import numpy as np
import paddle

weight = paddle.create_parameter([1], "float32", default_initializer=paddle.nn.initializer.Constant(0))
optimizer = paddle.optimizer.LBFGS(parameters=[weight], weight_decay=2.0)


def loss():
    optimizer.clear_grad()
    value = ((weight - 1) ** 2).sum()
    value.backward()
    return value


optimizer.step(loss)
np.testing.assert_allclose(weight.numpy(), [0.5], rtol=1e-3)
