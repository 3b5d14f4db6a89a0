"""With an axis, the backward pass of cummax segfaults or raises on a tensor without dimensions.

Severity: crash
Class: trivial
Line: paddle.cummax(Tensor([],"float32"), axis=-1)
Source: the forward pass takes the call and returns x, so the chain rule hands the gradient on, as it does without an axis.
"""

import numpy as np
import paddle

x = paddle.to_tensor(2.0, stop_gradient=False)
(paddle.cummax(x, axis=-1)[0] * 3).backward()
np.testing.assert_array_equal(x.grad, 3)
