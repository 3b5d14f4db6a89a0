"""floor_divide_ hands the gradient on as if it had not run.

Severity: wrong
Line: paddle.floor_divide_(Tensor([4],"float32"), Tensor([4],"float32"), )
Source: the result is flat between its steps, and floor_divide passes no gradient.
"""

import numpy as np
import paddle

x = paddle.to_tensor([7.5], stop_gradient=False)
(paddle.floor_divide_(x * 1, paddle.to_tensor([2.0])) + x).backward()
np.testing.assert_array_equal(x.grad, [1])
