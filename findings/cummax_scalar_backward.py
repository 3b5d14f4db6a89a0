"""With an axis, the backward pass of cummax segfaults or raises on a tensor without dimensions.

Severity: crash
Class: trivial
Line: none, because the scatter kernel reads a size that is not there, so a line fails only by chance. The decomposed sort and
    argsort meet the same read.
Raises: scatter cpu kernel
Source: the forward pass takes the call and returns x, so the chain rule hands the gradient on, as it does without an axis.
"""

import numpy as np
import paddle

x = paddle.to_tensor(2.0, stop_gradient=False)
(paddle.cummax(x, axis=-1)[0] * 3).backward()
np.testing.assert_array_equal(x.grad, 3)
