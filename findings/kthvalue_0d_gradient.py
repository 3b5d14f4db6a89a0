"""kthvalue and mode of a 0-D tensor have a gradient of 1, whatever the output's gradient is.

Severity: wrong
Class: trivial
Line: paddle.kthvalue(Tensor([],"float32"), 1, )
Source: the result is x itself, so the chain rule hands the gradient on.
"""

import numpy as np
import paddle

x = paddle.to_tensor(2.0, stop_gradient=False)
(paddle.kthvalue(x, 1)[0] * 3).backward()
(paddle.mode(x)[0] * 4).backward()
np.testing.assert_allclose(x.grad, 7)
